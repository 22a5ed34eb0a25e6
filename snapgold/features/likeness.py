"""Outputs as wholes: far from the others, or of quite another length."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from snapgold.features.amounts import span, thresholds
from snapgold.features.family import Change, Family, Features, Side, Told
from snapgold.features.parts import Parts
from snapgold.scoring.tokens import is_prose

# Shares of the usual similarity, and of the usual length.
_FAR, _VERY_FAR = 0.6, 0.3
_SHORTER, _MUCH_SHORTER = 0.6, 0.35
# Keeps "Yes" against "Yes, it is" from counting as three times as long.
_WORDS_ADDED = 5
_IS_FAR = "far from the stored samples"
_WHOLE = ("",)


class Likeness(Family):
    name = "likeness"
    reads = ("whole",)
    moves = ("far", "very far", "length", "gross length", "unrelated")
    telling = ("very far", "unrelated")

    def read(self, parts: Parts) -> Features:
        return {}

    def changes(self, before: Side, after: Side) -> Iterator[Change]:
        ratio, (usual, nearest, least) = _length_ratio(before, after), _similarities(before, after)
        share = nearest / usual if nearest < least else 1.0
        very_far = share < _VERY_FAR and (not before[0].text or is_prose(before[0].text))
        holds = (share < _FAR, very_far, ratio <= _SHORTER, ratio <= _MUCH_SHORTER, very_far and ratio <= _SHORTER)
        if moves := tuple([move for move, held in zip(self.moves, holds, strict=True) if held]):
            yield Change(self, _WHOLE, frozenset(), frozenset(), moves)

    def cuts(self, outputs: Side) -> Iterable[int]:
        """By length, and by likeness to each one of them."""
        by_likeness = (thresholds([each.similarity(one) for each in outputs]) for one in outputs)
        return thresholds([each.length for each in outputs]).union(*by_likeness)

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        if "far" in change.moves:
            usual, nearest, _ = _similarities(before, after)
            return Told(f"{_IS_FAR}: similarity {nearest:.2f} at best, usually {usual:.2f}", topic=_IS_FAR)
        was, now = (span(sorted(each.length for each in side)) for side in (before, after))
        return Told(f"now {now} words long, usually {was}")


def _similarities(before: Side, after: Side) -> tuple[float, float, float]:
    """The mean among those before, that of the nearest output after to them, and the least among those before."""
    pairs = [first.similarity(second) for first, second in combinations(before, 2)] or [1.0]
    nearest = max(sum(map(each.similarity, before)) for each in after) / len(before)
    return sum(pairs) / len(pairs), nearest, min(pairs)


def _length_ratio(before: Side, after: Side) -> float:
    old, new = ([each.length + _WORDS_ADDED for each in side] for side in (before, after))
    return min(max(new) / min(old), max(old) / min(new))
