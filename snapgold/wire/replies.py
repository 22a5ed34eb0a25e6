"""What all formats share on the way back: whether a reply is complete, and what a body without one means."""

import json
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Annotated, Any, TypeVar

import msgspec

from snapgold.errors import LimitError, ProviderError, SnapgoldError
from snapgold.records import Output, Reply, ToolCall, Usage, VerbatimTurn
from snapgold.scoring.shape import too_deep
from snapgold.text import shorten, to_json

T = TypeVar("T")
# A count outside this range is a server's mistake, and makes the whole usage unknown.
Tokens = Annotated[int, msgspec.Meta(ge=0, le=10**12)] | None

# The finish reason that a joined stream has until its last event gives the real one.
STREAM_BROKE_OFF = "stream_broke_off"
STREAM_CUT_OFF = "its stream ended before the model had finished"
# Only these mean that the model finished. Servers keep inventing reasons, and most are ways to stop early.
_COMPLETE = frozenset(
    {"", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "completed", "refusal"}
    | {"tool_use", "tool_call", "tool_calls", "function_call"}
)
_FILTERED = frozenset(
    {"content_filter", "content_filtered", "guardrail_intervened", "safety", "prohibited_content", "blocklist", "spii"}
    | {"recitation", "model_armor", "escalation", "image_safety", "image_prohibited_content", "image_recitation"}
)
_RAISE_THE_LIMIT = "it reached the max_tokens limit. Raise `max_tokens`"
_CUT_OFF = {
    "max_tokens": _RAISE_THE_LIMIT,
    "length": f"its finish reason is `length`: {_RAISE_THE_LIMIT}",
    "max_output_tokens": "it reached the max_output_tokens limit. Raise `max_tokens`",
    "model_context_window_exceeded": "it reached the context window limit. Shorten the prompt",
    "pause_turn": "the server paused the turn",
    "schema_enforcement_failed": "the server could not keep it to the output schema",
    **dict.fromkeys(("malformed_function_call", "malformed_tool_use"), "the model wrote a tool call that is malformed"),
    STREAM_BROKE_OFF: STREAM_CUT_OFF,
    **dict.fromkeys(_FILTERED, "a content filter stopped it"),
}


def finished(output: Output, reason: str | None) -> tuple[Output, str]:
    """The output as its finish reason makes it, and why it is incomplete, if it is."""
    name = (reason or "").strip().lower()
    if name == "refusal" or (name in _FILTERED and (output.is_empty or output.refusal)):
        return msgspec.structs.replace(output, refusal=True), ""
    if name in _COMPLETE:
        return output, ""
    unknown = f"its finish reason is `{shorten(name, 40)}`, which does not say that the model finished"
    return output, _CUT_OFF.get(name, unknown)


def least_complete(reasons: list[str | None]) -> str | None:
    return next((reason for reason in reasons if (reason or "").lower() not in _COMPLETE), reasons[0])


def reply_of(
    text: str, calls: Iterable[ToolCall], reason: str | None, model: Any, usage: Usage | None, refusal: bool = False
) -> Reply:
    output, cut_off = finished(Output(text, tuple(calls), refusal), reason)
    return Reply(output, str(model or ""), cut_off, usage, lacks_finish_reason=not reason)


def held_to(limit: int | None, reply: Reply) -> Reply:
    """Some servers give no finish reason. A reply of theirs that used every token allowed was cut off."""
    if reply.lacks_finish_reason and limit and reply.usage and reply.usage.output_tokens >= limit:
        return msgspec.structs.replace(reply, cut_off=reply.cut_off or _RAISE_THE_LIMIT)
    return reply


def verbatim_of(format_name: str, items: list[Any], call_ids: list[str | None]) -> VerbatimTurn | None:
    """None where a server gave its calls no ids, since results could not refer to them."""
    ids = tuple(filter(None, call_ids))
    return VerbatimTurn(format_name, items, ids) if len(ids) == len(call_ids) else None


def response_as(body: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(body, kind)
    except (msgspec.ValidationError, UnicodeError):
        raise holds_no_reply(body) from None


def response_decoder(decode: Callable[[Any], T]) -> Callable[[Any], T]:
    """Responses share their readers with requests, whose errors speak to the author of a suite."""

    @wraps(decode)
    def decode_or_refuse(body: Any) -> T:
        try:
            return decode(body)
        except LimitError as error:
            raise ProviderError(str(error)) from None
        except RecursionError:
            raise ProviderError(str(too_deep())) from None
        except SnapgoldError:
            raise holds_no_reply(body) from None

    return decode_or_refuse


def holds_no_reply(body: Any) -> ProviderError:
    return ProviderError(f"the server's answer holds no reply: {to_json(body)}")


def parse_body(content: bytes) -> Any:
    try:
        return msgspec.json.decode(content)
    except (ValueError, RecursionError):
        pass
    try:
        # Slower, but it takes NaN, a byte order mark and half of a surrogate pair, which servers do send.
        return json.loads(content)
    except (ValueError, RecursionError):
        text = content.decode(errors="replace")
        raise ProviderError(f"the server's answer is not JSON. Check the base URL: {text}") from None
