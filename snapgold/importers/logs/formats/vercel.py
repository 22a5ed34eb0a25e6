"""The spans of the Vercel AI SDK. Only the inner span of a call has the messages as the model got them."""

from typing import Any

from snapgold.importers.logs.calls import NO_PROMPT, NOT_A_CALL, LoggedCall, LogRow, Skipped
from snapgold.importers.logs.formats import otel, spans
from snapgold.importers.logs.payloads import read_call

TITLE = "Vercel AI SDK"
_SETTINGS = "ai.settings."


def matches(row: LogRow) -> bool:
    return spans.is_span(row) and not spans.attributes(row).keys().isdisjoint(("ai.prompt.messages", "ai.operationId"))


def read(row: LogRow) -> LoggedCall:
    flat = spans.attributes(row)
    if "ai.prompt.messages" not in flat:
        is_inner = str(flat["ai.operationId"]).endswith((".doGenerate", ".doStream"))
        raise Skipped(NO_PROMPT if is_inner else NOT_A_CALL)
    spans.skip_if_failed(row)
    vendor, name = flat.get("ai.model.provider") or flat.get("gen_ai.system"), flat.get("ai.telemetry.functionId")
    turns, trace = flat["ai.prompt.messages"], spans.trace_of(row)
    return read_call(turns, settings_of(flat), _reply(flat), vendor=vendor, trace=trace, name=name)


def settings_of(flat: dict[str, Any]) -> dict[str, Any]:
    own = {key.removeprefix(_SETTINGS): value for key, value in flat.items() if key.startswith(_SETTINGS)}
    settings = own | otel.settings_of(flat)
    return settings | {
        "model": flat.get("ai.model.id") or settings["model"],
        "tools": flat.get("ai.prompt.tools") or settings["tools"],
        "tool_choice": flat.get("ai.prompt.toolChoice"),
    }


def _reply(flat: dict[str, Any]) -> dict[str, Any]:
    def given(name: str) -> Any:
        """Older releases say `ai.result`."""
        return flat.get(f"ai.response.{name}") or flat.get(f"ai.result.{name}")

    text, reason = given("text") or given("object"), given("finishReason")
    return {"role": "assistant", "content": text, "tool_calls": given("toolCalls"), "finish_reason": reason}
