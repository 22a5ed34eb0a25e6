"""The items of a list in prose, written with bullets or with commas."""

from collections.abc import Iterator, Set
from itertools import pairwise

from snapgold.scoring.facts.base import Change, Move, Side
from snapgold.scoring.facts.passage import Passage
from snapgold.scoring.facts.words import STEM, WordKind, passages_at, words_only_in

_COMMAS = frozenset(",;、，")
_BULLETS = frozenset("-*•+")
_COLONS = frozenset(":：")
_SENTENCE_ENDS = frozenset(".!?。！？") | _COLONS
_ITEM_WORDS = 3

_Gap = tuple[str, str]


class ListItems(WordKind):
    """The first words after a bullet, and the words between the commas of an enumeration.

    Where an item goes and its two neighbours close ranks, that counts as a swap, as rewording seldom does so.
    """

    name = "list item"

    def counts(self, word: str, side: Side, place: str) -> bool:
        return _is_long(word, STEM - 1) and all(_is_item(p, p.folded.index(word)) for p in passages_at(side, place))

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        if move != "swap":
            yield from super().changes(move, before, after)
            return
        for place in before[0].passages:
            if item := _item_only_in(before, after, place):
                yield Change(self, move, went=(item,), place=place)
            elif item := _item_only_in(after, before, place):
                yield Change(self, move, came=(item,), place=place)


def _is_item(passage: Passage, position: int) -> bool:
    return _follows_a_bullet(passage, position) or _commas_near(passage, position) >= 2


def _follows_a_bullet(passage: Passage, position: int) -> bool:
    before = passage.folded[max(0, position - _ITEM_WORDS - 1) : position]
    return any(first == "\n" and second in _BULLETS for first, second in pairwise(before))


def _commas_near(passage: Passage, position: int) -> int:
    return sum(map(_COMMAS.__contains__, passage.folded[max(0, position - _ITEM_WORDS) : position + _ITEM_WORDS + 1]))


def _item_only_in(having: Side, lacking: Side, place: str) -> str:
    words = {word for word in words_only_in(tuple(having), tuple(lacking), place, False) if _is_long(word, STEM - 1)}
    if not words:
        return ""
    first, *others = passages_at(having, place)
    items = _items_by_gap(first, words)
    for passage in others:
        gaps = _items_by_gap(passage, words) if items else {}
        items = {gap: item for gap, item in items.items() if gap in gaps}
    for passage in passages_at(lacking, place):
        closed = set(pairwise(["", *filter(_is_landmark, passage.folded), ""])) if items else set()
        items = {gap: item for gap, item in items.items() if gap in closed}
    return next(iter(items.values()), "")


def _items_by_gap(passage: Passage, words: Set[str]) -> dict[_Gap, str]:
    """Each stretch of `words` in a list, by the nearest landmarks to its left and right."""
    items: dict[_Gap, str] = {}
    for start, end in passage.runs(words):
        before, after = passage.folded[start - 1 :: -1], passage.folded[end:]
        left, right = (next((t for t in side if _is_landmark(t) and t not in words), "") for side in (before, after))
        # A word that merely opens a sentence or a bullet, as "First," does, is no item.
        opens = not left or left in _SENTENCE_ENDS - _COLONS or "\n" in before[: before.index(left)]
        fills_line = not right or right in _SENTENCE_ENDS or "\n" in after[: after.index(right)]
        if (fills_line and _follows_a_bullet(passage, start)) or (not opens and _commas_near(passage, start)):
            items.setdefault((left, right), " ".join(passage.folded[start:end]))
    return items


def _is_landmark(term: str) -> bool:
    return term in _SENTENCE_ENDS or (term[0].isalpha() and _is_long(term, STEM))


def _is_long(word: str, letters: int) -> bool:
    return len(word) >= letters or not word.isascii()
