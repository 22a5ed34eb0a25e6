"""What a kind of fact is.

A kind answers one question: what sets these outputs apart from those? Calibration asks it of the stored samples
against the new outputs, which gives the suspicions. It also asks it of one half of the stored samples against the
other, which shows how often noise gives the same answer. So a kind needs no statistics of its own.

To add one, subclass `SetKind`, give it a row in `registry.py`, and put it into words in `reports/reasons/facts.py`.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from typing import ClassVar, Literal, TypeVar

from msgspec import Struct

from snapgold.scoring.facts.reading import Part, Reading

# `form` is what a program relies on, `fact` what a reader relies on, and `style` and `wording` how it is said.
Nature = Literal["form", "fact", "style", "wording"]
# In a swap, one constant thing goes and another comes in its place. That is far rarer by chance than either alone.
Move = Literal["swap", "loss", "gain"]
Moves = tuple[Move, ...]
Side = Sequence[Reading]

_Item = TypeVar("_Item", bound=Hashable)


class Fact(Struct, frozen=True, order=True, gc=False):
    """Something true of one output. Facts with the same `place` and `about` can be swapped for each other."""

    value: str
    # A JSON path, or empty for the text of the output.
    place: str = ""
    # What the value belongs to there, such as the record that holds it.
    about: tuple[str, ...] = ()


class Change(Struct, frozen=True):
    """Every output before has `went` and none after does. Every output after has `came` and none before does."""

    kind: "Kind"
    move: Move
    went: tuple[str, ...] = ()
    came: tuple[str, ...] = ()
    place: str = ""
    about: tuple[str, ...] = ()


class Kind:
    name: ClassVar[str]
    nature: ClassVar[Nature] = "fact"
    moves: ClassVar[Moves] = ("swap", "loss", "gain")
    # The part of an output that it reads. It is not asked about outputs that have none.
    part: ClassVar[Part] = "whole"
    # It matters even if only some outputs break it, so one good output does not clear a suspicion.
    firm: ClassVar[bool] = False
    # These moves count for more where their subject, such as a tool, varies in no other case of the run.
    steady_moves: ClassVar[Moves] = ()

    def __repr__(self) -> str:
        return self.name

    @property
    def is_strict(self) -> bool:
        """One output that breaks it would break a program."""
        return self.firm and self.nature == "form"

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        raise NotImplementedError

    def learnt(self, stored: Side) -> Iterable[Fact]:
        """What the samples agree on, to show a user what a golden protects."""
        return ()

    def may_differ(self, readings: Side) -> bool:
        """False only saves the time that it takes to look for changes among them."""
        return True

    def subjects(self, change: Change) -> Sequence[Hashable]:
        """What a change is about, in terms that mean the same in other cases."""
        return [(change.place, change.about, value) for value in change.went or change.came]

    def unsteady(self, move: Move, stored: Side) -> Iterable[Hashable]:
        """The subjects on which a case's samples differ at all. Only asked of a kind with `steady_moves`."""
        return ()


class SetKind(Kind):
    """A kind whose facts can be listed for one output alone."""

    def read(self, reading: Reading) -> Iterable[Fact]:
        raise NotImplementedError

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        went = {} if move == "gain" else by_slot(only_in(before, after, self.facts))
        if move != "gain" and not went:
            return
        came = {} if move == "loss" else by_slot(only_in(after, before, self.facts))
        for slot in came if move == "gain" else went:
            if move != "swap" or slot in came:
                yield Change(self, move, went.get(slot, ()), came.get(slot, ()), *slot)

    def learnt(self, stored: Side) -> Iterable[Fact]:
        return frozenset.intersection(*map(self.facts, stored))

    def may_differ(self, readings: Side) -> bool:
        return len(set(map(self.facts, readings))) > 1

    def facts(self, reading: Reading) -> frozenset[Fact]:
        facts: frozenset[Fact] | None = reading.known.get(self)
        if facts is None:
            facts = reading.known[self] = frozenset(self.read(reading))
        return facts


def only_in(having: Side, lacking: Side, items: Callable[[Reading], Set[_Item]]) -> Set[_Item]:
    """What all of `having` have and none of `lacking`. It stops early, so that most outputs are never read."""
    found = items(having[0]) - items(lacking[0])
    for reading in having[1:]:
        if not found:
            return found
        found &= items(reading)
    for reading in lacking[1:]:
        if not found:
            return found
        found -= items(reading)
    return found


def by_slot(facts: Iterable[Fact]) -> dict[tuple[str, tuple[str, ...]], tuple[str, ...]]:
    slots: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for fact in sorted(facts):
        slots.setdefault((fact.place, fact.about), []).append(fact.value)
    return {slot: tuple(values) for slot, values in slots.items()}
