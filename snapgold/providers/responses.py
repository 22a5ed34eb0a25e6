"""Reads whatever a user's function returns into a reply."""

from typing import Any

from snapgold.errors import ProviderError
from snapgold.providers.values import as_data
from snapgold.records import Output, Reply
from snapgold.text import shorten, to_json
from snapgold.wire import replies, turns
from snapgold.wire.formats import format_of_response
from snapgold.wire.reasoning import answer_of


def as_reply(value: Any) -> Reply:
    """Takes text, an `Output` or `Reply`, a response object of a vendor's SDK, a pydantic model, or JSON-like data."""
    if isinstance(value, Reply):
        return value
    if isinstance(value, Output):
        return Reply(value)
    if isinstance(value, str):
        # The plain text of a subclass, such as numpy's or an enum. str() would give an enum's name.
        return Reply(Output(str.__str__(value)))
    if any(kind.__name__ == "AIMessage" and kind.__module__.startswith("langchain") for kind in type(value).__mro__):
        return answer_of(_from_langchain(value))
    if value is None:
        raise ProviderError("the function returned None. Return the output")
    try:
        data = as_data(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise ProviderError(f"the output is neither text nor JSON-like data: {shorten(str(error), 120)}") from None
    if wire := format_of_response(data):
        return answer_of(wire.decode_response(data))
    return Reply(Output(data if isinstance(data, str) else to_json(data)))


def _from_langchain(message: Any) -> Reply:
    """Its ids, token counts and reasoning differ every time, and are no part of the output."""
    parts = [message.content] if isinstance(message.content, str) else message.content
    texts = [
        part if isinstance(part, str) else part.get("text", "") if part.get("type") == "text" else "" for part in parts
    ]
    asked = (*message.tool_calls, *message.invalid_tool_calls)
    calls = [turns.decode_call(call["name"] or "", as_data(call["args"])) for call in asked]
    about = message.response_metadata
    reason = about.get("finish_reason") or about.get("stop_reason") or about.get("stopReason") or about.get("status")
    refusal = message.additional_kwargs.get("refusal") or ""
    model = about.get("model_name") or about.get("model")
    return replies.reply_of("".join(texts) or refusal, calls, reason, model, None, bool(refusal))
