"""An application behind an HTTP endpoint as the provider."""

import json
import time

import pytest
from model_server import Raw
from shop_model import answer_for, captured, orders, stored_bytes

TOKEN = "t0ken-of-the-shop-123"


def endpoint(project, server, cases=("a",), samples=1, **settings):
    settings = {"body": {"message": "{{ input }}"}, "answer": "$.reply.text", **settings}
    project.suite(cases, provider=f"{server.url}/chat?v=2", endpoint=settings, samples=samples)
    server.answer = lambda seen: Raw(200, {"reply": {"text": f"Got {seen.body['message']}"}, "id": seen.number})


def test_the_body_is_filled_as_data_and_the_answer_is_found_by_its_path(project, server):
    text = 'a "quoted"\nline with {{ braces }} and ${HOME}'
    body = {"message": "Say: {{ input }}", "user": {"age": "{{ age }}"}, "stream": False}
    endpoint(project, server, [{"id": "a", "input": text, "vars": {"age": 7}}], body=body)
    project.run("update")
    assert project.check().case()["output"] == f"Got Say: {text}"
    seen = server.requests[0]
    assert (seen.path, seen.body) == ("/chat?v=2", {"message": f"Say: {text}", "user": {"age": 7}, "stream": False})


def test_a_header_is_read_from_the_environment_and_never_kept(project, server):
    endpoint(project, server, headers={"X-Shop": "Bearer ${SHOP_PASS}"})
    assert "SHOP_PASS is not set" in project.refused("update")
    assert not server.requests
    server.answer = lambda seen: Raw(200, {"reply": {"text": f"Hello {seen.headers['x-shop']}"}})
    shown = project.run("update", env={"SHOP_PASS": TOKEN}).text
    assert server.requests[0].headers["x-shop"] == f"Bearer {TOKEN}"
    assert TOKEN not in shown + stored_bytes(project).decode("latin-1")


@pytest.mark.parametrize(
    ("answer", "reply", "output"),
    [
        ("", "Plain words.", "Plain words."),
        ("", {"a": 1}, '{"a": 1}'),
        ("$.a", {"a": {"b": 1}}, '{"b": 1}'),
        ("$.a[*]", {"a": ["x", "y"]}, '["x", "y"]'),
        ("$.t", 'data: {"t": "Hel"}\n\ndata: {"t": "lo"}\n\ndata: {"end": 1}\n\ndata: [DONE]\n\n', "Hello"),
        ("$.t", '{"t": "Hel"}\n{"t": "lo"}\n', "Hello"),
    ],
)
def test_what_the_output_is(project, server, answer, reply, output):
    endpoint(project, server, answer=answer)
    server.always(Raw(200, reply))
    assert project.check(code=1).case()["output"] == output


@pytest.mark.parametrize("reply", [{"reply": {}}, {"reply": {"text": None}}, "<html>", ""])
def test_a_path_that_matches_nothing_is_an_error(project, server, reply):
    endpoint(project, server)
    server.always(Raw(200, reply))
    assert "Check `answer` under `endpoint`" in project.run("update", code=3).text
    assert not project.goldens()


@pytest.mark.parametrize(
    ("status", "headers", "posts"),
    [
        (429, {"retry-after": 0}, 2),
        (503, {"retry-after": 0}, 2),
        *((each, {}, 1) for each in (408, 409, 500, 502, 503, 504)),
    ],
)
def test_a_post_is_repeated_only_where_nothing_was_done(project, server, status, headers, posts):
    endpoint(project, server)
    server.in_turn(Raw(status, "no", headers), Raw(200, {"reply": {"text": "Done."}}))
    project.run("update", code=0 if posts == 2 else 3)
    assert len(server.requests) == posts


def test_a_post_that_timed_out_is_not_repeated(project, server):
    project.suite(provider=f"{server.url}/chat", timeout=0.1, samples=1)
    server.answer = lambda seen: time.sleep(0.5) or Raw(200, "Late.")
    assert "It was not sent again" in project.run("update", code=3).text
    assert len(server.requests) == 1


def test_a_404_is_about_one_case(project, server):
    endpoint(project, server, ("a", "b", "c"))
    answer = server.answer
    server.answer = lambda seen: Raw(404, "no such user") if seen.body["message"] == "a" else answer(seen)
    project.run("update", "--concurrency", 1, code=3)
    assert {name for name in project.goldens() if name.endswith(".golden")} == {
        "goldens/s/b.golden",
        "goldens/s/c.golden",
    }


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ({"body": {"message": "{{ inptu }}"}}, (), "Did you mean `input`?"),
        ({"answer": "reply.text"}, (), "reply.text"),
        ({"anwser": "$.a"}, (), "anwser"),
        ({}, ("--model", "m"), "an endpoint chooses its own model"),
        ({}, ("--provider", "http://"), "not the address of a server"),
    ],
)
def test_mistakes_are_reported_before_any_post(project, server, settings, flags, message):
    endpoint(project, server, **settings)
    assert message in project.refused("check", *flags)
    assert not server.requests


def test_a_conversation_can_send_its_history_its_name_or_the_servers_own_id(project, server):
    body = {"message": "{{ input }}", "history": "{{ messages }}", "chat": "{{ conversation }}"}
    endpoint(
        project,
        server,
        [{"id": "a", "turns": ["one", "two"]}],
        2,
        body=body | {"last": "{{ previous.id | default('') }}"},
    )
    project.run("update", "--concurrency", 1)
    first, second, third, _ = (seen.body for seen in server.requests)
    assert [turn["content"] for turn in second["history"]] == ["one", "Got one", "two"]
    assert first["chat"] == second["chat"] != third["chat"]
    assert (first["last"], second["last"]) == ("", "0")


def test_captured_goldens_are_checked_against_an_endpoint_by_their_answers(shop, server):
    settings = {"endpoint": {"answer": "$.text"}, "checks": [{"tool_called": "refund"}]}
    captured(shop, "python:on_anthropic:plain", orders(41), **settings)
    shop.run("update")
    model, deployed = server.answer, ("--provider", f"{server.url}/chat")
    server.always(Raw(200, {"text": answer_for(41)}))
    case = shop.check(*deployed).case()
    assert (case["status"], case["unchecked"]) == ("pass", ['tool_called "refund"'])
    assert json.loads(server.requests[-1].content)["prompt"] == "Please refund order 41."
    shop.run("update", *deployed)
    assert "find_order" in shop.read("goldens/s/order-41.golden")
    server.always(Raw(200, {"text": answer_for(14)}))
    assert shop.check(*deployed, code=1).case()["status"] == "drift"
    server.answer = model
    shop.check()
    captured(shop, "python:on_anthropic:plain", [{"id": "order-41", "input": "Hello"}], **settings)
    server.always(Raw(200, {"text": answer_for(41)}))
    assert shop.check(*deployed, code=1).case()["status"] == "stale"
