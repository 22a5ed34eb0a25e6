"""JSON and JSON Lines files, with errors that give the line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from snapgold import limits
from snapgold.errors import LimitError, Place, PlacedError
from snapgold.scoring.shape import check_nesting, too_deep
from snapgold.suites.readers.text_file import pasting_hint
from snapgold.text import map_strings, well_formed
from snapgold.typed import read_float

_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*(,?)\s*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    items = dict(pairs)
    if len(items) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key `{key}` is repeated in the object that starts here. Keep one")
    return items


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON. Write null, or put it in quotes")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=read_float, parse_constant=_refuse_constant)


def _decode(text: str, start: int, place: Place) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        # Searching is far quicker than counting, and most rows are flat.
        is_nested = text.find("{", start + 1, end) > 0 or text.find("[", start + 1, end) > 0
        if is_nested and text.count("{", start, end) + text.count("[", start, end) > limits.NESTING:
            check_nesting(value)
    except json.JSONDecodeError as error:
        raise _syntax_error(error, place) from None
    except (RecursionError, LimitError):
        raise PlacedError(place, str(too_deep())) from None
    except ValueError as error:
        raise PlacedError(place, f"{error}.") from None
    has_surrogate = text.find("\\", start, end) >= 0 and _ESCAPED_SURROGATE.search(text, start, end)
    return map_strings(value, well_formed) if has_surrogate else value, end


def _syntax_error(error: json.JSONDecodeError, start: Place) -> PlacedError:
    text, line = error.doc, error.lineno
    rest = text[error.pos : error.pos + 2]
    if rest.startswith(("//", "/*", "#")):
        hint = "JSON has no comments: remove it, or use YAML."
    elif rest.startswith("'"):
        hint = "JSON needs double quotes."
    elif "trailing comma" in error.msg or (rest.startswith(("}", "]")) and text[: error.pos].rstrip().endswith(",")):
        hint = "Remove the comma after the last item."
    elif "control character" in error.msg:
        hint = r"Close the quotes, or write a line break as \n and a tab as \t."
    elif "escape" in error.msg:
        hint = r"Write a backslash as \\."
    else:
        begun = f" of the value that starts on line {start.line}" if line > start.line else ""
        hint = pasting_hint(text, line) or f"Check the quotes, commas and brackets{begun}."
    problem = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}. {hint}"
    return PlacedError(Place(start.file, line), problem)


def json_items(text: str, file: str) -> Iterator[tuple[Place, Any]]:
    """The items of one array, or values one after another as in JSON Lines, each with its line."""
    position = _SPACE.match(text).end()  # type: ignore[union-attr]
    in_array = text.startswith("[", position)
    position = _SPACE.match(text, position + in_array).end()  # type: ignore[union-attr]
    line, counted = 1, 0
    while position < len(text) and not (in_array and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        place = Place(file, line)
        value, end = _decode(text, position, place)
        yield place, value
        position = _COMMA.match(text, end).end()  # type: ignore[union-attr]
    if in_array and text[position:].strip() != "]":
        last = Place(file, text.count("\n", 0, position) + 1)
        raise PlacedError(last, "not valid JSON: the file must end with the ] that closes its one list.")
