"""Values that are too short to be reworded: in JSON, in fields, in a call's arguments, or as the whole output."""

from collections import Counter
from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place, listed, within
from snapgold.features.parts import Leaf, Parts, place_of
from snapgold.scoring.paths import Location
from snapgold.scoring.tokens import is_prose
from snapgold.text import count, shorten

# A record is mostly written with its name first, so only its first few values are tried as names.
_NAMES_TRIED = 3
_LENGTH = ("items",)


class Values(Family):
    """Each by its path, and again by the record or call that holds it: Ann's seat is a window."""

    name = "values"
    reads = ("whole",)
    moves = ("swap", "length", "loss", "gain")
    telling = ("swap", "loss", "gain")
    firm = True

    def read(self, parts: Parts) -> Features:
        if parts.text and not parts.leaves:
            return {} if is_prose(parts.text) else {("",): {_as_label(parts)}}
        return by_place(_labels(parts))

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        if went and came:
            return ["length"] if place[1:] == _LENGTH else ["swap", "loss", "gain"]
        # A record that is gone, or a call that is not made, is told once and not for each of its values.
        if len(place) > 1 or not (place[0] or went) or not all(_has(each, place[0]) for each in (*before, *after)):
            return []
        return ["loss"] if went else [] if self._is_open(place, before) else ["gain"]

    def _is_open(self, place: Place, samples: Side) -> bool:
        """Where most samples have a value of their own, such as an id or a time, a new one is no news."""
        values = [self.features(each).get(place, ()) for each in samples]
        times = Counter(value for each in values for value in each)
        return len(samples) > 1 and 2 * sum(any(times[value] == 1 for value in each) for each in values) > len(samples)

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = sorted(change.went), sorted(change.came)
        if not change.place[0]:
            return became(change.place, "answer", [before[0].text], [after[0].text])
        if "length" in change.moves:
            return Told(f"{shorten(change.place[0], 100)}: the number of items went from {went[0]} to {came[0]}")
        cited = tuple(value.strip('"') for value in (*went[:4], *came[:4]))
        if went and came:
            return Told(f"{_slot(change.place)}: {listed(went)} -> {listed(came)}", cited)
        return Told(f"{_slot(change.place)}: {'no longer' if went else 'now'} {listed(went or came)}", cited)

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        if place[1:] == _LENGTH:
            return f"{count(int(min(values)), 'item')}{within(place)}"
        return f"{listed(sorted(values))} at {_slot(place)}" if place[0] else f'the answer "{shorten(parts.text)}"'


def records(parts: Parts) -> dict[tuple[str, Location], list[Leaf]]:
    """The leaves of each item of each list, and of each call, by its tool and its location."""
    found: dict[tuple[str, Location], list[Leaf]] = {}
    for leaf in parts.leaves:
        for depth, step in enumerate(leaf.location, start=1):
            if isinstance(step, int):
                found.setdefault((leaf.tool, leaf.location[:depth]), []).append(leaf)
    return found


def names_of(record: list[Leaf]) -> list[Leaf]:
    """The values that a record may be known by."""
    return [leaf for leaf in record if leaf.label and type(leaf.value) in (str, int)][:_NAMES_TRIED]


def _labels(parts: Parts) -> Iterator[tuple[Place, str]]:
    if parts.text and not is_prose(parts.text):
        yield ("",), _as_label(parts)
    yield from (((leaf.place,), leaf.label) for leaf in parts.leaves if leaf.label)
    found = records(parts)
    lengths = Counter(place_of(tool, at[:-1], any_index=False) for tool, at in found if at[bool(tool) :])
    yield from (((where, *_LENGTH), str(length)) for where, length in lengths.items())
    for record in found.values():
        for name in names_of(record) if len(record) > 1 else ():
            yield from (((leaf.place, name.label or ""), leaf.label or "") for leaf in record if _is_of(leaf, name))


def _is_of(leaf: Leaf, name: Leaf) -> bool:
    return bool(leaf.label) and leaf.place != name.place


def _as_label(parts: Parts) -> str:
    prose = parts.prose[""]
    return " ".join([term for term in prose.folded if term[-1].isalnum()]) or parts.text


def _has(parts: Parts, where: str) -> bool:
    """An empty list has a path of its own, which that of its items begins with."""
    return not where or where in parts.places or where.removesuffix("[*]") in parts.places


def _slot(place: Place) -> str:
    where = shorten(place[0], 100)
    return f"{where} {'for' if where.startswith('`') else 'of'} {shorten(place[1])}" if len(place) > 1 else where
