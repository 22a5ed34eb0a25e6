"""The parts of the log import that are pure: payloads of every vendor, and the template behind several texts."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.errors import Place
from snapgold.importers.logs.examples import example_of
from snapgold.importers.logs.formats import FORMATS
from snapgold.importers.logs.models import provider_of
from snapgold.importers.logs.params import params_for
from snapgold.importers.logs.shared_text import JUST_THE_INPUT, system_pattern, user_pattern
from snapgold.records import Message, Output, Request, Step, Tool, ToolCall
from snapgold.suites.templates.rendering import Renderer

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
CITY = {"city": "Oslo"}
ASKS = {"role": "user", "content": "Weather?"}


def generation(model, asked, answered, **more):
    return {"type": "GENERATION", "model": model, "input": asked, "output": answered, **more}


# One agent's second call, as integrations log it for each vendor.
LOGGED = {
    "anthropic:claude-haiku-5-5": generation(
        "anthropic/claude-haiku-5-5",
        {
            "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
            "max_tokens": 9,
            "tools": [{"name": "weather", "input_schema": SCHEMA}],
            "messages": [
                ASKS,
                {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "weather", "input": CITY}]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "rain"}]},
            ],
        },
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": "Wet."}],
            "stop_reason": "end_turn",
        },
    ),
    "openai-responses:gpt-6-luna": generation(
        "gpt-6-luna",
        [
            ASKS,
            {"type": "reasoning", "summary": []},
            {"type": "function_call", "call_id": "c", "name": "weather", "arguments": CITY},
            {"type": "function_call_output", "call_id": "c", "output": "rain"},
        ],
        {
            "object": "response",
            "tools": [{"type": "function", "name": "weather", "parameters": SCHEMA, "description": None}],
            "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wet."}]}],
        },
        modelParameters={"instructions": "Be brief.", "max_output_tokens": 9, "reasoning": "{}", "store": "true"},
    ),
    "gemini:gemini-3-flash": generation(
        "gemini-3-flash",
        json.dumps(
            {
                "contents": [
                    "Weather?",
                    {"role": "model", "parts": [{"function_call": {"name": "weather", "args": CITY}}]},
                    {"role": "user", "parts": [{"function_response": {"name": "weather", "response": "rain"}}]},
                ],
                "config": {
                    "system_instruction": "Be brief.",
                    "max_output_tokens": 9,
                    "tools": [{"function_declarations": [{"name": "weather", "parameters": SCHEMA}]}],
                },
            }
        ),
        {"candidates": [{"content": {"parts": [{"text": "Wet."}]}, "finish_reason": "STOP"}], "usage_metadata": {}},
    ),
    "openai:gpt-5.4-mini": generation(
        "gpt-5.4-mini",
        [
            {"role": "system", "content": "Be brief.", "event.name": "gen_ai.system.message"},
            ASKS,
            {
                "role": "assistant",
                "content": "",
                "additional_kwargs": {"tool_calls": [{"name": "weather", "args": CITY}]},
            },
            {"role": "tool", "content": "rain"},
            {"role": "tool", "content": {"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}},
        ],
        {"type": "AIMessageChunk", "content": "Wet.", "tool_calls": []},
        modelParameters={"max_tokens": "9"},
    ),
    "": {
        "span_kind": "LLM",
        "attributes.llm.provider": "openai",
        "attributes.llm.invocation_parameters": '{"model": "local", "max_tokens": 9}',
        "attributes.llm.tools": [{"tool": {"json_schema": {"name": "weather", "parameters": SCHEMA}}}],
        "attributes.llm.input_messages": [
            {"message.role": "system", "message.content": "Be brief."},
            {"message": {"role": "user", "contents": [{"message_content": {"type": "text", "text": "Weather?"}}]}},
            {
                "message.role": "assistant",
                "message.tool_calls": [{"tool_call": {"function": {"name": "weather", "arguments": CITY}}}],
            },
            {"message.role": "tool", "message.content": "rain"},
        ],
        "attributes.output.value": "Wet.",
    },
}


@pytest.mark.parametrize("provider", LOGGED)
def test_each_vendors_shape_gives_the_same_example(provider):
    row = LOGGED[provider]
    example = example_of(next(each for each in FORMATS.values() if each.matches(row)).read(row))
    assert example.request == Request((Message("user", "Weather?"),), "Be brief.", (Tool("weather", SCHEMA),))
    assert example.steps == (Step("", (ToolCall("weather", CITY, "rain"),)),)
    assert (example.output, provider_of(example)) == (Output("Wet."), provider)
    assert params_for(provider, example) == ({"max_tokens": 9}, [])


def test_retrieved_documents_fill_one_slot():
    documents = ["The cat is on the mat, and it is warm.", "Rain is on the way, and so is snow.", "It is a fact."]
    pattern = system_pattern([f"Use only this.\n<context>\n{text}\n</context>\nBe brief." for text in documents])
    assert pattern.template() == "Use only this.\n<context>\n{{ context }}.\n</context>\nBe brief."


def test_what_people_happen_to_write_alike_is_no_template():
    assert user_pattern([f"Hi, where is my {thing}? Thanks" for thing in ("hat", "cat", "bat")], ()) == JUST_THE_INPUT


PIECES = ["{", "}", "{{", "{% raw %}", "{% endraw %}", "{# ", "\n", " ", "Name: ", "<a>", "</a>", "in: ", "x", "1"]
TEXTS = st.lists(st.sampled_from([*PIECES, "a longer shared line\n"]), max_size=8).map("".join)


@given(st.lists(TEXTS, min_size=1, max_size=4), TEXTS)
def test_a_pattern_gives_back_each_of_its_texts(middles, around):
    texts = [around + middle + around for middle in middles]
    renderer = Renderer(Path.cwd(), ".")
    for pattern in (system_pattern(texts), user_pattern(texts, ())):
        template = renderer.from_text(pattern.template(), Place("t"))
        assert [renderer.render(template, pattern.values(text)) for text in texts] == texts
