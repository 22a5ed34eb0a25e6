"""The numbers in prose, with their units."""

from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place, within
from snapgold.features.parts import Parts
from snapgold.reading.numbers import Quantity, quantities


class Numbers(Family):
    """Each number by itself, the unit that it has, and the number that goes with a unit."""

    name = "numbers"
    moves = ("swap", "unit", "loss", "gain")
    telling = ("swap", "unit")

    def read(self, parts: Parts) -> Features:
        return by_place(feature for where, found in quantities_in(parts).items() for feature in _of(where, found))

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        if len(place) > 1:
            return ["unit" if place[1] == "unit of" else "swap"] if went and came else []
        return list(super().moves_of(place, went, came, before, after))

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = _quoted(before[0], change.place, change.went), _quoted(after[0], change.place, change.came)
        return became(change.place, "", went, came) if len(change.place) > 1 else _number(change.place, went, came)

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        numbers = dict.fromkeys(_quoted(parts, place, values))
        return f"the number{'s' * (len(numbers) > 1)} {', '.join(numbers)}{within(place)}" if len(place) == 1 else ""


def quantities_in(parts: Parts) -> dict[str, list[Quantity]]:
    found: dict[str, list[Quantity]] | None = parts.features.get(quantities)
    if found is None:
        found = parts.features[quantities] = {where: quantities(prose) for where, prose in parts.prose.items()}
    return found


def _of(where: str, found: list[Quantity]) -> Iterator[tuple[Place, str]]:
    for number, unit, *_ in found:
        yield (where,), number
        if unit:
            yield (where, "unit of", number), unit
            yield (where, "number of", unit), number


def _number(place: Place, went: list[str], came: list[str]) -> Told:
    return became(place, "number", went, came, mark="")


def _quoted(parts: Parts, place: Place, values: Set[str]) -> list[str]:
    found = quantities_in(parts).get(place[0], ())
    having = [each for each in found if any(at == place and value in values for at, value in _of(place[0], [each]))]
    return [parts.prose[place[0]].quote(*(each.whole if len(place) > 1 else each[2:4])) for each in having]
