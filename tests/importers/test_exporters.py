"""Logs in the shapes that exporters publish give the call that was made, or say why they cannot."""

import json

import pytest
from loading import load
from log_rows import FIND_ORDER, Logged, lines, litellm, write_log

from snapgold.importers.logs.models import provider_of
from snapgold.importers.logs.params import params_for
from snapgold.importers.logs.scanning import scan
from snapgold.records import Message, Output, Request, Step, Tool, ToolCall

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
CITY, SYSTEM, GPT = {"city": "Oslo"}, "Be brief.", "gpt-5.4-mini"
CLAUDE_ON_AWS = "us.anthropic.claude-haiku-5-5-v1:0"


def scanned(tmp_path, rows):
    (path := tmp_path / "log.jsonl").write_text(lines(rows if isinstance(rows, list) else [rows]))
    return scan([path], tmp_path, None, 10, lambda done, total: None)


def text(words):
    return [{"type": "text", "text": words}]


def span(attributes, **more):
    return {"traceId": "t", "spanId": "s", "attributes": attributes, **more}


def otlp(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": otlp(item)} for key, item in value.items()]}}
    return {"arrayValue": {"values": list(map(otlp, value))}} if isinstance(value, list) else {"stringValue": value}


# Each is an agent's second call: the model has asked for the weather in Oslo, has been told "rain", and says "Wet."
VERCEL_CALL = {"type": "tool-call", "toolCallId": "c", "toolName": "weather", "input": CITY}
VERCEL_RESULT = {"type": "tool-result", "toolCallId": "c", "output": {"type": "text", "value": "rain"}}
VERCEL_TURNS = [
    {"role": "system", "content": SYSTEM},
    {"role": "user", "content": text("Weather?")},
    {"role": "assistant", "content": [{"type": "reasoning", "text": ""}, VERCEL_CALL]},
    {"role": "tool", "content": [VERCEL_RESULT]},
]
VERCEL_TOOL = {"type": "function", "name": "weather", "inputSchema": SCHEMA}
VERCEL = {
    "ai.operationId": "ai.generateText.doGenerate",
    "ai.model.provider": "openai.responses",
    "ai.model.id": GPT,
    "ai.settings.maxOutputTokens": 9,
    "ai.settings.maxRetries": 2,
    "ai.prompt.messages": json.dumps(VERCEL_TURNS),
    "ai.prompt.tools": [json.dumps(VERCEL_TOOL)],
    "ai.prompt.toolChoice": '{"type":"auto"}',
    "ai.response.text": "Wet.",
    "ai.response.finishReason": "stop",
}
VERCEL_IN_LANGFUSE = {
    "type": "GENERATION",
    "model": GPT,
    "modelParameters": {"system": "openai.responses", "maxTokens": "9", "maxRetries": 2},
    "input": {"messages": VERCEL_TURNS, "tools": [VERCEL_TOOL]},
    "output": text("Wet."),
}
UPPER_CASE = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}, "property_ordering": ["city"]}
ADK_REQUEST = {
    "model": "gemini-3-flash",
    "config": {
        "system_instruction": SYSTEM,
        "max_output_tokens": 9,
        "tools": [{"function_declarations": [{"name": "weather", "parameters": UPPER_CASE}]}],
    },
    "contents": [
        {"role": "user", "parts": [{"text": "Weather?"}]},
        {"role": "model", "parts": [{"function_call": {"name": "weather", "args": CITY}}]},
        {"role": "user", "parts": [{"function_response": {"name": "weather", "response": "rain"}}]},
    ],
}
ADK_REPLY = {"content": {"role": "model", "parts": [{"text": "Wet."}]}, "finish_reason": "STOP", "usage_metadata": {}}
ADK = {
    "gen_ai.system": "gcp.vertex.agent",
    "gen_ai.request.model": "gemini-3-flash",
    "gcp.vertex.agent.llm_request": json.dumps(ADK_REQUEST),
    "gcp.vertex.agent.llm_response": json.dumps(ADK_REPLY),
}
CONVERSE = {
    "system": [{"text": SYSTEM}, {"cachePoint": {"type": "default"}}],
    "inferenceConfig": {"maxTokens": 9},
    "toolConfig": {"tools": [{"toolSpec": {"name": "weather", "inputSchema": {"json": SCHEMA}}}]},
    "messages": [
        {"role": "user", "content": [{"text": "Weather?"}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c", "name": "weather", "input": CITY}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "content": [{"text": "rain"}]}}]},
    ],
}
CONVERSE_REPLY = {"output": {"message": {"role": "assistant", "content": [{"text": "Wet."}]}}, "stopReason": "end_turn"}
MESSAGES = {
    "model": "claude-haiku-5-5",
    "system": SYSTEM,
    "max_tokens": 9,
    "tools": [{"name": "weather", "input_schema": SCHEMA}],
    "messages": [
        {"role": "user", "content": "Weather?"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "weather", "input": CITY}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "rain"}]},
    ],
}
MESSAGE = {"type": "message", "role": "assistant", "content": text("Wet."), "stop_reason": "end_turn"}
CHAT_CALL = {"id": "c", "type": "function", "function": {"name": "weather", "arguments": json.dumps(CITY)}}
EVENTS = [
    ("gen_ai.system.message", {"content": SYSTEM}),
    ("gen_ai.user.message", {"content": "Weather?"}),
    ("gen_ai.assistant.message", {"tool_calls": [CHAT_CALL]}),
    ("gen_ai.tool.message", {"content": "rain", "id": "c"}),
    ("gen_ai.choice", {"finish_reason": "stop", "message": {"role": "assistant", "content": "Wet."}}),
]
CHAT = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": GPT,
    "gen_ai.request.max_tokens": 9,
    "gen_ai.tool.definitions": json.dumps([{"name": "weather", "parameters": SCHEMA}]),
}
RECORDS = [span({"event.name": name, "gen_ai.system": "openai"}, body=body) for name, body in EVENTS]
OTLP_RECORDS = [{"traceId": "t", "spanId": "s", "eventName": name, "body": otlp(body)} for name, body in EVENTS]
SPAN_EVENTS = [{"name": name, "attributes": {"gen_ai.event.content": json.dumps(body)}} for name, body in EVENTS]
RESPONSES_CALL = {"type": "function_call", "call_id": "c", "id": "fc", "name": "weather", "arguments": json.dumps(CITY)}
LANGCHAIN_ON_RESPONSES = {
    "run_type": "llm",
    "extra": {
        "metadata": {"ls_provider": "openai", "ls_model_name": "gpt-6-luna", "ls_max_tokens": 9},
        "invocation_params": {"tools": [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]},
    },
    "inputs": {
        "messages": [
            {"type": "system", "content": SYSTEM},
            {"type": "human", "content": "Weather?"},
            {
                "type": "ai",
                "content": [{"type": "reasoning", "id": "rs", "summary": []}, RESPONSES_CALL],
                "tool_calls": [{"type": "tool_call", "id": "c", "name": "weather", "args": CITY}],
            },
            {"type": "tool", "content": "rain", "tool_call_id": "c"},
        ]
    },
    "outputs": {"generations": [[{"message": {"kwargs": {"content": text("Wet.")}, "id": ["AIMessage"]}}]]},
}
LOGS = {
    "vercel": (f"openai-responses:{GPT}", span(VERCEL)),
    "vercel in langfuse": (f"openai-responses:{GPT}", VERCEL_IN_LANGFUSE),
    "vercel's span in langfuse": (
        f"openai-responses:{GPT}",
        {**VERCEL_IN_LANGFUSE, "input": None, "metadata": {"attributes": VERCEL}},
    ),
    "adk": ("gemini:gemini-3-flash", span(ADK)),
    "adk in langfuse": ("gemini:gemini-3-flash", {"type": "GENERATION", "input": ADK_REQUEST, "output": ADK_REPLY}),
    "bedrock's log": (
        f"bedrock:{CLAUDE_ON_AWS}",
        {
            "schemaType": "ModelInvocationLog",
            "modelId": CLAUDE_ON_AWS,
            "input": {"inputBodyJson": CONVERSE},
            "output": {"outputBodyJson": CONVERSE_REPLY},
        },
    ),
    "converse": (f"bedrock:{CLAUDE_ON_AWS}", {"modelId": CLAUDE_ON_AWS, **CONVERSE, **CONVERSE_REPLY}),
    "converse in a plain row": (
        f"bedrock:{CLAUDE_ON_AWS}",
        {"request": {"modelId": CLAUDE_ON_AWS, **CONVERSE}, "response": CONVERSE_REPLY},
    ),
    "anthropic's batch": (
        "anthropic:claude-haiku-5-5",
        [
            {"custom_id": "a", "result": {"type": "succeeded", "message": MESSAGE}},
            {"custom_id": "a", "params": MESSAGES},
        ],
    ),
    "records, then their span": (f"openai:{GPT}", [*RECORDS, span(CHAT)]),
    "a span, then its records": (
        f"openai:{GPT}",
        [span(CHAT), {"resourceLogs": [{"scopeLogs": [{"logRecords": OTLP_RECORDS}]}]}],
    ),
    "a span's events": (f"openai:{GPT}", span(CHAT, events=SPAN_EVENTS)),
    "logfire": (
        f"openai:{GPT}",
        span({**CHAT, "events": json.dumps([{**body, "event.name": name} for name, body in EVENTS])}),
    ),
    "langchain on responses": ("openai-responses:gpt-6-luna", LANGCHAIN_ON_RESPONSES),
}


