"""OpenAI's Responses API."""

from collections.abc import Iterable
from typing import Any

import msgspec

from snapgold.records import Attachment, Message, Reply, Request, Tool, ToolCall, Usage, VerbatimTurn
from snapgold.text import to_json
from snapgold.wire import media, replies, responses_items, turns
from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Content, Sent, Turn, Wire
from snapgold.wire.vendor_tools import Transcript, without_bookkeeping

NAME = "openai-responses"
PATH = "responses"
_CALLS = responses_items.OWN_CALLS
_RESULTS = ("function_call_output", "custom_tool_call_output")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Part(Wire):
    type: str
    text: Any = None
    refusal: str | None = None
    image_url: str | None = None
    detail: str | None = None
    filename: str | None = None
    file_data: str | None = None
    file_url: str | None = None
    annotations: Any = None


class Item(Wire):
    """One struct for every type of item, so that a type which is new to us is no error."""

    type: str = "message"
    role: str | None = None
    content: Any = None
    phase: str | None = None
    call_id: Any = None
    name: str | None = None
    arguments: Any = None
    # What a call of a custom tool has instead of arguments.
    input: Any = None
    output: Any = None

    @property
    def call(self) -> ToolCall:
        return turns.decode_call(self.name or "", self.input if self.arguments is None else self.arguments)


class WireTool(Wire):
    type: str
    name: str
    parameters: dict[str, Any] | None = None
    description: str | None = None
    strict: bool | None = None


class TextFormat(Wire):
    type: str
    schema: dict[str, Any]
    name: str = ""
    strict: bool | None = None


class RequestBody(Wire):
    input: str | list[Any] = ""
    model: str = ""
    instructions: str | None = None
    tools: list[Any] | None = None
    text: dict[str, Any] | None = None


class InputDetails(Wire):
    cached_tokens: Tokens = 0
    cache_write_tokens: Tokens = 0


class WireUsage(Wire):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    input_tokens_details: InputDetails | None = None


class Incomplete(Wire):
    reason: str | None = None


class ResponseBody(Wire):
    output: list[Item]
    status: str | None = None
    incomplete_details: Incomplete | None = None
    model: Any = None
    usage: Any = None
    service_tier: str | None = None


class Event(Wire):
    type: str
    response: dict[str, Any] | None = None
    output_index: int = 0
    item: dict[str, Any] | None = None
    delta: Any = None


def encode_request(request: Request, model: str, params: dict[str, Any], strict: bool = False) -> dict[str, Any]:
    """`strict` asks the server to hold the reply to the output schema."""
    # Unless it is told not to, OpenAI stores every request and response.
    body = {"model": model, "store": False, **params}
    body["input"] = [item for turn in turns.with_ids(request.messages, NAME, "call_") for item in _encode_turn(turn)]
    if request.system:
        body["instructions"] = request.system
    if request.tools:
        body["tools"] = [*map(_encode_tool, request.tools), *body.get("tools", ())]
    if request.output_schema:
        text_format = TextFormat("json_schema", request.output_schema, "output", strict)
        body["text"] = {"format": text_format, **body.get("text", {})}
    encoded: dict[str, Any] = msgspec.to_builtins(body)
    return encoded


def _encode_tool(tool: Tool) -> WireTool:
    # `strict` is always sent: where it is left out, the server leans towards strict.
    return WireTool("function", tool.name, tool.input_schema, tool.description or None, tool.strict)


def _encode_turn(turn: Turn) -> list[Any]:
    message = turn.message
    if message.verbatim:
        return message.verbatim.items
    if message.role == "tool":
        return [Item("function_call_output", call_id=turn.answers, output=_encode_content(message))]
    calls = [
        Item("function_call", call_id=call_id, name=call.name, arguments=to_json(call.arguments))
        for call_id, call in zip(turn.call_ids, message.tool_calls, strict=True)
    ]
    if calls and not message.content:
        return calls
    return [Item(role=message.role, content=_encode_content(message)), *calls]


def _encode_content(message: Message) -> str | list[Part]:
    if not message.attachments:
        return message.content
    text = [Part("input_text", message.content)] if message.content else []
    return [*map(_encode_attachment, message.attachments), *text]


def _encode_attachment(attachment: Attachment) -> Part:
    if attachment.media_type != media.PDF:
        return Part("input_image", image_url=media.to_url(attachment), detail="auto")
    if attachment.url:
        return Part("input_file", file_url=attachment.url)
    return Part("input_file", filename=media.PDF_NAME, file_data=media.to_url(attachment))


def decode_request(body: dict[str, Any]) -> Sent:
    given = turns.shaped(body, RequestBody, "the request")
    items = [{"role": "user", "content": given.input}] if isinstance(given.input, str) else given.input
    conversation = [turn for item in items for turn in decode_turn(item)]
    conversation = [Content(given.instructions or "").turn("system"), *join_model_turns(conversation)]
    tools, params = turns.split_tools(given.tools, _decode_tool)
    params |= turns.without(body, *RequestBody.__struct_fields__)
    text = given.text or {}
    text_format = turns.if_shaped(text.get("format"), TextFormat)
    if other_text := turns.without(text, "format") if text_format else text:
        params["text"] = other_text
    return turns.sent(conversation, tools, text_format.schema if text_format else None, given.model, params)


