"""OpenInference spans, as Arize Phoenix and its instrumentation write them."""

from typing import Any

from snapgold.importers.logs.calls import NOT_A_CALL, LoggedCall, LogRow, Skipped, as_dict, unpacked
from snapgold.importers.logs.formats import spans
from snapgold.importers.logs.payloads import read_call

TITLE = "OpenInference"
_KIND = "openinference.span.kind"


def matches(row: LogRow) -> bool:
    return _KIND in row or "span_kind" in row or (spans.is_span(row) and _KIND in spans.attributes(row))


def read(row: LogRow) -> LoggedCall:
    flat = spans.attributes(row)
    if str(flat.get(_KIND) or row.get("span_kind")).upper() != "LLM":
        raise Skipped(NOT_A_CALL)
    spans.skip_if_failed(row)
    settings = {"model": flat.get("llm.model_name"), **as_dict(flat.get("llm.invocation_parameters"))}
    if tools := spans.listed(flat, "llm.tools"):
        settings["tools"] = [unpacked(tool.get("tool.json_schema")) for tool in tools]
    turns = _turns(flat, "llm.input_messages") or flat.get("input.value")
    reply = _turns(flat, "llm.output_messages") or flat.get("output.value")
    vendor = flat.get("llm.provider") or flat.get("llm.system")
    return read_call(turns, settings, reply, vendor=vendor, trace=spans.trace_of(row), server=spans.server_of(flat))


def _turns(flat: dict[str, Any], name: str) -> list[dict[str, Any]]:
    return [_turn(given) for given in spans.listed(flat, name)]


def _turn(given: dict[str, Any]) -> dict[str, Any]:
    turn = {"role": given.get("message.role"), "content": given.get("message.content")}
    if len(given) == 2 and isinstance(turn["content"], str):
        return turn
    parts = [
        {"type": part.get("message_content.type", "text"), "text": part.get("message_content.text")}
        for part in spans.listed(given, "message.contents")
    ]
    calls = [
        {
            "id": call.get("tool_call.id"),
            "name": call.get("tool_call.function.name"),
            "arguments": call.get("tool_call.function.arguments"),
        }
        for call in spans.listed(given, "message.tool_calls")
    ]
    # For Anthropic, a tool's result is logged as a user turn that has the id of a call.
    answers = given.get("message.tool_call_id")
    role = "tool" if answers and turn["role"] == "user" else turn["role"]
    return {"role": role, "content": parts or turn["content"], "tool_calls": calls, "tool_call_id": answers}
