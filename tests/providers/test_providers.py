"""Each provider, on the wire where there is one."""

import json
import sys
import threading
import time

import pytest
from model_server import Raw, Says
from workspace import DUMMY_KEY

from snapgold.providers.http import retry_after


def error(status, message="no", **headers):
    return Raw(status, {"type": "error", "error": {"message": message}}, headers)


def checks_only(project, cases=("a",), **settings):
    project.suite(cases, compare="none", checks=[{"max_words": 1000}], **settings)


def test_anthropic_gets_the_params_as_given_and_a_max_tokens(project, server):
    server.strict = False
    checks_only(project, provider="anthropic:m", system_text="Be brief", params={"future_option": 0}, cache_system=True)
    project.check()
    (seen,) = server.requests
    assert (seen.path, seen.headers["authorization"]) == ("/v1/messages", f"Bearer {DUMMY_KEY}")
    assert seen.body == {
        "model": "m",
        "max_tokens": 4096,
        "future_option": 0,
        "system": [{"type": "text", "text": "Be brief", "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": "a"}],
    }


def test_openai_gets_the_params_as_given_and_a_local_server_needs_no_key(project, server):
    checks_only(project, provider="openai:m", system_text="Be brief", params={"temperature": 0})
    project.check(env={"OPENAI_API_KEY": None})
    (seen,) = server.requests
    assert (seen.path, "authorization" in seen.headers) == ("/v1/chat/completions", False)
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "a"}]
    assert seen.body == {"model": "m", "temperature": 0, "messages": messages}


def test_a_named_provider_has_its_own_address_key_and_params(project, server):
    project.point_at("http://127.0.0.1:9")
    named = f'provider = "openai:m"\nbase_url = "{server.url}/v1"\nparams = {{seed = 1, n = 1}}\n'
    project.write("snapgold.toml", f'[providers.ours]\n{named}api_key_env = "OUR_KEY"\n[providers.open]\n{named}')
    checks_only(project, provider="ours", params={"seed": 2})
    assert "OUR_KEY is not set" in project.refused()
    project.check(env={"OUR_KEY": "dummy-of-ours"})
    project.check("--provider", "open")
    assert [seen.headers.get("authorization") for seen in server.requests] == ["Bearer dummy-of-ours", None]
    assert {"seed": 2, "n": 1}.items() <= server.requests[0].body.items()


def test_the_server_decides_about_temperature_and_its_refusal_names_the_step(project, server):
    checks_only(project, provider="anthropic:m", params={"temperature": 0})
    (reason,) = project.check(code=3).case()["reasons"]
    assert reason.startswith("HTTP 400: temperature")
    assert "remove it from `params`" in reason
    server.strict = False
    project.check()
    assert server.requests[-1].body["temperature"] == 0


@pytest.mark.parametrize("key", [None, "", " \r"])
def test_a_missing_key_stops_everything_before_any_call(project, server, key):
    project.suite(provider="openai:m")
    project.suite(name="t", provider="anthropic:m")
    assert "ANTHROPIC_API_KEY is not set" in project.refused("check", env={"ANTHROPIC_API_KEY": key})
    assert server.requests == []


def test_a_key_is_trimmed_and_never_stored_or_shown(project, server, api):
    project.suite(["echo", "denied"], provider=api)
    server.answer = lambda seen: (error if seen.prompt == "denied" else lambda _, text: text)(
        401, "x" * 380 + seen.headers["authorization"]
    )
    keys = dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "dummy-secret-123\r")
    shown = project.run("check", "--concurrency", "1", "--json", "run.json", code=1, env=keys).text
    assert server.requests[0].headers["authorization"] == "Bearer dummy-secret-123"
    assert "HTTP 401" in shown
    assert "dummy-s" not in shown
    assert not any(b"dummy-s" in path.read_bytes() for path in project.root.rglob("*") if path.is_file())


def test_a_placeholder_key_is_not_redacted_from_replies(project, server):
    checks_only(project, provider="openai:m")
    server.always("Ask me anything")
    assert project.check(env={"OPENAI_API_KEY": "anything"}).case()["output"] == "Ask me anything"


def test_a_200_that_holds_no_reply_is_an_error_and_nothing_is_stored(project, server, api):
    bodies = {
        "html": "<html>Sign in</html>",
        "empty": {},
        "error": {"error": {"message": "x"}},
        "cut": '{"content": [',
        "list": [],
    }
    checks_only(project, bodies, provider=api)
    server.answer = lambda seen: Raw(200, bodies[seen.prompt])
    assert set(project.check(code=3).statuses.values()) == {"error"}
    project.run("update", code=3)
    assert project.goldens() == {}


def test_reasoning_is_left_out(project, server):
    blocks = [
        {"type": "thinking", "thinking": "hm", "signature": "s"},
        {"type": "text", "text": "A"},
        {"type": "new"},
        {"type": "text", "text": "B"},
    ]
    checks_only(project, ["blocks", "tags"], provider="anthropic:m")
    server.answer = lambda seen: (
        Raw(200, Says().anthropic(0) | {"content": blocks}) if seen.prompt == "blocks" else "<think>hm</think>\nAB"
    )
    assert [case["output"] for case in project.check()["cases"]] == ["AB", "AB"]


