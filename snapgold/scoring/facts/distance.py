"""Outputs as wholes: far from the others, much longer or shorter, or no longer the same word for word."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import ClassVar

from snapgold.scoring.facts.base import Change, Fact, Kind, Move, Nature, SetKind, Side
from snapgold.scoring.facts.reading import Reading, place_of
from snapgold.scoring.facts.values import extremes
from snapgold.scoring.tokens import text_similarity

# Keeps "Yes" against "Yes, it is" from counting as three times as long.
_LENGTH_SMOOTHING = 5
_WORDS_OF_PROSE = 10


class Measure(Kind):
    """Its changes hold figures about whole outputs, which name nothing that other cases could share."""

    moves = ("swap",)

    def subjects(self, change: Change) -> Sequence[Hashable]:
        return ()


class Far(Measure):
    """Each output after is less like those before than `share` of their likeness to each other."""

    name = "similarity"
    share: ClassVar[float] = 0.6

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        """`went` is the usual similarity, and `came` that of the nearest output after."""
        pairs = [first.similarity(second) for first, second in combinations(before, 2)] or [1.0]
        usual, nearest = fmean(pairs), 0.0
        for reading in after:
            nearest = max(nearest, sum(map(reading.similarity, before)) / len(before))
            if nearest >= self.share * usual or nearest >= min(pairs):
                return
        yield Change(self, move, (f"{usual:.2f}",), (f"{nearest:.2f}",))


class VeryFar(Far):
    """Noise comes this far much less often, so it has fewer rivals."""

    share = 0.3


class FarProse(VeryFar):
    """One-word answers come this far whenever they differ, so whole sentences count their rivals apart."""

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        if all(each.profile.length >= _WORDS_OF_PROSE for each in before):
            yield from super().changes(move, before, after)


class Length(Measure):
    name = "length"
    nature: ClassVar[Nature] = "style"
    share: ClassVar[float] = 0.6

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        old, new = sorted([each.profile.length for each in before]), sorted([each.profile.length for each in after])
        if min(length_ratio(new[-1], old[0]), length_ratio(old[-1], new[0])) <= self.share:
            yield Change(self, move, extremes(old), extremes(new))

    def may_differ(self, readings: Side) -> bool:
        lengths = [each.profile.length for each in readings]
        return length_ratio(min(lengths), max(lengths)) <= self.share


class GrossLength(Length):
    """An output that is a third as long has lost more than its style."""

    nature = "fact"
    share = 0.35


class Unrelated(VeryFar):
    """Very far and of another length too, as the answer to another question is. Noise seldom does both."""

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        if any(Length().changes(move, before, after)):
            yield from super().changes(move, before, after)

    def may_differ(self, readings: Side) -> bool:
        return Length().may_differ(readings)


class Verbatim(SetKind):
    name = "verbatim"
    nature = "wording"
    moves = ("loss",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        yield Fact(reading.identity if reading.trees else reading.prose)


class FixedStrings(SetKind):
    """A JSON string that never varied, and now differs by more than its tolerance."""

    name = "fixed string"
    part = "values"
    nature = "wording"
    moves = ("loss",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for leaf in reading.leaves:
            if leaf.label is None and isinstance(leaf.value, str):
                yield Fact(leaf.value, place_of(leaf.location, any_index=False))

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        lost = {change.place: change for change in super().changes(move, before, after)}
        for reading in after if lost else ():
            for leaf in reading.leaves:
                change = lost.get(place_of(leaf.location, any_index=False))
                tolerance = reading.rules.tolerance if leaf.rule.tolerance is None else leaf.rule.tolerance
                if change and isinstance(leaf.value, str) and text_similarity(change.went[0], leaf.value) >= tolerance:
                    del lost[change.place]
        yield from lost.values()


def length_ratio(shorter: int, longer: int) -> float:
    return (shorter + _LENGTH_SMOOTHING) / (longer + _LENGTH_SMOOTHING)
