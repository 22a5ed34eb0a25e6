"""Google's generateContent API."""

import base64
import mimetypes
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from snapgold.errors import ProviderError
from snapgold.records import Attachment, Citation, Message, Reply, Request, Tool, ToolCall, Usage, VerbatimTurn
from snapgold.wire import media, replies, turns
from snapgold.wire.gemini_shapes import (
    Blob,
    Candidate,
    Declaration,
    Function,
    Grounding,
    Part,
    RequestBody,
    ResponseBody,
    WireTool,
    WireTurn,
    WireUsage,
)
from snapgold.wire.turns import Sent, Turn
from snapgold.wire.vendor_tools import Transcript

NAME = "gemini"
# The keys inside these are the user's own, and keep their spelling.
_USERS_DATA = frozenset(
    {"args", "response", "parameters", "parameters_json_schema", "response_schema", "response_json_schema"}
    | {"labels", "headers", "schema", "json_schema"}
)
_NO_CONTENT = ("thought_signature", "part_metadata")
# Gemini refuses a call that lacks the signature of the thinking behind it. This stands in where a suite wrote the call.
_NO_SIGNATURE = base64.b64encode(b"skip_thought_signature_validator").decode()


@lru_cache(maxsize=1024)
def snake_name(key: str) -> str:
    return re.sub("[A-Z]", lambda match: f"_{match[0].lower()}", key)


@lru_cache(maxsize=1024)
def _camel_name(key: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), key)


def respelled(value: Any, spell: Callable[[str], str] = snake_name) -> Any:
    """The API writes `functionCall` and takes either spelling, and its SDK's objects have `function_call`."""
    if isinstance(value, list):
        return [respelled(item, spell) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        spell(str(key)): item if snake_name(str(key)) in _USERS_DATA else respelled(item, spell)
        for key, item in value.items()
    }


def encode_request(request: Request, params: dict[str, Any]) -> dict[str, Any]:
    """The model is named in the URL. `params` are in this API's own words, in either spelling."""
    body = {**respelled(params, _camel_name), "contents": _encode_turns(request.messages)}
    if request.system:
        body["systemInstruction"] = {"parts": [{"text": request.system}]}
    if request.tools:
        body["tools"] = [{"functionDeclarations": list(map(_encode_tool, request.tools))}, *body.get("tools", ())]
    if request.output_schema:
        json_output = {"responseMimeType": "application/json", "responseJsonSchema": request.output_schema}
        body["generationConfig"] = body.get("generationConfig", {}) | json_output
    return body


def _encode_tool(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.input_schema}


def _encode_turns(messages: tuple[Message, ...]) -> list[dict[str, Any]]:
    encoded: list[dict[str, Any]] = []
    # A result names its function, and has an id only if the model gave the call one.
    unanswered: list[dict[str, Any]] = []
    # The results of one round of calls go in one user turn.
    results: list[dict[str, Any]] = []
    for message in messages:
        if message.role != "tool":
            parts, results = _encode_parts(message), []
            unanswered = [part["functionCall"] for part in parts if "functionCall" in part]
            encoded.append({"role": "model" if message.role == "assistant" else "user", "parts": parts})
            continue
        if not results:
            encoded.append({"role": "user", "parts": results})
        call = unanswered.pop(0) if unanswered else {"name": "tool"}
        result = {**{key: call[key] for key in ("id", "name") if key in call}, "response": {"output": message.content}}
        files = list(map(_encode_attachment, message.attachments))
        results.append({"functionResponse": result | ({"parts": files} if files else {})})
    return encoded


def _encode_parts(message: Message) -> list[Any]:
    if message.verbatim and message.verbatim.format == NAME:
        return message.verbatim.items
    parts = list(map(_encode_attachment, message.attachments))
    if message.content or not (parts or message.tool_calls):
        parts.append({"text": message.content})
    for at, call in enumerate(message.tool_calls):
        signature = {} if at else {"thoughtSignature": _NO_SIGNATURE}
        parts.append({"functionCall": {"name": call.name, "args": call.arguments}, **signature})
    return parts


