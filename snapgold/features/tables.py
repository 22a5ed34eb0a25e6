"""Markdown tables, by row and column."""

from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, by_place, within
from snapgold.features.parts import Parts
from snapgold.reading.numbers import quantities
from snapgold.reading.passage import Passage, is_mark
from snapgold.reading.tables import Cell, cells
from snapgold.text import shorten


class Tables(Family):
    """A cell is known by the first cell of its row and by its position, since headings get reworded."""

    name = "tables"
    moves = ("swap", "loss")
    firm = True

    def read(self, parts: Parts) -> Features:
        return by_place((place, value) for place, cell in _cells(parts) for value in _values(cell.text))

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        return ["swap", "loss"] if went and came else ["loss"] if went and not _cell_at(after[0], place) else []

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        was, now = _cell_at(before[0], change.place), _cell_at(after[0], change.place)
        assert was
        ending = f"became {_content(now)}" if now else "is gone"
        cited = tuple(cell.text for cell in (was, now) if cell and cell.text)
        return Told(f"{_slot(change.place, was)}: {_content(was)} {ending}", cited)

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        cell = _cell_at(parts, place)
        return f"{_content(cell)} at {_slot(place, cell)}" if cell and cell.text else ""


def _cells(parts: Parts) -> Iterator[tuple[Place, Cell]]:
    for where, prose in parts.prose.items():
        yield from (((where, cell.row.casefold(), str(cell.column)), cell) for cell in cells(prose.text))


def _values(text: str) -> list[str]:
    """Its numbers, if it has any, so that "$1,200" and "1200 USD" agree."""
    passage = Passage(text)
    words = [term for term in passage.folded if not is_mark(term)]
    return [each.number for each in quantities(passage)] or words or [""]


def _cell_at(parts: Parts, place: Place) -> Cell | None:
    return next((cell for at, cell in _cells(parts) if at == place), None)


def _content(cell: Cell) -> str:
    return f'"{shorten(cell.text)}"' if cell.text else "an empty cell"


def _slot(place: Place, cell: Cell) -> str:
    return f'row "{shorten(cell.row)}", column "{shorten(cell.heading)}"{within(place)}'
