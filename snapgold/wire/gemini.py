"""Google's generateContent API. It is only read: snapgold calls Gemini through its chat completions endpoint."""

import re
from typing import Any

from snapgold.errors import ProviderError
from snapgold.records import Attachment, Reply, Tool, ToolCall, Usage
from snapgold.wire import media, replies, turns
from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Sent, Turn, Wire

NAME = "gemini"
_CAPITAL = re.compile("[A-Z]")
# The keys inside these are the user's own, and keep their spelling.
_USERS_DATA = frozenset(
    {"args", "response", "parameters", "parameters_json_schema", "response_schema", "response_json_schema"}
)


class Blob(Wire):
    mime_type: str | None = None
    data: str | None = None


class Function(Wire):
    """A call, with `args`, or its result, with `response`."""

    name: str
    id: str | None = None
    args: Any = None
    response: Any = None


class Part(Wire):
    text: str | None = None
    thought: bool | None = None
    inline_data: Blob | None = None
    function_call: Function | None = None
    function_response: Function | None = None


class WireTurn(Wire):
    role: str | None = None
    parts: list[Any] | None = None


class Declaration(Wire):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    parameters_json_schema: dict[str, Any] | None = None


class WireTool(Wire):
    function_declarations: list[Declaration]


class RequestBody(Wire):
    contents: list[Any]
    model: str = ""
    system_instruction: WireTurn | None = None
    tools: list[Any] | None = None
    generation_config: dict[str, Any] | None = None


class Candidate(Wire):
    content: WireTurn | None = None
    finish_reason: str | None = None


class Feedback(Wire):
    block_reason: str | None = None


class WireUsage(Wire):
    prompt_token_count: Tokens = 0
    candidates_token_count: Tokens = 0
    thoughts_token_count: Tokens = 0
    cached_content_token_count: Tokens = 0


class ResponseBody(Wire):
    candidates: list[Candidate] | None = None
    prompt_feedback: Feedback | None = None
    model_version: Any = None
    usage_metadata: Any = None


def _snake_case(value: Any) -> Any:
    """The API writes `functionCall` and takes either spelling, and its SDK's objects have `function_call`."""
    if isinstance(value, list):
        return [_snake_case(item) for item in value]
    if not isinstance(value, dict):
        return value
    renamed = {_CAPITAL.sub(lambda match: f"_{match[0].lower()}", str(key)): item for key, item in value.items()}
    return {key: item if key in _USERS_DATA else _snake_case(item) for key, item in renamed.items()}


def decode_request(body: dict[str, Any]) -> Sent:
    """The model is empty unless the body names it, since this API has it in the URL."""
    body = _snake_case(body)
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
    given = turns.shaped(_snake_case(entry), WireTurn, "a turn")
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
    response = replies.response_as(_snake_case(body), ResponseBody)
    model, usage = response.model_version, _decode_usage(response.usage_metadata)
    if not response.candidates:
        if not (response.prompt_feedback and response.prompt_feedback.block_reason):
            raise replies.holds_no_reply(body)
        return replies.reply_of("", (), "refusal", model, usage)
    if len(response.candidates) > 1:
        raise ProviderError(f"the reply has {len(response.candidates)} candidates. Ask for one.")
    (candidate,) = response.candidates
    parts = (candidate.content or WireTurn()).parts
    messages = [turn.message for turn in decode_turn({"role": "model", "parts": parts})]
    calls = [call for message in messages for call in message.tool_calls]
    return replies.reply_of("".join(each.content for each in messages), calls, candidate.finish_reason, model, usage)


def _decode_usage(given: Any) -> Usage | None:
    usage = turns.if_shaped(given or None, WireUsage)
    if usage is None:
        return None
    written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    return Usage(usage.prompt_token_count or 0, written, usage.cached_content_token_count or 0)


def join_stream(events: list[Any]) -> dict[str, Any]:
    """The body that the same request would have got without streaming."""
    body: dict[str, Any] = {}
    candidates: list[Candidate] = []
    for event in map(_snake_case, events):
        candidates += replies.response_as(event, ResponseBody).candidates or ()
        if event.get("error"):
            raise replies.holds_no_reply(event)
        body |= {key: value for key, value in event.items() if value}
    if not candidates:
        return body
    parts = [part for candidate in candidates if candidate.content for part in candidate.content.parts or ()]
    reasons = [candidate.finish_reason for candidate in candidates if candidate.finish_reason]
    reason = reasons[-1] if reasons else replies.STREAM_BROKE_OFF
    return {**body, "candidates": [{"content": {"role": "model", "parts": parts}, "finish_reason": reason}]}
