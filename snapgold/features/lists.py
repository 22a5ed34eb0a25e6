"""Lists that lose or gain an item: in prose, with bullets or commas, and in JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, within
from snapgold.features.parts import Parts, place_of
from snapgold.features.values import records
from snapgold.reading.passage import NO_PASSAGE, Passage, Run
from snapgold.text import count, shorten

_COMMAS, _BULLETS = frozenset(",;、，"), frozenset("-*•+")
_SENTENCE_ENDS = frozenset(".!?。！？")
# A comma this near, in terms, makes a word an item. Words shorter than a landmark are mostly grammar.
_COMMA_WITHIN, _LETTERS_OF_A_LANDMARK = 3, 4
_LENGTH = "items"


class Lists(Family):
    """An item of prose counts where its two neighbours close ranks without it, which rewording seldom does."""

    name = "lists"
    reads = ("prose", "values")
    moves = ("item", "length", "gain")
    telling = ("item",)
    anchors = False

    def read(self, parts: Parts) -> Features:
        words: Features = {(where,): prose.words for where, prose in parts.prose.items()}
        lengths = Counter(place_of(tool, at[:-1], any_index=False) for tool, at in records(parts) if at[bool(tool) :])
        return {**words, **{(where, _LENGTH): {str(length)} for where, length in lengths.items()}}

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        if len(place) > 1:
            return ["length"] if went and came else []
        return ["item"] if _item(went, before, after, place) else ["gain"] if _item(came, after, before, place) else []

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        if "length" in change.moves:
            lengths = f"from {min(change.went)} to {min(change.came)}"
            return Told(f"{shorten(change.place[0], 100)}: the number of items went {lengths}")
        if "item" in change.moves:
            return became(change.place, "item", [_item(change.went, before, after, change.place)], [])
        return became(change.place, "item", [], [_item(change.came, after, before, change.place)])

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        return f"{count(int(min(values)), 'item')}{within(place)}" if len(place) > 1 else ""


def _item(words: Set[str], having: Side, lacking: Side, place: Place) -> str:
    """An item among these words that has the same neighbours wherever it stands, and leaves no gap elsewhere."""
    words = {word for word in words if word.isalpha() and len(word) >= _LETTERS_OF_A_LANDMARK - 1}
    items: dict[tuple[str, str], tuple[Passage, Run]] | None = None
    for prose in _passages(having, place) if words else ():
        found = {gap: (prose, run) for gap, run in _gaps(prose, words)}
        if not (items := found if items is None else {gap: items[gap] for gap in items if gap in found}):
            return ""
    for prose in _passages(lacking, place) if items else ():
        neighbours = set(pairwise(["", *filter(_is_landmark, prose.folded), ""]))
        if not (items := {gap: item for gap, item in (items or {}).items() if gap in neighbours}):
            return ""
    return next((prose.quote(*run) for prose, run in (items or {}).values()), "")


def _passages(side: Side, place: Place) -> Sequence[Passage]:
    return [parts.prose.get(place[0], NO_PASSAGE) for parts in side]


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
