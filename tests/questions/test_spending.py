"""What `blame`, `coverage` and `matrix` have in common: they spend money with care, and approve nothing."""

import signal
import threading

import pytest
from workspace import finish

OWN_FIELDS = {"blame": "cases", "coverage": "sentences", "matrix": "candidates"}


@pytest.fixture(params=OWN_FIELDS)
def question(request, desk):
    if request.param == "blame":
        desk.edit("Be friendly.", "Be kind.", "30 days", "60 days")
    return (request.param, *(("--model", "wrong", "--model", "wordy") if request.param == "matrix" else ()))


def test_a_dry_run_calls_nothing(project, server, question):
    calls = len(server.requests)
    assert "Nothing was called" in project.run(*question, "--dry-run").out
    assert len(server.requests) == calls


def test_nothing_is_written_and_nothing_drawn_can_be_approved(project, desk, question):
    goldens, prompt = project.goldens(), project.read("prompts/p.md")
    project.run(*question, "--markdown", "answer.md", "--json", "answer.json")
    assert project.read("answer.md").startswith(f"## snapgold {question[0]}")
    assert project.run("update", "--from", "answer.json", code=None).code != 0
    desk.server.always("")
    project.run("update", code=None)
    assert (project.goldens(), project.read("prompts/p.md")) == (goldens, prompt)


def test_a_spent_budget_gives_a_partial_answer_that_the_next_run_finishes(desk, question):
    desk.configure(params={"max_tokens": 1000})
    partial, paid = desk.calls_of(*question, "--budget", "0.02", code=3)
    assert partial["partial"]
    assert "PARTIAL" in partial.text
    assert 0 < partial["spend"]["dollars"] <= 0.02
    whole, rest = desk.calls_of(*question)
    assert not whole["partial"]
    assert f"resumed with {len(paid)} saved replies" in whole["notes"]
    assert whole[OWN_FIELDS[question[0]]]
    assert len(rest) < len(desk.calls_of(*question)[1])


def test_ctrl_c_keeps_the_replies_that_were_paid_for(project, server, desk, question):
    first, reached, released = len(server.requests), threading.Event(), threading.Event()

    def answer(seen):
        if seen.number == first + 3:
            reached.set()
            released.wait(60)
        return desk.answer(seen)

    server.answer = answer
    process = project.start(*question)
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    code, out, _ = finish(process)
    released.set()
    assert (code, b"PARTIAL" in out) == (3, True)
    assert "resumed with 3 saved replies" in project.report(*question)["notes"]


@pytest.mark.parametrize("command", ["blame", "coverage"])
def test_a_recording_says_why_it_cannot_be_asked(shop, command):
    shop.suite(system_text="Be brief.")
    shop.replies(a="Hello")
    shop.run("update")
    assert "a recording cannot answer another prompt" in shop.refused(command)