@pytest.mark.parametrize("name", LOGS)
def test_each_exporters_shape_gives_the_same_call(tmp_path, name):
    provider, rows = LOGS[name]
    found = scanned(tmp_path, rows)
    assert found.skipped == {}
    (example,) = found.examples
    assert example.request == Request((Message("user", "Weather?"),), SYSTEM, (Tool("weather", SCHEMA),))
    assert example.steps == (Step("", (ToolCall("weather", CITY, "rain"),)),)
    assert (example.output, provider_of(example)) == (Output("Wet."), provider)
    assert params_for(provider, example) == ({"max_tokens": 9}, [])


@pytest.mark.parametrize("name", ["vercel", "adk", "bedrock's log", "anthropic's batch", "langchain on responses"])
def test_the_vendor_takes_the_suite_that_a_log_gives(project, server, name):
    rows = LOGS[name][1]
    project.write("log.jsonl", lines(rows if isinstance(rows, list) else [rows]))
    project.run("import", "log.jsonl")
    assert project.check(code=1).case()["status"] == "new"


def test_the_records_of_calls_that_ran_together_stay_apart(tmp_path):
    def records(span_id, question):
        bodies = [("gen_ai.user.message", {"content": [{"text": question}]}), EVENTS[-1]]
        return [span({"event.name": name}, spanId=span_id, body=body) for name, body in bodies]

    first, second, unnamed = records("1", "One?"), records("2", "Two?"), records("", "Three?") + records("", "Four?")
    found = scanned(tmp_path, [first[0], second[0], second[1], first[1], *unnamed])
    asked = [[turn.content for turn in example.request.messages] for example in found.examples]
    assert sorted(asked) == [["Four?"], ["One?"], ["Three?"], ["Two?"]]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"ai.response.toolCalls": json.dumps([VERCEL_CALL]), "ai.response.finishReason": "tool-calls"}, "call"),
        ({"ai.response.text": "We", "ai.response.finishReason": "length"}, None),
    ],
)
def test_a_logged_reply_is_its_calls_or_if_it_was_cut_off_nothing(tmp_path, reply, expected):
    (example,) = scanned(tmp_path, span({**VERCEL, "ai.response.text": "", **reply})).examples
    assert example.output == (expected and Output("", (ToolCall("weather", CITY),)))


