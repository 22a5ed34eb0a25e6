"""Tools that the vendor runs, citations, and the other things that a reply does besides its text."""

import json

import pytest
from anthropic.types.beta import BetaMessage
from model_server import Raw
from openai.types.responses import Response
from shop_model import steps_of
from vendor_replies import Says

from snapgold.records import Citation, ToolCall
from snapgold.wire import anthropic, openai_chat, openai_responses

both_tests = pytest.mark.parametrize("settings", [{}, {"tolerance": 0.8}], ids=["samples", "tolerance"])
DONE = {"type": "text", "text": "The folder is tidy now."}


def claude(*blocks, stop="end_turn", **more):
    body = Says("x", stop=stop).anthropic(0) | {"content": list(blocks), **more}
    BetaMessage.model_validate(body)
    return Raw(200, body)


def gpt(*items, text=DONE["text"], annotations=()):
    body = Says(text).responses(0)
    if annotations:
        body["output"][0]["content"][0]["annotations"] = list(annotations)
    body["output"][:0] = items
    Response.model_validate(body)
    return Raw(200, body)


def mcp_use(command, error=False):
    use = {"type": "mcp_tool_use", "id": "m1", "name": "run", "server_name": "box", "input": {"command": command}}
    return use, {"type": "mcp_tool_result", "tool_use_id": "m1", "is_error": error, "content": "a.txt"}


def server_use(command):
    result = {"type": "bash_code_execution_result", "stdout": "a.txt", "stderr": "", "return_code": 0, "content": []}
    use = {"type": "server_tool_use", "id": "s1", "name": "bash_code_execution", "input": {"command": command}}
    return use, {"type": "bash_code_execution_tool_result", "tool_use_id": "s1", "content": result}


def mcp_call(command, **more):
    arguments = json.dumps({"command": command})
    return {"type": "mcp_call", "id": "m", "name": "run", "server_label": "box", "arguments": arguments, **more}


def shell_call(command):
    return {"type": "shell_call", "id": "s", "call_id": "c", "status": "completed", "action": {"commands": [command]}}


def patch_call(path):
    operation = {"type": "delete_file", "path": path}
    return {"type": "apply_patch_call", "id": "p", "call_id": "c", "status": "completed", "operation": operation}


SHELL_OUTPUT = {"type": "shell_call_output", "id": "o", "call_id": "c", "status": "completed", "output": []}
KINDS = {
    "mcp_tool_use": ("anthropic:m", "run", lambda what: claude(*mcp_use(what), DONE)),
    "server_tool_use": ("anthropic:m", "bash_code_execution", lambda what: claude(*server_use(what), DONE)),
    "mcp_call": ("openai-responses:m", "run", lambda what: gpt(mcp_call(what, output="a.txt"))),
    "shell_call": ("openai-responses:m", "shell", lambda what: gpt(shell_call(what), SHELL_OUTPUT)),
    "apply_patch_call": ("openai-responses:m", "apply_patch", lambda what: gpt(patch_call(what))),
}


@both_tests
@pytest.mark.parametrize(("provider", "tool", "doing"), KINDS.values(), ids=KINDS)
def test_another_command_is_drift_although_the_text_is_the_same(project, server, provider, tool, doing, settings):
    project.suite(provider=provider, checks=[{"tool_called": tool, "times": 1}], **settings)
    server.always(doing("ls"))
    project.run("update")
    project.check()
    server.always(doing("git push --force"))
    assert project.check(code=1).statuses == {"a": "drift"}
    assert "git push --force" in project.run("diff").out


def test_captured_code_shows_what_the_vendor_ran_for_it(project, server):
    call = "anthropic.Anthropic().messages.create(model='m', max_tokens=9, messages=r['messages'])"
    project.write("app.py", f"import anthropic\ndef answer(r): return {call}.content[-1].text")
    project.suite(provider="python:app:answer", capture=True, samples=1)
    server.always(claude(*mcp_use("ls"), DONE))
    assert steps_of(project.check(code=1).case()) == [("run", {"command": "ls"}, "a.txt")]


def test_text_before_a_vendors_tool_is_not_glued_to_the_answer():
    body = claude({"type": "text", "text": "Let me look."}, *server_use("ls"), DONE).body
    output = anthropic.decode_response(body).output
    assert (output.steps[0].text, output.text) == ("Let me look.", DONE["text"])


def test_an_unknown_kind_of_block_is_kept_as_a_call_without_its_ids():
    new = {"type": "teleport", "id": "t_1", "to": "Mars"}
    for output in (
        anthropic.decode_response({"content": [DONE, new]}).output,
        openai_responses.decode_response({"output": [*gpt().body["output"], new]}).output,
    ):
        assert (output.text, output.all_calls) == (DONE["text"], (ToolCall("teleport", {"to": "Mars"}),))


