"""Schemas in the form that each vendor takes, and the Responses API."""

import json

import pytest
from batch_server import BatchApi
from model_server import Says
from vendor_rules import refusal

from snapgold.records import Message, Request
from snapgold.wire import anthropic, schemas

# As people write one: open objects, bounds, an optional key, draft 7's `definitions` and a type left out.
ORDINARY = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "definitions": {"line": {"properties": {"price": {"type": "number", "minimum": 0}}, "required": ["price"]}},
    "type": "object",
    "properties": {
        "lines": {"type": "array", "items": {"$ref": "#/definitions/line"}, "minItems": 2},
        "note": {"type": ["string", "null"], "maxLength": 20},
        "paid": {"oneOf": [{"type": "boolean"}, {"enum": ["partly"]}]},
    },
    "required": ["lines"],
}
VALID = json.dumps({"lines": [{"price": 1}, {"price": 2}]})
TOOL = {"name": "order", "input_schema": ORDINARY}


def test_an_ordinary_schema_is_accepted_and_the_reply_is_checked_against_it_as_written(project, server, api):
    tools = [TOOL | {"strict": True}, TOOL | {"name": "loose"}]
    project.suite(provider=api, output_schema=ORDINARY, strict_schema=True, tools=tools, compare="none")
    server.always(VALID)
    project.check()
    assert json.dumps(server.requests[0].body).count('"strict": true') == (1 if api == "anthropic:m" else 2)
    server.always(VALID.replace("1", "-1"))
    assert "minimum" in project.check(code=1).case()["reasons"][0]


def test_the_server_refuses_that_schema_as_written_and_takes_the_form_made_without_the_sdk():
    def refused(schema):
        request = Request((Message("user", "Hi"),), output_schema=schema)
        return refusal("anthropic", anthropic.encode_request(request, "m", {"max_tokens": 9}))

    assert "additionalProperties" in refused(ORDINARY)
    assert refused(schemas.structure_only(schemas.spelled_out(ORDINARY))) is None


def test_a_schema_that_anthropic_cannot_follow_is_reported_before_any_call(project, server):
    project.suite(provider="anthropic:m", output_schema={"type": "object", "properties": {"anything": {}}})
    assert "Give every part of it a `type`" in project.refused()
    assert server.requests == []


def test_tools_that_chat_completions_refuses_work_through_responses(project, server):
    project.suite(provider="openai:gpt-6-luna", tools=[TOOL], system_text="Be brief")
    server.always(Says(calls=[("order", {"n": 1})], thinking="hm"))
    assert "Use the provider openai-responses:" in project.run("update", code=3).text
    project.run("update", "--provider", "openai-responses:gpt-6-luna")
    assert (server.requests[-1].path, server.requests[-1].body) == (
        "/v1/responses",
        {
            "model": "gpt-6-luna",
            "store": False,
            "instructions": "Be brief",
            "input": [{"role": "user", "content": "a"}],
            "tools": [{"type": "function", "name": "order", "parameters": ORDINARY, "strict": False}],
        },
    )
    assert project.check("--provider", "anthropic:m").statuses == {"a": "pass"}


def test_the_params_of_chat_completions_are_renamed_for_responses(project, server):
    params = {
        "max_tokens": 50,
        "reasoning_effort": "low",
        "verbosity": "low",
        "tool_choice": {"type": "function", "function": {"name": "order"}},
        "response_format": {"type": "json_object"},
        "store": True,
    }
    project.suite(provider="openai-responses:m", tools=[TOOL], params=params)
    project.run("update")
    expected = {
        "max_output_tokens": 50,
        "reasoning": {"effort": "low"},
        "text": {"format": {"type": "json_object"}, "verbosity": "low"},
        "tool_choice": {"type": "function", "name": "order"},
        "store": True,
    }
    assert expected.items() <= server.requests[0].body.items()


def test_a_conversation_may_be_written_as_responses_items(project, server, api):
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": "Orders 1 and 2?"}]},
        {"type": "reasoning", "id": "rs_1", "summary": []},
        *({"type": "function_call", "call_id": f"c{n}", "name": "order", "arguments": f'{{"n": {n}}}'} for n in (1, 2)),
        {"type": "function_call_output", "call_id": "c2", "output": "lost"},
        {"type": "function_call_output", "call_id": "c1", "output": "sent"},
    ]
    project.suite([{"id": "a", "messages": items}], provider=api)
    server.always("One is lost")
    case = project.check(code=1).case()
    assert [turn.get("content") for turn in case["request"]["messages"]] == ["Orders 1 and 2?", None, "sent", "lost"]
    assert case["output"] == "One is lost"


def test_a_batch_is_sent_with_its_cases_headers_and_none_meant_for_another_server(project, server, api):
    batches = BatchApi(server)
    path = "" if api.startswith("anthropic") else "/v1"
    named = f'provider = "{api}"\nbase_url = "{server.url}{path}?api-version=1"\napi_key_env = "OURS"'
    project.write("snapgold.toml", f"[providers.ours]\n{named}")
    cases = [{"id": team, "input": team, "options": {"params": {"extra_headers": {"X-Team": team}}}} for team in "ab"]
    project.suite(cases, provider="ours")
    project.run("update", "--batch", env={"OURS": "dummy-of-ours", "ANTHROPIC_CUSTOM_HEADERS": "X-Other: dummy-key-2"})
    assert (len(batches.batches), len(project.check("--offline")["cases"])) == (2, 2)
    assert {seen.headers["x-team"] for seen in server.requests} == {"a", "b"}
    assert {seen.headers["authorization"] for seen in server.requests} == {"Bearer dummy-of-ours"}
    assert not any("dummy-key" in str(seen.headers) for seen in server.requests)
    assert all("api-version=1" in seen.path for seen in server.requests)


@pytest.mark.parametrize(
    ("judge", "params", "limit"),
    [
        ("openai:gpt-6-luna", "{}", {"max_completion_tokens": 4096}),
        ("openai:m", "{max_completion_tokens = 9000}", {"max_completion_tokens": 9000}),
        ("openai-responses:m", "{}", {"max_output_tokens": 4096}),
        ("anthropic:m", '{thinking = {type = "enabled", budget_tokens = 8000}}', {"max_tokens": 12096}),
    ],
)
def test_a_judge_has_room_to_think_and_a_grade_that_is_cut_off_says_so(project, server, judge, params, limit):
    project.write("snapgold.toml", f'[providers.grader]\nprovider = "{judge}"\nparams = {params}')
    project.suite(judge="grader", compare="none", checks=[{"judge": "It is polite"}])
    project.replies(a="Thank you")
    server.always(Says("", stop="max_tokens", thinking="hm"))
    (reason,) = project.check(code=3).case()["reasons"]
    assert "the judge's grade was cut off" in reason
    assert {key: value for key, value in server.requests[0].body.items() if key.startswith("max_")} == limit
