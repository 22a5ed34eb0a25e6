"""A JSON Schema in the narrower form that a vendor can hold a reply to. The reply is checked against the original."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from snapgold.errors import SnapgoldError
from snapgold.records import Request
from snapgold.text import to_json

Schema = dict[str, Any]
_IMPLIED_TYPES = {"properties": "object", "required": "object", "items": "array"}
_STATES_A_TYPE = {"type", "anyOf", "oneOf", "allOf", "enum", "const", "$ref"}
_STRUCTURE = {*_STATES_A_TYPE, *_IMPLIED_TYPES, "$defs", "additionalProperties", "description", "title"}


def narrowed(
    request: Request, narrow: Callable[[Schema], Schema], output: bool = True, every_tool: bool = False
) -> Request:
    """The request with `narrow` applied to its output schema, and to the schemas of its strict tools."""

    def named(schema: Schema, name: str) -> Schema:
        try:
            return narrow(schema)
        except SnapgoldError as error:
            raise SnapgoldError(f"a reply cannot be held to {name}. {error}") from None

    if output and request.output_schema:
        request = replace(request, output_schema=named(request.output_schema, "`output_schema`"))
    if not request.tools:
        return request
    tools = (
        replace(tool, input_schema=named(tool.input_schema, f"the schema of `{tool.name}`"))
        if every_tool or tool.strict
        else tool
        for tool in request.tools
    )
    return replace(request, tools=tuple(tools))


def _throughout(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """`change` applied to a copy of the schema, and then of every schema inside it."""
    if not isinstance(schema, dict):
        return schema
    changed = change(dict(schema))
    for key, value in changed.items():
        if key in ("properties", "$defs") and isinstance(value, dict):
            changed[key] = {name: _throughout(each, change) for name, each in value.items()}
        elif key in ("anyOf", "oneOf", "allOf") and isinstance(value, list):
            changed[key] = [_throughout(each, change) for each in value]
        elif key == "items":
            changed[key] = _throughout(value, change)
    return changed


def spelled_out(schema: Schema) -> Schema:
    """With all that JSON Schema lets an author leave out, and the vendors do not."""

    def spell_out(node: Schema) -> Schema:
        if "definitions" in node:
            node["$defs"] = {**node.pop("definitions"), **node.get("$defs", {})}
        if isinstance(node.get("$ref"), str):
            node["$ref"] = node["$ref"].replace("#/definitions/", "#/$defs/")
        if node.keys().isdisjoint(_STATES_A_TYPE) and (keys := sorted(node.keys() & _IMPLIED_TYPES.keys())):
            node["type"] = _IMPLIED_TYPES[keys[0]]
        # Once its object is closed, a required key that is not listed could never be written.
        if _is_object(node) and (
            unlisted := [k for k in node.get("required", ()) if k not in node.get("properties", ())]
        ):
            any_value = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "null")]}
            node["properties"] = {**node.get("properties", {}), **dict.fromkeys(unlisted, any_value)}
        return node

    spelled: Schema = _throughout(schema, spell_out)
    return spelled


def _is_object(node: Schema) -> bool:
    return "object" in node.get("type", "")


def _closed(node: Schema) -> Schema:
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    return {"properties": {}, **node, "additionalProperties": False} if _is_object(node) else node


def strict(schema: Schema) -> Schema:
    """For OpenAI's strict mode, in which an object has all of its keys and no others."""

    def require_all(node: Schema) -> Schema:
        node = _closed(node)
        return {**node, "required": list(node["properties"])} if _is_object(node) else node

    changed: Schema = _throughout(spelled_out(schema), require_all)
    return changed


def structure_only(schema: Schema) -> Schema:
    """With closed objects, and with bounds such as `minimum` moved into the descriptions."""

    def describe_bounds(node: Schema) -> Schema:
        kept = {key: value for key, value in _closed(node).items() if key in _STRUCTURE}
        if bounds := {key: value for key, value in node.items() if key not in _STRUCTURE}:
            kept["description"] = f"{kept.get('description', '')} {to_json(bounds)}".strip()
        return kept

    changed: Schema = _throughout(schema, describe_bounds)
    return changed


def for_gemini(schema: Schema) -> Schema:
    """Gemini passes over keywords that it does not know, but refuses any beside a `$ref`."""

    def narrow(node: Schema) -> Schema:
        if "$ref" in node:
            return {key: value for key, value in node.items() if key.startswith("$")}
        if "const" in node:
            node["enum"] = [node.pop("const")]
        return node

    changed: Schema = _throughout(spelled_out(schema), narrow)
    return changed
