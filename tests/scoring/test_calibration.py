"""Calibrated goldens: red when the model changed, green when it only rephrased."""

import json
import random
from collections import Counter
from itertools import product

import pytest
from calibrating import case_of, settled
from hypothesis import given
from hypothesis import strategies as st
from model_server import Raw, Says

from snapgold.evidence.case import NewOutput
from snapgold.evidence.shift import measure_shift
from snapgold.evidence.sketch import sketch_of
from snapgold.evidence.tail import Term, upper_tail
from snapgold.records import Output

IDS = [f"case{number}" for number in range(12)]


def prose(rng, topic, start=0, extra=""):
    """Noisy text: about two thirds of a topic's words, drawn anew each time."""
    words = [f"{topic}word{number}" for number in range(start, start + 30)]
    return f"{' '.join(rng.sample(words, rng.randint(18, 22)))}{extra}."


def calibrated(project, make, ids=IDS, **settings):
    rng = random.Random(1)
    project.suite(ids, samples=5, **settings)
    project.replies({case: [make(rng, case) for _ in range(5)] for case in ids})
    project.run("update")
    return rng


def test_rephrasing_passes_where_a_fixed_tolerance_fails(project):
    rng = calibrated(project, prose)
    project.replies({case: [prose(rng, case) for _ in range(20)] for case in IDS})
    report = project.check()
    low, high = report["cases"][0]["usual_range"]
    assert 0.3 < low <= high < 0.7
    assert report["summary"]["calls"] <= 2 * len(IDS)
    assert project.check()["cases"] == report["cases"]
    assert "overrides `auto`" in project.check("--tolerance", "0.8", code=1).text


def ticket(rng, case, **changes):
    fields = {"priority": "high", "reply": prose(rng, case, extra=" within 14 days"), **changes}
    return json.dumps({key: value for key, value in fields.items() if value})


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda rng: ticket(rng, "case3", priority=None), "$.priority is missing (in 5 of 5 new outputs"),
        (lambda rng: ticket(rng, "case3", priority="low"), '$.priority: "high" -> "low"'),
        (lambda rng: ticket(rng, "case3", extra="x"), "$.extra is new"),
        (lambda rng: f"```json\n{ticket(rng, 'case3')}\n```", "now in a code fence"),
        (lambda rng: ticket(rng, "case3").replace("14 days", "30 days"), "$.reply: the number 14 became 30"),
        (lambda rng: ticket(rng, "case3").replace("within", "not within"), 'not within 14 days"'),
        (lambda rng: "I'm sorry, I cannot help with that.", "now a refusal"),
        (lambda rng: ticket(rng, "elsewhere"), "far from the stored samples"),
        (lambda rng: {"output": ticket(rng, "case3"), "tool_calls": [{"name": "escalate"}]}, "now calls `escalate`"),
    ],
)
def test_one_broken_case_is_named_in_words(project, damage, words):
    rng = calibrated(project, ticket)
    outputs = {case: [ticket(rng, case) for _ in range(5)] for case in IDS}
    project.replies(outputs | {"case3": [damage(rng) for _ in range(5)]})
    report = project.check(code=1)
    assert [case for case, status in report.statuses.items() if status != "pass"] == ["case3"]
    assert any(words in reason for reason in report.case("case3")["reasons"])


def test_one_odd_output_is_drawn_again_and_cleared(project):
    rng = calibrated(project, ticket, ["a"])
    project.replies(a=[ticket(rng, "a", priority="low"), *(ticket(rng, "a") for _ in range(5))])
    assert project.check()["summary"]["calls"] >= 2


def test_a_redraw_that_breaks_a_check_is_the_output_shown(project):
    calibrated(project, lambda rng, case: "Yes", ["a"], checks=[{"max_words": 2}])
    project.replies(a=["No", "far too many words", "Yes"])
    case = project.check(code=1).case()
    assert (case["status"], case["output"]) == ("fail", "far too many words")


def test_an_outage_while_the_evidence_is_unclear_is_not_green(project, server):
    project.suite(provider="openai:m", samples=5)
    server.always("Yes")
    project.run("update")
    server.in_turn("No", Raw(400))
    assert project.check(code=3).statuses == {"a": "error"}


CUT_OFF = Says("Your refund is on its", stop="max_tokens")


def test_a_rare_cut_off_reply_is_drawn_again_and_never_stored(project, server):
    project.suite(provider="openai:m")
    server.always("Your refund is on its way.")
    project.run("update")
    server.in_turn(CUT_OFF, "Your refund is on its way.")
    assert project.check().case()["output"] == "Your refund is on its way."
    server.in_turn("We paid 30 euros.", CUT_OFF, "We paid 30 euros.")
    project.check("--concurrency", "1", code=1)
    project.run("update")
    assert not any(b"on its" in content for content in project.goldens().values())


