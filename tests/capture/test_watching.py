"""Code that is hard to watch: its keys, its failures, its threads, its spending, and calls that go unseen."""

import json
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import httpx
import httpx2
import pytest
from model_server import Raw, refused
from shop_model import calling, captured, orders, steps_of, stored_bytes
from vendor_replies import Says

KEY = "sk-only-in-the-code-123456"
ASK = """
import json, os, sys, httpx2

def ask(text, url=None, headers={}, **more):
    body = {"model": "house-model", "messages": [{"role": "user", "content": text}], **more}
    url = url or os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return httpx2.post(url, json=body, headers=headers).json()["choices"][0]["message"]["content"]
"""
AS_PROGRAM = '\nif __name__ == "__main__":\n    print(answer(json.load(sys.stdin)))\n'
FUNCTION, PROGRAM = "python:app:answer", f"exec:{sys.executable} app.py"
both_ways = pytest.mark.parametrize("provider", [FUNCTION, PROGRAM], ids=["function", "program"])


def application(project, source, provider=FUNCTION, cases=("a",), **settings):
    """`source` defines `answer`, and may call `ask`."""
    project.write("app.py", ASK + textwrap.dedent(source) + AS_PROGRAM)
    captured(project, provider, cases, **settings)


@both_ways
@pytest.mark.parametrize("carried", ['headers={"authorization": "Bearer " + KEY}', 'headers={"x-goog-api-key": KEY}'])
def test_no_key_is_stored_or_shown(project, server, provider, carried):
    application(project, f"KEY = {KEY!r}\ndef answer(request): return ask('My key is ' + KEY, {carried})", provider)
    shown = project.run("update", "--record", "replies.jsonl").text
    server.always(refused(f"Incorrect API key: {KEY}", 401))
    shown += project.run("check", "--json", "-", code=3).text
    assert b"[REDACTED]" in stored_bytes(project)
    assert KEY not in stored_bytes(project).decode("latin-1") + project.read("replies.jsonl") + shown


def test_redact_applies_to_the_captured_prompt(project, server):
    application(project, "def answer(request): return ask('Write to ann@example.com')", redact=["email"])
    project.run("update")
    project.check()
    assert b"ann@example.com" not in stored_bytes(project)


def test_a_function_that_makes_no_call_is_an_error_with_the_likely_causes(project, server):
    application(project, "def answer(request): return 'From the cache.'")
    shown = project.run("update", code=3).text
    assert "no model call was captured" in shown
    assert "answered from a cache" in shown
    assert not project.goldens()


def test_a_program_with_its_own_address_is_told_which_variables_to_read(project, server):
    application(project, f"def answer(request): return ask('Hi', '{server.url}/v1/chat/completions')", PROGRAM)
    assert "must take its base URL from ANTHROPIC_BASE_URL or OPENAI_BASE_URL" in project.run("update", code=3).text


def test_a_program_with_no_server_in_its_environment_is_told_so(project):
    application(project, "def answer(request): return 'Hi'", PROGRAM)
    unset = dict.fromkeys(name for name in project.env if name.endswith(("_KEY", "_URL", "_BASE", "_RUNTIME")))
    assert "The environment names no model server" in project.run("update", code=3, env=unset).text


@both_ways
def test_an_outage_that_the_code_turns_into_an_apology_is_no_golden(project, server, provider):
    source = """
        def answer(request):
            try:
                return ask("Hi")
            except KeyError:
                return "Sorry, try again later."
    """
    application(project, source, provider)
    server.always(refused("overloaded", 529))
    assert "the code's model call failed" in project.run("update", code=3).text
    assert not project.goldens()


def test_a_call_that_the_client_retries_is_one_step(shop, server):
    captured(shop, "python:on_anthropic:plain", samples=1)
    answer = server.answer
    server.answer = lambda seen: Raw(429, {}, {"retry-after-ms": "1"}) if seen.number == 1 else answer(seen)
    report = shop.check(code=1)
    assert [name for name, *_ in steps_of(report.case())] == ["find_order", "refund"]
    assert (len(server.requests), report["spend"]["calls"]) == (4, 3)


