"""One calibrated case: its stored samples, its new outputs, and what sets the two apart."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import comb
from typing import NamedTuple

from msgspec.structs import replace

from snapgold.features.families import FAMILIES
from snapgold.features.family import Change, Family, Side
from snapgold.features.parts import Parts
from snapgold.records import Output


class Group(NamedTuple):
    """The cases that are tested for a shift together. An edit of the prompt moves only the stale ones of a suite."""

    suite: str
    stale: bool = False


class NewOutput(NamedTuple):
    output: Output
    cut_off: bool = False


class Outputs:
    """New outputs are only ever appended. Their parts are read when needed, and dropped by `forget`."""

    def __init__(self, group: Group, samples: Sequence[Output], read: Callable[[Output, bool], Parts]) -> None:
        self.group, self.samples, self._read = group, samples, read
        self.drawn: list[NewOutput] = []
        # Whether more outputs can be had.
        self.can_draw = True
        self._parts: list[Parts] = []
        self._similarities: list[tuple[float, ...]] = []

    @property
    def stored(self) -> list[Parts]:
        return self.both[: len(self.samples)]

    @property
    def new(self) -> list[Parts]:
        return self.both[len(self.samples) :]

    @property
    def both(self) -> list[Parts]:
        """Equal outputs share their parts, and so all that has been read of them."""
        parts = self._parts
        if len(parts) < len(self.samples) + len(self.drawn):
            for output, cut_off in [*map(NewOutput, self.samples), *self.drawn][len(parts) :]:
                known = next((each for each in parts if each.output == output and each.cut_off == cut_off), None)
                parts.append(known or self._read(output, cut_off))
        return parts

    def measure(self) -> list[tuple[float, ...]]:
        """The similarity of each output to each earlier one, the stored samples first. These outlast `forget`."""
        rows = self._similarities
        if len(rows) < len(self.samples) + len(self.drawn):
            outputs = self.both
            rows += [tuple(map(outputs[at].similarity, outputs[:at])) for at in range(len(rows), len(outputs))]
        return rows

    @property
    def typical(self) -> float:
        """The mean similarity of the stored samples to each other."""
        return sum(map(sum, self.measure()[: len(self.samples)])) / comb(len(self.samples), 2)

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """The lowest and the highest mean similarity of a stored sample to the others."""
        rows = self.measure()[: len(self.samples)]
        totals = [sum(row) + sum([later[at] for later in rows[at + 1 :]]) for at, row in enumerate(rows)]
        return min(totals) / (len(rows) - 1), max(totals) / (len(rows) - 1)

    def closeness(self, new: int) -> float:
        """The mean similarity of a new output to the stored samples: the figure that `usual_range` brackets."""
        return sum(self.measure()[len(self.samples) + new][: len(self.samples)]) / len(self.samples)

    def forget(self) -> None:
        """Reading again takes a fraction of a millisecond, and keeping the parts of 10,000 cases takes a gigabyte."""
        self._parts = []


def changes(before: Side, after: Side, families: Iterable[Family] = FAMILIES) -> list[Change]:
    """What sets all outputs after apart from all before, in each turn of a conversation."""
    found: list[Change] = []
    for turn, (old, new) in enumerate(zip(by_turn(before), by_turn(after), strict=False)):
        has = old[0].has | new[0].has
        for family in families if set(old).isdisjoint(new) else ():
            if not has.isdisjoint(family.reads):
                for change in family.changes(old, new):
                    found.append(replace(change, turn=turn) if turn else change)
    return found


def by_turn(outputs: Side) -> Sequence[Side]:
    return list(zip(*(each.replies for each in outputs), strict=False)) if outputs[0].turns else [outputs]
