"""Sets the terms of two passages against each other, and gives the stretches where they differ."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from snapgold.scoring.swaps.terms import SwapTerm

# Finding each reworded sentence's partner is quadratic. Past this, only equal sentences are paired.
_MOST_PAIRS_SCORED = 250_000
_LEAST_LIKENESS = 0.5


class TermEdit(NamedTuple):
    """The positions of the old terms that went, and of the new ones that stand in their place."""

    old: range
    new: range


def keys(terms: Sequence[SwapTerm]) -> list[str]:
    return [term.key for term in terms]


def edits(old: Sequence[SwapTerm], new: Sequence[SwapTerm]) -> list[TermEdit]:
    found: list[TermEdit] = []
    for tag, old_start, old_end, new_start, new_end in Levenshtein.opcodes(keys(old), keys(new)).as_list():
        if tag == "equal":
            continue
        edit = TermEdit(range(old_start, old_end), range(new_start, new_end))
        if found and _belong_together(found[-1], edit):
            last = found.pop()
            edit = TermEdit(range(last.old.start, old_end), range(last.new.start, new_end))
        found.append(edit)
    return found


def _belong_together(first: TermEdit, second: TermEdit) -> bool:
    """They touch, or they are two neighbours that changed places, which aligns as one that came and one that went."""
    gap = second.old.start - first.old.stop
    return gap == 0 or (gap == 1 and (not (first.old or second.new) or not (first.new or second.old)))


def in_order_of(old: list[SwapTerm], new: list[SwapTerm], old_text: str, new_text: str) -> list[SwapTerm]:
    """`new`, with each sentence moved to where its partner is in `old`, if that makes them more alike."""
    before, after = list(map(keys, _sentences(old, old_text))), _sentences(new, new_text)
    if len(after) < 2:
        return new
    free: dict[tuple[str, ...], list[int]] = {}
    for at in reversed(range(len(before))):
        free.setdefault(tuple(before[at]), []).append(at)
    places = [equal.pop() if (equal := free.get(tuple(keys(sentence)))) else None for sentence in after]
    left = {at: before[at] for positions in free.values() for at in positions}
    can_score = len(left) * places.count(None) <= _MOST_PAIRS_SCORED
    place, placed = -1, []
    for sentence, known in zip(after, places, strict=True):
        if known is None and can_score:
            best = process.extractOne(keys(sentence), left, scorer=Indel.normalized_similarity)
            known = best[2] if best and best[1] >= _LEAST_LIKENESS else None
            left.pop(known, None)  # type: ignore[arg-type]
        # A sentence without a partner stays behind the one that it follows.
        place = place if known is None else known
        placed.append((place, sentence))
    moved = [term for _, sentence in sorted(placed, key=lambda pair: pair[0]) for term in sentence]
    return min(new, moved, key=lambda terms: Levenshtein.distance(keys(old), keys(terms))) if moved != new else new


def _sentences(terms: list[SwapTerm], text: str) -> list[list[SwapTerm]]:
    """A heading or a question stays with what follows it, or two answers could trade places unseen."""
    sentences: list[list[SwapTerm]] = []
    goes_on = False
    for _, group in groupby(terms, lambda term: term.sentence):
        sentence = list(group)
        sentences.append(sentences.pop() + sentence if goes_on else sentence)
        start, end = sentence[0].start, sentence[-1].end
        is_heading = text[max(0, start - 2) : start] == "# " or text[end : end + 3].lstrip("*")[:1] in (":", "?")
        goes_on = is_heading or (len(sentence) == 1 and not goes_on)
    return sentences
