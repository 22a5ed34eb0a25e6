"""Anthropic's Messages API."""

from typing import Any

import msgspec

from snapgold.records import Attachment, Citation, Message, Reply, Request, Tool, Usage, VerbatimTurn
from snapgold.wire import media, replies, turns
from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Sent, Turn, Wire
from snapgold.wire.vendor_tools import Transcript

NAME = "anthropic"
PATH = "v1/messages"
THINKING_BLOCKS = ("thinking", "redacted_thinking")
# They say how the model thought, what it was offered or who answered, not what it did.
_NO_ACTIONS = (*THINKING_BLOCKS, "compaction", "mcp_tool_listing", "fallback")


class Source(Wire):
    type: str
    media_type: str | None = None
    data: str | None = None
    url: str | None = None


class Block(Wire):
    """One struct for every type of block, so that a type which is new to us is no error."""

    type: str
    text: Any = None
    source: Any = None
    id: Any = None
    name: Any = None
    input: Any = None
    tool_use_id: Any = None
    content: Any = None
    cache_control: Any = None
    citations: Any = None
    is_error: Any = None


class WireCitation(Wire):
    url: str | None = None
    source: str | None = None
    document_title: str | None = None
    document_index: int = 0

    @property
    def name(self) -> str:
        return self.url or self.source or self.document_title or f"document {self.document_index + 1}"


class WireTurn(Wire):
    role: str
    content: Any


class WireTool(Wire):
    name: str
    input_schema: dict[str, Any]
    description: str | None = None
    strict: bool | None = None


class OutputFormat(Wire):
    type: str
    schema: dict[str, Any]


class RequestBody(Wire):
    messages: list[Any]
    model: str = ""
    system: Any = None
    tools: list[Any] | None = None
    output_config: dict[str, Any] | None = None
    # What `output_config.format` was called while it was in beta.
    output_format: OutputFormat | None = None


class CacheWrites(Wire):
    ephemeral_1h_input_tokens: Tokens = 0


class ServerToolUse(Wire):
    web_search_requests: Tokens = 0


class WireUsage(Wire):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0
    cache_creation: CacheWrites | None = None
    server_tool_use: ServerToolUse | None = None
    service_tier: str | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[WireUsage] | None" = None
    # What kind of iteration this is, in `iterations`.
    type: str = ""


class ResponseBody(Wire):
    content: list[Block]
    stop_reason: str | None = None
    model: Any = None
    usage: Any = None


class Event(Wire):
    type: str
    index: int = 0
    message: dict[str, Any] = msgspec.field(default_factory=dict)
    content_block: dict[str, Any] = msgspec.field(default_factory=dict)
    delta: dict[str, Any] = msgspec.field(default_factory=dict)
    usage: dict[str, Any] | None = None


def encode_request(request: Request, model: str, params: dict[str, Any], cache_system: bool = False) -> dict[str, Any]:
    carried = {key: value for turn in request.messages if turn.verbatim for key, value in turn.verbatim.params.items()}
    if isinstance(own := params.get("container"), dict) and "container" in carried:
        carried["container"] = {**own, "id": carried["container"]}
    body = {"model": model, **params, **carried, "messages": _encode_turns(request.messages)}
    if request.system:
        cached = [Block("text", request.system, cache_control={"type": "ephemeral"})]
        body["system"] = cached if cache_system else request.system
    if request.tools:
        body["tools"] = [*map(_encode_tool, request.tools), *body.get("tools", ())]
    if request.output_schema:
        output_format = OutputFormat("json_schema", request.output_schema)
        body["output_config"] = {**body.get("output_config", {}), "format": output_format}
    encoded: dict[str, Any] = msgspec.to_builtins(body)
    return encoded


def _encode_tool(tool: Tool) -> WireTool:
    return WireTool(tool.name, tool.input_schema, tool.description or None, tool.strict or None)


