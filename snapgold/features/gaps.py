"""Words that come or go while their two neighbours close ranks, which rewording seldom does."""

from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from snapgold.reading.passage import Passage, Run

_COMMAS, _BULLETS = frozenset(",;、，"), frozenset("-*•+")
_SENTENCE_ENDS = frozenset(".!?。！？")
# A comma this near, in terms, makes a word an item. Words shorter than a landmark are mostly grammar.
_COMMA_WITHIN, _LETTERS_OF_A_LANDMARK = 3, 4


class Gap(NamedTuple):
    """The terms to the left and right of some words: their very neighbours or, for an item of a list, landmarks."""

    left: str
    right: str
    is_item: bool


def closed_gap(words: Set[str], having: Sequence[Passage], lacking: Sequence[Passage]) -> tuple[Gap, Run] | None:
    """A gap that these words fill in all of `having`, and that is closed in all of `lacking`. Items come first."""
    if not words:
        return None
    shared = lacking[0].vocabulary.intersection(*(each.vocabulary for each in lacking[1:]))
    found = dict(_gaps(having[0], words, shared))
    for prose in having[1:] if found else ():
        here = dict(_gaps(prose, words, shared))
        found = {gap: run for gap, run in found.items() if gap in here}
    in_order = sorted(found, key=lambda gap: not gap.is_item)
    return next(((gap, found[gap]) for gap in in_order if all(_is_closed(gap, each) for each in lacking)), None)


def _is_closed(gap: Gap, prose: Passage) -> bool:
    return gap[:2] in pairwise(["", *filter(_is_landmark, prose.folded), ""] if gap.is_item else prose.folded)


def _gaps(prose: Passage, words: Set[str], shared: Set[str]) -> Iterator[tuple[Gap, Run]]:
    terms = prose.folded
    for start, end in prose.runs(words):
        left, right = terms[start - 1], terms[end]
        if left not in shared and right not in shared:
            continue
        if end == start + 1 and left.isalnum() and right.isalnum() and left in shared and right in shared:
            yield Gap(left, right, False), (start, end)
        if (gap := _around_an_item(terms, start, end, words)) and all(not term or term in shared for term in gap[:2]):
            yield gap, (start, end)


def _around_an_item(terms: Sequence[str], start: int, end: int, words: Set[str]) -> Gap | None:
    before = terms[max(0, start - _COMMA_WITHIN) : start]
    has_bullet = "\n" in before and any(first == "\n" and second in _BULLETS for first, second in pairwise(before))
    if not has_bullet and _COMMAS.isdisjoint((*before, *terms[end : end + _COMMA_WITHIN])):
        return None
    if not any(term.isalpha() and len(term) >= _LETTERS_OF_A_LANDMARK - 1 for term in terms[start:end]):
        return None
    left = next((at for at in range(start - 1, 0, -1) if _is_landmark(terms[at]) and terms[at] not in words), 0)
    right = next((at for at in range(end, len(terms)) if _is_landmark(terms[at]) and terms[at] not in words), 0)
    # A word that merely opens a sentence or a bullet, as "First," does, is no item.
    opens = not left or terms[left] in _SENTENCE_ENDS or "\n" in terms[left:start]
    fills_line = not right or terms[right] in _SENTENCE_ENDS or "\n" in terms[end:right]
    is_item = fills_line if has_bullet else not opens
    return Gap(terms[left] if left else "", terms[right] if right else "", True) if is_item else None


@lru_cache(2**16)
def _is_landmark(term: str) -> bool:
    return term in _SENTENCE_ENDS or (term.isalpha() and (len(term) >= _LETTERS_OF_A_LANDMARK or not term.isascii()))
