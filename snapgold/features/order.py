"""What comes before what: among calls, in a JSON list, and between two neighbouring numbers."""

from collections.abc import Hashable, Iterator, Set
from itertools import combinations, pairwise

from snapgold.features.family import Change, Family, Features, Place, Side, Told, by_place, within
from snapgold.features.numbers import quantities_in
from snapgold.features.parts import Parts, place_of
from snapgold.features.values import names_of, records
from snapgold.text import shorten

# Every pair is looked at among a list's first items, and only neighbours after them, so that long lists stay quick.
_ITEMS_IN_PAIRS = 8
_TOGETHER = ""


class Order(Family):
    """The place is a pair, and the value says which of the two is first."""

    name = "order"
    reads = ("prose", "values", "calls")
    moves = ("swap",)

    def read(self, parts: Parts) -> Features:
        return by_place([*_of_calls(parts), *_of_items(parts), *_of_numbers(parts)])

    def subject(self, place: Place, value: str) -> Hashable:
        return place

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        (first,), pair = sorted(change.came)[:1], change.place[1:]
        cited = tuple(each.strip('"`') for each in pair)
        if first == _TOGETHER:
            return Told(f"{shorten(pair[0])} and {shorten(pair[1])} are now called side by side", cited)
        return Told(f"{shorten(first)} now comes before {shorten(pair[first == pair[0]])}{within(change.place)}", cited)

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        first = min(values)
        return first and f"{shorten(first)} before {shorten(place[1 + (first == place[1])])}{within(place)}"


def _pair(where: str, first: str, second: str) -> tuple[Place, str]:
    return (where, min(first, second), max(first, second)), first


def _of_calls(parts: Parts) -> Iterator[tuple[Place, str]]:
    ordered = parts.successions
    yield from (_pair("", f"`{first}`", f"`{then}`") for first, then in sorted(ordered))
    for first, second in combinations(sorted({call.name for call in parts.calls}), 2):
        if ordered.isdisjoint([(first, second), (second, first)]):
            yield _pair("", f"`{first}`", f"`{second}`")[0], _TOGETHER


def _of_items(parts: Parts) -> Iterator[tuple[Place, str]]:
    lists: dict[tuple[str, tuple[str | int, ...]], dict[str, None]] = {}
    for (tool, location), record in records(parts).items():
        if not tool or len(location) > 1:
            lists.setdefault((tool, location[:-1]), {}).update(
                {each.label or "": None for each in names_of(record)[:1]}
            )
    for (tool, location), names in lists.items():
        for pair in (*combinations(list(names)[:_ITEMS_IN_PAIRS], 2), *pairwise(names)):
            yield _pair(place_of(tool, location), *pair)


def _of_numbers(parts: Parts) -> Iterator[tuple[Place, str]]:
    for where, found in quantities_in(parts).items():
        for first, second in pairwise(found):
            if first.number != second.number:
                yield _pair(where, first.number, second.number)
