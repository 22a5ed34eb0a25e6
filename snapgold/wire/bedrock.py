"""Amazon Bedrock's Converse API. A block has no `type`: its one key tells its kind."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import msgspec

from snapgold.records import Attachment, Citation, Message, Reply, Request, Tool, ToolCall, Usage, VerbatimTurn
from snapgold.text import to_json
from snapgold.wire import media, replies, turns
from snapgold.wire.bedrock_shapes import (
    Block,
    BlockEvent,
    Cited,
    File,
    RequestBody,
    ResponseBody,
    ToolResult,
    ToolSpec,
    ToolUse,
    WireTool,
    WireTurn,
    WireUsage,
)
from snapgold.wire.turns import Sent, Turn
from snapgold.wire.vendor_tools import Transcript

NAME = "bedrock"
# The keys that tell a Converse block from another format's.
BLOCK_KINDS = frozenset(
    {"text", "image", "document", "toolUse", "toolResult", "reasoningContent", "citationsContent", "guardContent"}
)
_CACHE_POINT = {"cachePoint": {"type": "default"}}


def encode_request(request: Request, params: dict[str, Any], cache_system: bool = False) -> dict[str, Any]:
    """The model is named in the URL. `params` are in this API's own words."""
    body = {**params, "messages": _encode_turns(request.messages)}
    if request.system:
        body["system"] = [{"text": request.system}, *([_CACHE_POINT] if cache_system else ())]
    if request.tools:
        config = body.get("toolConfig", {})
        body["toolConfig"] = {**config, "tools": [*map(_encode_tool, request.tools), *config.get("tools", ())]}
    if request.output_schema:
        structure = {"jsonSchema": {"name": "output", "schema": to_json(request.output_schema)}}
        text_format = {"type": "json_schema", "structure": structure}
        body["outputConfig"] = {**body.get("outputConfig", {}), "textFormat": text_format}
    encoded: dict[str, Any] = msgspec.to_builtins(body)
    return encoded


def _encode_tool(tool: Tool) -> WireTool:
    return WireTool(ToolSpec(tool.name, {"json": tool.input_schema}, tool.description or None, tool.strict or None))


def _encode_turns(messages: tuple[Message, ...]) -> list[WireTurn]:
    encoded: list[WireTurn] = []
    documents = count(1)
    for message, call_ids, answers, *_ in turns.with_ids(messages, NAME, "tooluse_"):
        blocks = _encode_content(message, call_ids, documents)
        if message.role == "tool":
            blocks = [{"toolResult": {"toolUseId": answers, "content": blocks}}]
        role = "assistant" if message.role == "assistant" else "user"
        # The roles must alternate, so neighbours with the same role share a turn.
        if encoded and encoded[-1].role == role:
            encoded[-1].content += blocks
        else:
            encoded.append(WireTurn(role, blocks))
    return encoded


def _encode_content(message: Message, call_ids: tuple[str, ...], documents: Iterator[int]) -> list[Any]:
    if message.verbatim:
        return list(message.verbatim.items)
    blocks = [_encode_attachment(attachment, documents) for attachment in message.attachments]
    if message.content.strip():
        blocks.append({"text": message.content})
    for call_id, call in zip(call_ids, message.tool_calls, strict=True):
        blocks.append({"toolUse": {"toolUseId": call_id, "name": call.name, "input": call.arguments}})
    return blocks


def _encode_attachment(attachment: Attachment, documents: Iterator[int]) -> dict[str, Any]:
    file = {"format": attachment.media_type.partition("/")[2], "source": {"bytes": media.to_base64(attachment)}}
    if attachment.media_type != media.PDF:
        return {"image": file}
    # Each document needs a name of its own, which the model sees. The file's real name is no part of the prompt.
    return {"document": {**file, "name": f"document {next(documents)}"}}


