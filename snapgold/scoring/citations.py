"""Compares the citations of an output with those of its golden, at a fixed tolerance."""

from collections.abc import Iterator, Sequence

from snapgold.records import Citation
from snapgold.scoring.normalise import normalise
from snapgold.scoring.reasons import CitationMoved, SourcesDiffer
from snapgold.scoring.rules import SAME, Compared, Rules, broken
from snapgold.scoring.tokens import text_similarity

_SAME_CLAIM = 0.5


def compare_citations(golden: Sequence[Citation], new: Sequence[Citation], rules: Rules) -> Compared:
    """No tolerance excuses another source, for the whole text or for one claim."""
    before, after = (_sources_by_claim(each, rules) for each in (golden, new))
    old_sources, new_sources = (set[str]().union(*side.values()) for side in (before, after))
    if old_sources != new_sources:
        went, came = sorted(old_sources - new_sources), sorted(new_sources - old_sources)
        return broken(0, SourcesDiffer(tuple(went), tuple(came)))
    return broken(0, *moved) if (moved := list(_moved(before, after))) else SAME


def _sources_by_claim(citations: Sequence[Citation], rules: Rules) -> dict[str, set[str]]:
    sources: dict[str, set[str]] = {}
    for claim, source in (
        (normalise(each.claim, rules.masks), normalise(each.source, rules.masks)) for each in citations
    ):
        sources.setdefault(claim, set()).add(source)
    return sources


def _moved(before: dict[str, set[str]], after: dict[str, set[str]]) -> Iterator[CitationMoved]:
    for claim, sources in after.items():
        likeness, old = max((text_similarity(each, claim), each) for each in before)
        if likeness >= _SAME_CLAIM and sources.isdisjoint(before[old]):
            yield CitationMoved(claim, min(before[old]), min(sources))
