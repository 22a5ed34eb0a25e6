"""Numbers in JSON and in arguments that vary or have a tolerance, and now lie further off than either explains."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isclose

from snapgold.features.family import Change, Family, Features, Place, Side, Told
from snapgold.features.parts import Leaf, Parts, place_of
from snapgold.features.values import names_of, records
from snapgold.text import shorten

# No float tells larger whole numbers apart. They are ids, which `Values` watches.
_LARGEST = 2**53
# A number that varies by itself must move by this share of its size. A clock never does.
_SHARE_OF_SIZE = 0.5


class Amounts(Family):
    name = "amounts"
    reads = ("values",)
    moves = ("swap",)

    def read(self, parts: Parts) -> Features:
        return {}

    def changes(self, before: Side, after: Side) -> Iterator[Change]:
        for place, leaves in _in_all([*before, *after]).items():
            old, new = (sorted(leaf.value for leaf in side) for side in (leaves[: len(before)], leaves[len(before) :]))
            tolerance = leaves[0].tolerance
            noise = max(old[-1] - old[0], _SHARE_OF_SIZE * min(map(abs, (*old, *new))) if not tolerance else 0)
            margin, gap = max(tolerance, noise), min(max(old[0] - each, each - old[-1]) for each in new)
            if (tolerance or old[0] < old[-1]) and gap > margin and not isclose(gap, margin):
                yield Change(self, place, frozenset([span(old)]), frozenset([span(new)]), self.moves)

    def cuts(self, outputs: Side) -> Iterable[int]:
        return {cut for leaves in _in_all(outputs).values() for cut in thresholds([leaf.value for leaf in leaves])}

    def shared_by(self, outputs: Side) -> Features:
        found = {place: sorted(leaf.value for leaf in leaves) for place, leaves in _in_all(outputs).items()}
        return {place: {span(values)} for place, values in found.items() if len(place) == 1 and values[0] < values[-1]}

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        where = " of ".join(map(shorten, change.place))
        return Told(f"{where}: {min(change.went)} -> {min(change.came)}")

    def describe(self, place: Place, values: Iterable[str], parts: Parts) -> str:
        return f"{min(values)} at {shorten(place[0], 100)}"


def span(ascending: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys([str(ascending[0]), str(ascending[-1])]))


def thresholds(values: Sequence[float]) -> set[int]:
    """For each value, the mask of those that are at least as large."""
    return {sum(1 << at for at, value in enumerate(values) if value >= least) for least in values}


def _in_all(outputs: Side) -> Mapping[Place, list[Leaf]]:
    if not (first := _numbers(outputs[0])):
        return {}
    numbers = [first, *map(_numbers, outputs[1:])]
    return {place: [each[place] for each in numbers] for place in first if all(place in each for each in numbers)}


def _numbers(parts: Parts) -> dict[Place, Leaf]:
    """Each at its exact position, and again by its record."""
    found: dict[Place, Leaf] | None = parts.features.get(_numbers)
    if found is None:
        amounts = [(place_of(leaf.tool, leaf.location, False), leaf) for leaf in filter(_is_amount, parts.leaves)]
        # Several calls of one tool have no position, and are only known by their other arguments.
        times = Counter(where for where, _ in amounts)
        found = {(where,): leaf for where, leaf in amounts if times[where] == 1}
        for record in records(parts).values() if amounts else ():
            for name in names_of(record)[:1]:
                found |= {(leaf.place, name.label or ""): leaf for leaf in record if _is_amount(leaf) and leaf != name}
        parts.features[_numbers] = found
    return found


def _is_amount(leaf: Leaf) -> bool:
    return type(leaf.value) in (int, float) and abs(leaf.value) < _LARGEST
