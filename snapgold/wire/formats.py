"""Tells which format a request, a response or a turn is in, and reads it whichever that is."""

import json
import re
from collections.abc import Iterable
from typing import Any, Protocol

from snapgold.errors import ProviderError
from snapgold.records import Attachment, Reply
from snapgold.wire import anthropic, gemini, openai_chat, openai_responses, turns
from snapgold.wire.turns import Conversation, Sent, Turn

_ANTHROPIC_TOOL_BLOCKS = {"tool_use", "tool_result"}
_ANTHROPIC_BLOCKS = {"image", "document", *anthropic.THINKING_BLOCKS}
_ANTHROPIC_KEYS = {"system", "anthropic_version", "stop_sequences", "output_config"}
_RESPONSES_PARTS = {"input_text", "input_image", "input_file", "output_text"}
_EVENT_END = re.compile(rb"\r?\n\r?\n")


class Format(Protocol):
    """What each format's module has. A bad request raises `SnapgoldError`, and a bad response `ProviderError`."""

    NAME: str

    def decode_request(self, body: dict[str, Any]) -> Sent: ...

    def decode_turn(self, entry: Any) -> list[Turn]: ...

    def decode_part(self, part: Any) -> str | Attachment | None: ...

    def decode_response(self, body: Any, /) -> Reply: ...

    def join_stream(self, events: list[Any], /) -> dict[str, Any]: ...


def format_of_path(path: str) -> Format | None:
    """By the path of a POST. None for any other endpoint, such as one that counts tokens."""
    path = path.partition("?")[0].rstrip("/")
    if path.endswith(("/v1/messages", ":rawPredict", ":streamRawPredict")):
        return anthropic
    if path.endswith("/chat/completions"):
        return openai_chat
    if path.endswith("/responses"):
        return openai_responses
    return gemini if path.endswith((":generateContent", ":streamGenerateContent")) else None


def format_of_request(body: Any) -> Format | None:
    """Plain text turns look the same in two formats, and read the same in both."""
    if not isinstance(body, dict):
        return None
    if isinstance(messages := body.get("messages"), list):
        has_own_tools = any("input_schema" in tool for tool in _objects(body.get("tools")))
        has_own_turns = any(format_of_turn(turn) is anthropic for turn in messages)
        return anthropic if has_own_tools or has_own_turns or _ANTHROPIC_KEYS & body.keys() else openai_chat
    if isinstance(body.get("contents"), list):
        return gemini
    return openai_responses if "input" in body and body.keys() & {"model", "instructions"} else None


def format_of_response(body: Any) -> Format | None:
    """Only by marks that a user's own data is unlikely to have."""
    if not isinstance(body, dict):
        return None
    if body.get("type") == "message" and "stop_reason" in body:
        return anthropic
    if body.get("object") == "chat.completion":
        return openai_chat
    if body.get("object") == "response" and "output" in body:
        return openai_responses
    is_gemini = body.keys() & {"usage_metadata", "usageMetadata"} and body.keys() & {"candidates", "promptFeedback"}
    return gemini if is_gemini else None


def format_of_turn(entry: Any) -> Format:
    if not isinstance(entry, dict):
        return openai_chat
    if "parts" in entry:
        return gemini
    types = {str(part.get("type")) for part in _objects(entry.get("content"))}
    if types & _ANTHROPIC_TOOL_BLOCKS or (types & _ANTHROPIC_BLOCKS and not entry.get("tool_calls")):
        return anthropic
    is_item = isinstance(entry.get("type"), str) and "role" not in entry
    return openai_responses if is_item or types & _RESPONSES_PARTS else openai_chat


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def decode_turns(entries: Iterable[Any]) -> list[Turn]:
    """Each turn may be in any format."""
    decoded = []
    for entry in entries:
        wire = format_of_turn(entry)
        if wire is not gemini and isinstance(entry, dict) and entry.get("role") == "tool":
            decoded.append(turns.decode_result(entry.get("content"), entry.get("tool_call_id"), wire.decode_part))
        else:
            decoded += wire.decode_turn(entry)
    return openai_responses.join_model_turns(decoded)


def read_messages(entries: Iterable[Any]) -> Conversation:
    return turns.conversation_of(decode_turns(entries))


def read_response(wire: Format, content: bytes) -> Reply:
    """A response as it came over HTTP, streamed or not."""
    return wire.decode_response(response_body(wire, content))


def response_body(wire: Format, content: bytes) -> Any:
    """A stream is joined into the body that it stands for."""
    if content.lstrip().startswith((b"data:", b"event:", b"id:", b":")):
        return wire.join_stream(_events(content))
    body = parse_body(content)
    return wire.join_stream(body) if isinstance(body, list) else body


def _events(stream: bytes) -> list[Any]:
    """The data of server-sent events. A last one that was cut short is left out."""
    events = []
    *whole, last = _EVENT_END.split(stream)
    for event in (*whole, last):
        data = b"\n".join(line.removeprefix(b"data:") for line in event.splitlines() if line.startswith(b"data:"))
        if data.strip() in (b"", b"[DONE]"):
            continue
        try:
            events.append(parse_body(data))
        except ProviderError:
            if event is not last:
                raise
    return events


def parse_body(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        text = content.decode(errors="replace")
        raise ProviderError(f"the server's answer is not JSON. Check the base URL: {text}") from None
