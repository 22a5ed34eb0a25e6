"""The log formats. Each is a module whose `read` gives a row's call, or raises `Skipped`."""

from collections.abc import Iterator
from typing import Any, Protocol

from snapgold.importers.logs.calls import LoggedCall, LoggedReply, LogRow
from snapgold.importers.logs.formats import (
    anthropic,
    bedrock,
    langfuse,
    langsmith,
    litellm,
    openai,
    openinference,
    otel,
    plain,
    spans,
    vercel,
)


class LogFormat(Protocol):
    TITLE: str

    def matches(self, row: LogRow) -> bool: ...

    def read(self, row: LogRow) -> LoggedCall | LoggedReply: ...


# A row is read by the first format that it matches, so those with the surest marks come first.
FORMATS: dict[str, LogFormat] = {
    "langfuse": langfuse,
    "langsmith": langsmith,
    "litellm": litellm,
    "openinference": openinference,
    "vercel": vercel,
    "otel": otel,
    "bedrock": bedrock,
    "anthropic": anthropic,
    "openai": openai,
    "plain": plain,
}
# The keys under which an export, or a page of an API's answer, holds its rows.
_LISTS = ("observations", "data", "runs", "spans", "traces", "requests")
_ENVELOPES = frozenset({*_LISTS, *spans.ENVELOPES, "post", "child_runs"})


def rows_in(item: Any) -> Iterator[Any]:
    """The rows of an item of a file, which may be an envelope around many."""
    if isinstance(item, list):
        for inner in item:
            yield from rows_in(inner)
    elif not isinstance(item, dict) or _ENVELOPES.isdisjoint(item):
        yield item
    elif not item.keys().isdisjoint(spans.ENVELOPES):
        yield from spans.unwrap(item)
    elif "post" in item:
        yield from langsmith.joined(item)
    elif item.get("child_runs"):
        yield item
        yield from rows_in(item["child_runs"])
    else:
        lists = (value for key in _LISTS if isinstance(value := item.get(key), list))
        yield from rows_in(inner) if (inner := next(lists, None)) else [item]