def _encode_turns(messages: tuple[Message, ...]) -> list[WireTurn]:
    encoded: list[WireTurn] = []
    # The results of one round of calls go in one user turn.
    results: list[Block] = []
    for message, call_ids, answers, *_ in turns.with_ids(messages, NAME, "toolu_"):
        if message.role != "tool":
            results = []
            encoded.append(WireTurn(message.role, _encode_content(message, call_ids)))
            continue
        if not results:
            encoded.append(WireTurn("user", results))
        results.append(Block("tool_result", tool_use_id=answers, content=_encode_content(message, ())))
    return encoded


def _encode_content(message: Message, call_ids: tuple[str, ...]) -> str | list[Any]:
    if message.verbatim:
        return message.verbatim.items
    if not (message.tool_calls or message.attachments):
        return message.content
    # Anthropic advises putting images and documents before the text, and refuses a blank text block.
    blocks = [_encode_attachment(attachment) for attachment in message.attachments]
    if message.content.strip():
        blocks.append(Block("text", message.content))
    for call_id, call in zip(call_ids, message.tool_calls, strict=True):
        blocks.append(Block("tool_use", id=call_id, name=call.name, input=call.arguments))
    return blocks


def _encode_attachment(attachment: Attachment) -> Block:
    kind = "document" if attachment.media_type == media.PDF else "image"
    if attachment.url:
        return Block(kind, source=Source("url", url=attachment.url))
    return Block(kind, source=Source("base64", attachment.media_type, media.to_base64(attachment)))


def decode_request(body: dict[str, Any]) -> Sent:
    given = turns.shaped(body, RequestBody, "the request")
    system = turns.decode_content(given.system, decode_part).turn("system")
    conversation = [system, *(turn for entry in given.messages for turn in decode_turn(entry))]
    tools, params = turns.split_tools(given.tools, _decode_tool)
    params |= turns.without(body, *RequestBody.__struct_fields__)
    config = given.output_config or {}
    if other_config := turns.without(config, "format"):
        params["output_config"] = other_config
    output_format = turns.if_shaped(config.get("format"), OutputFormat) or given.output_format
    return turns.sent(conversation, tools, output_format.schema if output_format else None, given.model, params)


def _decode_tool(entry: Any) -> Tool | None:
    tool = turns.if_shaped(entry, WireTool)
    return turns.define_tool(tool.name, tool.input_schema, tool.description, tool.strict) if tool else None


def decode_turn(entry: Any) -> list[Turn]:
    """Each tool result becomes a turn of its own, before the rest."""
    given = turns.shaped(entry, WireTurn, "a turn")
    if not isinstance(given.content, list):
        return [turns.decode_content(given.content, decode_part).turn(given.role)]
    results, calls, parts = [], [], []
    for part in given.content:
        match turns.if_shaped(part, Block):
            case Block(type="tool_result") as block:
                results.append(turns.decode_result(block.content, block.tool_use_id, decode_part))
            case Block(type="tool_use", name=str(name)) as block:
                calls.append((block.id, turns.decode_call(name, part.get("arguments", block.input))))
            case _:
                parts.append(part)
    if not (parts or calls):
        return results
    return [*results, turns.decode_content(parts, decode_part).turn(given.role, calls)]


def decode_part(part: Any) -> str | Attachment | None:
    match turns.if_shaped(part, Block):
        case Block(type=kind) if kind in THINKING_BLOCKS:
            return ""
        case Block(type="image" | "document") as block if source := turns.if_shaped(block.source, Source):
            if source.url:
                return media.from_url(source.url, media.PDF if block.type == "document" else media.ANY_IMAGE)
            return media.from_base64(source.media_type, source.data)
    return None


@replies.response_decoder
def decode_response(body: Any) -> Reply:
    response = replies.response_as(body, ResponseBody)
    transcript, calls = Transcript(), []
    for block, given in zip(response.content, body["content"], strict=True):
        if (block.type == "text" and not isinstance(block.text, str)) or (block.type == "tool_use" and not block.name):
            raise replies.holds_no_reply(body)
        if block.type == "text":
            cited = turns.if_shaped(block.citations, list[WireCitation]) or () if block.citations else ()
            transcript.said(block.text, (Citation(block.text.strip(), each.name) for each in cited))
        elif block.type == "tool_use":
            calls.append(turns.decode_call(str(block.name), block.input))
        elif block.type.endswith("_tool_use"):
            transcript.called(block.id, turns.decode_call(str(block.name or block.type), block.input))
        elif block.type.endswith("_tool_result"):
            _take_result(block, transcript)
        elif block.type not in _NO_ACTIONS:
            # An uploaded file's id is new every time.
            transcript.unknown(block.type, turns.without(given, "file_id"))
    reply = replies.reply_of(
        transcript.text, calls, response.stop_reason, response.model, _decode_usage(response.usage)
    )
    reply.paused = response.stop_reason == "pause_turn"
    return transcript.completing(reply)


