"""What the front matter of a `.prompty` file says of its model, its inputs, its tools and its output."""

import os
import re
from pathlib import Path
from typing import Any

from snapgold.errors import SnapgoldError
from snapgold.suites.prompt_files.base import section, settings_of
from snapgold.suites.readers.data_file import read_data
from snapgold.suites.readers.text_file import inside, read_text, shown

_REFERENCE = re.compile(r"\$\{(env|file):([^:}]+)(?::(.*))?\}", re.IGNORECASE)
_VENDOR_SERVER = re.compile(r"https://api\.(openai|anthropic)\.com(/v1)?/?|\$\{env:(OPENAI|ANTHROPIC)_BASE_URL(:.*)?\}")
_JSON_TYPES = {kind: kind for kind in ("string", "integer", "number", "boolean", "array", "object")} | {
    "float": "number"
}


class PromptyHeader:
    """A reference such as `${env:KEY}` is followed only where its value is needed, so no key is ever read."""

    def __init__(self, data: dict[str, Any], folder: Path, root: Path) -> None:
        self._data, self._folder, self._root = data, folder, root
        model = self._from_file(data.get("model"))
        self._model = {"id": model} if isinstance(model, str) else section({"model": model}, "model")
        self.is_first_version = "sample" in data or not self._model.keys().isdisjoint(
            ("api", "configuration", "parameters")
        )
        api = self._model.get("api") or self._model.get("apiType") or "chat"
        if api not in ("chat", "responses"):
            raise SnapgoldError(f"this file is for the `{api}` API, and snapgold only sends conversations.")
        match data.get("template"):
            case {"format": {"kind": kind}} | {"format": str(kind)} | {"type": kind} | str(kind) if kind != "jinja2":
                raise SnapgoldError(f"snapgold renders Prompty's jinja2 templates, and this one is `{kind}`.")

    def _from_file(self, value: Any) -> Any:
        reference = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
        if not reference or reference[1].lower() != "file":
            return value
        path = inside(self._root, f"{shown(self._folder, self._root)}/{reference[2]}")
        is_data = path.suffix.lower() in (".json", ".yaml", ".yml")
        return read_data(self._root, shown(path, self._root)) if is_data else read_text(path, self._root)

    def _resolved(self, value: Any) -> Any:
        value = self._from_file(value)
        if isinstance(value, dict):
            return {key: self._resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        if not (isinstance(value, str) and (reference := _REFERENCE.fullmatch(value))):
            return value
        if (found := os.environ.get(reference[2], reference[3])) is None:
            raise _NotSet(f"this file takes a value from {reference[2]}, which is not set. Set it.")
        return found

    def inputs(self) -> dict[str, dict[str, Any]]:
        """An input that is only a value gives an example, which is no default."""
        declared = _by_name(self._from_file(self._data.get("inputs")), "inputs")
        return {name: {**each, "default": self._resolved(each.get("default"))} for name, each in declared.items()}

    def settings(self) -> dict[str, Any]:
        key = "parameters" if self.is_first_version else "options"
        params = section({key: self._resolved(self._model.get(key))}, key)
        params = section(params, "additionalProperties") | params
        params.pop("additionalProperties", None)
        # A reply is the same, streamed or not.
        params = {name: value for name, value in params.items() if name not in ("stream", "stream_options")}
        if self.is_first_version:
            return settings_of(self._provider(), params)
        tools = [_tool(name, each) for name, each in _by_name(self._resolved(self._data.get("tools")), "tools").items()]
        outputs = self._resolved(self._data.get("outputs"))
        schema = {**_object(outputs, strict=True), "additionalProperties": False} if outputs else None
        return settings_of(self._provider(), params, tools=tools, output_schema=schema, strict_schema=bool(schema))

    def _provider(self) -> str:
        """Empty for any server but the vendor's own, such as Azure's, to which only the suite can point."""
        key = "configuration" if self.is_first_version else "connection"
        server = section({key: self._from_file(self._model.get(key))}, key)
        vendor = server.get("type") if self.is_first_version else self._model.get("provider", "openai")
        address = server.get("endpoint") or server.get("base_url")
        if vendor not in ("openai", "anthropic") or (address and not _VENDOR_SERVER.fullmatch(str(address))):
            return ""
        try:
            model = self._resolved(self._model.get("id") or server.get("name") or server.get("model"))
        except _NotSet:
            return ""
        scheme = "openai-responses" if self._model.get("apiType") == "responses" else vendor
        return f"{scheme}:{model}" if model else ""


class _NotSet(SnapgoldError):
    pass


def _by_name(given: Any, what: str) -> dict[str, dict[str, Any]]:
    """Prompty takes a list of things that each have a `name`, or a mapping from their names."""
    if isinstance(given, dict) and isinstance(given.get("properties"), list):
        given = given["properties"]
    if isinstance(given, list) and all(isinstance(each, dict) and "name" in each for each in given):
        return {str(each["name"]): each for each in given}
    if not isinstance(given, dict | None):
        raise SnapgoldError(f"each of the `{what}` needs a `name`. Correct them.")
    return {name: each if isinstance(each, dict) else {} for name, each in (given or {}).items()}


def _tool(name: str, given: dict[str, Any]) -> dict[str, Any]:
    if given.get("kind") != "function":
        raise SnapgoldError(
            f"the tool `{name}` is of the kind `{given.get('kind')}`, and snapgold only sends functions."
        )
    # The application fills a bound parameter, so the model is not told of it.
    bound, strict = _by_name(given.get("bindings"), "bindings"), given.get("strict") is True
    parameters = {
        key: each for key, each in _by_name(given.get("parameters"), "parameters").items() if key not in bound
    }
    schema = _object(parameters, strict) | ({"additionalProperties": False} if strict else {})
    return {"name": name, "description": given.get("description"), "input_schema": schema, "strict": strict}


def _object(given: Any, strict: bool) -> dict[str, Any]:
    """A strict schema requires every key, and lets an optional one be null."""
    fields = _by_name(given, "properties")
    properties = {name: _value(each, strict, strict and not each.get("required")) for name, each in fields.items()}
    required = [name for name, each in fields.items() if strict or each.get("required")]
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def _value(given: dict[str, Any], strict: bool, may_be_null: bool = False) -> dict[str, Any]:
    kind = _JSON_TYPES.get(str(given.get("kind")))
    if kind is None:
        raise SnapgoldError(f"snapgold has no schema for a value of the kind `{given.get('kind')}`. Name another.")
    schema: dict[str, Any] = {"type": kind}
    if description := given.get("description"):
        schema["description"] = description
    if isinstance(choices := given.get("enumValues"), list):
        schema["enum"] = choices
    if kind == "array":
        schema["items"] = _value(section(given, "items") or {"kind": "string"}, strict)
    if kind == "object":
        schema |= {**_object(given.get("properties"), strict), "additionalProperties": False}
    if may_be_null or given.get("nullable"):
        schema |= {"type": [kind, "null"], **({"enum": [*choices, None]} if "enum" in schema and choices else {})}
    return schema
