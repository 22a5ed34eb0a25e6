"""The tool loop that snapgold runs, through each API. The server refuses a turn that lacks ids or thinking."""

import json
import time

import pytest
from model_server import Raw, Says
from trajectories import agent_row

TOOLS = [{"name": "find_order"}, {"name": "refund"}]
RESULTS = {"find_order": {"status": "paid"}, "refund": "refunded"}
LOOK = Says("Let me look.", calls=[("find_order", {"number": 41})])
REFUND = Says(calls=[("refund", {"number": 41})])
FUNCTIONS = """
import datetime, pathlib, time

def find_order(arguments):
    return {"number": arguments.pop("number"), "paid": datetime.date(2026, 3, 5)}

async def refund(arguments):
    with pathlib.Path(__file__).with_name("refunds.log").open("a") as log:
        log.write("refund\\n")

def broken(arguments):
    raise KeyError("stock")

def slow(arguments):
    time.sleep(2)
"""


@pytest.fixture
def agent(project, server):
    project.write("shop.py", FUNCTIONS)

    def write(provider="anthropic:m", **settings):
        project.suite(**{"provider": provider, "tools": TOOLS, "tool_results": RESULTS, "samples": 1, **settings})

    write()
    return write


def test_calls_are_answered_until_the_final_text(project, server, agent, api):
    agent(api)
    both = Says(thinking="Both at once.", calls=[("refund", {"number": 41}), ("find_order", {"number": 42})])
    server.in_turn(Says(LOOK.text, LOOK.calls, thinking="I need the order."), both, "On its way.")
    report = project.check(code=1)
    assert report["summary"]["calls"] == 3
    assert report.case()["replies"][0]["usage"] == {"input_tokens": 30, "output_tokens": 15}
    last = server.requests[-1].content.decode()
    assert last.index("paid") < last.index("refunded") < last.rindex("paid")

    project.run("update")
    assert len(server.requests) == 3
    assert project.read("goldens/s/a.golden").partition("\n---\n")[2] == (
        '- text: "Let me look."\n'
        '  call: find_order {"number": 41}\n'
        '  result: {"status": "paid"}\n'
        '- call: refund {"number": 41}\n'
        '  result: "refunded"\n'
        '  call: find_order {"number": 42}\n'
        '  result: {"status": "paid"}\n'
        "--- answer ---\n"
        "On its way.\n"
    )
    assert "I need the order" not in json.dumps(report)


def test_a_function_gets_the_arguments_and_is_not_run_again_by_a_retry(project, server, agent):
    agent(tool_results={"find_order": "python:shop:find_order", "refund": "python:shop:refund"})
    server.in_turn(LOOK, REFUND, Raw(500, {}, {"retry-after": "0"}), "Done.")
    project.run("update")
    assert project.read("refunds.log") == "refund\n"
    golden = project.read("goldens/s/a.golden")
    assert 'call: find_order {"number": 41}\n  result: {"number": 41, "paid": "2026-03-05"}' in golden


def test_results_merge_by_key_and_count_towards_the_hash(project, server, agent):
    server.answer = lambda seen: (
        "Done." if len(seen.body["messages"]) > 3 else [LOOK, REFUND][len(seen.body["messages"]) // 2]
    )
    project.run("update")
    agent(cases=[{"id": "a", "input": "a", "options": {"tool_results": {"find_order": "lost"}}}])
    case = project.check(code=1).case()
    assert (case["status"], case["reasons"][0]) == ("stale", "the tool results changed")
    assert [step["tool_calls"][0]["result"] for step in case["replies"][0]["output"]["steps"]] == ["lost", "refunded"]
    assert "tool results" in project.run("diff").out


def test_a_tool_with_no_result_fails_before_any_call_of_its_turn_is_run(project, server, agent):
    agent(tool_results={"refund": "python:shop:refund"})
    server.always(Says(calls=[("refund", {}), ("delete_account", {})]))
    case = project.check(code=1).case()
    assert case["status"] == "fail"
    assert "`delete_account`, and `tool_results` has no result for it" in case["reasons"][0]
    project.run("update", "--force", code=1)
    assert not project.goldens()
    assert not (project.root / "refunds.log").exists()


def test_max_steps_counts_model_turns_and_can_be_raised_before_an_update(project, server, agent):
    agent(max_steps=2)
    server.in_turn(LOOK, REFUND, "Done.")
    case = project.check(code=1).case()
    assert (case["status"], len(server.requests)) == ("fail", 2)
    assert "still calling tools after 2 turns" in case["reasons"][0]
    agent(max_steps=3)
    server.in_turn(LOOK, REFUND, "Done.")
    project.run("update")


def test_an_endless_loop_stops_at_ten_turns(project, server, agent):
    server.always(LOOK)
    assert project.check(code=1).statuses == {"a": "fail"}
    assert len(server.requests) == 10


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("broken", "the tool `find_order` raised KeyError: 'stock'"),
        ("slow", "used up its 1 s in the tool `find_order`"),
    ],
)
def test_a_tool_that_breaks_or_hangs_is_an_error(project, server, agent, function, message):
    agent(tool_results={"find_order": f"python:shop:{function}"}, timeout=1)
    server.always(LOOK)
    assert message in project.run("update", code=3).text


def test_the_timeout_is_for_all_turns_together(project, server, agent):
    project.write("snapgold.toml", "max_attempts = 1")
    agent(timeout=1)
    server.answer = lambda seen: time.sleep(0.4) or LOOK
    assert "timeout" in project.run("update", code=3).text
    assert len(server.requests) <= 3


def test_the_budget_stops_a_loop_between_two_turns(project, server, agent):
    project.write("snapgold.toml", "[prices]\nm = {input = 0, output = 1000}")
    agent(params={"max_tokens": 5})
    server.always(LOOK)
    report = project.check("--budget", "0.016", code=1)
    assert (len(server.requests), report["spend"]["dollars"]) == (3, pytest.approx(0.015))
    assert report.case()["output"] is None


def test_a_recording_of_a_loop_replays_without_it(project, server, agent):
    server.in_turn(LOOK, REFUND, "Done.")
    project.run("update", "--record", "loop.jsonl")
    assert project.check("--provider", "replay:loop.jsonl")["summary"]["calls"] == 1
    project.replies(a=agent_row("find_order"))
    assert project.check("--provider", "replay:replies.jsonl", code=1).statuses == {"a": "drift"}


def test_a_dry_run_counts_the_turns_of_the_golden(project, server, agent):
    server.in_turn(LOOK, LOOK, REFUND, "Done.")
    project.run("update")
    assert "Dry run: 4 calls" in project.run("check", "--dry-run").text


def test_what_cannot_work_is_refused_before_any_call(project, server, agent):
    assert "without --batch" in project.refused("check", "--batch")
    agent(tool_results={"refund": "python:shop:refnd"})
    assert "has no function `refnd`" in project.refused()
    agent(tool_results={"refund": "python:shop"})
    assert "MODULE:FUNCTION" in project.refused("check", "--offline")
    assert not server.requests


def test_offline_runs_no_tool(project, server, agent):
    agent(tool_results={"refund": "python:shop:refund"})
    server.in_turn(REFUND, "Done.")
    project.run("update")
    project.write("shop.py", "raise SystemExit('imported')")
    assert project.check("--offline").code == 0