def _encode_attachment(attachment: Attachment) -> dict[str, Any]:
    if not attachment.url:
        return {"inlineData": {"mimeType": attachment.media_type, "data": media.to_base64(attachment)}}
    media_type = attachment.media_type
    if media_type == media.ANY_IMAGE:
        # The API wants an exact type, and only the link's ending tells it.
        media_type = mimetypes.guess_type(attachment.url.partition("?")[0])[0] or "image/jpeg"
    return {"fileData": {"mimeType": media_type, "fileUri": attachment.url}}


def decode_request(body: dict[str, Any]) -> Sent:
    """The model is empty unless the body names it, since this API has it in the URL."""
    body = respelled(body)
    given = turns.shaped(body, RequestBody, "the request")
    system = turns.decode_content((given.system_instruction or WireTurn()).parts, decode_part).turn("system")
    conversation = [system, *(turn for entry in given.contents for turn in decode_turn(entry))]
    groups = [(entry, turns.if_shaped(entry, WireTool)) for entry in given.tools or ()]
    tools = [_decode_tool(each) for _, group in groups if group for each in group.function_declarations]
    params = turns.without(body, *RequestBody.__struct_fields__)
    if built_in := [entry for entry, group in groups if not group]:
        params["tools"] = built_in
    config = given.generation_config or {}
    if other_config := turns.without(config, "response_schema", "response_json_schema"):
        params["generation_config"] = other_config
    schema = turns.if_shaped(config.get("response_json_schema") or config.get("response_schema"), dict[str, Any])
    return turns.sent(conversation, tools, schema, given.model, params)


def _decode_tool(given: Declaration) -> Tool:
    return turns.define_tool(given.name, given.parameters_json_schema or given.parameters, given.description, False)


def decode_turn(entry: Any) -> list[Turn]:
    """Each tool result becomes a turn of its own, before the rest."""
    given = turns.shaped(respelled(entry), WireTurn, "a turn")
    results, calls, parts = [], [], []
    for part in given.parts or ():
        match turns.if_shaped(part, Part):
            case Part(function_response=Function() as result):
                results.append(turns.decode_result(result.response, result.id, decode_part))
            case Part(function_call=Function() as call):
                calls.append((call.id, ToolCall(call.name, call.args or {})))
            case _:
                parts.append(part)
    if not (parts or calls):
        return results
    role = "assistant" if given.role == "model" else given.role or "user"
    return [*results, turns.decode_content(parts, decode_part).turn(role, calls)]


def decode_part(part: Any) -> str | Attachment | None:
    match turns.if_shaped(part, Part):
        case Part(thought=True):
            return ""
        case Part(text=str(text)):
            return text
        case Part(inline_data=Blob() as blob):
            return media.from_base64(blob.mime_type, blob.data)
    return None


@replies.response_decoder
def decode_response(body: Any) -> Reply:
    response = replies.response_as(respelled(body), ResponseBody)
    model, usage = response.model_version, _decode_usage(response)
    if not response.candidates:
        if not (response.prompt_feedback and response.prompt_feedback.block_reason):
            raise replies.holds_no_reply(body)
        return replies.reply_of("", (), "refusal", model, usage)
    if len(response.candidates) > 1:
        raise ProviderError(f"the reply has {len(response.candidates)} candidates. Ask for one.")
    (candidate,) = response.candidates
    transcript, calls = Transcript(), []
    parts = (candidate.content or WireTurn()).parts or []
    grounding = _grounding(candidate)
    # Unless it is asked to list its tools' calls, the API tells of a search only here.
    if grounding.web_search_queries and not any(turns.shaped(part, Part, "a part").tool_call for part in parts):
        transcript.called(None, ToolCall("google_search", {"queries": grounding.web_search_queries}))
    for given in parts:
        part = turns.shaped(given, Part, "a part")
        if part.function_call:
            calls.append(turns.decode_call(part.function_call.name, part.function_call.args))
        else:
            _take_part(part, given, transcript)
    transcript.said("", _citations(grounding))
    return transcript.completing(replies.reply_of(transcript.text, calls, candidate.finish_reason, model, usage))


