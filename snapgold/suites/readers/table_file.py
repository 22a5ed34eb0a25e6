"""CSV and TSV as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Iterator

from snapgold import limits
from snapgold.errors import Place, PlacedError, Problems
from snapgold.suites.readers.text_file import pasting_hint
from snapgold.text import count

_ID = re.compile(r'\s*"?id"?\s*', re.IGNORECASE)
_RULE = re.compile(r"\s*|(?=.*?(?:---|===))[\s:=+-]*")
_TOTAL = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum):?\s*", re.IGNORECASE)
_SEPARATORS = ",;\t|"
_ROWS_SEARCHED_FOR_HEADER = 30


def table_rows(text: str, file: str, problems: Problems) -> Iterator[tuple[Place, dict[str, str]]]:
    """Rows by column name. The header is the first row with an `id` column; rows above it are titles."""
    csv.field_size_limit(limits.FILE_BYTES)
    lines = io.StringIO(text, newline=None).readlines()
    header_at, separator = _find_header(lines, file)
    # Someone who types "id, input" also types a space before each value.
    padded = f"{separator} " in lines[header_at]
    aligned = f" {separator}" in lines[header_at] and padded
    rows = _rows(lines, header_at, separator, padded, file)
    header_place, header = next(rows)
    names = [name.strip() for name in header]
    folded = [name.casefold() for name in names]
    if repeated := next((name for name in folded if name and folded.count(name) > 1), None):
        raise PlacedError(header_place, f"the column `{repeated}` is repeated. Rename one.")
    if "id" not in folded:
        raise _no_header(file)
    width = max(at for at, name in enumerate(names) if name) + 1
    id_column = folded.index("id")

    for place, cells in rows:
        # Between the rows, people put blanks, a rule or the header again.
        if cells == header or _RULE.fullmatch("".join(cells)):
            continue
        if aligned:
            cells = [cell.strip() for cell in cells]
        unnamed = [cell for at, cell in enumerate(cells) if cell.strip() and (at >= width or (at and not names[at]))]
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            hint = f"Quote a value that holds {separator!r}." if len(cells) > width else "Add the missing cells."
            hint = pasting_hint(cells[0], 1) or hint
            problems.add(place, f"this row has {count(len(cells), 'cell')} and the header has {width}. {hint}")
        elif _is_total(cells[:width], id_column):
            problems.add(place, "this looks like a row of totals. Delete it or, if it is a case, change its id.")
        elif unnamed:
            problems.add(place, "this row has a value in a column with no name. Name the column in the header.")
        else:
            yield place, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _is_total(cells: list[str], id_column: int) -> bool:
    if not _TOTAL.fullmatch(cells[id_column]):
        return False
    return "" in cells and not any(char.isalpha() for at, cell in enumerate(cells) if at != id_column for char in cell)


def _no_header(file: str) -> PlacedError:
    return PlacedError(Place(file, 1), "no header row has an `id` column. Add one: each id names a golden file.")


def _find_header(lines: list[str], file: str) -> tuple[int, str]:
    for at, line in enumerate(lines[:_ROWS_SEARCHED_FOR_HEADER]):
        splits = {separator: next(csv.reader([line], delimiter=separator), []) for separator in _SEPARATORS}
        fitting = [mark for mark, cells in splits.items() if any(map(_ID.fullmatch, cells))]
        if fitting:
            return at, max(fitting, key=lambda separator: len(splits[separator]))
    raise _no_header(file)


def _rows(lines: list[str], start: int, separator: str, padded: bool, file: str) -> Iterator[tuple[Place, list[str]]]:
    # Tab-separated text is often written with no quoting, so there a quote mark may be just that.
    unquoted = separator == "\t" and not _parses(lines[start:], separator)
    quote = None if unquoted else '"'
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=padded, strict=True, quotechar=quote)
    while True:
        place = Place(file, start + reader.line_num + 1)
        try:
            yield place, next(reader)
        except StopIteration:
            return
        except csv.Error:
            raise PlacedError(place, 'a quoted value is not closed. Inside quotes, write " as "".') from None


def _parses(lines: list[str], separator: str) -> bool:
    try:
        for _ in csv.reader(lines, delimiter=separator, strict=True):
            pass
    except csv.Error:
        return False
    return True
