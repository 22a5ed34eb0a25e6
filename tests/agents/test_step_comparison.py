"""Steps at a fixed tolerance, and their diff."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trajectories import agent_row, agent_run

from snapgold import Output, Step, ToolCall
from snapgold.reports.diff.steps import step_rows
from snapgold.reports.diff.words import marked
from snapgold.scoring.compare import compare
from snapgold.scoring.normalise import READY_MADE, Mask
from snapgold.scoring.rules import PathRule, Rules
from snapgold.scoring.trajectory.align import align_steps

FIND, REFUND = ("find", {"order": 41}), ("refund", {"order": 41, "amount": 30})
NOTE = "the parcel of this customer was lost on its way to the depot in Leeds"
DATE_MASK = Mask(READY_MADE["date"], "<date>")


@pytest.mark.parametrize(
    ("before", "after", "rules"),
    [
        ([[FIND, "policy"]], [["policy", FIND]], Rules(method="exact")),
        ([ToolCall("find", {}, "paid")], [ToolCall("find", {}, "shipped")], Rules(method="exact")),
        ([("log", {"note": NOTE})], [("log", {"note": NOTE + " today"})], Rules()),
        ([("log", {"on": "2026-01-02"})], [("log", {"on": "2026-03-04"})], Rules(masks=(DATE_MASK,))),
        ([("log", {"key": "a"})], [("log", {"key": "b"})], Rules(ignore=("$..key",))),
        ([("log", {"key": "a"})], [("log", {"key": "b"})], Rules(ignore=("$.steps[*].tool_calls[*].arguments.key",))),
        ([FIND, "think"], ["think", "think", FIND], Rules(ignore=("$.tool_calls[?@.name == 'think']",))),
        ([FIND], [REFUND], Rules(ignore=("$.tool_calls",))),
        ([("log", {"ids": [1, 2]})], [("log", {"ids": [2, 1]})], Rules(unordered=True)),
        ([("pay", {"n": 1})], [("pay", {"n": 1.2})], Rules(paths=(("$..n", PathRule(numeric_tolerance=0.5)),))),
    ],
)
def test_differences_that_do_not_count(before, after, rules):
    assert compare(agent_run(*before), agent_run(*after), rules).passed


@pytest.mark.parametrize(
    ("after", "reasons"),
    [
        ([FIND, REFUND, REFUND], ['step 3 now calls refund({"order": 41, "amount": 30})']),
        ([FIND, [REFUND, REFUND]], ['step 2 now calls refund({"order": 41, "amount": 30})']),
        ([REFUND], ['step 1 no longer calls find({"order": 41})']),
        ([FIND, ("refund", {"order": 41, "amount": 300})], ["step 2, refund: amount: 30 -> 300"]),
    ],
)
def test_no_tolerance_excuses_another_call(project, after, reasons):
    project.suite(tolerance=0)
    project.replies(a=agent_row(FIND, REFUND))
    project.run("update")
    project.replies(a=agent_row(*after))
    case = project.check(code=1).case()
    assert (case["status"], case["reasons"]) == ("drift", reasons)


def test_the_order_of_steps_counts_even_where_lists_are_unordered():
    assert not compare(agent_run(FIND, REFUND), agent_run(REFUND, FIND), Rules(unordered=True)).passed


def test_only_exact_minds_the_wording_in_a_step():
    said = [Output("Done.", steps=[Step(text, (ToolCall("find"),))]) for text in ("One moment.", "Let me look.")]
    noted = [agent_run(("log", {"note": note})) for note in (NOTE, NOTE + " today")]
    for pair in (said, noted):
        assert compare(*pair, Rules()).passed
        assert not compare(*pair, Rules(method="exact")).passed


runs = st.lists(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([{}, {"n": 1}])), max_size=2), max_size=6)


@given(runs, runs)
def test_an_alignment_keeps_every_step_in_order_and_only_equal_runs_pass(before, after):
    old, new = agent_run(*before), agent_run(*after)
    pairs = align_steps(old.steps, new.steps)
    assert [pair.old for pair in pairs if pair.old is not None] == list(range(len(before)))
    assert [pair.new for pair in pairs if pair.new is not None] == list(range(len(after)))
    was, now = ([sorted(map(str, calls)) for calls in output.rounds] for output in (old, new))
    assert compare(old, new, Rules()).passed == (was == now)


def test_the_diff_lines_steps_up_and_marks_where_they_part():
    old = agent_run(["policy", ToolCall(*FIND, "paid")], "ask", REFUND)
    new = agent_run([ToolCall(*FIND, "lost"), "policy"], ("refund", {"order": 41, "amount": 300}), "mail")
    assert [(row.kind, row.label, marked(row.spans)) for row in step_rows(old, new)] == [
        ("same", "step 1 calls", "policy({})"),
        ("same", "step 1 calls", 'find({"order": 41})'),
        ("edited", "step 1 gets", "[-paid-]{+lost+}"),
        ("fold", "", "the runs part here, at step 2"),
        ("removed", "step 2 calls", "[-ask({})-]"),
        ("edited", "step 2 calls", 'refund({"order": 41, "amount": [-30-]{+300+}})'),
        ("added", "step 3 calls", "{+mail({})+}"),
        ("fold", "", "the answer"),
    ]


def test_every_report_shows_the_parting_of_a_long_run(project):
    lookups = [("find", {"order": number}) for number in range(400)]
    project.suite()
    project.replies(a=agent_row(*lookups, REFUND))
    project.run("update")
    project.replies(a=agent_row(*lookups, REFUND, REFUND))
    project.run("check", "--markdown", "report.md", "--html", "report.html", code=1)
    for shown in (project.run("diff").out, project.read("report.md"), project.read("report.html")):
        assert "the runs part here, at step 402" in shown


def test_results_that_differ_before_the_parting_are_not_called_unchanged(project):
    def row(result, last):
        return agent_row(*(ToolCall("find", {"order": number}, f"{result} {number}") for number in range(24)), last)

    project.suite()
    project.replies(a=row("paid", REFUND))
    project.run("update")
    project.replies(a=row("lost", "mail"))
    project.run("check", "--markdown", "report.md", code=1)
    for shown in (project.run("diff").out, project.read("report.md")):
        told = ("{+lost+} 0", "22 steps with the same tools, where the results differ in 22", "{+lost+} 23")
        assert ([part for part in told if part not in shown], "unchanged" in shown) == ([], False)
    assert project.run("diff", "--full").out.count("{+lost+}") == 24