def test_a_refusal_is_an_output_like_any_other(project, server, api):
    project.suite(provider=api, samples=1)
    server.always(Says("", stop="refusal"))
    project.run("update")
    assert "refusal: true" in project.read("goldens/s/a.golden")
    server.always("Here you go")
    assert project.check(code=1).case()["reasons"][0] == "no longer a refusal"


def test_a_429_waits_as_asked_and_succeeds(project, server, api):
    checks_only(project, provider=api)
    times = []
    server.answer = lambda seen: (
        times.append(time.monotonic()) or ("ok" if seen.number else error(429, **{"Retry-After": 1}))
    )
    project.check()
    assert times[1] - times[0] >= 1


def test_a_429_that_asks_for_a_day_is_given_up(project, server, api):
    checks_only(project, provider=api)
    server.always(error(429, **{"Retry-After": 86400}))
    assert "86,400 s" in project.check(code=3).case()["reasons"][0]
    assert len(server.requests) == 1


def test_retry_after_in_each_form():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert retry_after({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}) == 0
    assert retry_after({"retry-after": "soon"}) is None


@pytest.mark.parametrize(("status", "attempts"), [(500, 4), (529, 4), (400, 1)])
def test_retries_are_bounded(project, server, status, attempts):
    checks_only(project, provider="openai:m")
    server.always(error(status, **{"Retry-After": 0}))
    project.check(code=3)
    assert len(server.requests) == attempts


@pytest.mark.parametrize(("answer", "most"), [(error(401), 8), (error(503, **{"Retry-After": 0}), 130)])
def test_a_bad_key_or_an_outage_stops_after_the_first_few(project, server, answer, most):
    checks_only(project, map(str, range(1000)), provider="openai:m")
    server.always(answer)
    report = project.check(code=3)
    assert len(server.requests) <= most
    assert report["summary"]["skipped"] > 900
    assert "were stopped" in report["reasons"][0]


def test_a_slow_server_times_out(project, server, api):
    project.write("snapgold.toml", "max_attempts = 1")
    checks_only(project, provider=api, timeout=0.2)
    release = threading.Event()
    server.answer = lambda seen: release.wait(60) and "late"
    assert "no reply within 0.2 s" in project.check(code=3).case()["reasons"][0]
    release.set()


def test_calls_run_at_the_concurrency_asked_for(project, server):
    checks_only(project, map(str, range(12)), provider="openai:m")
    together, active = threading.Barrier(4, timeout=60), threading.BoundedSemaphore(4)

    def answer(seen):
        if not active.acquire(blocking=False):
            return error(400, "too many at once")
        together.wait()
        active.release()
        return "ok"

    server.answer = answer
    assert project.check("--concurrency", "4")["summary"]["pass"] == 12


def test_under_429s_concurrency_backs_off_and_recovers(project, server):
    checks_only(project, map(str, range(260)), provider="openai:m")
    active, accepted, late_peak = [], [], []

    def answer(seen):
        with server.lock:
            if len(accepted) < 60 and len(active) >= 2:
                return error(429, **{"retry-after-ms": 20})
            active.append(seen)
            accepted.append(seen)
            late_peak.append(len(active))
        time.sleep(0.03)
        active.remove(seen)
        return "ok"

    server.answer = answer
    assert project.check("--concurrency", "16")["summary"]["pass"] == 260
    assert len(server.requests) - 260 < 70
    assert max(late_peak) > 4


BOT = """
import asyncio, time
def plain(request): return request["prompt"] + " on " + request["vars"]["plan"]
async def awaited(request):
    await asyncio.sleep(0)
    return {"id": request["id"]}
def raises(request): raise KeyError("oops")
def forgets(request): pass
def hangs(request): time.sleep(600)
"""


def test_python_functions(project):
    project.write("app/bot.py", BOT)
    names = ["plain", "awaited", "raises", "forgets", "hangs"]
    cases = [
        {"id": name, "input": "hi", "vars": {"plan": "pro"}, "options": {"provider": f"python:app.bot:{name}"}}
        for name in names
    ]
    cases[-1]["options"]["timeout"] = 0.2
    checks_only(project, cases)
    report = project.check(code=3, cwd="app")
    assert [case["output"] for case in report["cases"][:2]] == ["hi on pro", '{"id": "awaited"}']
    for name, words in {"raises": "KeyError: 'oops'", "forgets": "returned None", "hangs": "no reply within"}.items():
        assert words in report.case(name)["reasons"][0]
    assert "Did you mean `plain`" in project.refused("check", "s/plain", "--screen", "python:app.bot:plian")