def decode_request(body: dict[str, Any]) -> Sent:
    """The model is empty unless the body has boto3's `modelId`."""
    given = turns.shaped(body, RequestBody, "the request")
    system = turns.decode_content(given.system, decode_part).turn("system")
    conversation = [system, *(turn for entry in given.messages for turn in decode_turn(entry))]
    params = turns.without(body, *RequestBody.__struct_encode_fields__)
    tool_config, output_config = given.tool_config or {}, given.output_config or {}
    entries = turns.if_shaped(tool_config.get("tools"), list[dict[str, Any]]) or ()
    tools, built_in = turns.split_tools([entry for entry in entries if "cachePoint" not in entry], _decode_tool)
    others = {
        "toolConfig": turns.without(tool_config, "tools"),
        "outputConfig": turns.without(output_config, "textFormat"),
    }
    params |= built_in | {name: config for name, config in others.items() if config}
    return turns.sent(conversation, tools, _decode_schema(output_config), given.model_id, params)


def _decode_tool(entry: Any) -> Tool | None:
    if (tool := turns.if_shaped(entry, WireTool)) is None:
        return None
    spec = tool.tool_spec
    schema = turns.if_shaped(spec.input_schema.get("json"), dict[str, Any])
    return turns.define_tool(spec.name, schema, spec.description, spec.strict)


def _decode_schema(output_config: dict[str, Any]) -> dict[str, Any] | None:
    match output_config:
        case {"textFormat": {"structure": {"jsonSchema": {"schema": str(text)}}}}:
            return turns.if_shaped(turns.decode_call("", text).arguments, dict[str, Any])
    return None


def decode_turn(entry: Any) -> list[Turn]:
    """Each tool result becomes a turn of its own, before the rest."""
    given = turns.shaped(entry, WireTurn, "a turn")
    results, parts = [], []
    calls: list[tuple[Any, ToolCall]] = []
    for part in given.content:
        match turns.if_shaped(part, Block):
            case Block(tool_result=ToolResult() as result):
                content = turns.decode_content(result.content, decode_part)
                results.append(content.turn("tool", answers=result.tool_use_id))
            case Block(tool_use=ToolUse() as use):
                calls.append((use.tool_use_id, turns.decode_call(use.name, use.input)))
            case _:
                parts.append(part)
    if not (parts or calls):
        return results
    return [*results, turns.decode_content(parts, decode_part).turn(given.role, calls)]


def decode_part(part: Any) -> str | Attachment | None:
    match turns.if_shaped(part, Block):
        case Block(text=str(text)) | Block(guard_content={"text": {"text": str(text)}}):
            return text
        case Block(citations_content=Cited() as cited):
            return turns.decode_content(cited.content, decode_part).text
        case Block(image=File(source={"bytes": str(data)}) as file):
            return media.from_base64(f"image/{file.format}", data)
        case Block(document=File(format="pdf", source={"bytes": str(data)})):
            return media.from_base64(media.PDF, data)
        case Block() as block if block.json is not msgspec.UNSET:
            return to_json(block.json)
        case Block() as block if block.reasoning_content or block.cache_point:
            return ""
    return None


@replies.response_decoder
def decode_response(body: Any) -> Reply:
    """It names no model, unless a prompt router chose one."""
    response = replies.response_as(body, ResponseBody)
    transcript, calls = Transcript(), []
    for given in response.output.message.content:
        block = turns.shaped(given, Block, "a block")
        # A call of a tool that Bedrock runs has a `type`.
        if (use := block.tool_use) and not use.type:
            calls.append(turns.decode_call(use.name, use.input))
        else:
            _take_block(block, given, transcript)
    # A guardrail puts its own whole message in place of the reply.
    refusal = response.stop_reason == "guardrail_intervened"
    model, usage = _routed_model(body), _decode_usage(body)
    return transcript.completing(replies.reply_of(transcript.text, calls, response.stop_reason, model, usage, refusal))


