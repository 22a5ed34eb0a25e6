"""What Anthropic and OpenAI refuse: all that their SDKs' request types forbid, and the rules in their docs."""

import base64
import re

from anthropic.types import message_create_params as messages
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from sdk_types import mismatches

_TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_REASONING_MODEL = re.compile(r"gpt-[5-9]|o\d")
_NO_TOOLS_ON_CHAT = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_FIRST_BYTES = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
    "application/pdf": b"%PDF",
}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength")
# The ids of calls that came with thinking start so, which lets the rules tell when it was not sent back.
AFTER_THINKING = "thought"


def refusal(api, body):
    """The vendor's message for a request that it would refuse, else None."""
    if not isinstance(body, dict):
        return "The request body must be a JSON object"
    kind, streaming_kind, rules = _APIS[api]
    wrong_types = mismatches(body, streaming_kind if body.get("stream") else kind)
    return wrong_types[0].removeprefix("body.") if wrong_types else next(rules(body), None)


def _parts(content):
    return content if isinstance(content, list) else []


def _subschemas(schema):
    yield schema
    nested = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), schema.get("items")]
    for each in (*nested, *schema.get("anyOf", ()), *schema.get("allOf", ())):
        if isinstance(each, dict):
            yield from _subschemas(each)


def _closed_schema(schema):
    for each in _subschemas(schema):
        if not each.keys() & {"type", "anyOf", "allOf", "enum", "const", "$ref"}:
            yield "Invalid schema: every schema must have a 'type' key"
        if "oneOf" in each:
            yield "Invalid schema: 'oneOf' is not permitted"
        if "object" in each.get("type", "") and each.get("additionalProperties") is not False:
            yield "Invalid schema: for 'object' type, 'additionalProperties' must be explicitly set to false"
        if "$ref" in each and each["$ref"].removeprefix("#/$defs/") not in {"#", *schema.get("$defs", ())}:
            yield f"Invalid schema: cannot resolve {each['$ref']}"


def anthropic_schema(schema):
    yield from _closed_schema(schema)
    for each in _subschemas(schema):
        for keyword in each.keys() & {*_BOUNDS, "maxItems"}:
            yield f"Invalid schema: property '{keyword}' is not supported"
        if each.get("minItems", 0) > 1:
            yield "Invalid schema: 'minItems' values other than 0 or 1 are not supported"


def _strict_schema(schema):
    yield from _closed_schema(schema)
    if schema.get("type") != "object":
        yield "Invalid schema: the root must be of type 'object'"
    for each in _subschemas(schema):
        if set(each.get("properties", ())) != set(each.get("required", ())):
            yield "Invalid schema: 'required' must be an array including every key in properties"


def file_mismatch(media_type, data):
    if not base64.b64decode(data).startswith(_FIRST_BYTES.get(media_type, b"\0")):
        yield f"The file does not match the provided media type {media_type}"


def _data_url(url):
    if match := re.fullmatch(r"data:([\w/]+);base64,(.+)", url or ""):
        yield from file_mismatch(*match.groups())
    elif not (url or "").startswith("http"):
        yield "Invalid file data: expected a base64-encoded data URL"


def _tool_name(name):
    if not _TOOL_NAME.fullmatch(name):
        yield f"The tool name should match the pattern '^{_TOOL_NAME.pattern}$'"


