"""Whatever an integration logged as a call's answer."""

from contextlib import suppress
from typing import Any

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.importers.logs.calls import WITHHELD, Skipped, unpacked
from snapgold.importers.logs.turns import read_turns
from snapgold.records import Output
from snapgold.typed import as_text
from snapgold.wire import bedrock, formats, gemini, openai_chat, openai_responses, replies


def read_output(logged: Any) -> Output | None:
    """None where no whole answer was logged, or it is in no shape that is known."""
    with suppress(ProviderError, SnapgoldError, Skipped, TypeError, AttributeError, IndexError):
        output = _output(unpacked(logged), logged)
        return None if output is None or output.is_empty or output.text in WITHHELD else output
    return None


def _output(given: Any, logged: Any) -> Output | None:
    if wire := formats.format_of_response(given) or _format_by_shape(given):
        reply = wire.decode_response(given)
        return None if reply.cut_off else reply.output
    match given:
        case str():
            return Output(given)
        case {"generations": [[first, *_], *_] | [first, *_]}:
            return _output(first, None)
        case {"content": {"parts": _} as content}:
            # Google's ADK logs a reply's one candidate.
            return _output({"candidates": [{**given, "content": content}]}, None)
        case {"message": dict(inner)} | {"output": dict(inner)} if "role" in inner or "kwargs" in inner:
            return None if _is_cut_off(given) else _output(inner, None)
        case [{"toolName": _}, *_]:
            return _output({"role": "assistant", "tool_calls": given}, None)
        case {"toolCalls": calls, **others} if others.keys() <= {"text", "content", "role", "finishReason"}:
            text = others.get("text") or others.get("content")
            return _output({**others, "role": "assistant", "content": text, "tool_calls": calls}, None)
        case [{"type": "text" | "tool-call" | "reasoning"} as first, *_] if first.keys() & {"text", "toolName"}:
            return _output({"role": "assistant", "content": given}, None)
        case [{"role": _} | {"type": _}, *_]:
            message = read_turns(given, {})[1][-1]
            return None if _is_cut_off(given[-1]) else Output(message.content, message.tool_calls)
        case {"role": _} | {"kwargs": _} | {"type": _, "content": _}:
            return _output([{"type": None, **given}], None)
        case {"text": str(text), **others} if others.keys() <= {"finish_reason", "generation_info", "type"}:
            return None if _is_cut_off(given) else Output(text)
    # What is left is the model's own JSON.
    return Output(as_text(logged)) if logged else None


def _format_by_shape(given: Any) -> formats.Format | None:
    """A log may have lost the marks of a vendor's reply, but what it holds is known to be one."""
    match given:
        case {"choices": list()}:
            return openai_chat
        case {"output": [{"type": _}, *_]}:
            return openai_responses
        case {"candidates": [{"content": {"parts": _}}, *_]}:
            return gemini
        case {"output": {"message": {"content": list()}}}:
            return bedrock
    return None


def _is_cut_off(holder: dict[str, Any]) -> bool:
    reason = str(holder.get("finish_reason") or holder.get("finishReason") or "")
    return bool(replies.finished(Output("."), reason.replace("-", "_"))[1])