def test_a_variable_that_only_code_reads_counts_for_changed(project):
    project.write("app/bot.py", BOT)
    settings = {"provider": "python:app.bot:plain", "depends_on": ["app/*.py"]}
    project.suite([{"id": "a", "input": "hi", "vars": {"plan": "pro"}}], **settings)
    project.run("update")
    project.suite([{"id": "a", "input": "hi", "vars": {"plan": "free"}}], **settings)
    assert project.check("--changed", code=1).statuses == {"a": "drift"}


def test_a_program_gets_json_and_no_shell(project):
    script = """import json, sys, time
request = json.load(sys.stdin)
if request["id"] == "fails": sys.exit("it broke")
if request["id"] == "hangs": time.sleep(600)
print(request["messages"][0]["content"], *sys.argv[1:])
"""
    project.write("bot.py", script)
    cases = [{"id": "ok", "input": "héllo"}, "fails", {"id": "hangs", "input": "x", "options": {"timeout": 0.5}}]
    checks_only(project, cases, provider=f'exec:"{sys.executable}" bot.py $HOME ; x')
    report = project.check(code=3, cwd="fixtures")
    assert report.case("ok")["output"].strip() == "héllo $HOME ; x"
    assert "exited with 1: it broke" in report.case("fails")["reasons"][0]
    assert "no reply within" in report.case("hangs")["reasons"][0]
    assert "cannot run `absent`" in project.refused("check", "--provider", "exec:absent")


@pytest.mark.parametrize(
    ("spec", "hint"),
    [("antropic:m", "Did you mean `anthropic`"), ("gpt-5", "anthropic:gpt-5"), ("openai:", "openai:NAME")],
)
def test_a_bad_spec_gets_a_suggestion(project, spec, hint):
    project.suite(provider=spec)
    assert hint in project.refused()


TOOLS = [{"name": "order", "description": "Looks one up", "input_schema": {"type": "object"}}]
SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}
CONVERSATION = [
    {"role": "user", "content": "Where are 1 and 2?"},
    {"role": "assistant", "content": "", "tool_calls": [{"name": "order", "arguments": {"n": n}} for n in (1, 2)]},
    {"role": "tool", "content": "shipped"},
    {"role": "tool", "content": {"state": "lost"}},
]


def test_a_conversation_with_tools_on_anthropics_wire(project, server):
    checks_only(
        project, [{"id": "a", "messages": CONVERSATION}], provider="anthropic:m", tools=TOOLS, output_schema=SCHEMA
    )
    server.always('{"ok": true}')
    project.check()
    body = server.requests[0].body
    assert (body["tools"], body["output_config"]) == (TOOLS, {"format": {"type": "json_schema", "schema": SCHEMA}})
    assert body["messages"][1:] == [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": f"toolu_{n}", "name": "order", "input": {"n": n}} for n in (1, 2)],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "toolu_1", "content": "shipped"},
                {"type": "tool_result", "tool_use_id": "toolu_2", "content": '{"state": "lost"}'},
            ],
        },
    ]


def test_a_conversation_with_tools_on_openais_wire(project, server):
    checks_only(
        project, [{"id": "a", "messages": CONVERSATION}], provider="openai:m", tools=TOOLS, output_schema=SCHEMA
    )
    server.always("{}")
    assert "output_schema" in project.check(code=1).case()["reasons"][0]
    body = server.requests[0].body
    function = {"name": "order", "description": "Looks one up", "parameters": {"type": "object"}}
    assert body["tools"] == [{"type": "function", "function": function}]
    assert body["response_format"] == {"type": "json_schema", "json_schema": {"name": "output", "schema": SCHEMA}}
    calls = [
        {"id": f"call_{n}", "type": "function", "function": {"name": "order", "arguments": json.dumps({"n": n})}}
        for n in (1, 2)
    ]
    assert body["messages"][1:] == [
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "content": "shipped", "tool_call_id": "call_1"},
        {"role": "tool", "content": '{"state": "lost"}', "tool_call_id": "call_2"},
    ]


def test_tool_calls_are_compared_without_ids_and_across_apis(project, server):
    project.suite(provider="anthropic:m", tools=TOOLS, samples=1)
    server.always(Says(calls=[("order", {"n": 1})]))
    project.run("update")
    assert "toolu" not in project.read("goldens/s/a.golden")
    project.check("--provider", "openai:m")
    server.always(Says(calls=[("order", {"n": 2})]))
    assert project.check("--provider", "openai:m", code=1).case()["reasons"] == ["$.tool_calls[0].arguments.n: 1 -> 2"]
    project.suite(provider="anthropic:m", samples=1)
    assert project.check("--offline", code=1).case()["reasons"] == ["the tools changed"]


def test_a_file_that_a_function_leaves_open_is_flushed_at_exit(project):
    project.write("bot.py", 'log = open("log.txt", "w")\ndef answer(request): return str(log.write("called"))\n')
    checks_only(project, provider="python:bot:answer")
    project.run("check", own_process=True)
    assert project.read("log.txt") == "called"
