"""Dotprompt's short way to write a JSON Schema. Its maker's library for this brings a dozen packages along."""

import re
from typing import Any

from snapgold.errors import SnapgoldError

_SCALARS = ("any", "boolean", "integer", "null", "number", "string")
_KEY = re.compile(r"(?P<name>[^(]*?)(?P<optional>\?)?(?:\((?P<kind>[^,]*?)(?:, *(?P<description>.*))?\))?", re.DOTALL)


class NamedSchema(SnapgoldError):
    """The schema refers to one that the application defines in its code."""


def json_schema(given: Any) -> dict[str, Any]:
    if isinstance(given, dict) and given.get("type") in (*_SCALARS, "object", "array"):
        return given
    if isinstance(given, dict) and isinstance(given.get("properties"), dict):
        return {**given, "type": "object"}
    return _expanded(given)


def _expanded(given: Any) -> dict[str, Any]:
    if isinstance(given, str):
        kind, _, description = given.partition(",")
        if kind not in _SCALARS:
            raise NamedSchema(kind)
        return _described({} if kind == "any" else {"type": kind}, description.lstrip(" "))
    if not isinstance(given, dict):
        raise SnapgoldError(f"`{given}` is no type of Picoschema. Write one such as `string`.")
    schema: dict[str, Any] = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    for key, value in given.items():
        if key == "(*)":
            schema["additionalProperties"] = _expanded(value)
            continue
        if not (parts := _KEY.fullmatch(key)) or parts["kind"] not in (None, "array", "object", "enum"):
            raise SnapgoldError(f"`{key}` is no key of Picoschema. In its brackets goes array, object or enum.")
        inner = _property(parts["kind"], value, bool(parts["optional"]))
        schema["properties"][parts["name"]] = _described(inner, parts["description"])
        if not parts["optional"]:
            schema["required"].append(parts["name"])
    return {key: value for key, value in schema.items() if value != []}


def _property(kind: str | None, value: Any, is_optional: bool) -> dict[str, Any]:
    if kind == "enum":
        if not isinstance(value, list):
            raise SnapgoldError(f"an enum lists its choices, and `{value}` is no list. Write it like [a, b].")
        return {"enum": [*value, None] if is_optional and None not in value else value}
    schema = {"type": "array", "items": _expanded(value)} if kind == "array" else _expanded(value)
    return {**schema, "type": [schema["type"], "null"]} if is_optional and "type" in schema else schema


def _described(schema: dict[str, Any], description: str | None) -> dict[str, Any]:
    return {**schema, "description": description} if description else schema
