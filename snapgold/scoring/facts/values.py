"""The values in JSON, in the arguments of tool calls and in extracted fields."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import isclose

from snapgold.scoring.facts.base import Change, Fact, Kind, Move, SetKind, Side
from snapgold.scoring.facts.reading import Leaf, Reading, place_of
from snapgold.scoring.paths import Location
from snapgold.scoring.tokens import is_prose, tokens
from snapgold.text import to_json

# Every pair is looked at among a list's first items, and only neighbours after them, so that long lists stay quick.
_ITEMS_IN_PAIRS = 8
# No float tells larger whole numbers apart. They are ids, which `Labels` watches.
_LARGEST_QUANTITY = 2**53


class Labels(SetKind):
    """Values that are too short to be reworded, at any position of their list. A short output is one too."""

    name = "label"
    firm = True

    def read(self, reading: Reading) -> Iterator[Fact]:
        if reading.text and not is_prose(reading.text):
            yield Fact(to_json(" ".join(tokens(reading.text)) or reading.text))
        yield from (Fact(leaf.label, leaf.path) for leaf in reading.leaves if leaf.label)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        for change in super().changes(move, before, after):
            # Where some outputs have a label and others prose, one more label is to be expected.
            if move != "gain" or all(change.place in {fact.place for fact in self.facts(each)} for each in before):
                yield change


class Records(SetKind):
    """Values by the record that holds them, wherever it stands in its list: Ann's `approved` is true."""

    name = "record"
    part = "values"
    moves = ("swap", "loss")
    firm = True

    def read(self, reading: Reading) -> Iterator[Fact]:
        for items in _lists(reading).values():
            for name, item in zip(_names(items), items, strict=True):
                for leaf in item if name else ():
                    if leaf.label != name:
                        yield Fact(leaf.label or "", leaf.path, (name,))


class Counts(SetKind):
    """How many items a list has, and how often each stands in it."""

    name = "count"
    part = "values"
    moves = ("swap", "loss")

    def read(self, reading: Reading) -> Iterator[Fact]:
        for location, items in _lists(reading).items():
            yield Fact(str(len(items)), place_of(location, any_index=False))
        in_lists = Counter((leaf.path, leaf.label) for leaf in reading.leaves if leaf.label and "[*]" in leaf.path)
        yield from (Fact(str(times), path, (label,)) for (path, label), times in in_lists.items())

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        # An item that is gone altogether is a lost label.
        return (change for change in super().changes(move, before, after) if move == "swap" or not change.about)


class Order(SetKind):
    """Which of two items of a list comes first."""

    name = "order"
    part = "values"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for location, items in _lists(reading).items():
            names = list(filter(None, _names(items)))
            for pair in (*combinations(names[:_ITEMS_IN_PAIRS], 2), *pairwise(names)):
                yield order_of(*pair, place_of(location))


class Positions(SetKind):
    """Each value at its exact position. It misses nothing that one golden would show, where the samples agree."""

    name = "position"
    part = "values"
    moves = ("swap", "loss", "gain")

    def read(self, reading: Reading) -> Iterator[Fact]:
        for leaf in reading.leaves:
            if "[*]" in leaf.path:
                yield Fact(leaf.label or "", place_of(leaf.location, any_index=False))


class Ranges(Kind):
    """Numbers that lie further from all the others than their tolerance, and than those lie from each other."""

    name = "range"
    part = "values"
    moves = ("swap",)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        if not before[0].leaves:
            return
        old, new = [_numbers(each) for each in before], [_numbers(each) for each in after]
        for slot, leaf in old[0].items():
            if all(slot in numbers for numbers in (*old, *new)):
                was, now = (sorted(numbers[slot].value for numbers in side) for side in (old, new))
                margin = max(leaf.rule.margin(before[0].rules), was[-1] - was[0])
                gap = min(max(was[0] - number, number - was[-1]) for number in now)
                if gap > margin and not isclose(gap, margin):
                    yield Change(self, move, extremes(was), extremes(now), *slot)

    def learnt(self, stored: Side) -> Iterator[Fact]:
        numbers = [_numbers(each) for each in stored]
        for slot in set(numbers[0]).intersection(*numbers):
            values = sorted(each[slot].value for each in numbers)
            if values[0] != values[-1] or numbers[0][slot].label is None:
                yield Fact("..".join(extremes(values)), *slot)

    def may_differ(self, readings: Side) -> bool:
        return any(type(leaf.value) in (int, float) for leaf in readings[0].leaves)


def order_of(first: str, second: str, place: str) -> Fact:
    """The two orders of a pair are about the same thing, so a reversal is a swap."""
    return Fact(first, place, (first, second) if first < second else (second, first))


def extremes(ascending: Sequence[float]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([str(ascending[0]), str(ascending[-1])]))


def _lists(reading: Reading) -> dict[Location, list[list[Leaf]]]:
    """Every list, as the leaves of each of its items."""
    lists: dict[Location, dict[int, list[Leaf]]] = {}
    for leaf in reading.leaves:
        if leaf.value == []:
            lists[leaf.location] = {}
        for depth, step in enumerate(leaf.location):
            if isinstance(step, int):
                lists.setdefault(leaf.location[:depth], {}).setdefault(step, []).append(leaf)
    return {location: list(items.values()) for location, items in lists.items()}


def _names(items: Sequence[Sequence[Leaf]]) -> list[str]:
    """What each item of a list is known by: the field whose labels tell most items apart. Empty where it does not."""
    columns: dict[str, dict[int, str]] = {}
    for index, item in enumerate(items):
        for leaf in item:
            if leaf.label and type(leaf.value) in (str, int):
                columns.setdefault(leaf.path, {}).setdefault(index, leaf.label)

    def fitness(path: str) -> tuple[int, bool]:
        labels = set(columns[path].values())
        return len(labels), all(label.startswith('"') for label in labels)

    # Of equally good fields the first wins, since records are mostly written with their name first.
    column = columns[max(columns, key=fitness)] if columns else {}
    times = Counter(column.values())
    return [column[index] if times[column.get(index, "")] == 1 else "" for index in range(len(items))]


def _numbers(reading: Reading) -> dict[tuple[str, tuple[str, ...]], Leaf]:
    """Each number at its exact position, and again by its record."""

    def is_quantity(leaf: Leaf) -> bool:
        return type(leaf.value) in (int, float) and abs(leaf.value) < _LARGEST_QUANTITY

    found: dict[tuple[str, tuple[str, ...]], Leaf] = {}
    if not any(map(is_quantity, reading.leaves)):
        return found
    for items in _lists(reading).values():
        for name, item in zip(_names(items), items, strict=True):
            found.update({(leaf.path, (name,)): leaf for leaf in item if name and is_quantity(leaf)})
    return found | {(place_of(leaf.location, False), ()): leaf for leaf in filter(is_quantity, reading.leaves)}
