"""`review`, through a real pseudo-terminal."""

import pytest
from changed import HOSTILE, changed, shifted
from model_server import Says
from pytest_workspace import DENIED
from terminal import Terminal

pytest_plugins = ["pytest_workspace"]


def golden(project, case_id):
    return project.read(f"goldens/s/{case_id}.golden").partition("\n---\n")[2].strip()


def test_worst_first_and_each_decision_is_saved_at_once(project, server):
    project.suite(["mild", "worst", "middle", "fine"], provider="openai:m", system_text="Be brief.", samples=1)
    server.always("a b c d")
    project.run("update")
    project.suite(["mild", "worst", "middle", "fine"], provider="openai:m", system_text="Be wordy.", samples=1)
    server.answer = lambda seen: {"mild": "a b c x", "worst": "w x y z", "middle": "a b x y"}.get(
        seen.prompt, "a b c d"
    )
    project.check(code=1)
    server.always("never shown")
    with Terminal(project, "review", env={"NO_COLOR": "1"}) as terminal:
        screen = terminal.shows("1 of 4")
        for part in ("input  worst", "the system prompt changed", "[-brief-]{+wordy+}", "[-a b c d-]{+w x y z+}"):
            assert part in screen
        terminal.press("a", "s/middle")
        assert golden(project, "worst") == "w x y z"
        terminal.press("r", "s/mild")
        terminal.press("s", "1 accepted, 1 rejected, 1 skipped")
    assert (golden(project, "middle"), golden(project, "mild"), len(server.requests)) == ("a b c d", "a b c d", 8)
    assert project.report("diff").statuses == {"mild": "stale", "fine": "stale"}
    with Terminal(project, "review") as terminal:
        terminal.shows("1 of 2")
        terminal.press("A", "done")
        assert terminal.ends("q") == 0
        assert "1 new or stale case without an output" in terminal.text
    assert golden(project, "mild") == "a b c x"


def test_undo_restores_every_byte_and_what_waited(project):
    changed(project, {"a": ["1", "2", "3"]}, {"a": ["1", "2", "3"]}, code=0, samples=3, system_text="old")
    project.write("goldens/s/a.golden", "\ufeff" + project.read("goldens/s/a.golden").replace("\n", "\r\n"))
    project.suite(["a", "b"], samples=3, system_text="new")
    project.replies(a=["4", "5", "6"], b=["7", "8", "9"])
    project.check(code=1)
    before = project.goldens()
    with Terminal(project, "review") as terminal:
        terminal.shows("1 of 2")
        terminal.press("u", "nothing to undo")
        terminal.press("A", "2 accepted")
        assert not {name for name in before if name.endswith(".json")} & project.goldens().keys()
        terminal.press("u", "1 of 2")
        assert project.goldens() == before
        terminal.press("R", "2 rejected")
        terminal.press("u", "1 of 2")
        assert terminal.ends("\x03") == 0
        assert b"\x1b[?1049l" in terminal.raw
    assert "2 as shown before" in project.run("update").out


def test_broken_checks_need_force_and_a_cut_off_reply_is_never_accepted(project, server):
    project.suite(["bad", "cut", "good"], provider="openai:m", checks=[{"not_contains": "oops"}])
    server.answer = lambda seen: {"bad": "oops", "cut": Says("half", stop="max_tokens"), "good": "fine"}[seen.prompt]
    project.check(code=1)
    with Terminal(project, "review") as terminal:
        terminal.shows("s/bad")
        terminal.press("a", "Press f")
        assert project.goldens() == {}
        terminal.press("A", "2 cases not accepted")
        assert [name for name in project.goldens() if name.endswith(".golden")] == ["goldens/s/good.golden"]
        terminal.press("f", "s/cut")
        terminal.press("f", "can never be a golden")
        terminal.press("u", "s/bad")
    with Terminal(project, "review", "--force") as terminal:
        terminal.shows("s/bad")
        terminal.press("A", "1 case not accepted")
    assert project.check(code=1).statuses == {"bad": "known", "cut": "fail", "good": "pass"}


def test_a_golden_that_changes_during_the_review_is_left_alone(project):
    changed(project, {"a": "one", "b": "two"}, {"a": "uno", "b": "dos"})
    with Terminal(project, "review") as terminal:
        terminal.shows("s/a")
        terminal.press("a", "s/b")
        project.replies(a="theirs", b="theirs")
        project.run("update", "--fresh")
        terminal.press("a", "changed during this review")
        terminal.press("u", "changed after it was accepted")
    assert (golden(project, "a"), golden(project, "b")) == ("theirs", "theirs")


def test_another_providers_outputs_need_the_same_flag(project):
    project.replies(file="other.jsonl", a="uno")
    changed(project, {"a": "one"}, {}, "--provider", "replay:other.jsonl")
    with Terminal(project, "review") as terminal:
        assert terminal.ends() == 0
        assert b"needs --provider replay:other.jsonl" in terminal.raw
    with Terminal(project, "review", "--provider", "replay:other.jsonl") as terminal:
        terminal.shows("1 of 1")
        terminal.press("a", "1 accepted")
    assert golden(project, "a") == "uno"


def test_a_shifted_suite_is_accepted_whole(project):
    shifted(project)
    with Terminal(project, "review") as terminal:
        terminal.shows("1 of 30")
        terminal.press("A", "30 accepted")
    project.check()


@pytest.mark.parametrize("term", ["xterm-256color", "dumb"])
def test_a_long_hostile_output_scrolls_and_stays_text(project, term):
    changed(project, {"a": "x"}, {"a": HOSTILE + "".join(f"\nline {number}" for number in range(100))})
    with Terminal(project, "review", size=(24, 60), env={"TERM": term}) as terminal:
        assert "\\x1b[31m \\x00" in terminal.shows("lines 1-")
        terminal.press("\x1b[B", "lines 2-")
        terminal.press(" " * 9, "is cut")
        terminal.press("e" + " " * 9, "line 99")
        terminal.press("d", "golden")
        assert terminal.ends("q") == 0
        assert (b"\x1b" in terminal.raw) == (term != "dumb")


def test_without_a_terminal_it_names_the_scriptable_route(project):
    assert "snapgold update SUITE/ID" in project.refused("review")


def test_the_results_of_pytest_tests_are_reviewed_too(app):
    app.tests("def test_it(golden): assert SAID == golden(prompt=os.environ.get('ASKED', 'Be brief.'))")
    app.record(passed=1)
    app.pytest(said=DENIED, env={"ASKED": "Be wordy."}, failed=1)
    before = app.goldens()
    assert "snapgold pytest: FAIL" in app.run("report", "--markdown", "-", code=1).out
    with Terminal(app, "review", env={"NO_COLOR": "1"}) as terminal:
        assert "[-brief-]{+wordy+}" in terminal.shows("_pytest/")
        terminal.press("a", "1 accepted")
        terminal.press("u", "1 of 1")
        assert app.goldens() == before
        terminal.press("a", "1 accepted")
    app.pytest(said=DENIED, env={"ASKED": "Be wordy."}, passed=1)
