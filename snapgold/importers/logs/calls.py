"""The one record that every log format is read into."""

from typing import Any

from msgspec import Struct

from snapgold.records import Message

Row = dict[str, Any]


class Skipped(Exception):
    """A row gives no case. The message is the reason, by which skipped rows are counted."""


NOT_A_CALL = "not a call of a chat model"
FAILED = "the call failed"
NO_PROMPT = "the prompt was not logged"


class Call(Struct):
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
    # Joins a request with an `Answer` in another row.
    id: str = ""


class Answer(Struct):
    """A reply that was logged apart from its request, as in the output file of a batch."""

    id: str
    reply: Any
