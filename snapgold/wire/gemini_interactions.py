"""Google's Interactions API, in which a conversation is a list of steps. It is only read."""

from typing import Any

import msgspec

from snapgold.records import Attachment, Citation, Reply, Tool, ToolCall, Usage
from snapgold.wire import media, replies, turns
from snapgold.wire.openai_responses import join_model_turns
from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Sent, Turn, Wire
from snapgold.wire.vendor_tools import Transcript

NAME = "gemini-interactions"
_ROLES = {"user_input": "user", "system_input": "system", "model_output": "assistant"}
# The types of step that no other format has.
OWN_STEPS = frozenset({*_ROLES, "thought", "function_result"})
_CONTENT_TYPES = ("text", "image", "document", "audio", "video")
# This API has a status in place of a finish reason.
_REASONS = {"requires_action": "tool_use", "incomplete": "max_output_tokens", "requires_continuation": "continuation"}


class Annotation(Wire):
    # In bytes of UTF-8.
    start_index: int | None = None
    end_index: int | None = None
    title: str | None = None
    name: str | None = None
    file_name: str | None = None
    url: str | None = None


class Item(Wire):
    """One struct for every type of step and of content, so that a type which is new to us is no error."""

    type: str
    content: Any = None
    id: Any = None
    name: str | None = None
    arguments: Any = None
    call_id: Any = None
    result: Any = None
    mime_type: str | None = None
    data: str | None = None
    uri: str | None = None
    text: str | None = None
    annotations: list[Annotation] | None = None
    is_error: bool | None = None


class WireTool(Wire):
    type: str
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


class RequestBody(Wire):
    input: Any = None
    model: str = ""
    system_instruction: str | None = None
    tools: list[Any] | None = None
    response_format: Any = None


class Grounding(Wire):
    type: str = ""
    count: Tokens = 0


class WireUsage(Wire):
    total_input_tokens: Tokens = 0
    total_output_tokens: Tokens = 0
    total_thought_tokens: Tokens = 0
    total_cached_tokens: Tokens = 0
    total_tool_use_tokens: Tokens = 0
    grounding_tool_count: list[Grounding] | None = None


class ResponseBody(Wire):
    status: str
    steps: list[Any] | None = None
    model: Any = None
    usage: Any = None
    service_tier: Any = None


class Event(Wire):
    event_type: str
    index: int = 0
    interaction: dict[str, Any] = msgspec.field(default_factory=dict)
    step: dict[str, Any] = msgspec.field(default_factory=dict)
    delta: dict[str, Any] = msgspec.field(default_factory=dict)


def decode_request(body: dict[str, Any]) -> Sent:
    given = turns.shaped(body, RequestBody, "the request")
    system = turns.decode_content(given.system_instruction, decode_part).turn("system")
    tools, params = turns.split_tools(given.tools, _decode_tool)
    params |= turns.without(body, *RequestBody.__struct_fields__)
    schema = _decode_schema(given.response_format)
    if given.response_format and not schema:
        params["response_format"] = given.response_format
    return turns.sent([system, *_decode_input(given.input)], tools, schema, given.model, params)


def _decode_schema(response_format: Any) -> dict[str, Any] | None:
    match response_format:
        case {"schema": dict(schema)} | [{"schema": dict(schema)}]:
            return schema
    return None


def _decode_tool(entry: Any) -> Tool | None:
    tool = turns.if_shaped(entry, WireTool)
    if tool is None or tool.type != "function":
        return None
    return turns.define_tool(tool.name, tool.parameters, tool.description, False)


def _decode_input(given: Any) -> list[Turn]:
    """It is text, the content of one user turn, or steps."""
    entries = [given] if isinstance(given, dict) else given
    if isinstance(entries, list) and not all(
        isinstance(entry, dict) and entry.get("type") in _CONTENT_TYPES for entry in entries
    ):
        return join_model_turns([turn for entry in entries for turn in decode_turn(entry)])
    return [turns.decode_content(entries, decode_part).turn("user")]


def decode_turn(entry: Any) -> list[Turn]:
    step = turns.shaped(entry, Item, "a step")
    if step.type in _ROLES:
        return [turns.decode_content(step.content, decode_part).turn(_ROLES[step.type])]
    if step.type == "function_result":
        return [turns.decode_result(step.result, step.call_id, decode_part)]
    if step.type == "function_call" and step.name:
        call = (step.id, turns.decode_call(step.name, step.arguments))
        return [turns.Content("").turn("assistant", [call])._replace(continues=True)]
    if step.type == "thought":
        return []
    return [turns.Content("", unread=(entry,)).turn("assistant")._replace(continues=True)]