def _take_result(block: Block, transcript: Transcript) -> None:
    result = block.content
    code = result.get("error_code") if isinstance(result, dict) else None
    if block.type == "mcp_tool_result":
        result = turns.decode_result(result, None, decode_part).message.content
    # `max_uses` is the request's own limit, which the model is meant to run into.
    failure = (result or "an error") if block.is_error else None if code == "max_uses_exceeded" else code
    transcript.returned(block.tool_use_id, result, failure)


def _decode_usage(given: Any) -> Usage | None:
    usage = turns.if_shaped(given or None, WireUsage)
    if usage is None:
        return None
    iterations = usage.iterations or ()
    # The totals leave out what compaction used.
    total = Usage.total([_counts(each) for each in (usage, *iterations) if each is usage or each.type == "compaction"])
    # An advisor or a fallback is another model. It is named as a tier, which has no price.
    others = sorted({each.type for each in iterations} - {"message", "compaction"})
    region = "" if usage.inference_geo in ("global", "not_available") else usage.inference_geo
    tiers = (Usage.tier_of(usage.speed, usage.service_tier), region, *others)
    return msgspec.structs.replace(total, tier=" ".join(filter(None, tiers)))


def _counts(usage: WireUsage) -> Usage:
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    return Usage(
        (usage.input_tokens or 0) + read + written,
        usage.output_tokens or 0,
        read,
        written,
        cache_write_1h_tokens=(usage.cache_creation or CacheWrites()).ephemeral_1h_input_tokens or 0,
        web_searches=(usage.server_tool_use or ServerToolUse()).web_search_requests or 0,
    )


def model_turn(body: Any) -> VerbatimTurn | None:
    """The turn in a response that `decode_response` has read."""
    # Models do write blank text blocks, which the API then refuses to take back.
    blocks = [block for block in body["content"] if block["type"] != "text" or block["text"].strip()]
    turn = replies.verbatim_of(NAME, blocks, [block.get("id") for block in blocks if block["type"] == "tool_use"])
    if turn and isinstance(container := body.get("container"), dict) and container.get("id"):
        turn.params["container"] = container["id"]
    return turn


@replies.response_decoder
def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming."""
    body: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    for given in events:
        event = replies.response_as(given, Event)
        if event.type == "error":
            raise replies.holds_no_reply(given)
        if event.type == "message_start":
            body = {**event.message, "stop_reason": replies.STREAM_BROKE_OFF}
        elif event.type == "content_block_start":
            blocks[event.index] = dict(event.content_block)
        elif event.type == "content_block_delta" and (block := blocks.get(event.index)):
            for key in event.delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                block[key] = f"{block.get(key) or ''}{event.delta[key]}"
            if "citation" in event.delta:
                block["citations"] = [
                    *(turns.if_shaped(block.get("citations"), list[Any]) or ()),
                    event.delta["citation"],
                ]
        elif event.type == "message_delta":
            counted = {key: value for key, value in (event.usage or {}).items() if value is not None}
            body |= {**event.delta, "usage": (turns.if_shaped(body.get("usage"), dict[str, Any]) or {}) | counted}
    if not body:
        raise replies.holds_no_reply(events)
    if body.get("stop_reason") == replies.STREAM_BROKE_OFF:
        # The first event's count of output tokens is only a start.
        body.pop("usage", None)
    for block in blocks.values():
        if arguments := block.pop("partial_json", ""):
            block["input"] = turns.decode_call("", arguments).arguments
    return {**body, "content": list(blocks.values())}