def test_a_cut_off_reply_is_no_golden(project, server):
    application(project, "def answer(request): return ask('Hi')")
    server.always(Says("Half a", stop="max_tokens"))
    assert "cut off" in project.run("update", code=None).text
    assert not project.goldens()


@pytest.mark.parametrize("start", ["POOL.submit(ask, text).result()", "in_a_thread(text)"])
def test_calls_from_the_codes_own_threads_go_to_their_case(project, server, start):
    source = f"""
        from concurrent.futures import ThreadPoolExecutor
        from threading import Thread
        POOL = ThreadPoolExecutor(2)

        def in_a_thread(text):
            thread = Thread(target=ask, args=(text,))
            thread.start()
            thread.join()

        def answer(request):
            text = request["prompt"]
            {start}
            return ask("Thanks")
    """
    application(project, source, cases=list("abcdef"))
    for case in project.check(code=1)["cases"]:
        assert [step["text"] for step in case["replies"][0]["output"]["steps"]] == [f"You said: {case['id']}"]


def test_a_programs_address_leads_only_to_the_server_and_ends_with_the_run(project, server):
    source = """
        def answer(request):
            base = os.environ["OPENAI_BASE_URL"]
            unknown = httpx2.post(base.rpartition("/")[0] + "/chat/completions", json={})
            return json.dumps([ask("Hi"), base, unknown.status_code])
    """
    application(project, source, PROGRAM, samples=1)
    _, base, status = json.loads(project.check(code=1).case()["output"])
    assert base.startswith("http://127.0.0.1:")
    assert (status, [seen.path for seen in server.requests]) == (404, ["/v1/chat/completions"])
    with pytest.raises(httpx2.ConnectError):
        httpx2.post(f"{base}/chat/completions", trust_env=False)


@pytest.mark.parametrize("body", ["return ask('Hi')", "ask('Hi'); raise ValueError('broken')"])
def test_no_hook_is_left_behind(project, server, body):
    def hooked():
        clients = (httpx.Client, httpx.AsyncClient, httpx2.Client, httpx2.AsyncClient)
        others = [aiohttp.ClientSession._request, threading.Thread.start, ThreadPoolExecutor.submit]
        return [client.send for client in clients] + others

    before, during = hooked(), []
    server.answer = lambda seen: during.extend(hooked()) or "Hello."
    application(project, f"def answer(request): {body}")
    project.run("update", code=None)
    assert not set(during) & set(before)
    assert hooked() == before


def test_the_calls_are_priced_and_held_to_the_budget(shop, server):
    shop.write("snapgold.toml", "[prices]\nhouse-model = {input = 0, output = 1000}\n")
    captured(shop, "python:on_anthropic:plain", orders(41, 42), samples=1)
    assert shop.check(code=1)["spend"]["dollars"] == pytest.approx(6 * 0.005)

    server.requests.clear()
    server.answer = calling(*["find_order"] * 100)
    # Each call may cost 0.2 dollars, and does cost 0.005.
    assert "past its budget of $0.25" in shop.run("check", "--budget", "0.25", code=None).text
    assert 0 < len(server.requests) <= 11


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ({"provider": "anthropic:m", "capture": True}, (), "`capture` watches your own code"),
        (
            {"provider": FUNCTION, "capture": True, "tool_results": {"a": 1}, "tools": [{"name": "a"}]},
            (),
            "runs the tools",
        ),
        ({"provider": FUNCTION}, ("--model", "m"), "Set `capture: true`"),
        ({"provider": "anthropic:m"}, ("--model", " "), "it is empty"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_call(project, settings, flags, message):
    application(project, "def answer(request): return ask('Hi')")
    project.suite(**settings)
    assert message in project.refused("check", *flags)


def test_another_model_of_the_same_provider_is_checked_and_approved_as_seen(project, server, api):
    project.suite(provider=api, samples=1)
    server.answer = lambda seen: f"An answer of {seen.body['model']}"
    project.run("update")
    assert "snapgold update s --model next" in project.check("s", "--model", "next", code=1).text
    project.run("update", "--model", "next")
    assert len(server.requests) == 2
    assert "An answer of next" in project.read("goldens/s/a.golden")