@pytest.mark.parametrize("replies", [[CUT_OFF], [CUT_OFF, "Yes"] * 6])
def test_replies_that_are_often_cut_off_fail(project, server, replies):
    project.suite(provider="openai:m")
    server.always("Yes")
    project.run("update")
    before = project.goldens()
    server.in_turn(*replies)
    case = project.check("--concurrency", "1", code=1).case()
    assert (case["status"], "cut off" in case["reasons"][0]) == ("fail", True)
    project.run("update", "--force", code=1)
    assert project.goldens() == before


def test_check_draws_all_samples_so_that_update_calls_nothing(project, server):
    project.suite(provider="openai:m", samples=5)
    server.in_turn("a b c x", "a b c d", "a b d y", "a c d z", "b c d w", "never")
    assert project.check("--concurrency", "1", code=1).case()["output"] == "a b c d"
    project.run("update")
    assert (len(server.requests), project.read("goldens/s/a.golden").endswith("\n---\na b c d\n")) == (5, True)
    server.always(Says(calls=[("escalate", {})]))
    project.check(code=1)
    calls = len(server.requests)
    project.run("update")
    assert len(server.requests) == calls
    project.check()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"start": 5}, "less like the stored"),
        ({"extra": " regards"}, '"regards" is in 0 of 60 stored samples and 60 of 60'),
    ],
)
def test_a_small_shift_of_the_whole_suite_is_found_and_recorded_anew(project, change, words):
    rng = calibrated(project, prose)
    before = project.goldens()
    project.replies({case: [prose(rng, case, **change) for _ in range(5)] for case in IDS})
    report = project.check(code=1)
    assert words in report["reasons"][0]
    assert report["summary"]["drift"] >= 3
    assert "0 calls" in project.run("update").out
    assert all(content != before.get(name) for name, content in project.goldens().items() if name.endswith(".golden"))
    project.check()


def test_samples_meet_the_checks_too(project):
    project.replies(a=["refund a", "refund b", "no", "refund c", "refund d"])
    project.suite(samples=5, checks=[{"contains": "refund"}])
    assert "in 1 of 5 outputs" in project.run("update", code=1).out
    project.suite(samples=5, checks=[{"contains": "refund"}], passes="4 of 5")
    project.run("update")
    project.check("--offline")


def test_too_few_samples_make_a_golden_stale_and_are_not_stored(project):
    project.suite()
    project.replies(a=["one", "two"])
    project.run("update")
    before = project.goldens()
    project.suite(samples=3)
    assert project.check(code=1).statuses == {"a": "stale"}
    assert "needs 3 samples" in project.run("update", code=3).out
    assert project.goldens() == before


def test_a_case_that_is_too_noisy_says_so(project):
    calibrated(project, lambda rng, case: prose(rng, str(rng.random()).replace("0.", "t")), ["a"])
    report = project.check()
    assert report.case()["too_noisy"]
    assert "Add a check" in report.text


def test_the_chance_of_a_shift_is_honest_under_noise():
    rng = random.Random(2)

    def sketch():
        case = case_of([prose(rng, "t") for _ in range(5)])
        case.drawn += [NewOutput(Output(prose(rng, "t"))) for _ in range(2)]
        return sketch_of(case, 2, in_full=True)

    sketches = [sketch() for _ in range(1800)]
    chances = [measure_shift(sketches[at : at + 6], 0.05).chance for at in range(0, 1800, 6)]
    assert 3 <= sum(chance <= 0.05 for chance in chances) <= 22


@pytest.mark.parametrize(("cases", "runs"), [(3, 600), (40, 60)])
def test_false_alarms_do_not_grow_with_cases_that_toss_coins(cases, runs):
    rng, sides, alarms = random.Random(3), ['{"label": "a"}', '{"label": "b"}'], 0
    for _ in range(runs):
        outcomes = settled([case_of(rng.choices(sides, k=5)) for _ in range(cases)], lambda _: rng.choice(sides))
        alarms += any(outcome.moved for outcome in outcomes.values())
    assert alarms <= 1 + runs * 0.01


@given(st.lists(st.lists(st.integers(-4, 9), min_size=1, max_size=4), min_size=1, max_size=5))
def test_the_tail_equals_a_count_over_all_permutations(cases):
    totals = [sum(scores) for scores in product(*cases)]
    seen = sum(scores[0] for scores in cases)
    expected = sum(total >= seen for total in totals) / len(totals) if seen * len(totals) > sum(totals) else 1
    assert upper_tail([Term(scores[0], Counter(scores)) for scores in cases]) == pytest.approx(expected)
