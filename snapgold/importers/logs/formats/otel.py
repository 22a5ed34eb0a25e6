"""OpenTelemetry's GenAI conventions: today's attributes, the older `gen_ai.prompt`, and its numbered form."""

from typing import Any

from snapgold.importers.logs.calls import NOT_A_CALL, Call, Row, Skipped
from snapgold.importers.logs.formats import spans
from snapgold.importers.logs.payloads import read_call, unpacked

TITLE = "OpenTelemetry GenAI"
_CHAT = (None, "chat", "text_completion", "generate_content")
_REQUEST = "gen_ai.request."


def matches(row: Row) -> bool:
    return spans.is_span(row) or "gen_ai.request.model" in row or "gen_ai.input.messages" in row


def read(row: Row) -> Call:
    flat = spans.attributes(row)
    if flat.get("gen_ai.operation.name") not in _CHAT or not any(key.startswith("gen_ai.") for key in flat):
        raise Skipped(NOT_A_CALL)
    spans.skip_if_failed(row)
    turns = flat.get("gen_ai.input.messages") or flat.get("gen_ai.prompt") or _numbered(flat, "gen_ai.prompt")
    if isinstance(listed := unpacked(turns), list):
        turns = list(map(_simplified, listed))
    reply = flat.get("gen_ai.output.messages") or flat.get("gen_ai.completion") or _numbered(flat, "gen_ai.completion")
    vendor = flat.get("gen_ai.provider.name") or flat.get("gen_ai.system")
    name = flat.get("gen_ai.prompt.name") or flat.get("gen_ai.agent.name")
    return read_call(turns, settings_of(flat), reply, vendor=vendor, trace=spans.trace_of(row), name=name)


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