def _take_part(part: Part, given: dict[str, Any], transcript: Transcript) -> None:
    if part.thought:
        return
    if part.text is not None:
        transcript.said(part.text)
    elif code := part.executable_code:
        transcript.called(code.id, ToolCall("code_execution", {"code": code.code}))
    elif code := part.code_execution_result:
        transcript.returned(code.id, code.output)
    elif tool := part.tool_call:
        transcript.called(tool.id, turns.decode_call(tool.tool_name or str(tool.tool_type).lower(), tool.args))
    elif tool := part.tool_response:
        transcript.returned(tool.id, tool.response)
    elif part.inline_data:
        # A picture's bytes differ every time.
        transcript.unknown("inline_data", {"mime_type": part.inline_data.mime_type})
    elif kind := next((key for key, value in given.items() if value and key not in _NO_CONTENT), None):
        transcript.unknown(kind, given[kind])


def _grounding(candidate: Candidate) -> Grounding:
    return turns.if_shaped(candidate.grounding_metadata or {}, Grounding) or Grounding()


def _citations(grounding: Grounding) -> Iterator[Citation]:
    """A source is known by its title, since its address is a redirect that is new every time."""
    chunks = dict(enumerate(grounding.grounding_chunks or ()))
    for support in grounding.grounding_supports or ():
        claim = (support.segment or Part()).text or ""
        for at in support.grounding_chunk_indices or ():
            for source in filter(None, chunks.get(at, {}).values()):
                yield Citation(claim.strip(), source.title or source.uri or f"source {at + 1}")


def _decode_usage(response: ResponseBody) -> Usage | None:
    usage = turns.if_shaped(response.usage_metadata or None, WireUsage)
    if usage is None:
        return None
    tiers = [name.lower().removeprefix("on_demand_") for name in (usage.service_tier, usage.traffic_type) if name]
    return Usage(
        (usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0),
        (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        usage.cached_content_token_count or 0,
        web_searches=sum(len(_grounding(each).web_search_queries or ()) for each in response.candidates or ()),
        tier=Usage.tier_of(*(tier for tier in tiers if not tier.endswith("unspecified"))),
    )


def model_turn(body: Any) -> VerbatimTurn | None:
    """The turn in a response that `decode_response` has read. Its parts hold the signatures of its thinking."""
    match body:
        case {"candidates": [{"content": {"parts": list(parts)}}]}:
            return VerbatimTurn(NAME, parts, ())
    return None


def continuation_token(body: Any) -> str:
    match body:
        case {"candidates": [{"finishReason": "CONTINUATION", "continuationToken": str(token)}]}:
            return token
    return ""


def join_parts(bodies: list[Any]) -> Any:
    """A reply that was continued, as one body. Each part was a call, and is paid for."""
    joined, counts = join_stream(bodies), Counter[str]()
    for body in bodies:
        usage = turns.if_shaped(respelled(body).get("usage_metadata"), dict[str, Any]) or {}
        counts.update({name: count for name, count in usage.items() if isinstance(count, int)})
    usage = turns.if_shaped(joined.get("usage_metadata"), dict[str, Any]) or {}
    return respelled({**joined, "usage_metadata": usage | counts}, _camel_name)


def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming."""
    body: dict[str, Any] = {}
    candidates: list[Candidate] = []
    for event in map(respelled, events):
        candidates += replies.response_as(event, ResponseBody).candidates or ()
        if event.get("error"):
            raise replies.holds_no_reply(event)
        body |= {key: value for key, value in event.items() if value}
    if not candidates:
        return body
    parts = [part for candidate in candidates if candidate.content for part in candidate.content.parts or ()]
    reasons = [candidate.finish_reason for candidate in candidates if candidate.finish_reason]
    reason = reasons[-1] if reasons else replies.STREAM_BROKE_OFF
    grounding = next((each.grounding_metadata for each in reversed(candidates) if each.grounding_metadata), None)
    joined = {"content": {"role": "model", "parts": parts}, "finish_reason": reason, "grounding_metadata": grounding}
    return {**body, "candidates": [joined]}
