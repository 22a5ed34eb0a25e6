"""OpenAI's chat completions, which most other servers speak too."""

from itertools import groupby
from typing import Any

import msgspec
from msgspec import UNSET

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.records import Attachment, Message, Reply, Request, Tool, ToolCall, Usage, VerbatimTurn
from snapgold.text import to_json
from snapgold.typed import as_text
from snapgold.wire import media, replies, responses_items, turns
from snapgold.wire.openai_chat_shapes import (
    CallDelta,
    Charge,
    Choice,
    ChoiceDelta,
    Chunk,
    Definition,
    File,
    Function,
    ImageUrl,
    InputDetails,
    JsonSchema,
    Part,
    RequestBody,
    ResponseBody,
    ResponseFormat,
    WireCall,
    WireTool,
    WireTurn,
    WireUsage,
)
from snapgold.wire.turns import Sent, Turn

NAME = "openai"
PATH = "chat/completions"
# Where compatible servers put the model's reasoning, which some of them want back with its tool calls.
_REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks", "extra_content")


def encode_request(request: Request, model: str, params: dict[str, Any], strict: bool = False) -> dict[str, Any]:
    """`strict` asks the server to hold the reply to the output schema."""
    body = {"model": model, "messages": _encode_turns(request), **params}
    if request.tools:
        body["tools"] = [*map(_encode_tool, request.tools), *body.get("tools", ())]
    if request.output_schema:
        schema = JsonSchema("output", request.output_schema, strict or None)
        body.setdefault("response_format", ResponseFormat("json_schema", schema))
    encoded: dict[str, Any] = msgspec.to_builtins(body)
    return encoded


def _encode_tool(tool: Tool) -> WireTool:
    return WireTool("function", Definition(tool.name, tool.description or None, tool.input_schema, tool.strict or None))


def _encode_turns(request: Request) -> list[Any]:
    encoded: list[Any] = [WireTurn("system", request.system)] if request.system else []
    conversation = turns.with_ids(request.messages, NAME, "call_")
    for are_results, group in groupby(conversation, lambda turn: turn.message.role == "tool"):
        run = list(group)
        if not are_results:
            encoded += map(_encode_turn, run)
            continue
        encoded += [WireTurn("tool", turn.message.content, tool_call_id=turn.answers) for turn in run]
        # A tool message takes only text here, so the results' files follow in a user turn.
        if files := tuple(file for turn in run for file in turn.message.attachments):
            encoded.append(_encode_turn(Turn(Message("user", attachments=files))))
    return encoded


def _encode_turn(turn: Turn) -> Any:
    message = turn.message
    if message.verbatim:
        return message.verbatim.items[0]
    if message.tool_calls:
        calls = [
            WireCall(id=call_id, type="function", function=Function(call.name, to_json(call.arguments)))
            for call_id, call in zip(turn.call_ids, message.tool_calls, strict=True)
        ]
        return WireTurn(message.role, message.content or None, tool_calls=calls)
    if message.attachments:
        text = [Part("text", message.content)] if message.content else []
        return WireTurn(message.role, [*map(_encode_attachment, message.attachments), *text])
    return WireTurn(message.role, message.content)


def _encode_attachment(attachment: Attachment) -> Part:
    if attachment.media_type != media.PDF:
        return Part("image_url", image_url=ImageUrl(media.to_url(attachment)))
    if attachment.url:
        raise ProviderError("chat completions cannot fetch a PDF by its URL. Use openai-responses:, or `attachments`.")
    return Part("file", file=File(media.PDF_NAME, media.to_url(attachment)))


def decode_request(body: dict[str, Any]) -> Sent:
    given = turns.shaped(body, RequestBody, "the request")
    conversation = [turn for entry in given.messages for turn in decode_turn(entry)]
    tools, params = turns.split_tools(given.tools, _decode_tool)
    params |= turns.without(body, *RequestBody.__struct_fields__)
    response_format = turns.if_shaped(params.get("response_format"), ResponseFormat)
    schema = response_format.json_schema.schema if response_format else None
    if schema:
        del params["response_format"]
    return turns.sent(conversation, tools, schema, given.model, params)


def _decode_tool(entry: Any) -> Tool | None:
    if (tool := turns.if_shaped(entry, WireTool)) is None:
        return None
    function = tool.function
    return turns.define_tool(function.name, function.parameters, function.description, function.strict)


def decode_turn(entry: Any) -> list[Turn]:
    given = turns.shaped(entry, WireTurn, "a turn")
    if not given.role:
        raise SnapgoldError("a turn needs a `role`.")
    if given.role in ("tool", "function"):
        return [turns.decode_result(_content_of(given), given.tool_call_id, decode_part)]
    calls = _calls_of(given)
    if given.content == [] and not calls:
        return []
    return [turns.decode_content(_content_of(given), decode_part).turn(given.role, calls)]


def _content_of(turn: WireTurn) -> Any:
    content = None if turn.content is UNSET else turn.content
    return turn.refusal if content in (None, "") and isinstance(turn.refusal, str) else content


def _calls_of(turn: WireTurn) -> list[tuple[Any, ToolCall]]:
    # `function_call` is what a single call was before there were tools.
    entries = turn.tool_calls or ([msgspec.to_builtins(turn.function_call)] if turn.function_call else [])
    return [decode_call(entry) for entry in entries]


def decode_call(entry: Any) -> tuple[Any, ToolCall]:
    """A call's id, and the call."""
    given = turns.shaped(entry, WireCall, "a tool call")
    function = given.function or given.custom or given
    if function.name is None:
        raise SnapgoldError("a tool call needs a `name`.")
    arguments = function.input if function.arguments is None else function.arguments
    return given.id, turns.decode_call(function.name, arguments)


