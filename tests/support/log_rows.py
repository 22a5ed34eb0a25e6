"""Writes model calls as each kind of log has them."""

import json
from dataclasses import dataclass, field

MODEL = "gpt-5.4-mini"
SYSTEM = "You are a support agent for Acme. Answer in one sentence."
FIND_ORDER = {
    "type": "function",
    "function": {
        "name": "find_order",
        "description": "Looks an order up.",
        "parameters": {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]},
    },
}


@dataclass
class Logged:
    """`turns` and `answer` are written as chat completions has them. Text stands for a turn of the user."""

    turns: list
    answer: dict | str = "Done."
    system: str = SYSTEM
    tools: list = field(default_factory=list)
    params: dict = field(default_factory=lambda: {"temperature": 0.5, "max_completion_tokens": 40})
    model: str = MODEL
    trace: str = ""

    def __post_init__(self):
        turns = [self.turns] if isinstance(self.turns, str) else self.turns
        self.turns = [{"role": "user", "content": turn} if isinstance(turn, str) else turn for turn in turns]
        self.answer = said(self.answer) if isinstance(self.answer, str) else self.answer

    @property
    def messages(self):
        return [{"role": "system", "content": self.system}] * bool(self.system) + self.turns

    @property
    def request(self):
        tools = {"tools": self.tools} if self.tools else {}
        return {"model": self.model, "messages": self.messages, **tools, **self.params}

    @property
    def completion(self):
        choice = {"index": 0, "finish_reason": "stop", "message": self.answer}
        return {"id": "chatcmpl-1", "object": "chat.completion", "model": self.model, "choices": [choice]}


def said(text):
    return {"role": "assistant", "content": text}


def agent_trace(question, result, answer, trace="agent", **more):
    """The two calls of an agent that looks order 41 up."""
    call = {"id": "c1", "type": "function", "function": {"name": "find_order", "arguments": '{"number": 41}'}}
    asks = {"role": "assistant", "content": None, "tool_calls": [call]}
    gets = {"role": "tool", "tool_call_id": "c1", "content": result}
    shared = {"tools": [FIND_ORDER], "trace": trace, **more}
    return [Logged([question], asks, **shared), Logged([question, asks, gets], answer, **shared)]


def _calls(turn):
    return [(call["id"], *call["function"].values()) for call in turn.get("tool_calls", ())]


def _span(logged, attributes):
    def wrapped(value):
        kind = {str: "stringValue", int: "intValue", float: "doubleValue"}[type(value)]
        return {kind: str(value) if kind == "intValue" else value}

    pairs = [{"key": key, "value": wrapped(value)} for key, value in attributes.items()]
    span = {"traceId": logged.trace, "spanId": "ab", "name": "chat", "attributes": pairs, "status": {}}
    other = {"traceId": logged.trace, "spanId": "cd", "name": "GET /", "attributes": []}
    return {"resourceSpans": [{"resource": {"attributes": []}, "scopeSpans": [{"spans": [other, span]}]}]}


def otel(logged):
    def message(turn):
        if turn["role"] == "tool":
            parts = [{"type": "tool_call_response", "id": turn["tool_call_id"], "response": turn["content"]}]
        else:
            parts = [{"type": "text", "content": turn["content"]}] * bool(turn["content"])
        for call_id, name, arguments in _calls(turn):
            parts.append({"type": "tool_call", "id": call_id, "name": name, "arguments": json.loads(arguments)})
        return {"role": turn["role"], "parts": parts}

    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": logged.model,
        **{f"gen_ai.request.{name}": value for name, value in logged.params.items()},
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": logged.system}]),
        "gen_ai.input.messages": json.dumps(list(map(message, logged.turns))),
        "gen_ai.output.messages": json.dumps([{**message(logged.answer), "finish_reason": "stop"}]),
        "gen_ai.tool.definitions": json.dumps([{"type": "function", **tool["function"]} for tool in logged.tools]),
    }
    return _span(logged, attributes)


