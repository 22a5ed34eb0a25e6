"""Reads a source's files with the readers that suites use."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from snapgold.errors import Place, Problems, SnapgoldError
from snapgold.suites.readers.json_file import json_items
from snapgold.suites.readers.table_file import table_rows
from snapgold.suites.readers.text_file import read_text, shown
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.text import nfc
from snapgold.typed import as_text
from snapgold.wire.turns import without

YAML = (".yaml", ".yml")
JSON = (".json", ".jsonl", ".ndjson")
_TYPES = ("object", "array", "string", "number", "integer", "boolean")


def read_document(path: Path, root: Path) -> Any:
    text, file = read_text(path, root), shown(path, root)
    if path.suffix.lower() in YAML:
        return read_yaml(text, file)
    if path.suffix.lower() not in JSON:
        raise SnapgoldError(f"{file} is neither YAML nor JSON, and code is never run. Save its content as one of them.")
    items = [item for _, item in json_items(text, file)]
    return items[0] if len(items) == 1 and not text.lstrip().startswith("[") else items


def read_table(path: Path, root: Path, columns: Iterable[str]) -> list[tuple[Place, dict[str, str]]]:
    """Rows of a table. `columns` tell the header from titles, and give their own spelling."""
    spelled = {name.casefold(): name for name in columns}

    def is_known(name: str) -> bool:
        return name.casefold() in spelled or name.startswith("__")

    problems = Problems()
    rows = list(table_rows(read_text(path, root), shown(path, root), problems, is_known))
    problems.raise_any()
    return [(place, {spelled.get(name.casefold(), name): cell for name, cell in row.items()}) for place, row in rows]


def as_json_schema(schema: Any) -> Any:
    """Google's SDK writes types in capitals, as in OBJECT, and says `nullable` where JSON Schema has the type null."""
    if isinstance(schema, list):
        return list(map(as_json_schema, schema))
    if not isinstance(schema, dict):
        return schema
    mended = {key: as_json_schema(value) for key, value in schema.items()}
    if isinstance(kind := mended.get("type"), str) and kind.isupper() and kind.lower() in _TYPES:
        mended = {key: value for key, value in mended.items() if value is not None}
        mended["type"] = [kind.lower(), "null"] if mended.pop("nullable", False) else kind.lower()
        return without(mended, "property_ordering", "propertyOrdering")
    return mended


def as_object(value: Any, where: object, what: str) -> dict[str, Any]:
    """Nothing counts as an empty object."""
    if value is not None and not isinstance(value, dict):
        raise SnapgoldError(f"{where}: {what} must hold keys and values. Mend it, and import again.")
    return value or {}


def required(item: dict[str, Any], key: str, where: object) -> str:
    if item.get(key) is None or isinstance(item[key], list | dict) or not as_text(item[key]).strip():
        raise SnapgoldError(f"{where}: `{key}` is missing, or is not text. Add it, and import again.")
    return as_text(item[key])


def required_id(item: dict[str, Any], key: str, where: object) -> str:
    return nfc(required(item, key, where).strip())
