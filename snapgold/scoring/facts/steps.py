"""What an agent does before it answers: which tools it calls, how often, in what order and with which arguments.

A fact's `place` is the tool, and for an argument `about` holds its path.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from typing import ClassVar

from msgspec.structs import replace

from snapgold.scoring.facts.base import Change, Fact, Kind, Move, Moves, SetKind, Side, by_slot
from snapgold.scoring.facts.reading import Part, Reading
from snapgold.scoring.facts.values import extremes, order_of
from snapgold.scoring.tokens import tokens

# A call is stuck in a loop when it is made this many times more than in any other run.
_MORE_REPEATS = 3


class OfSteps(Kind):
    """Reports word these kinds as facts about runs of an agent."""

    part: ClassVar[Part] = "steps"


class StepTools(OfSteps, SetKind):
    """The tools that are always called, and those that never are."""

    name = "step tool"
    nature = "form"
    moves = ("gain", "loss")
    firm = True
    steady_moves = moves

    def read(self, reading: Reading) -> Iterator[Fact]:
        return map(Fact, reading.trajectory.times_called)

    def subjects(self, change: Change) -> Sequence[Hashable]:
        return change.went or change.came

    def unsteady(self, move: Move, stored: Side) -> Iterator[Hashable]:
        """A tool that is gained is least expected if no case has ever called it."""
        facts = list(map(self.facts, stored))
        always = frozenset.intersection(*facts) if move == "loss" else frozenset()
        return (fact.value for fact in frozenset.union(*facts) - always)


class OfCalledTools(OfSteps, SetKind):
    """Facts about a tool that all runs call. Where some run does not, that is for `StepTools` to say."""

    moves: ClassVar[Moves] = ("swap", "loss")

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        for change in super().changes(move, before, after):
            tools = (change.place,) if change.place else change.about
            if all(tool in each.trajectory.times_called for each in (*before, *after) for tool in tools):
                yield change

    def subjects(self, change: Change) -> Sequence[Hashable]:
        return [(change.place, change.about)]

    def unsteady(self, move: Move, stored: Side) -> Iterator[Hashable]:
        """Those that keep no value through all the runs that have them."""
        kept: dict[Hashable, set[str]] = {}
        for reading in stored:
            for slot, values in by_slot(self.facts(reading)).items():
                kept.setdefault(slot, set(values)).intersection_update(values)
        return (slot for slot, values in kept.items() if not values)


class CallCounts(OfCalledTools):
    name = "call count"
    firm = True
    steady_moves = ("swap", "loss")

    def read(self, reading: Reading) -> Iterator[Fact]:
        return (Fact(str(times), tool) for tool, times in reading.trajectory.times_called.items())

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        """A loss also says which counts came, though they need not agree."""
        for change in super().changes(move, before, after):
            counts = sorted({each.trajectory.times_called[change.place] for each in after})
            yield replace(change, came=tuple(map(str, counts)))


class CallOrder(OfCalledTools):
    """Which of two tools is called first. Tools that are first called in the same step have no order."""

    name = "call order"
    steady_moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for (first, first_round), (second, second_round) in combinations(reading.trajectory.first_rounds.items(), 2):
            if first_round < second_round:
                yield order_of(first, second, "")


class ArgumentValues(OfCalledTools):
    """Arguments that are too short to be reworded, and the numbers and ids within longer ones."""

    name = "argument"
    steady_moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for each in reading.trajectory.arguments:
            if each.label:
                yield Fact(each.label, each.tool, (each.path,))
            elif isinstance(each.value, str):
                figures = (word for word in tokens(each.value) if any(map(str.isdigit, word)))
                yield from (Fact(word, each.tool, (each.path,)) for word in figures)


class ArgumentKeys(OfCalledTools):
    name = "argument key"
    moves = ("loss", "gain")

    def read(self, reading: Reading) -> Iterator[Fact]:
        return (Fact(each.path, each.tool) for each in reading.trajectory.arguments)


class ArgumentWords(OfCalledTools):
    """The words that prose in an argument always has, such as the subject of a search."""

    name = "argument word"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for each in reading.trajectory.arguments:
            if isinstance(each.value, str) and " " in each.value:
                yield from (Fact(word, each.tool, (each.path,)) for word in tokens(each.value))


class ArgumentRanges(OfSteps):
    """Numbers that vary or have a tolerance, and now lie further off than either explains."""

    name = "argument range"
    moves = ("swap",)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        margins = {(each.tool, each.path): each.margin for each in before[0].trajectory.arguments}
        for (tool, path), margin in margins.items():
            old, new = _numbers(before, tool, path), _numbers(after, tool, path)
            if not (old and new) or (old[0] == old[-1] and not margin):
                continue
            if max(old[0] - new[-1], new[0] - old[-1]) > max(margin, old[-1] - old[0], new[-1] - new[0]):
                yield Change(self, move, extremes(old), extremes(new), tool, (path,))

    def may_differ(self, readings: Side) -> bool:
        return any(type(each.value) in (int, float) for each in readings[0].trajectory.arguments)


class Loops(OfSteps):
    """The very same call, made over and over."""

    name = "loop"
    nature = "form"
    moves = ("swap",)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        old, new = _repeats(before), _repeats(after)
        if new[0] >= max(1, old[-1]) + _MORE_REPEATS:
            yield Change(self, move, extremes(old[-1:]), extremes(new), after[0].trajectory.most_repeated[0])

    def may_differ(self, readings: Side) -> bool:
        return _repeats(readings)[-1] > _MORE_REPEATS


class StepCounts(OfSteps):
    """Every run takes at least twice as many steps as any before, or at most half as many."""

    name = "step count"
    moves = ("swap",)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        old, new = _step_counts(before), _step_counts(after)
        if _far_apart(old[-1], new[0]) or _far_apart(new[-1], old[0]):
            yield Change(self, move, extremes(old), extremes(new))

    def learnt(self, stored: Side) -> Iterator[Fact]:
        if any(counts := _step_counts(stored)):
            yield Fact("..".join(extremes(counts)))

    def may_differ(self, readings: Side) -> bool:
        counts = _step_counts(readings)
        return _far_apart(counts[0], counts[-1])


class SameCalls(OfSteps, SetKind):
    """Runs that never differed in any call. It misses nothing that one golden would show."""

    name = "same calls"
    nature = "wording"
    moves = ("loss",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        yield Fact(reading.trajectory.identity)

    def learnt(self, stored: Side) -> Iterator[Fact]:
        yield from ()


def _numbers(side: Side, tool: str, path: str) -> list[float]:
    """In ascending order. Empty unless every run has a number there."""
    found: list[float] = []
    for reading in side:
        values = [each.value for each in reading.trajectory.arguments if (each.tool, each.path) == (tool, path)]
        if not values or any(type(value) not in (int, float) for value in values):
            return []
        found += values
    return sorted(found)


def _repeats(side: Side) -> list[int]:
    return sorted(each.trajectory.most_repeated[1] for each in side)


def _step_counts(side: Side) -> list[int]:
    return sorted(len(each.trajectory.rounds) for each in side)


def _far_apart(fewer: int, more: int) -> bool:
    """The final answer counts as a step, so that one step against two is not far."""
    return more + 1 >= 2 * (fewer + 1)
