"""`check --max-drop`: failed checks gate by their rate."""

from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import Raw

from snapgold.run import CaseResult, Flags, Run
from snapgold.workflows.results import settle

NAMES = [f"c{number}" for number in range(10)]


def answer(project, wrong=(), absent=()):
    project.replies({name: "no" if name in wrong else "yes" for name in NAMES if name not in absent})


@pytest.fixture
def baseline(project):
    """Eight of ten goldens meet their check."""
    project.suite(NAMES, compare="none", checks=[{"equals": "yes"}])
    answer(project, wrong=["c0", "c1"])
    project.run("update", "--force")
    return project


def test_a_fall_is_red_only_past_the_allowance(baseline):
    answer(baseline, wrong=["c0", "c2", "c3"])
    assert baseline.check("--max-drop", 0.1).statuses["c2"] == "fail"
    baseline.check(code=1)
    report = baseline.check("--max-drop", 0.09, code=1)
    assert report["reasons"][0].startswith("the pass rate fell from 80.0% to 70.0%")
    assert (report["pass_rate"]["newly_failing"], report["pass_rate"]["newly_passing"]) == (["s/c2", "s/c3"], ["s/c1"])
    assert "goldens 8/10 (80.0%), now 7/10 (70.0%)" in report.text
    assert "newly passing: s/c1" in report.text


def test_at_zero_any_drop_is_red_and_a_swap_is_not(baseline):
    answer(baseline, wrong=["c0", "c2"])
    baseline.check("--max-drop", 0)
    answer(baseline, wrong=["c0", "c1", "c2"])
    baseline.check("--max-drop", 0, code=1)


def test_an_outage_is_left_out_of_both_rates_and_exits_3(baseline, server):
    answer(baseline, wrong=["c0", "c1"], absent=NAMES[4:])
    rate = baseline.check("--max-drop", 0, code=3)["pass_rate"]
    assert (rate["answered"], rate["passed_before"], rate["passed_now"]) == (4, 2, 2)
    server.always(Raw(400, "down"))
    assert baseline.check("--max-drop", 0, "--provider", "openai:m", code=3)["pass_rate"] is None


def test_a_failing_case_without_a_golden_has_no_baseline_to_hide_in(baseline):
    baseline.suite([*NAMES, "added"], compare="none", checks=[{"equals": "yes"}])
    baseline.replies(dict.fromkeys(NAMES, "yes"), added="no")
    baseline.check("--max-drop", 1, code=1)


def test_new_stale_and_drifted_cases_still_gate(project):
    project.suite(checks=[{"contains": "yes"}])
    project.replies(a="yes")
    assert project.check("--max-drop", 1, code=1).statuses == {"a": "new"}
    project.run("update")
    project.replies(a="yes, and then some")
    assert project.check("--max-drop", 1, code=1).statuses == {"a": "drift"}
    project.replies(a="no")
    assert project.check("--max-drop", 1, code=1).case()["change"] == "drift"
    project.suite(checks=[{"contains": "yes"}], system_text="edited")
    project.replies(a="yes")
    assert project.check("--max-drop", 1, code=1).statuses == {"a": "stale"}


@pytest.mark.parametrize("rate", ["5", "-0.1", "nan"])
def test_a_rate_is_from_0_to_1(project, rate):
    assert "--max-drop" in project.refused("check", "--max-drop", rate)


@given(st.lists(st.tuples(st.booleans(), st.none() | st.booleans()), max_size=40), st.integers(0, 20))
def test_the_verdict_follows_exact_arithmetic(outcomes, twentieths):
    def case(number, before, now):
        status = "error" if now is None else "pass" if now else "fail" if before else "known"
        return CaseResult(
            "s", str(number), status, None, [], "", "", False, [], golden_meets_checks=before, meets_checks=now
        )

    run = Run("id", "check", "", flags=Flags(max_drop=twentieths / 20))
    run.cases = [case(number, *outcome) for number, outcome in enumerate(outcomes)]
    settle(run)
    answered = sum(now is not None for _, now in outcomes)
    lost, won = outcomes.count((True, False)), outcomes.count((False, True))
    fell = answered and Fraction(lost - won, answered) > Fraction(twentieths, 20)
    assert run.verdict == ("fail" if fell else "error" if answered < len(outcomes) else "pass")
    if answered:
        tail = sum(comb(lost + won, fewer) for fewer in range(min(lost, won) + 1))
        assert run.pass_rate.p_value == pytest.approx(min(1, 2 * tail / 2 ** (lost + won)))
