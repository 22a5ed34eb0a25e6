"""A logged call as a case would replay it: the request up to the user's last turn, and what came after it."""

from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from snapgold.errors import SnapgoldError
from snapgold.importers.logs.calls import LoggedCall, Skipped, as_dict, unpacked
from snapgold.importers.logs.outputs import read_output
from snapgold.importers.source_files import as_json_schema
from snapgold.records import Message, Output, Request, Step, Tool, ToolCall
from snapgold.scoring.normalise import unify_line_ends
from snapgold.suites.conversation import read_turns
from snapgold.wire import anthropic, bedrock, gemini, openai_chat, openai_responses, turns

# The keys that hold the schema of the reply, and the format whose keys they are.
_SCHEMA_KEYS = {
    "response_format": openai_chat,
    "text": openai_responses,
    "output_config": anthropic,
    "output_format": anthropic,
    "outputConfig": bedrock,
    "generationConfig": gemini,
    "generation_config": gemini,
}
_ARGUMENTS_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")
_NO_TURNS: dict[str, Any] = {"messages": [], "contents": [], "input": []}


class Example(Struct):
    request: Request
    # For an agent: the rounds of tool calls after the user's last turn, with their results.
    steps: tuple[Step, ...]
    output: Output | None
    model: str
    vendor: str
    params: dict[str, Any]
    trace: str
    name: str
    id: str
    server: str = ""
    # How many calls had this very request.
    calls: int = 1


def start_of(messages: tuple[Message, ...]) -> int:
    """How many turns come before the model's own work on the last thing that it was asked."""
    if messages and messages[-1].role == "assistant" and not messages[-1].tool_calls:
        # The caller wrote the start of the answer.
        return len(messages)
    for at in range(len(messages), 0, -1):
        if messages[at - 1].role == "user":
            return at
    raise Skipped("it has no user turn")


def example_of(call: LoggedCall) -> Example:
    start = start_of(call.messages)
    asked = call.messages[:start]
    try:
        read_turns(list(map(turn_data, asked)))
    except SnapgoldError:
        raise Skipped("an earlier tool call lacks its result or its arguments") from None
    settings = {key: value for key, value in _flattened(call.settings).items() if value not in (None, "", [], {})}
    reply = as_dict(call.reply)
    is_responses = reply.get("object") == "response"
    # A reply of the Responses API repeats the tools of its request, which some integrations do not log.
    given_tools = settings.get("tools") or settings.get("functions") or (is_responses and reply.get("tools"))
    tools, built_in = _tools(msgspec.json.encode(unpacked(given_tools) or []))
    schema, params = _schema_and_params({**settings, "tools": built_in})
    request = Request(asked, unify_line_ends(call.system), tools, schema)
    vendor = call.vendor.lower() + ".responses" * is_responses
    model = str(settings.get("model") or settings.get("modelId") or reply.get("model") or "")
    last = call.reply
    output = Output(last.content, last.tool_calls) if isinstance(last, Message) else read_output(last)
    steps = _steps(call.messages[start:])
    return Example(request, steps, output, model, vendor, params, call.trace, call.name, call.id, call.server)


def _flattened(settings: dict[str, Any]) -> dict[str, Any]:
    """Bedrock groups its params. Google's SDK has a schema at the top, where its API has it in a group."""
    flat = dict(settings)
    for group in ("inferenceConfig", "additionalModelRequestFields"):
        flat |= as_dict(flat.pop(group, None))
    if "tools" in as_dict(flat.get("toolConfig")):
        flat |= as_dict(flat.pop("toolConfig"))
    for key in ("response_schema", "response_json_schema", "responseSchema", "responseJsonSchema"):
        if schema := as_dict(flat.pop(key, None)):
            flat["generation_config"] = as_dict(flat.get("generation_config")) | {key: schema}
    return flat


def turn_data(message: Message) -> dict[str, Any]:
    """As a suite writes it."""
    if not message.tool_calls:
        return {message.role: message.content}
    calls = [{"name": call.name, "arguments": call.arguments} for call in message.tool_calls]
    return {"role": message.role, **({"content": message.content} if message.content else {}), "tool_calls": calls}


def _steps(messages: tuple[Message, ...]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for at, message in enumerate(messages):
        following = messages[at + 1 : at + 1 + len(message.tool_calls)]
        results = [turn.content for turn in following if turn.role == "tool"]
        if message.tool_calls and len(results) == len(message.tool_calls):
            pairs = zip(message.tool_calls, results, strict=True)
            steps.append(Step(message.content, tuple(ToolCall(call.name, call.arguments, got) for call, got in pairs)))
    return tuple(steps)


@lru_cache(maxsize=64)
def _tools(encoded: bytes) -> tuple[tuple[Tool, ...], list[Any]]:
    """The user's own tools, and the vendor's built-in ones. Cached, so that calls share one copy."""
    entries = msgspec.json.decode(encoded)
    own, built_in = {}, []
    for entry in map(as_dict, entries if isinstance(entries, list) else ()):
        declared = entry.get("function_declarations") or entry.get("functionDeclarations")
        for given in map(as_dict, declared or [entry.get("function") or entry.get("toolSpec") or entry]):
            schema = as_dict(next(filter(None, map(given.get, _ARGUMENTS_KEYS)), None))
            if isinstance(name := given.get("name"), str) and (schema or given.get("type", "function") == "function"):
                arguments = as_json_schema(as_dict(schema.get("json")) if "toolSpec" in entry else schema)
                own[name] = turns.define_tool(
                    name, arguments or None, str(given.get("description") or ""), given.get("strict")
                )
            elif "cachePoint" not in given:
                built_in.append(given)
    return tuple(own.values()), built_in


def _schema_and_params(settings: dict[str, Any]) -> tuple[dict[str, Any] | None, dict[str, Any]]:
    params = {key: value for key, value in settings.items() if key not in _SCHEMA_KEYS and value != []}
    schema = None
    for key in settings.keys() & _SCHEMA_KEYS.keys():
        if given := as_dict(settings[key]):
            try:
                sent = _SCHEMA_KEYS[key].decode_request({key: given, **_NO_TURNS})
            except SnapgoldError:
                raise Skipped(f"its `{key}` cannot be read") from None
            schema = schema or as_json_schema(sent.request.output_schema)
            own = turns.without(sent.params, *_NO_TURNS)
            params |= own.get("generation_config", own)
    return schema, params
