"""Converts what people type in YAML, JSON and TOML into typed records.

The values keep their line numbers and the spelling of their numbers, for error messages and for prompts.
"""

import math
import re
from collections.abc import Container, Mapping
from datetime import date, time
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from snapgold.errors import Place, Problems, SnapgoldError, suggest
from snapgold.text import shorten, to_json


class Spelled(float):
    """A number that remembers how it was written, so that `1.10` reaches a prompt as 1.10."""

    text: str


def read_float(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{shorten(text)} is too large for a number. Put it in quotes")
    if repr(number) == text and "e" not in text:
        return number
    spelled = Spelled(number)
    spelled.text = text
    return spelled


class LinedDict(dict[str, Any]):
    """A dict that remembers the line on which it starts, and the line of each key."""

    __slots__ = ("line", "lines")
    line: int
    lines: dict[str, int]


class LinedList(list[Any]):
    """A list that remembers the line on which it starts, and the line of each item."""

    __slots__ = ("line", "lines")
    line: int
    lines: list[int]


def place_of(container: Any, key: str | int, fallback: Place) -> Place:
    """Where `key` was written, if the container remembers its lines. Otherwise `fallback`."""
    if isinstance(container, LinedDict):
        return Place(fallback.file, container.lines.get(str(key), container.line))
    if isinstance(container, LinedList):
        return Place(fallback.file, container.lines[int(key)])
    return fallback


def plain(value: Any, as_typed: bool = False) -> Any:
    """A copy of `value` as ordinary JSON data, without line numbers or spellings.

    With `as_typed`, a number whose spelling would be lost, such as 1.10, becomes text instead.
    """
    if isinstance(value, str):
        return value
    if isinstance(value, Spelled):
        return value.text if as_typed else float(value)
    if isinstance(value, dict):
        return {key: item if type(item) is str else plain(item, as_typed) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, as_typed) for item in value]
    # TOML has infinities and dates, but JSON has neither.
    if isinstance(value, float) and not math.isfinite(value):
        raise SnapgoldError(f"{value} cannot be sent or stored. Write a finite number.")
    return value.isoformat() if isinstance(value, date | time) else value


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Spelled):
        return value.text
    value = plain(value)
    return value if isinstance(value, str) else to_json(value)


_type_info = cache(inspect.type_info)


def convert(value: Any, kind: Any, name: str) -> Any:
    """Converts `value` to the type `kind`. If it cannot, the error names the setting `name`."""
    try:
        return msgspec.convert(_as_meant(value, _type_info(kind), name), kind, strict=False)
    except msgspec.ValidationError as error:
        raise SnapgoldError(f"`{name}`: {in_plain_words(str(error))}.") from None


def read_settings(
    given: Mapping[str, Any], record: type, place: Place, problems: Problems, skip: Container[str] = ()
) -> dict[str, Any]:
    """Converts each value of `given` to the type of that field of `record`. Every bad key goes to `problems`."""
    kinds = _field_types(record)
    settings = {}
    for key, value in given.items():
        if key in skip:
            continue
        with problems.at(place_of(given, key, place)):
            if key not in kinds:
                raise SnapgoldError(f"unknown key `{key}`. {suggest(key, kinds)}")
            # A key with no value is treated as if it were not there.
            if value is not None:
                settings[key] = convert(value, kinds[key], key)
    return settings


@cache
def _field_types(record: type) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(record)}


def _as_meant(value: Any, wanted: inspect.Type, name: str) -> Any:
    """Adjusts a value to the wanted type where the writer's meaning is clear.

    For example, 404 becomes "404" where text is wanted, a single item becomes a list of one, and `Exact` becomes
    `exact`. An unknown key or choice raises an error that suggests the right one.
    """
    if isinstance(wanted, inspect.Metadata):
        return _as_meant(value, wanted.type, name)
    options = wanted.types if isinstance(wanted, inspect.UnionType) else (wanted,)
    by_kind: dict[type, Any] = {type(each := o.type if isinstance(o, inspect.Metadata) else o): each for o in options}
    sequence = by_kind.get(inspect.ListType) or by_kind.get(inspect.VarTupleType)

    if inspect.AnyType in by_kind or value is None:
        return plain(value)
    if isinstance(value, list):
        return [_as_meant(item, sequence.item_type, name) for item in value] if sequence else plain(value)
    if isinstance(value, dict) and (record := by_kind.get(inspect.StructType)):
        fields = {field.encode_name: field.type for field in record.fields}
        if (unknown := next((key for key in value if key not in fields), None)) is not None:
            raise SnapgoldError(f"`{name}` has no key `{unknown}`. {suggest(unknown, fields)}")
        return {key: _as_meant(item, fields[key], key) for key, item in value.items()}
    if isinstance(value, dict) and (mapping := by_kind.get(inspect.DictType)):
        return {key: _as_meant(item, mapping.value_type, key) for key, item in value.items()}
    if isinstance(value, str) and (choice := by_kind.get(inspect.LiteralType)):
        if value.strip().lower() in choice.values:
            return value.strip().lower()
        if inspect.FloatType not in by_kind:
            raise SnapgoldError(f"`{name}` cannot be `{shorten(value)}`. {suggest(value, choice.values)}")
    if inspect.BoolType in by_kind:
        if isinstance(value, bool):
            return value
        if isinstance(value, str) and inspect.StrType not in by_kind and value.lower() in _FLAGS:
            return _FLAGS[value.lower()]
    if inspect.StrType in by_kind and not isinstance(value, dict):
        return as_text(value)
    if sequence:
        return [_as_meant(value, sequence.item_type, name)]
    return plain(value)


_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "keys and values",
    "null": "nothing",
}


def in_plain_words(message: str) -> str:
    """Rewords a msgspec error for people who do not know Python's names for types."""

    def reword(match: re.Match[str]) -> str:
        names = match[1].split(" | ")
        return " or ".join(_TYPE_WORDS[name] for name in names if name != "null" or len(names) == 1)

    kinds = "|".join(_TYPE_WORDS)
    message = re.sub(rf"`((?:{kinds})(?: \| (?:{kinds}))*)`", reword, message)
    message = re.sub(r" - at `\$\.?(.*)`", r" (at `\1`)", message.replace("Object missing required field", "it needs"))
    return message[:1].lower() + message[1:]