CUT = "Start ... (litellm_truncated skipped 500 chars. Truncation is a DB storage safeguard.) ... end"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (litellm(Logged(CUT)), "the log cut its text short"),
        (litellm(Logged("Hi", system=CUT)), "the log cut its text short"),
        (litellm(Logged("Hi", CUT)), "the log cut its text short"),
        (span({**VERCEL, "ai.prompt.messages": VERCEL["ai.prompt.messages"][:70]}), "the log cut its text short"),
        (span({"ai.operationId": "ai.generateText", "ai.prompt": "{}"}), "not a call of a chat model"),
        (span({**ADK, "gcp.vertex.agent.llm_request": "{}"}), "the prompt was not logged"),
        (span({"event.name": "gen_ai.user.message", "gen_ai.system": "openai"}, body={}), "the prompt was not logged"),
        ({"schemaType": "ModelInvocationLog", "input": {"inputBodyS3Path": "s3://b/k"}}, "its prompt is kept apart"),
    ],
)
def test_a_row_that_gives_no_true_case_is_skipped_for_its_real_reason(tmp_path, row, reason):
    found = scanned(tmp_path, row)
    assert (found.examples, [each[: len(reason)] for each in found.skipped]) == ([], [reason])


@pytest.mark.parametrize(
    ("logged", "provider"),
    [
        ({"model": "Qwen/Qwen3-8B"}, ""),
        ({"model": "openai/gpt-oss-20b"}, ""),
        ({"model": "gpt-4o", "api_base": "http://models.internal:8000/v1"}, ""),
        ({"model": "gpt-4o", "custom_llm_provider": "azure"}, ""),
        ({"model": "anthropic/claude-haiku-5-5", "custom_llm_provider": "openrouter"}, ""),
        ({"model": "gpt-4o", "api_base": "https://api.openai.com/v1"}, "openai:gpt-4o"),
        ({"model": "gpt-4o", "call_type": "aresponses"}, "openai-responses:gpt-4o"),
        ({"model": "vertex_ai/gemini-3-pro", "custom_llm_provider": "vertex_ai"}, "gemini-vertex:gemini-3-pro"),
        ({"model": "bedrock/converse/amazon.nova-pro-v1:0"}, "bedrock:amazon.nova-pro-v1:0"),
    ],
)
def test_a_provider_is_named_only_where_the_log_shows_whose_model_it_is(tmp_path, logged, provider):
    (example,) = scanned(tmp_path, litellm(Logged("Hi")) | logged).examples
    assert provider_of(example) == provider


