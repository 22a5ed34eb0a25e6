"""What OpenTelemetry GenAI and OpenInference share: spans, their envelopes and their attributes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

from snapgold.importers.logs.calls import FAILED, LogRow, Skipped, as_dict, unpacked

ENVELOPES = ("resourceSpans", "resource_spans", "batches", "resourceLogs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs")
_WRAPPER = re.compile(r"(?:string|int|double|bool|array|kvlist)(?:V|_v)alue")
_ERRORS = (2, "2", "STATUS_CODE_ERROR", "ERROR")
# Where a row keeps its attributes once they are flat, since several formats ask for them in turn.
_FLAT = "flat attributes"


def unwrap(envelope: LogRow) -> Iterator[Any]:
    """The spans, or the log records, of OTLP JSON."""
    for resource in _under(envelope, ENVELOPES):
        for scope in _under(resource, _SCOPES):
            yield from _under(scope, ("spans", "logRecords"))


def _under(item: Any, keys: tuple[str, ...]) -> list[Any]:
    for key in keys if isinstance(item, dict) else ():
        if isinstance(value := item.get(key), list):
            return value
    return []


def is_span(row: LogRow) -> bool:
    return "spanId" in row or "span_id" in row or "context.span_id" in row or "attributes" in row


def attributes(row: LogRow) -> dict[str, Any]:
    """By their dotted names, however the exporter wrapped, nested or prefixed them. Events' attributes count too."""
    if _FLAT not in row:
        flat = _plain(row["attributes"]) if "attributes" in row else _columns(row)
        for event in _under(row, ("events",)) if "events" in row else ():
            flat = _plain(as_dict(event).get("attributes")) | flat
        row[_FLAT] = flat
    found: dict[str, Any] = row[_FLAT]
    return found


def _columns(row: LogRow) -> dict[str, Any]:
    """A row may be the attributes themselves, or a table's row with a column for each."""
    return {key.removeprefix("attributes."): value for key, value in row.items() if "." in key and value}


def _plain(given: Any) -> dict[str, Any]:
    if isinstance(given, list):
        return {pair["key"]: (value := pair.get("value") or {}).get("stringValue") or _value(value) for pair in given}
    flat = dict(as_dict(given))
    for prefix in ("llm", "ai", "gen_ai", "openinference", "input", "output"):
        if isinstance(flat.get(prefix), dict):
            flat |= _dotted(prefix, flat.pop(prefix))
    return flat


def _dotted(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or name.endswith("invocation_parameters"):
        return {name: value}
    return {key: item for step, inner in value.items() for key, item in _dotted(f"{name}.{step}", inner).items()}


def unwrapped(value: Any) -> Any:
    """OTLP wraps a value by its kind, as in `{"intValue": "5"}`. Any other value comes back as it is."""
    is_wrapped = isinstance(value, dict) and len(value) == 1 and _WRAPPER.fullmatch(next(iter(value)))
    return _value(value) if is_wrapped else value


def _value(wrapped: dict[str, Any]) -> Any:
    for kind, value in wrapped.items():
        if kind in ("intValue", "int_value"):
            return int(value)
        if kind in ("arrayValue", "array_value"):
            return [_value(item) for item in value.get("values", ())]
        return _plain(value.get("values", [])) if kind in ("kvlistValue", "kvlist_value") else value
    return None


def listed(flat: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """The items of a list that was flattened into `name.0.key`, `name.1.key` and so on. Their keys stay dotted."""
    if name in flat and isinstance(whole := unpacked(flat[name]), list):
        return [{key: value for step in item for key, value in _nested(step, item[step]).items()} for item in whole]
    items: dict[int, dict[str, Any]] = {}
    for key, number, rest in _numbered_keys(tuple(flat), name):
        items.setdefault(number, {})[rest] = flat[key]
    return list(items.values())


@lru_cache(maxsize=1024)
def _numbered_keys(keys: tuple[str, ...], name: str) -> list[tuple[str, int, str]]:
    """In the order of their numbers. Cached, since most spans of a log have the same keys."""
    split = ((key, *key[len(name) + 1 :].partition(".")[::2]) for key in keys if key.startswith(f"{name}."))
    return sorted(((key, int(number), rest) for key, number, rest in split if number.isdecimal()), key=itemgetter(1))


def _nested(name: str, value: Any) -> dict[str, Any]:
    """Like `_dotted`, but only through the steps that the conventions name, and not into a user's own data."""
    if not isinstance(value, dict) or not name.endswith(
        ("message", "message_content", "tool_call", "function", "tool")
    ):
        return {name: value}
    return {key: item for step, inner in value.items() for key, item in _nested(f"{name}.{step}", inner).items()}


def trace_of(row: LogRow) -> Any:
    own = row.get("traceId") or row.get("trace_id") or row.get("context.trace_id")
    return own or as_dict(row.get("context")).get("trace_id")


def server_of(flat: dict[str, Any]) -> Any:
    return flat.get("server.address") or flat.get("gen_ai.openai.api_base")


def skip_if_failed(row: LogRow) -> None:
    status = as_dict(row.get("status"))
    if (status.get("code") or status.get("status_code") or row.get("status_code")) in _ERRORS:
        raise Skipped(FAILED)
