"""Extractors, which pick named fields out of an output."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, to_builtins

from snapgold import user_code
from snapgold.checks.base import CheckError, Services
from snapgold.errors import SnapgoldError
from snapgold.reading.code import fenced_blocks
from snapgold.scoring.normalise import normalise, unify_line_ends
from snapgold.scoring.paths import find, validate_path
from snapgold.scoring.patterns import pattern
from snapgold.scoring.shape import shape_of

_QUOTED_KEY = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_MANY_PLACES = re.compile(r"[*?:,]|\.\.")


class Extractor(Struct, frozen=True, forbid_unknown_fields=True):
    json: str | None = None
    regex: str | None = None
    # The language of the code block, or true for any language.
    fenced: bool | str | None = None
    python: str | None = None
    pick: Literal["first", "last", "all"] = "first"
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if sum(map(bool, (self.json, self.regex, self.fenced, self.python))) != 1:
            raise ValueError("give exactly one of `json`, `regex`, `fenced` and `python`")
        if self.json:
            validate_path(self.json)
        if self.regex:
            pattern(self.regex, self.ignore_case)
        if self.python:
            user_code.split_reference(self.python)

    def matches(self, text: str, services: Services) -> list[Any]:
        if self.json:
            shape = shape_of(text)
            return [value for _, value in find(self.json, shape.value)] if shape.is_json else []
        if self.regex:
            return pattern(self.regex, self.ignore_case).captures(normalise(text))
        if self.python:
            try:
                value = to_builtins(user_code.call(services.function(self.python), text))
            except SnapgoldError:
                raise
            except (Exception, SystemExit) as error:
                raise CheckError(f"{self.python} raised {type(error).__name__}: {error}") from error
            if value is None:
                return []
            return list(value) if self.pick == "all" and isinstance(value, list | tuple) else [value]
        blocks = fenced_blocks(unify_line_ends(text))
        return [block.code for block in blocks if self.fenced is True or block.language == str(self.fenced).lower()]


def path_field(path: str, text: str) -> list[Any]:
    """Looks up a `field` that is written as a JSONPath. The result holds its value, or is empty if it is missing.

    If the path could match several places, as `$.items[*].id` can, the value is the list of all the matches.
    """
    shape = shape_of(text)
    if not shape.is_json:
        return []
    values = [value for _, value in find(path, shape.value)]
    return [values] if _MANY_PLACES.search(_QUOTED_KEY.sub("", path)) else values


def extract(extractors: Mapping[str, Extractor], text: str, services: Services) -> dict[str, Any]:
    """The fields that were found. With `pick: all`, finding nothing gives an empty list."""
    fields = {}
    for name, extractor in extractors.items():
        matches = extractor.matches(text, services)
        if extractor.pick == "all":
            fields[name] = matches
        elif matches:
            fields[name] = matches[0 if extractor.pick == "first" else -1]
    return fields