def _decode_tool(entry: Any) -> Tool | None:
    tool = turns.if_shaped(entry, WireTool)
    if tool is None or tool.type != "function":
        return None
    return turns.define_tool(tool.name, tool.parameters, tool.description, tool.strict)


def decode_turn(entry: Any) -> list[Turn]:
    """One item. A model's turn may take several, which `join_model_turns` puts together."""
    item = turns.shaped(entry, Item, "an item")
    if item.type == "message" and item.role:
        return [turns.decode_content(item.content, decode_part).turn(item.role)]
    if item.type in _CALLS and item.name:
        return [Content("").turn("assistant", [(item.call_id, item.call)])._replace(continues=True)]
    if item.type in _RESULTS:
        return [turns.decode_content(item.output, decode_part).turn("tool", answers=item.call_id)]
    if responses_items.is_callers(entry):
        if item.type.endswith("_output"):
            return [turns.decode_result(without_bookkeeping(item.output), item.call_id, decode_part)]
        return [
            Content("").turn("assistant", [(item.call_id, responses_items.call_of(entry))])._replace(continues=True)
        ]
    if item.type == "reasoning":
        return []
    return [Content("", unread=(entry,)).turn("assistant")._replace(continues=True)]


def join_model_turns(items: Iterable[Turn]) -> list[Turn]:
    joined: list[Turn] = []
    for item in items:
        if not (item.continues and joined and joined[-1].message.role == "assistant"):
            joined.append(item)
            continue
        last = joined.pop()
        message = msgspec.structs.replace(last.message, tool_calls=last.message.tool_calls + item.message.tool_calls)
        joined.append(Turn(message, last.call_ids + item.call_ids, unread=last.unread + item.unread))
    return joined


def decode_part(part: Any) -> str | Attachment | None:
    match turns.if_shaped(part, Part):
        case Part(type="input_text" | "output_text", text=str(text)):
            return text
        case Part(type="refusal", refusal=str(text)):
            return text
        case Part(type="input_image", image_url=url):
            return media.from_url(url, media.ANY_IMAGE)
        case Part(type="input_file") as file:
            return media.from_url(file.file_data or file.file_url, media.PDF)
    return None


@replies.response_decoder
def decode_response(body: Any) -> Reply:
    response = replies.response_as(body, ResponseBody)
    if response.status not in (None, "completed", "incomplete"):
        raise replies.holds_no_reply(body)
    transcript, calls, refusal = Transcript(), [], False
    for at, (item, given) in enumerate(zip(response.output, body["output"], strict=True)):
        if item.type != "message":
            if call := responses_items.take_action(given, body["output"][at + 1 :], transcript):
                calls.append(call)
        # Commentary is what a model says while it works. It is no part of the answer.
        elif item.phase != "commentary":
            parts = turns.if_shaped(item.content, list[Part]) or ()
            cited = (each for part in parts for each in responses_items.citations_in(str(part.text), part.annotations))
            transcript.said(turns.decode_content(item.content, decode_part).text, cited)
            refusal |= any(part.type == "refusal" for part in parts)
    reason = (response.incomplete_details or Incomplete()).reason or response.status
    reply = replies.reply_of(transcript.text, calls, reason, response.model, _decode_usage(response), refusal)
    return transcript.completing(reply)


def _decode_usage(response: ResponseBody) -> Usage | None:
    usage = turns.if_shaped(response.usage or None, WireUsage)
    if usage is None:
        return None
    details = usage.input_tokens_details or InputDetails()
    return Usage(
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        details.cached_tokens or 0,
        details.cache_write_tokens or 0,
        web_searches=sum(item.type == "web_search_call" for item in response.output),
        tier=Usage.tier_of(response.service_tier),
    )


def model_turn(body: Any) -> VerbatimTurn | None:
    """The turn in a response that `decode_response` has read."""
    items = body["output"]
    return replies.verbatim_of(NAME, items, [item.get("call_id") for item in items if item.get("type") in _CALLS])


def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming."""
    body: dict[str, Any] = {}
    items: dict[int, dict[str, Any]] = {}
    for given in events:
        event = replies.response_as(given, Event)
        if event.type == "error":
            raise replies.holds_no_reply(given)
        if event.type in _LAST_EVENTS and event.response:
            return {**event.response, "output": event.response.get("output") or list(items.values())}
        body = event.response or body
        if event.type == "response.output_item.done" and event.item:
            items[event.output_index] = event.item
        elif event.type == "response.output_text.delta":
            message = items.setdefault(event.output_index, {"type": "message", "role": "assistant", "content": ""})
            message["content"] = f"{message.get('content')}{event.delta}"
    if not (body or items):
        raise replies.holds_no_reply(events)
    broke_off = {"status": "incomplete", "incomplete_details": {"reason": replies.STREAM_BROKE_OFF}}
    return {**body, **broke_off, "output": list(items.values())}