def test_a_model_that_is_run_in_house_is_not_given_the_provider_of_its_neighbours(project):
    project.write("snapgold.toml", 'provider = "openai:gpt-4o"')
    write_log(project, [Logged("Do you ship to Peru?"), Logged("Can I return shoes?", model="llama-3.3-70b")])
    assert "Which provider serves `llama-3.3-70b`?" in project.refused("import", "log.jsonl")


STOPS = '{"arrayValue":{"values":[{"stringValue":"END"}]}}'
NAMED = {"type": "function", "function": {"name": "find_order"}}


@pytest.mark.parametrize(
    ("model", "logged", "sent"),
    [
        (GPT, {"max_tokens": -1, "stop": '{"arrayValue":{}}', "top_p": "NaN", "seed": -1}, {}),
        (GPT, {"max_tokens": "inf", "stop": STOPS, "temperature": "0.5"}, {"stop": ["END"], "temperature": 0.5}),
        ("o4-mini", {"temperature": 0, "max_tokens": '{"intValue":50}'}, {"max_tokens": 50}),
        (GPT, {"tool_choice": {"type": "tool", "toolName": "find_order"}}, {"tool_choice": NAMED}),
        ("gpt-6-luna", {"reasoning_effort": "low", "stop": "END"}, {"reasoning_effort": "low"}),
        (
            "claude-haiku-5-5",
            {"temperature": 0.5, "top_k": 4, "tool_choice": "required"},
            {"tool_choice": {"type": "any"}},
        ),
    ],
)
def test_logged_params_become_ones_that_the_vendor_takes(project, server, model, logged, sent):
    project.run("import", write_log(project, [Logged("Hi", params=logged, model=model, tools=[FIND_ORDER])]))
    assert load(project)[0].setup.source.params == sent
    assert project.check(code=1).case()["status"] == "new"


@pytest.mark.parametrize("header", ["Model,Input,Output", "MODEL,Prompt,Response", "Model,User Prompt,Completion"])
def test_a_table_is_read_however_its_columns_are_headed(project, header):
    project.write("log.csv", f"Calls of May\n{header}\n{GPT},Do you ship?,Yes.\n")
    project.run("import", "log.csv")
    (case,) = load(project)
    assert (case.setup.source.provider, case.request.messages[0].content) == (f"openai:{GPT}", "Do you ship?")
    assert "Yes." in project.read("recordings/logged.jsonl")


def test_a_table_without_inputs_is_refused_as_a_log(project):
    project.write("log.csv", f"Model,Output\n{GPT},Yes.\n")
    assert "the log holds no call to import" in project.refused("import", "log.csv")
