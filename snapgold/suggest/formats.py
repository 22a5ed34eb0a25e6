"""The format that every output has: JSON and its schema, or a block of code."""

from collections.abc import Iterator
from typing import Any

from snapgold.checks.formats import FencedBlocks, Json, JsonSchema
from snapgold.reading.code import fenced_blocks
from snapgold.scoring.normalise import normalise
from snapgold.suggest.samples import FOR_A_FORMAT, FOR_A_HABIT, ProposedSetting, StoredSamples
from snapgold.suites.yaml_writer import Inline
from snapgold.text import count

# Whole numbers are numbers too: a price of 40 does not rule out 39.5.
_TYPES = {dict: "object", list: "array", str: "string", int: "number", float: "number", bool: "boolean"}


def propose(stored: StoredSamples) -> Iterator[ProposedSetting]:
    if len(stored.samples) >= FOR_A_FORMAT:
        yield from _json(stored) if stored.is_json else _code(stored)


def _json(stored: StoredSamples) -> Iterator[ProposedSetting]:
    outputs = count(len(stored.samples), "output")
    schemas = stored.checks_of_every_case(JsonSchema)
    is_demanded = stored.checks_of_every_case(Json) or any(check.bare for check in schemas)
    if not is_demanded and all(sample.shape.is_bare_json for sample in stored.samples):
        yield ProposedSetting("checks", {"json": True}, f"All {outputs} are JSON, with no fence or text around it")
    if not schemas:
        schema = schema_of([sample.shape.value for sample in stored.samples])
        found = "have these keys and types" if "required" in schema else "are JSON of this type"
        yield ProposedSetting("checks", {"name": "keys and types", "json_schema": schema}, f"All {outputs} {found}")


def schema_of(values: list[Any], allows_null: bool = False) -> dict[str, Any]:
    """Only what all of `values` have is required, and further keys are allowed."""
    types = sorted({_TYPES.get(type(value), "null") for value in values} | ({"null"} if allows_null else set()))
    schema: dict[str, Any] = {"type": types[0] if len(types) == 1 else types}
    if len(objects := [value for value in values if isinstance(value, dict)]) >= FOR_A_FORMAT:
        schema |= _keys_of(objects)
    if len(items := [item for value in values if isinstance(value, list) for item in value]) >= FOR_A_FORMAT:
        schema["items"] = schema_of(items)
    return Inline(schema) if schema.keys() == {"type"} else schema


def _keys_of(objects: list[dict[str, Any]]) -> dict[str, Any]:
    required = [key for key in objects[0] if all(key in each for each in objects)]
    # A model that writes null for one missing fact will write it for another.
    allows_null = any(value is None for each in objects for value in each.values())
    # A key that was always null has not shown its type.
    typed = [key for key in required if any(each[key] is not None for each in objects)]
    properties = {key: schema_of([each[key] for each in objects], allows_null) for key in typed}
    return {key: value for key, value in (("required", required), ("properties", properties)) if value}


def _code(stored: StoredSamples) -> Iterator[ProposedSetting]:
    if len(stored.samples) < FOR_A_HABIT or stored.checks_of_every_case(FencedBlocks):
        return
    each = [fenced_blocks(normalise(sample.output.text)) for sample in stored.samples]
    languages = {block.language for blocks in each for block in blocks}
    if all(each):
        language = languages.pop() if len(languages) == 1 else ""
        found = f"All {count(len(each), 'output')} have a block of {language or 'code'}"
        yield ProposedSetting("checks", {"fenced_blocks": language or True}, found)
