"""Words that come or go while their two neighbours close ranks, which rewording seldom does."""

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from snapgold.reading.passage import Passage, Run

_COMMAS, _BULLETS = frozenset(",;、，"), frozenset("-*•+")
_SENTENCE_ENDS = frozenset(".!?。！？")
# A comma this near, in terms, makes a word an item. Words shorter than a landmark are mostly grammar.
_COMMA_WITHIN, _LETTERS_OF_A_LANDMARK = 3, 4


def insertion(words: Set[str], having: Sequence[Passage], lacking: Sequence[Passage]) -> tuple[str, str] | None:
    """Two neighbours with one of the words between them, and without. Most languages negate so."""
    found: dict[tuple[str, str], tuple[Passage, int]] | None = None
    for prose in having if words else ():
        here = {(prose.folded[at - 1], prose.folded[at + 1]): (prose, at) for at in prose.positions(words)}
        if not (found := here if found is None else {gap: found[gap] for gap in found if gap in here}):
            return None
    for gap, (prose, at) in (found or {}).items():
        if all(map(str.isalnum, gap)) and all(gap in pairwise(each.folded) for each in lacking):
            start = list(pairwise(lacking[0].folded)).index(gap)
            return prose.quote(at - 1, at + 2), lacking[0].quote(start, start + 2)
    return None


def list_item(words: Set[str], having: Sequence[Passage], lacking: Sequence[Passage]) -> str:
    """An item among these words that has the same neighbours wherever it stands, and leaves no gap elsewhere."""
    words = {word for word in words if word.isalpha() and len(word) >= _LETTERS_OF_A_LANDMARK - 1}
    items: dict[tuple[str, str], tuple[Passage, Run]] | None = None
    for prose in having if words else ():
        found = {gap: (prose, run) for gap, run in _gaps(prose, words)}
        if not (items := found if items is None else {gap: items[gap] for gap in items if gap in found}):
            return ""
    for prose in lacking if items else ():
        neighbours = set(pairwise(["", *filter(_is_landmark, prose.folded), ""]))
        if not (items := {gap: item for gap, item in (items or {}).items() if gap in neighbours}):
            return ""
    return next((prose.quote(*run) for prose, run in (items or {}).values()), "")


def _gaps(prose: Passage, words: Set[str]) -> Iterator[tuple[tuple[str, str], Run]]:
    """Each stretch of the words that is an item, with the nearest landmarks to its left and right."""
    terms = prose.folded
    for start, end in prose.runs(words):
        near = terms[max(0, start - _COMMA_WITHIN) : end + _COMMA_WITHIN]
        has_bullet = any(first == "\n" and second in _BULLETS for first, second in pairwise(near[: _COMMA_WITHIN + 1]))
        if not (has_bullet or _COMMAS.intersection(near)):
            continue
        left = next((at for at in range(start - 1, 0, -1) if _is_landmark(terms[at]) and terms[at] not in words), 0)
        right = next((at for at in range(end, len(terms)) if _is_landmark(terms[at]) and terms[at] not in words), 0)
        # A word that merely opens a sentence or a bullet, as "First," does, is no item.
        opens = not left or terms[left] in _SENTENCE_ENDS or "\n" in terms[left:start]
        fills_line = not right or terms[right] in _SENTENCE_ENDS or "\n" in terms[end:right]
        if (has_bullet and fills_line) or not (opens or has_bullet):
            yield (terms[left] if left else "", terms[right] if right else ""), (start, end)


def _is_landmark(term: str) -> bool:
    return term in _SENTENCE_ENDS or (term.isalpha() and (len(term) >= _LETTERS_OF_A_LANDMARK or not term.isascii()))
