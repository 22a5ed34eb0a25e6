"""Home-made logs, and tools' exports of datasets: a row with a request or an input, and perhaps the answer."""

from snapgold.importers.logs.calls import Call, Row
from snapgold.importers.logs.payloads import read_call

TITLE = "plain"
_ASKED = ("request", "input", "inputs", "prompt")
_ANSWERED = ("response", "output", "outputs", "completion")


def matches(row: Row) -> bool:
    return not row.keys().isdisjoint(_ASKED)


def read(row: Row) -> Call:
    asked = next(filter(None, map(row.get, _ASKED)), None)
    reply = next(filter(None, map(row.get, _ANSWERED)), None)
    settings = {key: value for key, value in row.items() if key not in (*_ASKED, *_ANSWERED)}
    return read_call(asked, settings, reply, trace=row.get("trace_id") or row.get("traceId"))
