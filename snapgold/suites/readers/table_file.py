"""CSV and TSV as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator

from snapgold import limits
from snapgold.errors import Place, PlacedError, Problems
from snapgold.suites.readers.text_file import pasting_hint
from snapgold.text import count, shorten

_RULE = re.compile(r"\s*|(?=.*?(?:---|===))[\s:=+-]*")
_TOTAL = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum):?\s*", re.IGNORECASE)
_SEPARATORS = ",;\t|"
_ROWS_SEARCHED_FOR_HEADER = 30


def table_rows(
    text: str, file: str, problems: Problems, is_known: Callable[[str], bool], needed: Collection[str] = ()
) -> Iterator[tuple[Place, dict[str, str]]]:
    """Rows by column name. The header is the row with the most names that `is_known`; rows above it are titles.

    `needed` are the names that the caller cannot do without, so that a table with no known name is refused.
    """
    csv.field_size_limit(limits.FILE_BYTES)
    lines = io.StringIO(text, newline=None).readlines()
    if not text.strip():
        return
    header_at, separator = _find_header(lines, is_known)
    # Someone who types "id, input" also types a space before each value.
    padded = f"{separator} " in lines[header_at]
    aligned = f" {separator}" in lines[header_at] and padded
    rows = _rows(lines, header_at, separator, padded, file)
    header_place, header = next(rows)
    names = [name.strip() for name in header]
    if needed and not any(map(is_known, names)):
        raise _no_header(header_place, names, needed)
    folded = [name.casefold() for name in names]
    if repeated := next((name for name in folded if name and folded.count(name) > 1), None):
        raise PlacedError(header_place, f"the column `{repeated}` is repeated. Rename one.")
    width = max((at + 1 for at, name in enumerate(names) if name), default=0)
    label_column = folded.index("id") if "id" in folded else 0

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
        elif _is_total(cells[:width], label_column):
            problems.add(place, "this looks like a row of totals. Delete it or, if it is a case, rename it.")
        elif unnamed:
            problems.add(place, "this row has a value in a column with no name. Name the column in the header.")
        else:
            yield place, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _is_total(cells: list[str], label_column: int) -> bool:
    if not (cells and _TOTAL.fullmatch(cells[label_column])):
        return False
    others = "".join(cell for at, cell in enumerate(cells) if at != label_column)
    return "" in cells and not any(map(str.isalpha, others))


def _no_header(place: Place, names: list[str], needed: Collection[str]) -> PlacedError:
    wanted = " or ".join(f"`{name}`" for name in sorted(needed))
    found = ", ".join(f"`{shorten(name, 30)}`" for name in names if name)
    fix = "Add a header row, or name one of these columns in `prompt_text`."
    return PlacedError(place, f"no header row has a column {wanted}. This row has {found}. {fix}")


def _find_header(lines: list[str], is_known: Callable[[str], bool]) -> tuple[int, str]:
    """The line and the separator that give the most known names, or else the most cells."""
    splits = [
        (at, separator, [cell.strip(' "') for cell in next(csv.reader([line], delimiter=separator), [])])
        for at, line in enumerate(lines[:_ROWS_SEARCHED_FOR_HEADER])
        for separator in _SEPARATORS
    ]
    most_known = max(sum(map(is_known, cells)) for _, _, cells in splits)
    fitting = [split for split in splits if sum(map(is_known, split[2])) == most_known]
    # Where no name is known, a row that fills just one cell is taken for a title.
    line = next((at for at, _, cells in fitting if most_known or sum(map(bool, cells)) > 1), fitting[0][0])
    _, separator, _ = max((split for split in fitting if split[0] == line), key=lambda split: len(split[2]))
    return line, separator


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
