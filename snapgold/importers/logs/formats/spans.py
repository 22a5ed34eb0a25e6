"""What OpenTelemetry GenAI and OpenInference share: spans, their envelopes and their attributes."""

from collections.abc import Iterator
from typing import Any

from snapgold.importers.logs.calls import FAILED, Row, Skipped
from snapgold.importers.logs.payloads import as_dict, unpacked

ENVELOPES = ("resourceSpans", "resource_spans", "batches", "resourceLogs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs")
_ERRORS = (2, "2", "STATUS_CODE_ERROR", "ERROR")
# Where a row keeps its attributes once they are flat, since several formats ask for them in turn.
_FLAT = "flat attributes"


def unwrap(envelope: Row) -> Iterator[Any]:
    """The spans, or the log records, of OTLP JSON."""
    for resource in _under(envelope, ENVELOPES):
        for scope in _under(resource, _SCOPES):
            yield from _under(scope, ("spans", "logRecords"))


def _under(item: Any, keys: tuple[str, ...]) -> list[Any]:
    return next((value for key in keys if isinstance(value := as_dict(item).get(key), list)), [])


def is_span(row: Row) -> bool:
    return "spanId" in row or "span_id" in row or "context.span_id" in row or "attributes" in row


def attributes(row: Row) -> dict[str, Any]:
    """By their dotted names, however the exporter wrapped, nested or prefixed them. Events' attributes count too."""
    if _FLAT not in row:
        flat = _plain(row["attributes"]) if "attributes" in row else _columns(row)
        for event in _under(row, ("events",)):
            flat = _plain(as_dict(event).get("attributes")) | flat
        row[_FLAT] = flat
    found: dict[str, Any] = row[_FLAT]
    return found


def _columns(row: Row) -> dict[str, Any]:
    """A row may be the attributes themselves, or a table's row with a column for each."""
    return {key.removeprefix("attributes."): value for key, value in row.items() if "." in key and value}


def _plain(given: Any) -> dict[str, Any]:
    if isinstance(given, list):
        return {pair["key"]: _value(pair.get("value") or {}) for pair in given}
    flat = dict(as_dict(given))
    for prefix in ("llm", "gen_ai", "openinference", "input", "output"):
        if isinstance(flat.get(prefix), dict):
            flat |= _dotted(prefix, flat.pop(prefix))
    return flat


def _dotted(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or name.endswith("invocation_parameters"):
        return {name: value}
    return {key: item for step, inner in value.items() for key, item in _dotted(f"{name}.{step}", inner).items()}


def _value(wrapped: dict[str, Any]) -> Any:
    if "stringValue" in wrapped:
        return wrapped["stringValue"]
    match wrapped:
        case {"intValue": number} | {"int_value": number}:
            return int(number)
        case {"arrayValue": items} | {"array_value": items}:
            return [_value(item) for item in items.get("values", ())]
        case {"kvlistValue": pairs} | {"kvlist_value": pairs}:
            return _plain(pairs.get("values", []))
    return next(iter(wrapped.values()), None)


def listed(flat: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """The items of a list that was flattened into `name.0.key`, `name.1.key` and so on. Their keys stay dotted."""
    if isinstance(whole := unpacked(flat.get(name)), list):
        return [{key: value for step in item for key, value in _nested(step, item[step]).items()} for item in whole]
    start, items = f"{name}.", dict[int, dict[str, Any]]()
    for key, value in flat.items():
        if key.startswith(start):
            number, _, rest = key[len(start) :].partition(".")
            if number.isdecimal():
                items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]


def _nested(name: str, value: Any) -> dict[str, Any]:
    """Like `_dotted`, but only through the steps that the conventions name, and not into a user's own data."""
    if not isinstance(value, dict) or not name.endswith(
        ("message", "message_content", "tool_call", "function", "tool")
    ):
        return {name: value}
    return {key: item for step, inner in value.items() for key, item in _nested(f"{name}.{step}", inner).items()}


def trace_of(row: Row) -> Any:
    context = as_dict(row.get("context"))
    return row.get("traceId") or row.get("trace_id") or row.get("context.trace_id") or context.get("trace_id")


def skip_if_failed(row: Row) -> None:
    status = as_dict(row.get("status"))
    if (status.get("code") or status.get("status_code") or row.get("status_code")) in _ERRORS:
        raise Skipped(FAILED)