def otel_numbered(logged):
    """As OpenLLMetry writes it, through the Python SDK's console exporter."""
    attributes = {"gen_ai.system": "OpenAI", "gen_ai.request.model": logged.model}
    attributes |= {f"gen_ai.request.{name}": value for name, value in logged.params.items()}
    for side, turns in (("prompt", logged.messages), ("completion", [logged.answer])):
        for at, turn in enumerate(turns):
            start = f"gen_ai.{side}.{at}"
            attributes |= {f"{start}.{key}": turn[key] for key in ("role", "content", "tool_call_id") if turn.get(key)}
            for number, call in enumerate(_calls(turn)):
                keys = (f"{start}.tool_calls.{number}.{key}" for key in ("id", "name", "arguments"))
                attributes |= zip(keys, call, strict=True)
    for at, tool in enumerate(logged.tools):
        function = {**tool["function"], "parameters": json.dumps(tool["function"]["parameters"])}
        attributes |= {f"llm.request.functions.{at}.{key}": value for key, value in function.items()}
    return {"name": "openai.chat", "context": {"trace_id": logged.trace}, "attributes": attributes, "events": []}


def openinference(logged):
    attributes = {
        "openinference.span.kind": "LLM",
        "llm.system": "openai",
        "llm.model_name": f"{logged.model}-2026-10-01",
        "llm.invocation_parameters": json.dumps({"model": logged.model, **logged.params}),
        **{f"llm.tools.{at}.tool.json_schema": json.dumps(tool) for at, tool in enumerate(logged.tools)},
    }
    for side, turns in (("input", logged.messages), ("output", [logged.answer])):
        for at, turn in enumerate(turns):
            start = f"llm.{side}_messages.{at}.message"
            attributes |= {f"{start}.{key}": turn[key] for key in ("role", "content", "tool_call_id") if turn.get(key)}
            for number, call in enumerate(_calls(turn)):
                names = ("id", "function.name", "function.arguments")
                attributes |= zip((f"{start}.tool_calls.{number}.tool_call.{key}" for key in names), call, strict=True)
    return _span(logged, attributes)


def langfuse(logged):
    asked = {"messages": logged.messages, "tools": logged.tools} if logged.tools else logged.messages
    return {
        "id": "observation",
        "traceId": logged.trace,
        "type": "GENERATION",
        "level": "DEFAULT",
        "model": logged.model,
        "modelParameters": {name: str(value) for name, value in logged.params.items()},
        "input": json.dumps(json.dumps(asked)),
        "output": json.dumps(logged.answer),
    }


def langsmith(logged):
    return {
        "id": "run",
        "run_type": "llm",
        "trace_id": logged.trace,
        "extra": {"metadata": {"ls_provider": "openai", "ls_model_name": logged.model}},
        "inputs": {**logged.request, "stream": False, "extra_headers": {"X-Team": "secret-header"}},
        "outputs": logged.completion,
    }


def langchain(logged):
    def message(turn):
        kind = {"system": "System", "user": "Human", "assistant": "AI", "tool": "Tool"}[turn["role"]]
        calls = [{"id": call_id, "name": name, "args": json.loads(given)} for call_id, name, given in _calls(turn)]
        fields = {"content": turn["content"] or "", "tool_calls": calls, "tool_call_id": turn.get("tool_call_id")}
        return {"lc": 1, "type": "constructor", "id": ["langchain", "messages", f"{kind}Message"], "kwargs": fields}

    params = {"model_name": logged.model, "_type": "openai-chat", "tools": logged.tools, **logged.params}
    return {
        **langsmith(logged),
        "extra": {"metadata": {"ls_provider": "openai"}, "invocation_params": params},
        "inputs": {"messages": [list(map(message, logged.messages))]},
        "outputs": {"generations": [[{"text": logged.answer["content"], "message": message(logged.answer)}]]},
    }


def litellm(logged):
    return {
        "id": "chatcmpl-1",
        "trace_id": logged.trace or None,
        "call_type": "acompletion",
        "status": "success",
        "custom_llm_provider": "openai",
        "model": logged.model,
        "messages": logged.messages,
        "response": logged.completion,
        "model_parameters": {**logged.params, "tools": logged.tools or None, "user": "customer-7"},
    }


def fine_tuning(logged):
    return {**logged.request, "messages": [*logged.messages, logged.answer]}


def batch(logged):
    return {"custom_id": logged.trace, "method": "POST", "url": "/v1/chat/completions", "body": logged.request}


def plain(logged):
    return {"id": logged.trace, "request": logged.request, "response": logged.completion}


WRITERS = [otel, otel_numbered, openinference, langfuse, langsmith, langchain, litellm, fine_tuning, batch, plain]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_log(project, calls, name="log.jsonl", writer=litellm):
    project.write(name, lines(map(writer, calls)))
    return name
