"""Validates against JSON Schemas without using the network, and refuses a schema that would check nothing."""

import json
from functools import cache
from typing import Any

from snapgold.scoring.paths import spell
from snapgold.text import canonical_json, map_strings, shorten, some, well_formed

_MOST_ERRORS = 5
_HOLD_SCHEMAS = ("items", "prefixItems", "additionalProperties", "contains", "allOf", "anyOf", "oneOf", "not")
_HOLD_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
_KEYWORDS = (
    *_HOLD_SCHEMAS,
    *_HOLD_NAMED_SCHEMAS,
    *("type", "enum", "const", "required", "pattern", "format", "uniqueItems", "multipleOf", "$ref", "if"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"),
    *("minProperties", "maxProperties", "propertyNames", "dependencies", "dependentRequired", "dependentSchemas"),
)


def validator(schema: dict[str, Any]) -> Any:
    """Raises `ValueError` for a schema that cannot be used."""
    return _validator(canonical_json(schema))


@cache
def _validator(text: str) -> Any:
    import jsonschema_rs

    schema = json.loads(text)
    _refuse_misspellings(schema)
    if schema and schema.keys().isdisjoint(_KEYWORDS):
        raise ValueError("this schema has no rule, so it checks nothing. List the reply's keys under `properties`")
    try:
        return jsonschema_rs.validator_for(schema, offline=True, validate_formats=True)
    except Exception as error:
        reason = shorten(getattr(error, "message", str(error)), 200)
        hint = ". A $ref to another file or a URL is never fetched: inline it" if '"$ref"' in text else ""
        raise ValueError(f"not a usable JSON Schema ({reason}){hint}") from None


def _refuse_misspellings(schema: Any) -> None:
    """JSON Schema ignores words that it does not know, so `requierd` would pass everything."""
    if isinstance(schema, list):
        for item in schema:
            _refuse_misspellings(item)
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if key in _HOLD_SCHEMAS:
            _refuse_misspellings(value)
        elif key in _HOLD_NAMED_SCHEMAS and isinstance(value, dict):
            _refuse_misspellings(list(value.values()))
        elif key not in _KEYWORDS and len(key) > 3 and (meant := _one_slip_from(key)):
            raise ValueError(f"JSON Schema has no `{key}`. Write `{meant}`")


def _one_slip_from(word: str) -> str | None:
    """The JSON Schema keyword that is one typo away from `word`, if there is one."""
    from rapidfuzz.distance import OSA

    return next((key for key in _KEYWORDS if len(key) > 3 and OSA.distance(key.lower(), word.lower()) <= 1), None)


def schema_errors(schema: dict[str, Any], value: Any) -> str | None:
    errors = validator(schema).iter_errors(map_strings(value, well_formed))
    found = [f"{spell(error.instance_path)}: {shorten(error.message, 120)}" for error in errors]
    return some(found, _MOST_ERRORS, "; ") or None
