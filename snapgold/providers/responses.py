"""Reads whatever a user's function returns into a reply."""

from typing import Any

from snapgold.errors import ProviderError
from snapgold.providers.values import as_data
from snapgold.records import Output, Reply
from snapgold.text import shorten, to_json
from snapgold.wire.formats import format_of_response


def as_reply(value: Any) -> Reply:
    """Takes text, an `Output` or `Reply`, a response object of a vendor's SDK, a pydantic model, or JSON-like data."""
    if isinstance(value, Reply):
        return value
    if isinstance(value, Output):
        return Reply(value)
    if isinstance(value, str):
        # The plain text of a subclass, such as numpy's or an enum. str() would give an enum's name.
        return Reply(Output(str.__str__(value)))
    if value is None:
        raise ProviderError("the function returned None. Return the output")
    try:
        data = as_data(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise ProviderError(f"the output is neither text nor JSON-like data: {shorten(str(error), 120)}") from None
    if wire := format_of_response(data):
        return wire.decode_response(data)
    return Reply(Output(data if isinstance(data, str) else to_json(data)))
