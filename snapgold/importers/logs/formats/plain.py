"""Home-made logs, and tools' exports of datasets: a row with a request or an input, and perhaps the answer."""

from snapgold.importers.logs.calls import LoggedCall, LogRow
from snapgold.importers.logs.payloads import read_call

TITLE = "plain"
_ASKED = ("request", "input", "inputs", "prompt", "messages", "user_prompt")
_ANSWERED = ("response", "output", "outputs", "completion")


def column(heading: str) -> str:
    """`System Prompt`, as a person heads a column, is `system_prompt`. A key such as `traceId` stays."""
    return "_".join(heading.lower().split()) if heading[:1].isupper() or " " in heading else heading


def matches(row: LogRow) -> bool:
    return not row.keys().isdisjoint(_ASKED) or any(column(key) in _ASKED for key in row)


def read(given: LogRow) -> LoggedCall:
    row = {column(key): value for key, value in given.items()}
    asked = next(filter(None, map(row.get, _ASKED)), None)
    reply = next(filter(None, map(row.get, _ANSWERED)), None)
    settings = {key: value for key, value in row.items() if key not in (*_ASKED, *_ANSWERED)}
    trace, server = row.get("trace_id") or row.get("traceId"), row.get("base_url") or row.get("api_base")
    return read_call(asked, settings, reply, trace=trace, vendor=row.get("provider"), server=server)
