"""OpenTelemetry's GenAI conventions: today's attributes, the older `gen_ai.prompt`, events, and Google's ADK."""

from typing import Any

from snapgold.importers.logs.calls import NOT_A_CALL, LoggedCall, LogRow, Skipped, unpacked
from snapgold.importers.logs.formats import events, spans
from snapgold.importers.logs.payloads import read_call

TITLE = "OpenTelemetry GenAI"
_CHAT = (None, "chat", "text_completion", "generate_content")
_REQUEST = "gen_ai.request."


def matches(row: LogRow) -> bool:
    return spans.is_span(row) or not row.keys().isdisjoint(
        ("gen_ai.request.model", "gen_ai.input.messages", "eventName")
    )


def read(row: LogRow) -> LoggedCall:
    flat = spans.attributes(row)
    of_adk = flat.get("gcp.vertex.agent.llm_request")
    is_chat = flat.get("gen_ai.operation.name") in _CHAT and any(key.startswith("gen_ai.") for key in flat)
    if not (is_chat or of_adk or events.is_record(row)):
        raise Skipped(NOT_A_CALL)
    spans.skip_if_failed(row)
    turns = flat.get("gen_ai.input.messages") or flat.get("gen_ai.prompt") or _numbered(flat, "gen_ai.prompt")
    if isinstance(listed := unpacked(turns), list):
        turns = list(map(_simplified, listed))
    reply = flat.get("gen_ai.output.messages") or flat.get("gen_ai.completion") or _numbered(flat, "gen_ai.completion")
    if of_adk and not turns:
        turns, reply = of_adk, flat.get("gcp.vertex.agent.llm_response")
    elif not turns:
        turns, reply = events.conversation(row)
    vendor = flat.get("gen_ai.provider.name") or flat.get("gen_ai.system")
    name = flat.get("gen_ai.prompt.name") or flat.get("gen_ai.agent.name")
    trace, server = spans.trace_of(row), spans.server_of(flat)
    return read_call(turns, settings_of(flat), reply, vendor=vendor, trace=trace, name=name, server=server)


def settings_of(flat: dict[str, Any]) -> dict[str, Any]:
    settings = {key.removeprefix(_REQUEST): value for key, value in flat.items() if key.startswith(_REQUEST)}
    return {
        "model": flat.get("gen_ai.response.model"),
        **settings,
        "system": _system(flat.get("gen_ai.system_instructions")),
        "tools": flat.get("gen_ai.tool.definitions") or spans.listed(flat, "llm.request.functions"),
    }


def _system(given: Any) -> Any:
    """A list of parts, or plain text."""
    return (_lone_text(parts) or parts) if isinstance(parts := unpacked(given), list) else given


def _simplified(turn: Any) -> Any:
    """Nearly every turn is one part of text. As a role and a text, it is read several times as quickly."""
    text = _lone_text(turn.get("parts")) if type(turn) is dict else None
    return {"role": turn.get("role", "assistant"), "content": text} if text else turn


def _lone_text(parts: Any) -> Any:
    is_lone = type(parts) is list and len(parts) == 1 and type(parts[0]) is dict
    return parts[0].get("content") if is_lone and parts[0].get("type") == "text" else None


def _numbered(flat: dict[str, Any], name: str) -> list[dict[str, Any]]:
    turns = spans.listed(flat, name)
    return [{"role": "assistant", **turn, "tool_calls": spans.listed(turn, "tool_calls")} for turn in turns]