def decode_part(part: Any) -> str | Attachment | None:
    match turns.if_shaped(part, Item):
        case Item(type="image" | "document", data=str(data)) as file:
            return media.from_base64(file.mime_type, data)
        case Item(type="image" | "document", uri=str(uri)) as file if uri.startswith(("http://", "https://")):
            return media.from_url(uri, media.PDF if file.type == "document" else media.ANY_IMAGE)
    return None


@replies.response_decoder
def decode_response(body: Any) -> Reply:
    response = replies.response_as(body, ResponseBody)
    if response.status == "failed":
        raise replies.holds_no_reply(body)
    transcript = Transcript()
    calls: list[ToolCall] = []
    for given in response.steps or ():
        step = turns.shaped(given, Item, "a step")
        if step.type in ("user_input", "system_input", "function_result"):
            # An interaction that is fetched again also lists what led up to it.
            transcript, calls = Transcript(), []
        elif step.type == "function_call":
            calls.append(turns.decode_call(str(step.name), step.arguments))
        elif step.type == "model_output":
            for part in turns.shaped(step.content or [], list[Item], "a step"):
                _take_content(part, transcript)
        elif step.type.endswith("_call"):
            transcript.called(step.id, turns.decode_call(step.name or step.type.removesuffix("_call"), step.arguments))
        elif step.type.endswith("_result"):
            # Code that fails is the model's doing, not the vendor's.
            has_failed = step.is_error and step.type != "code_execution_result"
            transcript.returned(step.call_id, step.result, (step.result or "an error") if has_failed else None)
        elif step.type != "thought":
            transcript.unknown(step.type, given)
    reason = _REASONS.get(response.status, response.status)
    reply = replies.reply_of(transcript.text, calls, reason, response.model, _decode_usage(response))
    return transcript.completing(reply)


def _take_content(part: Item, transcript: Transcript) -> None:
    if part.text is None:
        # A picture's bytes differ every time.
        transcript.unknown(part.type, {"mime_type": part.mime_type})
        return
    # A page is known by its title, since its address is a redirect that is new every time.
    citations = (
        Citation(part.text.encode(errors="replace")[each.start_index : each.end_index].decode(errors="ignore"), source)
        for each in part.annotations or ()
        if (source := each.title or each.name or each.file_name or each.url)
    )
    transcript.said(part.text, citations)


def _decode_usage(response: ResponseBody) -> Usage | None:
    usage = turns.if_shaped(response.usage or None, WireUsage)
    if usage is None:
        return None
    return Usage(
        (usage.total_input_tokens or 0) + (usage.total_tool_use_tokens or 0),
        (usage.total_output_tokens or 0) + (usage.total_thought_tokens or 0),
        usage.total_cached_tokens or 0,
        web_searches=sum(each.count or 0 for each in usage.grounding_tool_count or () if each.type == "google_search"),
        tier=Usage.tier_of(response.service_tier),
    )


@replies.response_decoder
def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming."""
    body: dict[str, Any] = {}
    steps: dict[int, dict[str, Any]] = {}
    for given in events:
        event = replies.response_as(given, Event)
        if event.event_type == "error":
            raise replies.holds_no_reply(given)
        if event.event_type == "interaction.created":
            body = {**event.interaction, "status": replies.STREAM_BROKE_OFF}
        elif event.event_type == "interaction.completed":
            body |= event.interaction
        elif event.event_type == "step.start":
            steps[event.index] = dict(event.step)
        elif event.event_type == "step.delta" and event.index in steps:
            _add_delta(steps[event.index], event.delta)
    if not body:
        raise replies.holds_no_reply(events)
    return {**body, "steps": body.get("steps") or list(steps.values())}


def _add_delta(step: dict[str, Any], delta: dict[str, Any]) -> None:
    if delta.get("type") == "arguments_delta":
        so_far = step["arguments"] if isinstance(step.get("arguments"), str) else ""
        step["arguments"] = f"{so_far}{delta.get('arguments') or ''}"
    elif step.get("type") == "model_output":
        step["content"] = content = turns.if_shaped(step.get("content"), list[dict[str, Any]]) or []
        last = content[-1] if content and content[-1].get("type") == "text" else None
        if last and delta.get("type") == "text":
            last["text"] = f"{last.get('text', '')}{delta.get('text', '')}"
        elif last and "annotations" in delta:
            earlier, more = (turns.if_shaped(each.get("annotations"), list[Any]) or [] for each in (last, delta))
            last["annotations"] = earlier + more
        else:
            content.append(dict(delta))
    else:
        step |= turns.without(delta, "type")
