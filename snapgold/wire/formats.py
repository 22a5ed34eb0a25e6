"""Tells which format a request, a response or a turn is in, and reads it whichever that is."""

import base64
import re
from collections.abc import Iterable
from typing import Any, Protocol

from snapgold.errors import ProviderError
from snapgold.records import Attachment, Reply
from snapgold.wire import (
    anthropic,
    aws_frames,
    bedrock,
    gemini,
    gemini_interactions,
    openai_chat,
    openai_responses,
    turns,
)
from snapgold.wire.replies import holds_no_reply, parse_body
from snapgold.wire.turns import Conversation, Sent, Turn

_ANTHROPIC_TOOL_BLOCKS = {"tool_use", "tool_result"}
_ANTHROPIC_BLOCKS = {"image", "document", *anthropic.THINKING_BLOCKS}
_ANTHROPIC_KEYS = {"system", "anthropic_version", "stop_sequences", "output_config"}
_RESPONSES_PARTS = {"input_text", "input_image", "input_file", "output_text"}
_BEDROCK_KEYS = {"modelId", "inferenceConfig", "toolConfig", "additionalModelRequestFields"}
_INTERACTIONS_KEYS = {"system_instruction", "generation_config", "previous_interaction_id"}
_BEDROCK_INVOKE = re.compile(r"/model/[^/?]+/invoke(?:-with-response-stream)?(?:\?|$)")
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
    if path.endswith("/count-tokens:rawPredict"):
        return None
    if path.endswith(("/v1/messages", ":rawPredict", ":streamRawPredict")):
        return anthropic
    if path.endswith("/chat/completions"):
        return openai_chat
    if path.endswith("/responses"):
        return openai_responses
    if path.endswith("/interactions"):
        return gemini_interactions
    if path.endswith(("/converse", "/converse-stream")):
        return bedrock
    return gemini if path.endswith((":generateContent", ":streamGenerateContent")) else None


def may_be_a_call(path: str) -> bool:
    return bool(format_of_path(path) or _BEDROCK_INVOKE.search(path))


def format_of_call(path: str, body: Any) -> Format | None:
    """None for a POST that is no model call. Paths such as `/responses` are common, so the body must fit too."""
    if not isinstance(body, dict):
        return None
    if (wire := format_of_path(path)) is None:
        # On Bedrock, each model takes its maker's format.
        return format_of_request(body) if _BEDROCK_INVOKE.search(path) and "messages" in body else None
    asks_an_agent = wire is gemini_interactions and body.keys() >= {"agent", "input"}
    return wire if isinstance(body.get("messages"), list) or asks_an_agent or format_of_request(body) else None


def format_of_request(body: Any) -> Format | None:
    """Plain text turns look the same in two formats, and read the same in both."""
    if not isinstance(body, dict):
        return None
    if isinstance(messages := body.get("messages"), list):
        if _BEDROCK_KEYS & body.keys() or any(format_of_turn(turn) is bedrock for turn in messages):
            return bedrock
        has_own_tools = any("input_schema" in tool for tool in _objects(body.get("tools")))
        has_own_turns = any(format_of_turn(turn) is anthropic for turn in messages)
        return anthropic if has_own_tools or has_own_turns or _ANTHROPIC_KEYS & body.keys() else openai_chat
    if isinstance(body.get("contents"), list):
        return gemini
    if "input" in body and (
        _INTERACTIONS_KEYS & body.keys() or gemini_interactions in map(format_of_turn, _objects(body["input"]))
    ):
        return gemini_interactions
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
    if "stopReason" in body and isinstance(body.get("output"), dict) and "message" in body["output"]:
        return bedrock
    if "status" in body and any(_is_interactions_step(step, body) for step in _objects(body.get("steps"))):
        return gemini_interactions
    is_gemini = body.keys() & {"usage_metadata", "usageMetadata"} and body.keys() & {"candidates", "promptFeedback"}
    return gemini if is_gemini else None


def _is_interactions_step(step: dict[str, Any], body: dict[str, Any]) -> bool:
    """A user's own agent may well have steps of the type `thought` or `function_call`."""
    return step.get("type") == "model_output" or (
        step.get("type") in ("thought", "function_call") and "id" in body and "model" in body
    )


def format_of_turn(entry: Any) -> Format:
    if not isinstance(entry, dict):
        return openai_chat
    if "parts" in entry:
        return gemini
    if str(entry.get("type")) in gemini_interactions.OWN_STEPS and "role" not in entry:
        return gemini_interactions
    parts = _objects(entry.get("content"))
    if any(len(part) == 1 and part.keys() <= bedrock.BLOCK_KINDS for part in parts) and not entry.get("tool_calls"):
        return bedrock
    types = {str(part.get("type")) for part in parts}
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
    if aws_frames.is_framed(content):
        return wire.join_stream([_framed_event(*frame) for frame in aws_frames.frames(content)])
    if content.lstrip().startswith((b"data:", b"event:", b"id:", b":")):
        return wire.join_stream(_events(content))
    body = parse_body(content)
    return wire.join_stream(body) if isinstance(body, list) else body


def _framed_event(name: str, payload: bytes) -> Any:
    """Converse names its events in the frames. A model's own format comes in chunks of base64."""
    event = parse_body(payload)
    if name != "chunk":
        return {name: event}
    try:
        return parse_body(base64.b64decode(event["bytes"]))
    except (KeyError, TypeError, ValueError):
        raise holds_no_reply(event) from None


def _events(stream: bytes) -> list[Any]:
    """The data of server-sent events. A last one that was cut short is left out."""
    events = []
    *whole, last = _EVENT_END.split(stream)
    for event in (*whole, last):
        data = event[5:]
        if b"\n" in event or not event.startswith(b"data:"):
            data = b"\n".join(line.removeprefix(b"data:") for line in event.splitlines() if line.startswith(b"data:"))
        if data.strip() in (b"", b"[DONE]"):
            continue
        try:
            events.append(parse_body(data))
        except ProviderError:
            if event is not last:
                raise
    return events
