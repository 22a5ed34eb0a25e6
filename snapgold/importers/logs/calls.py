"""The one record that every log format is read into."""

from typing import Any

import msgspec
from msgspec import Struct

from snapgold.records import Message

LogRow = dict[str, Any]


class Skipped(Exception):
    """A row gives no case. The message is the reason, by which skipped rows are counted."""


NOT_A_CALL = "not a call of a chat model"
FAILED = "the call failed"
NO_PROMPT = "the prompt was not logged"
CUT_SHORT = "the log cut its text short"
UNREADABLE = "its messages are in no shape that is known"
# What LiteLLM and Google's ADK log in the place of a text, when told to keep none.
WITHHELD = ("redacted-by-litellm", "__REDACTED__", "<elided>")


class LoggedCall(Struct):
    """One logged call. Only its turns are decoded at once: most calls of a large log are never looked at again."""

    system: str
    messages: tuple[Message, ...]
    # The rest of the request, such as its model, tools and params, by the names that its API has for them.
    settings: dict[str, Any]
    # Whatever was logged as the answer.
    reply: Any = None
    # Whose API was called, where the log says so.
    vendor: str = ""
    trace: str = ""
    # What the log calls the prompt.
    name: str = ""
    # Joins a request with a `LoggedReply` in another row.
    id: str = ""
    # The address or the host that it went to, where the log says so.
    server: str = ""


class LoggedReply(Struct):
    """A reply that was logged apart from its request, as in the output file of a batch."""

    id: str
    reply: Any


def unpacked(value: Any) -> Any:
    """Exports often hold JSON as text, at times encoded twice. Other text comes back as it is."""
    while isinstance(value, str) and value.startswith(("{", "[", '"')):
        try:
            value = msgspec.json.decode(value)
        except (ValueError, RecursionError):
            break
    return value


def as_dict(value: Any) -> dict[str, Any]:
    if type(value) is str:
        value = unpacked(value)
    return value if isinstance(value, dict) else {}