def decode_part(part: Any) -> str | Attachment | None:
    match turns.if_shaped(part, Part):
        case Part(type="refusal", refusal=str(text)):
            return text
        case Part(type="thinking" | "reasoning"):
            return ""
        case Part(type="image_url", image_url=ImageUrl(url=url) | str(url)):
            return media.from_url(url, media.ANY_IMAGE)
        case Part(type="file", file=File(file_data=data)):
            return media.from_url(data, media.PDF)
    return None


@replies.response_decoder
def decode_response(body: Any) -> Reply:
    response = replies.response_as(body, ResponseBody)
    reasons = [choice.finish_reason for choice in response.choices]
    messages = [choice.message for choice in response.choices]
    calls = [[call for _, call in _calls_of(message)] for message in messages]
    if "error" in reasons or not all(isinstance(_content_of(message), str | list | None) for message in messages):
        raise replies.holds_no_reply(body)
    texts = [turns.decode_content(_content_of(message), decode_part).text for message in messages]
    # Some gateways split one answer into a choice with the text and a choice with the calls.
    answering = [at for at in range(len(messages)) if texts[at] or calls[at]]
    if len(answering) > 1 and (sum(map(bool, texts)) > 1 or sum(map(bool, calls)) > 1):
        raise ProviderError(
            f"the reply has {len(messages)} choices, and one output is judged for each call. "
            "Ask for one choice, and set `samples` or `passes` to judge several."
        )
    reply = replies.reply_of(
        "".join(texts),
        [call for of_choice in calls for call in of_choice],
        replies.least_complete(reasons),
        response.model,
        _decode_usage(response),
        refusal=any(message.refusal for message in messages),
    )
    if annotated := [(text, turn.annotations) for text, turn in zip(texts, messages, strict=True) if turn.annotations]:
        citations = tuple(each for pair in annotated for each in responses_items.citations_in(*pair))
        reply.output = msgspec.structs.replace(reply.output, citations=citations)
    if (charge := turns.if_shaped(response.usage, Charge)) and not charge.is_byok:
        reply.cost = charge.cost
    return reply


def _decode_usage(response: ResponseBody) -> Usage | None:
    usage = turns.if_shaped(response.usage or None, WireUsage)
    if usage is None:
        return None
    read, details = usage.prompt_tokens or 0, usage.prompt_tokens_details or InputDetails()
    # Gemini and xAI count thinking in the total alone, and charge for it as output.
    written = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - read)
    tier = Usage.tier_of(response.service_tier)
    return Usage(read, written, details.cached_tokens or 0, details.cache_write_tokens or 0, tier=tier)


def model_turn(body: Any) -> VerbatimTurn | None:
    """The turn in a response that `decode_response` has read."""
    message = body["choices"][0]["message"]
    if len(body["choices"]) > 1 or not message.get("tool_calls"):
        return None
    turn = {"role": "assistant", "content": message.get("content"), "tool_calls": message["tool_calls"]}
    turn |= {key: message[key] for key in _REASONING_KEYS if message.get(key)}
    return replies.verbatim_of(NAME, [turn], [call.get("id") for call in message["tool_calls"]])


@replies.response_decoder
def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming."""
    body: dict[str, Any] = {}
    by_choice: dict[int, list[ChoiceDelta]] = {}
    for event in events:
        chunk = replies.response_as(event, Chunk)
        if chunk.error:
            raise replies.holds_no_reply(event)
        body |= {key: value for key, value in event.items() if value}
        for piece in chunk.choices or ():
            by_choice.setdefault(piece.index, []).append(piece)
    choices = [_join_choice(pieces) for pieces in by_choice.values()]
    return {**body, "object": "chat.completion", "choices": msgspec.to_builtins(choices)}


def _join_choice(pieces: list[ChoiceDelta]) -> Choice:
    deltas = [piece.delta for piece in pieces if piece.delta]
    calls: list[list[CallDelta]] = []
    latest: dict[int | None, list[CallDelta]] = {}
    for call in (call for delta in deltas for call in delta.tool_calls or ()):
        # Some servers give every call the index 0, or none at all. A new id then starts the next call.
        begun = latest.get(call.index)
        is_whole = call.index is None and _is_named(call)
        if not begun or is_whole or (call.id and begun[0].id and call.id != begun[0].id and _is_named(call)):
            calls.append(begun := [])
            latest[call.index] = begun
        begun.append(call)
    message = WireTurn(
        "assistant",
        "".join(turns.decode_content(delta.content, decode_part).text for delta in deltas),
        "".join(delta.refusal or "" for delta in deltas) or None,
        [_join_call(parts) for parts in calls] or None,
        annotations=[each for delta in deltas for each in delta.annotations or ()] or None,
    )
    reasons = [piece.finish_reason for piece in pieces if piece.finish_reason]
    return Choice(message, reasons[-1] if reasons else replies.STREAM_BROKE_OFF)


def _is_named(call: CallDelta) -> bool:
    """A few servers also make up an id for each piece of the arguments. Those pieces name no tool."""
    return bool(call.function and call.function.name)


def _join_call(pieces: list[CallDelta]) -> WireCall:
    functions = [piece.function for piece in pieces if piece.function]
    name = next((function.name for function in functions if function.name), None)
    arguments = "".join(as_text(function.arguments or "") for function in functions)
    return WireCall(id=pieces[0].id, type="function", function=Function(name, arguments))