def _take_block(block: Block, given: dict[str, Any], transcript: Transcript) -> None:
    if use := block.tool_use:
        transcript.called(use.tool_use_id, turns.decode_call(use.name, use.input))
    elif result := block.tool_result:
        text = turns.decode_content(result.content, decode_part).text
        transcript.returned(result.tool_use_id, text, (text or "an error") if result.status == "error" else None)
    elif isinstance(said := decode_part(given), str):
        cited = block.citations_content.citations if block.citations_content else ()
        transcript.said(said, (Citation(said.strip(), _source_of(each)) for each in cited))
    else:
        for kind, content in given.items():
            # A picture's bytes differ every time.
            transcript.unknown(kind, turns.without(content, "source") if isinstance(content, dict) else content)


def _source_of(citation: Any) -> str:
    match citation:
        case {"location": {"web": {"url": str(name)}}} | {"source": str(name)} | {"title": str(name)}:
            return name
        case {"location": dict(places)}:
            numbers = (place.get("documentIndex") for place in places.values() if isinstance(place, dict))
            return next((f"document {at + 1}" for at in numbers if isinstance(at, int)), "a source")
    return "a source"


def _routed_model(body: dict[str, Any]) -> str:
    match body:
        case {"trace": {"promptRouter": {"invokedModelId": str(model)}}}:
            return model
    return ""


def _decode_usage(body: dict[str, Any]) -> Usage | None:
    usage = turns.if_shaped(body.get("usage") or None, WireUsage)
    if usage is None:
        return None
    read, written = usage.cache_read_input_tokens or 0, usage.cache_write_input_tokens or 0
    speed, tier = (turns.if_shaped(body.get(key), dict[str, str]) or {} for key in ("performanceConfig", "serviceTier"))
    return Usage(
        (usage.input_tokens or 0) + read + written,
        usage.output_tokens or 0,
        read,
        written,
        cache_write_1h_tokens=sum(each.input_tokens or 0 for each in usage.cache_details or () if each.ttl == "1h"),
        tier=Usage.tier_of(speed.get("latency"), tier.get("type")),
    )


def model_turn(body: Any) -> VerbatimTurn | None:
    """The turn in a response that `decode_response` has read."""
    kept, call_ids = [], []
    for part in body["output"]["message"]["content"]:
        block = turns.if_shaped(part, Block) or Block()
        # Models do write blank text blocks, which the API then refuses to take back.
        if block.text is None or block.text.strip():
            kept.append(part)
        if block.tool_use and not block.tool_use.type:
            call_ids.append(block.tool_use.tool_use_id)
    return replies.verbatim_of(NAME, kept, call_ids)


@replies.response_decoder
def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming. An event's one key is its name."""
    body: dict[str, Any] = {"stopReason": replies.STREAM_BROKE_OFF}
    blocks: dict[int, list[BlockEvent]] = {}
    for given in events:
        for name, event in replies.response_as(given, dict[str, dict[str, Any]]).items():
            if name.endswith("Exception"):
                raise replies.holds_no_reply(given)
            if name in ("contentBlockStart", "contentBlockDelta"):
                piece = replies.response_as(event, BlockEvent)
                blocks.setdefault(piece.content_block_index, []).append(piece)
            elif name in ("messageStop", "metadata"):
                body |= event
    return {**body, "output": {"message": {"role": "assistant", "content": list(map(_join_block, blocks.values()))}}}


def _join_block(pieces: list[BlockEvent]) -> dict[str, Any]:
    def deltas(kind: str, shape: type[Any]) -> list[Any]:
        return [replies.response_as(piece.delta[kind], shape) for piece in pieces if kind in piece.delta]

    match pieces[0].start:
        case {"toolUse": dict(use)}:
            arguments = "".join(delta.get("input", "") for delta in deltas("toolUse", dict[str, str]))
            return {"toolUse": {**use, "input": turns.decode_call("", arguments).arguments}}
        case {"toolResult": dict(result)}:
            return {"toolResult": {**result, "content": [part for each in deltas("toolResult", list) for part in each]}}
    text = {"text": "".join(deltas("text", str))}
    if citations := deltas("citation", dict):
        return {"citationsContent": {"content": [text], "citations": citations}}
    return text if text["text"] else pieces[0].start or pieces[0].delta