def _anthropic(body):
    asked = []
    for at, turn in enumerate(body["messages"]):
        blocks = _parts(turn["content"])
        if not turn["content"]:
            yield f"messages.{at}: all messages must have non-empty content"
        if sorted(asked) != sorted(block["tool_use_id"] for block in blocks if block["type"] == "tool_result"):
            yield f"messages.{at}: each `tool_use` block must have a `tool_result` block in the next message"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if any(AFTER_THINKING in call_id for call_id in asked) and blocks[0]["type"] != "thinking":
            yield f"messages.{at}.content.0.type: Expected `thinking` or `redacted_thinking`"
        for block in (*blocks, *(inner for each in blocks for inner in _parts(each.get("content")))):
            if block["type"] == "text" and not block["text"].strip():
                yield f"messages.{at}: text content blocks must contain non-whitespace text"
            if block["type"] in ("image", "document") and block["source"]["type"] == "base64":
                yield from file_mismatch(block["source"]["media_type"], block["source"]["data"])
    if asked:
        yield "messages: `tool_use` ids were found without `tool_result` blocks immediately after"
    if body.get("thinking", {}).get("budget_tokens", 0) >= body["max_tokens"]:
        yield "`max_tokens` must be greater than `thinking.budget_tokens`"
    for tool in body.get("tools", ()):
        yield from _tool_name(tool["name"])
        if tool.get("strict"):
            yield from anthropic_schema(tool["input_schema"])
    if output_format := body.get("output_config", {}).get("format"):
        yield from anthropic_schema(output_format["schema"])


def _chat(body):
    if "max_tokens" in body and "max_completion_tokens" in body:
        yield "Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported."
    if "max_tokens" in body and _REASONING_MODEL.match(body["model"]):
        yield "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    if body.get("tools") and _NO_TOOLS_ON_CHAT.match(body["model"]) and body.get("reasoning_effort") != "none":
        yield (
            f"Function tools with reasoning_effort are not supported for {body['model']} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
    unanswered = []
    for turn in (*body["messages"], {"role": "end"}):
        if turn["role"] == "tool" and turn["tool_call_id"] in unanswered:
            unanswered.remove(turn["tool_call_id"])
            continue
        if turn["role"] == "tool" or unanswered:
            yield "An assistant message with 'tool_calls' must be followed by tool messages for each 'tool_call_id'."
        unanswered = [call["id"] for call in turn.get("tool_calls", ())]
        for part in _parts(turn.get("content")):
            if part["type"] == "image_url":
                yield from _data_url(part["image_url"]["url"])
            if part["type"] == "file":
                yield from _inline_pdf(part["file"])
    for tool in body.get("tools", ()):
        yield from _function(tool.get("function", {}))
    if (schema := body.get("response_format", {}).get("json_schema", {})).get("strict"):
        yield from _strict_schema(schema["schema"])


def _inline_pdf(file):
    if "file_data" in file:
        yield from _data_url(file["file_data"])
        if not file.get("filename"):
            yield "Missing required parameter: 'filename'."


def _function(function):
    if "name" in function:
        yield from _tool_name(function["name"])
    if function.get("strict"):
        yield from _strict_schema(function["parameters"])


def _responses(body):
    if (body.get("max_output_tokens") or 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16."
    items = _parts(body.get("input"))
    asked, answered = (
        sorted(item["call_id"] for item in items if item.get("type") == kind)
        for kind in ("function_call", "function_call_output")
    )
    if asked != answered and not body.get("previous_response_id"):
        yield "No tool output found for a function call, or no call for an output."
    reasoning = [item for item in items if item.get("type") == "reasoning"]
    if any(AFTER_THINKING in call_id for call_id in asked) and not reasoning:
        yield "An item of type 'function_call' was provided without its required 'reasoning' item."
    if body.get("store") is False and not all(item.get("encrypted_content") for item in reasoning):
        yield "Item not found. Items are not persisted when `store` is set to false."
    for part in (part for item in items for part in _parts(item.get("content") or item.get("output"))):
        if part["type"] == "input_image":
            yield from _data_url(part.get("image_url"))
        if part["type"] == "input_file":
            yield from _inline_pdf(part)
    for tool in body.get("tools", ()):
        yield from _function(tool)
    if (text_format := body.get("text", {}).get("format", {})).get("strict"):
        yield from _strict_schema(text_format["schema"])


_APIS = {
    "anthropic": (messages.MessageCreateParamsNonStreaming, messages.MessageCreateParamsStreaming, _anthropic),
    "openai": (chat.CompletionCreateParamsNonStreaming, chat.CompletionCreateParamsStreaming, _chat),
    "responses": (responses.ResponseCreateParamsNonStreaming, responses.ResponseCreateParamsStreaming, _responses),
}
