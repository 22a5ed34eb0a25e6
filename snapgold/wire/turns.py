"""What all formats share on the way in: turns with the ids of their tool calls, and content made of parts."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, groupby
from typing import Any, NamedTuple, TypeVar

import msgspec

from snapgold.errors import SnapgoldError
from snapgold.records import Attachment, Message, Request, Tool, ToolCall
from snapgold.scoring.shape import parse_json
from snapgold.typed import as_text, in_plain_words, plain

T = TypeVar("T")
# Gives a part's text or file, or None for one that no record can hold. Plain `text` parts never reach it.
PartDecoder = Callable[[Any], str | Attachment | None]


class Wire(msgspec.Struct, omit_defaults=True):
    """A piece of a vendor's JSON. Unknown keys are ignored, since vendors keep adding them."""


class Turn(NamedTuple):
    """A message, with what `Message` leaves out."""

    message: Message
    call_ids: tuple[Any, ...] = ()
    # For a tool's result: the id of its call.
    answers: Any = None
    unread: tuple[Any, ...] = ()
    # It belongs to the model's turn before it, in a format that gives each call an item of its own.
    continues: bool = False


class Conversation(NamedTuple):
    system: str
    messages: tuple[Message, ...]
    # Parts that no record can hold, such as audio. They are in neither `system` nor `messages`.
    unread: tuple[Any, ...] = ()


class Sent(NamedTuple):
    """A request body, taken apart. `params` has the keys that are not part of the prompt."""

    request: Request
    model: str
    params: dict[str, Any]
    unread: tuple[Any, ...] = ()


class Content(NamedTuple):
    text: str
    attachments: tuple[Attachment, ...] = ()
    unread: tuple[Any, ...] = ()

    def turn(self, role: str, calls: Iterable[tuple[Any, ToolCall]] = (), answers: Any = None) -> Turn:
        """`calls` are pairs of an id and a call."""
        pairs = list(calls)
        role = "system" if role == "developer" else role
        message = Message(role, self.text, tuple(call for _, call in pairs), self.attachments)
        return Turn(message, tuple(call_id for call_id, _ in pairs), answers, self.unread)


def shaped(value: Any, kind: type[T], what: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SnapgoldError(f"{what} cannot be read: {in_plain_words(str(error))}.") from None


def if_shaped(value: Any, kind: type[T]) -> T | None:
    try:
        return msgspec.convert(value, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        return None


def decode_content(content: Any, decode_part: PartDecoder) -> Content:
    if not isinstance(content, list):
        return Content("" if content is None else as_text(content))
    parts = [as_text(part.get("text", "")) if _is_text(part) else decode_part(part) for part in content]
    return Content(
        "".join(part for part in parts if isinstance(part, str)),
        tuple(part for part in parts if isinstance(part, Attachment)),
        tuple(given for given, part in zip(content, parts, strict=True) if part is None),
    )


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text"


def decode_result(content: Any, call_id: Any, decode_part: PartDecoder) -> Turn:
    """A tool's result may be any data. A list counts as parts if it is all text parts, or holds an image or a PDF."""
    decoded = decode_content(content, decode_part)
    if isinstance(content, list):
        is_text = content and all(_is_text(part) and "text" in part for part in content)
        if not (is_text or decoded.attachments):
            decoded = Content(as_text(content))
    return decoded.turn("tool", answers=call_id)


def decode_call(name: str, arguments: Any) -> ToolCall:
    try:
        given = parse_json(arguments or "{}") if isinstance(arguments, str) else plain(arguments)
    except ValueError:
        # Broken arguments are the model's behaviour, so they are kept as the text that they are.
        return ToolCall(name, arguments)
    return ToolCall(name, {} if given is None else given)


def define_tool(name: str, schema: dict[str, Any] | None, description: str | None, strict: bool | None) -> Tool:
    no_arguments = {"type": "object", "properties": {}}
    return Tool(name, no_arguments if schema is None else schema, description or "", bool(strict))


def in_call_order(turns: Iterable[Turn]) -> list[Message]:
    """Ids are not kept, so each round of results is put in the order of its calls."""
    messages = []
    call_ids: tuple[Any, ...] = ()
    for are_results, group in groupby(turns, lambda turn: turn.message.role == "tool"):
        run = list(group)
        if are_results and all(turn.answers and turn.answers in call_ids for turn in run):
            run = sorted(run, key=lambda turn: call_ids.index(turn.answers))
        call_ids = run[-1].call_ids
        messages += [turn.message for turn in run]
    return messages


def conversation_of(turns: list[Turn]) -> Conversation:
    messages = in_call_order(turns)
    return Conversation(
        "\n\n".join(message.content for message in messages if message.role == "system" and message.content),
        tuple(message for message in messages if message.role != "system"),
        tuple(part for turn in turns for part in turn.unread),
    )


def sent(
    turns: list[Turn], tools: Iterable[Tool], schema: dict[str, Any] | None, model: str, params: dict[str, Any]
) -> Sent:
    system, messages, unread = conversation_of(turns)
    return Sent(Request(messages, system, tuple(tools), schema), model, params, unread)


def without(body: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key not in keys}


def split_tools(entries: list[Any] | None, decode: Callable[[Any], Tool | None]) -> tuple[list[Tool], dict[str, Any]]:
    """The user's own tools, and params that hold the vendor's built-in ones, such as web search."""
    decoded = [(entry, decode(entry)) for entry in entries or ()]
    built_in = [entry for entry, tool in decoded if tool is None]
    return [tool for _, tool in decoded if tool], {"tools": built_in} if built_in else {}


def with_ids(messages: Iterable[Message], format_name: str, prefix: str) -> Iterator[Turn]:
    """Gives each call an id, and each result the id of its call. A turn that came in this format keeps its own."""
    numbers = count(1)
    unanswered: list[str] = []
    for message in messages:
        if message.verbatim and message.verbatim.format != format_name:
            message = msgspec.structs.replace(message, verbatim=None)
        if message.role == "tool":
            yield Turn(message, answers=unanswered.pop(0) if unanswered else f"{prefix}{next(numbers)}")
            continue
        own_ids = message.verbatim.call_ids if message.verbatim else None
        unanswered = list(own_ids or (f"{prefix}{next(numbers)}" for _ in message.tool_calls))
        yield Turn(message, tuple(unanswered))
