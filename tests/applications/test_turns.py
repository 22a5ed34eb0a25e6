"""`turns`: a scripted conversation on the model's own replies."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import refused
from vendor_replies import Says

from snapgold.records import Citation, Fingerprint, Golden, Output, Source, Step, ToolCall
from snapgold.store import golden_format

TALK = {"id": "a", "turns": ["How long do I have to return it?", "Thanks"]}
RIGHT, WRONG = (f"You can return any item within {days} days of delivery, with its receipt." for days in (30, 14))
CHAT = """
import json, os, sys, httpx2

def answer(request):
    messages = [{"role": "system", "content": "You answer for a shop."}, *request["messages"]]
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return httpx2.post(url, json={"model": "m", "messages": messages}).json()["choices"][0]["message"]["content"]

if __name__ == "__main__":
    print(answer(json.load(sys.stdin)), end="")
"""


def saying(first):
    return lambda seen: "Any time!" if "Thanks" in seen.prompt else first


def test_each_turn_follows_the_models_own_reply(project, server, api):
    server.answer = saying(RIGHT)
    project.suite([TALK], provider=api, prompt_text="Customer: {{ input }}", samples=1)
    project.run("update")
    second = server.requests[1].content.decode()
    assert second.index("Customer: How long") < second.index(RIGHT) < second.index("Customer: Thanks")
    assert project.read("goldens/s/a.golden").endswith(f'---\n- reply: "{RIGHT}"\n--- answer ---\nAny time!\n')
    assert project.check()["spend"]["calls"] == 2


@pytest.mark.parametrize("settings", [{}, {"tolerance": 0.8}, {"compare": "exact"}], ids=str)
@pytest.mark.parametrize(
    "how",
    [
        {"provider": "anthropic:m"},
        {"provider": "python:chat:answer"},
        {"provider": "python:chat:answer", "capture": True},
    ],
    ids=["model", "code", "captured"],
)
def test_a_wrong_first_answer_is_red_although_the_last_is_the_same(project, server, how, settings):
    project.write("chat.py", CHAT)
    project.suite([TALK], **how, **settings)
    server.answer = saying(RIGHT)
    project.run("update")
    project.check()
    server.answer = saying(WRONG)
    case = project.check(code=1).case()
    assert (case["status"], case["output"]) == ("drift", "Any time!")
    assert "turn 1" in case["reasons"][0]
    assert "[-30-]{+14+}" in project.run("diff").out
    project.run("update")
    project.check()


def test_a_captured_conversation_has_one_stage_whose_edit_is_stale(project, server):
    project.write("chat.py", CHAT)
    project.suite([TALK], provider=f"exec:{sys.executable} chat.py", capture=True, samples=1)
    server.answer = saying(RIGHT)
    project.run("update")
    project.write("chat.py", CHAT.replace("a shop", "a big shop"))
    assert project.check(code=1).case()["reasons"] == ["the system prompt changed"]


def test_code_is_told_which_conversation_a_turn_belongs_to(project):
    source = "SEEN = {}\ndef answer(r):\n    said = SEEN.setdefault(r['conversation'], [])\n"
    project.write("chat.py", source + "    said.append(r['vars']['input'])\n    return ' / '.join(said)\n")
    project.suite([{"id": "a", "turns": ["one", 2, "three"]}], provider="python:chat:answer")
    assert {reply["output"]["text"] for reply in project.check(code=1).case()["replies"]} == {"one / 2 / three"}


def test_an_edited_later_turn_is_stale(project):
    project.suite([TALK], provider="echo")
    project.run("update")
    project.suite([TALK | {"turns": [TALK["turns"][0], "Bye"]}], provider="echo")
    assert project.check("--offline", code=1).case()["reasons"] == ["the case's later turns changed"]


@pytest.mark.parametrize(
    ("check", "found"),
    [
        ({"contains": "Any time"}, None),
        ({"contains": "30 days", "turn": 1}, None),
        ({"contains": "14 days", "turn": 1}, 'turn 1 contains "14 days": in turn 1, '),
        ({"not_contains": "receipt"}, "in turn 1, "),
        ({"not_contains": "receipt", "turn": 2}, None),
        ({"max_words": 5, "turn": "all"}, "in turn 1, "),
    ],
)
def test_what_is_required_is_of_the_last_reply_and_what_is_forbidden_of_all(project, server, check, found):
    server.answer = saying(RIGHT)
    project.suite([TALK], provider="openai:m", compare="none", checks=[check])
    case = project.check(code=1 if found else 0).case()
    assert found in case["reasons"][0] if found else case["status"] == "pass"


def test_tools_are_answered_in_every_turn_and_stay_in_the_history(project, server, api):
    server.in_turn(Says(calls=[("policy", {})]), RIGHT, "Any time!")
    settings = {"tools": [{"name": "policy"}], "tool_results": {"policy": "thirty days"}, "samples": 1}
    project.suite([TALK], provider=api, checks=[{"tool_called": "policy", "times": 1}], **settings)
    project.run("update")
    assert b"thirty days" in server.requests[2].content
    assert '- call: policy {}\n  result: "thirty days"\n- reply:' in project.read("goldens/s/a.golden")


@pytest.mark.parametrize(
    ("first", "code", "said"),
    [
        (Says("Half", stop="max_tokens"), 1, "in turn 1, it reached the max_tokens limit"),
        (Says(calls=[("policy", {})]), 1, "the next turn needs its result"),
        (refused("bad"), 3, "in turn 1: HTTP 400"),
    ],
)
def test_a_turn_that_goes_wrong_ends_the_conversation_and_is_no_golden(project, server, first, code, said):
    server.answer = saying(first)
    project.suite([TALK], provider="anthropic:m", samples=1)
    assert said in project.run("update", code=code).text
    assert (len(server.requests), project.goldens()) == (1, {})


def test_a_recording_keeps_every_reply(project, server):
    server.answer = saying(RIGHT)
    project.suite([TALK], provider="openai:m", samples=1)
    project.run("update", "--record", "all.jsonl")
    project.check("--provider", "replay:all.jsonl")
    project.replies(a={"output": "Any time!", "turns": [WRONG]})
    assert project.check("--provider", "replay:replies.jsonl", code=1).statuses == {"a": "drift"}


@pytest.mark.parametrize(
    ("case", "settings", "flags", "message"),
    [
        ({"turns": "Hello"}, {}, (), "`turns` lists what the user says"),
        ({"turns": [{"role": "user", "content": "Hi"}]}, {}, (), "use `messages`"),
        ({"turns": ["Hi", " "]}, {}, (), "one of `turns` is empty"),
        ({"turns": ["Hi"], "input": "Hello"}, {}, (), "`input` or `turns`"),
        (TALK, {"prompt_text": "Say hello."}, (), "must use {{ input }}"),
        (TALK, {}, ("--batch",), "--batch asks each case once"),
    ],
)
def test_turns_that_cannot_be_sent_are_refused_before_any_call(project, case, settings, flags, message):
    project.suite([{"id": "a", **case}], provider="anthropic:m", **settings)
    assert message in project.refused("check", *flags)


def test_a_column_called_turns_is_still_a_variable_where_a_template_uses_it(project):
    project.write("cases.jsonl", json.dumps(TALK))
    project.suite("cases.jsonl", provider="echo", prompt_text="{{ turns[1] }}")
    assert project.check(code=1).case()["replies"][0]["output"] == {"text": "Thanks"}
    project.suite("cases.jsonl", provider="echo")
    assert project.check(code=1).case()["replies"][0]["output"]["turns"] == [{"text": TALK["turns"][0]}]


TEXTS = st.one_of(st.text(max_size=12), st.sampled_from(["--- answer ---", '- reply: "x"', "a\n\n    b\r\n"]))
CALLS = st.lists(st.builds(ToolCall, st.sampled_from(["a", "b c"]), st.just({"n": 1})), max_size=2).map(tuple)
AFTER = st.one_of(st.none(), st.lists(st.integers(0, 3), max_size=2).map(tuple))
STEPS = st.lists(st.builds(Step, TEXTS, CALLS, TEXTS, AFTER), max_size=2).map(tuple)
REPLIES = st.builds(
    Output, TEXTS, CALLS, st.booleans(), STEPS, st.lists(st.builds(Citation, TEXTS, TEXTS), max_size=2).map(tuple)
)


@given(st.lists(REPLIES, min_size=1, max_size=3).map(Output.of_replies))
def test_any_conversation_survives_a_write_and_a_read(output):
    text = golden_format.render(Golden("a", output, Fingerprint("h", {}), Source("p")))
    assert golden_format.parse(text.encode(), "a.golden")[0].output == output
