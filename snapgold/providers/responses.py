"""Reads whatever a user's function returns into a reply."""

from typing import Any

import msgspec

from snapgold.errors import ProviderError
from snapgold.records import Output, Reply
from snapgold.text import shorten, to_json
from snapgold.wire.formats import format_of_response


def as_reply(value: Any) -> Reply:
    """Takes text, an `Output` or `Reply`, a response object of a vendor's SDK, a pydantic model, or JSON-like data."""
    if isinstance(value, Reply):
        return value
    if isinstance(value, str | Output):
        return Reply(Output(value) if isinstance(value, str) else value)
    if value is None:
        raise ProviderError("the function returned None. Return the output")
    try:
        data = as_data(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise ProviderError(f"the output is neither text nor JSON-like data: {shorten(str(error), 120)}") from None
    if wire := format_of_response(data):
        return wire.decode_response(data)
    return Reply(Output(data if isinstance(data, str) else to_json(data)))


def as_data(value: Any) -> Any:
    def fallback(item: Any) -> Any:
        if hasattr(item, "model_dump"):
            return item.model_dump(mode="json")
        raise TypeError(f"cannot store a {type(item).__name__}")

    # Sorted, since a set would otherwise come out in another order in every process.
    return msgspec.to_builtins(value, enc_hook=fallback, str_keys=True, order="deterministic")
