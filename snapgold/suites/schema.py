"""The JSON Schema of a suite, for editors. It is made from the records that suites are read into."""

from pathlib import Path
from typing import Any

import msgspec

from snapgold.checks.registry import CHECKS
from snapgold.root import settings_file
from snapgold.suites.conversation import ROLES
from snapgold.suites.loader import SuiteFile, load_plugins
from snapgold.suites.options import Options
from snapgold.suites.project import open_project

Schema = dict[str, Any]

_TEXT: Schema = {"type": ["string", "number", "boolean"]}
_NOTHING: Schema = {"type": "null"}
_PLACEHOLDER: Schema = {"type": "string", "pattern": r"\{[{%]"}


def project_schema() -> Schema:
    """The schema of a suite, including the checks that the current project's plugins add."""
    if settings_file(Path.cwd().resolve()):
        load_plugins(open_project())
    return suite_schema()


def suite_schema() -> Schema:
    options = _fields(Options)
    anchors = {"patternProperties": {"^x-": {"description": "A place for YAML anchors."}}}
    suite = {
        **{name: _ref(f"options/properties/{name}") for name in options},
        "description": _fields(SuiteFile)["description"],
        "checks": _described(_ref("checks"), "Checks for every case."),
        "cases": _described(
            _one_or_more(_any_of({"type": "string"}, _ref("case"))), "Cases, or the paths or globs of case files."
        ),
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "snapgold suite",
        **_record(suite, ["cases"]),
        **anchors,
        "definitions": {
            "options": _record({name: _optional(schema) for name, schema in options.items()}) | anchors,
            "case": _case(),
            "turn": _turn(),
            "checks": _any_of(_ref("check"), {"type": "array", "items": _ref("checks")}, _NOTHING),
            "check": _check(),
        },
    }


def _case() -> Schema:
    keys = {
        "input": ({}, "Short for vars: {input: ...}."),
        "turns": (
            _optional({"type": "array", "items": _TEXT}),
            "What the user says, each after the reply to the last.",
        ),
        "vars": (_optional({"type": "object"}), "The variables of the templates and checks."),
        "messages": (_any_of({"type": "array", "items": _ref("turn")}, _PLACEHOLDER, _NOTHING), "Earlier turns."),
        "checks": (_ref("checks"), "Added to the suite's checks."),
        "tags": (_optional(_one_or_more(_TEXT)), "For selecting with --tag."),
        "options": (_optional(_ref("options")), "This case's own settings."),
        "id": (_TEXT, "Names the case and its golden file. The default comes from `case_id` or the content."),
    }
    return _record({key: _described(*described) for key, described in keys.items()})


def _turn() -> Schema:
    keys: Schema = {"role": {"enum": [*ROLES, "developer"]}, "tool_calls": {"type": ["array", "object", "null"]}}
    return _record(keys | {key: {} for key in ("content", "tool_call_id", "name", *ROLES)})


def _check() -> Schema:
    """The schema of one item of a `checks` list, which can hold several checks and their settings."""
    forms: dict[str, list[Schema]] = {}
    for name, check in CHECKS.items():
        fields = _fields(check, _PLACEHOLDER)
        main, *settings = fields or [None]
        forms.setdefault(name, []).extend([fields[main], _record(fields)] if main else [{}])
        for setting in settings:
            forms.setdefault(str(setting), []).append(fields[str(setting)])
    # `json_schema` also takes the path of a file.
    forms["json_schema"].append({"type": "string"})
    keys = {key: _any_of(*schemas) for key, schemas in forms.items()}
    for name, check in CHECKS.items():
        keys[name] = _described(keys[name], (check.__doc__ or "").strip().partition("\n")[0])
    keys["field"] = _described(_TEXT, "A name from `extract`, or a JSONPath. The default is the whole output.")
    keys["turn"] = _described(
        _any_of({"type": "integer", "minimum": 1}, {"const": "all"}), "Which reply of a case's `turns`."
    )
    keys["name"] = _described(_TEXT, "What reports call this check.")
    return _record(keys) | {"anyOf": [{"required": [name]} for name in CHECKS]}


def _fields(record: type, *also: Schema) -> dict[str, Schema]:
    (top,), records = msgspec.json.schema_components([record], ref_template="{name}")

    def as_typed(schema: Schema) -> Schema:
        """Widens a type to all that the suite reader accepts, such as 404 for "404" or one item for a list."""
        notes = {
            key: schema[key] for key in ("description", "default") if schema.get(key) not in (None, "", [], (), {})
        }
        schema = {key: value for key, value in schema.items() if key not in ("description", "default", "title")}
        if "$ref" in schema:
            inner = records[schema["$ref"]]
            schema = _record({key: as_typed(each) for key, each in inner["properties"].items()}, inner.get("required"))
        elif "anyOf" in schema:
            schema = _any_of(*map(as_typed, schema["anyOf"]))
        elif schema.get("type") == "array":
            schema = _one_or_more(as_typed(schema.get("items", {})))
        elif schema.get("type") == "string":
            schema |= _TEXT
        elif isinstance(schema.get("additionalProperties"), dict):
            schema["additionalProperties"] = as_typed(schema["additionalProperties"])
        return notes | schema

    return {name: _any_of(as_typed(each), *also) for name, each in records[top["$ref"]]["properties"].items()}


def _record(properties: Schema, required: list[str] | None = None) -> Schema:
    needs = {"required": required} if required else {}
    return {"type": "object", "properties": properties, **needs, "additionalProperties": False}


def _any_of(*schemas: Schema) -> Schema:
    flat = [each for schema in schemas for each in (schema["anyOf"] if schema.keys() == {"anyOf"} else [schema])]
    distinct = [schema for at, schema in enumerate(flat) if schema not in flat[:at]]
    return {} if {} in distinct else distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _optional(schema: Schema) -> Schema:
    """Also allows null, because a key with no value is treated as if it were not there."""
    notes = {key: schema[key] for key in ("description", "default") if key in schema}
    return notes | _any_of({key: value for key, value in schema.items() if key not in notes}, _NOTHING)


def _one_or_more(item: Schema) -> Schema:
    return _any_of({"type": "array", "items": item}, item)


def _described(schema: Schema, text: str) -> Schema:
    # JSON Schema draft 7 ignores every key beside a $ref, so the $ref is wrapped in allOf.
    return {"description": text, **({"allOf": [schema]} if "$ref" in schema else schema)} if text else schema


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