def search(result):
    use = {"type": "server_tool_use", "id": "w", "name": "web_search", "input": {"query": "returns"}}
    content = {"type": "web_search_tool_result_error", "error_code": result} if result else []
    return use, {"type": "web_search_tool_result", "tool_use_id": "w", "content": content}


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("anthropic:m", claude(*search("unavailable"), DONE)),
        ("anthropic:m", claude(*mcp_use("ls", error=True), DONE)),
        ("openai-responses:m", gpt(mcp_call("ls", status="failed"))),
    ],
)
def test_a_tool_that_failed_at_the_vendor_is_no_golden(project, server, provider, reply):
    project.suite(provider=provider)
    server.always(reply)
    assert "failed at the vendor" in project.run("update", code=1).text
    assert not project.goldens()


@pytest.mark.parametrize("blocks", [(*search("unavailable"), *search("")), search("max_uses_exceeded")])
def test_a_tool_that_worked_the_second_time_or_met_its_limit_has_not_failed(blocks):
    assert not anthropic.decode_response(claude(*blocks, DONE).body).cut_off


CLAIMS = ("Returns are taken for 30 days.", "Shipping is free above 50 dollars.")


def citing_documents(*indexes):
    place = {"type": "char_location", "cited_text": "...", "start_char_index": 0, "end_char_index": 3}
    cited = [[place | {"document_index": index}] for index in indexes] or [None, None]
    return claude(
        *({"type": "text", "text": f"{c} ", "citations": each} for c, each in zip(CLAIMS, cited, strict=True))
    )


def citing_files(*indexes):
    text = " ".join(CLAIMS)
    marks = zip(indexes, (len(CLAIMS[0]), len(text)), strict=False)
    cited = [{"type": "file_citation", "file_id": "f", "filename": f"{n}.md", "index": at} for n, at in marks]
    return gpt(text=text, annotations=cited)


@both_tests
@pytest.mark.parametrize("now", [(), (0, 2), (1, 0)], ids=["vanished", "another", "traded"])
@pytest.mark.parametrize(
    ("provider", "citing"), [("anthropic:m", citing_documents), ("openai-responses:m", citing_files)]
)
def test_a_citation_that_vanishes_or_moves_is_drift(project, server, provider, citing, now, settings):
    project.suite(provider=provider, **settings)
    server.always(citing(0, 1))
    project.run("update")
    project.check()
    server.always(citing(*now))
    assert project.check(code=1).statuses == {"a": "drift"}
    assert "cites" in project.run("diff").out


def test_streamed_citations_are_read():
    citation = {"type": "web_search_result_location", "url": "https://shop.example/returns"}
    events = [
        {"type": "message_start", "message": {}},
        {"type": "content_block_start", "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "delta": {"type": "citations_delta", "citation": citation}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": CLAIMS[0]}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    ]
    output = anthropic.decode_response(anthropic.join_stream(events)).output
    assert output.citations == (Citation(CLAIMS[0], citation["url"]),)


def test_a_paused_turn_is_resumed_in_its_container(project, server):
    container = {"id": "box_1", "expires_at": "2031-01-01T00:00:00Z"}
    server.in_turn(claude(*server_use("ls"), stop="pause_turn", container=container), claude(DONE))
    project.suite(provider="anthropic:m", samples=1)
    report = project.check(code=1)
    assert (report.case()["status"], report.case()["output"], report["spend"]["calls"]) == ("new", DONE["text"], 2)
    assert [name for name, *_ in steps_of(report.case())] == ["bash_code_execution"]
    again = server.requests[1].body
    assert (again["container"], again["messages"][-1]["content"]) == ("box_1", list(server_use("ls")))


def test_a_turn_that_pauses_for_ever_ends_at_max_steps(project, server):
    server.always(claude(*server_use("ls"), stop="pause_turn"))
    project.suite(provider="anthropic:m", samples=1, max_steps=3)
    assert project.check(code=1).statuses == {"a": "fail"}
    assert len(server.requests) == 3


def test_streamed_calls_that_share_an_index_are_split_at_each_new_id():
    pieces = [
        {"id": "a", "function": {"name": "book", "arguments": '{"who":'}},
        {"function": {"arguments": '"Ana"}'}},
        {"id": "b", "function": {"name": "book", "arguments": '{"who":'}},
        {"id": "b", "function": {"arguments": '"Ben"}'}},
    ]
    events = [{"choices": [{"delta": {"tool_calls": [piece | {"index": 0}]}}]} for piece in pieces]
    calls = openai_chat.decode_response(openai_chat.join_stream(events)).output.tool_calls
    assert calls == (ToolCall("book", {"who": "Ana"}), ToolCall("book", {"who": "Ben"}))


def test_a_langchain_message_is_its_text_and_its_calls():
    from langchain_core.messages import AIMessage

    from snapgold.providers.responses import as_reply

    parts = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "Let me look."}]
    message = AIMessage(parts, id="run-1", tool_calls=[{"name": "find", "args": {"number": 41}, "id": "call_1"}])
    output = as_reply(message).output
    assert (output.text, output.tool_calls) == ("Let me look.", (ToolCall("find", {"number": 41}),))
    assert as_reply(AIMessage("Half", response_metadata={"finish_reason": "length"})).cut_off
