"""The cells of Markdown tables."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?")
_BAR = re.compile(r"(?<!\\)\|")


class Cell(NamedTuple):
    # The first cell of its row.
    row: str
    column: int
    heading: str
    text: str


def cells(text: str) -> Iterator[Cell]:
    """All but those of the first column, which name their rows."""
    headings: list[str] = []
    previous = ""
    for line in text.split("\n") if "|" in text else ():
        if "|" not in line:
            headings = []
        elif _RULE.fullmatch(line):
            headings = _split(previous)
        elif headings:
            row, *others = [*_split(line), *[""] * len(headings)][: len(headings)]
            yield from (Cell(row, at, headings[at], cell) for at, cell in enumerate(others, start=1))
        previous = line


def _split(line: str) -> list[str]:
    return [cell.strip(" *_`") for cell in _BAR.split(line.strip().removeprefix("|").removesuffix("|"))]
