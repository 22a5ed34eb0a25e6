"""A judge settles the cases whose meaning is unclear, if it passes its controls."""

import json
import re

import pytest

JUDGE = "openai:judge"
# By case: what was approved, and what is said now.
CASES = {
    "synonym": ("This study reports 28 trials.", "This paper reports 28 trials."),
    "other": ("We refund $30 to your card.", "We refund $30 to your wallet."),
    "number": ("It takes 5 days.", "It takes 9 days."),
    "plain": ("It costs $7.", "Hello! It costs 7 dollars."),
}


def sides(seen):
    return [re.findall(rf"<{tag}>\n(.*?)\n</{tag}>", seen.prompt, re.DOTALL) for tag in ("approved", "new")]


def sound(seen):
    (approved, *_), new = sides(seen)
    same = all(each.replace("paper", "study") == approved for each in new)
    return json.dumps({"approved": approved, "new": new[0], "same": same})


def is_control(seen):
    return not any(new in seen.prompt for _, new in CASES.values())


@pytest.fixture
def moved(project, server):
    project.suite(list(CASES), tolerance=1)
    project.replies({name: old for name, (old, _) in CASES.items()})
    project.run("update")
    project.replies({name: new for name, (_, new) in CASES.items()})
    server.answer = sound
    return project


def meanings(report):
    return {case["id"]: case["meaning"] for case in report["cases"]}


def test_only_the_doubtful_are_asked_about_once_each_after_the_controls(moved, server):
    assert meanings(moved.check(code=1)) == {
        "synonym": "unclear",
        "other": "unclear",
        "number": "changed",
        "plain": "same",
    }
    assert not server.requests

    report = moved.check("--judge", JUDGE, code=1)
    assert meanings(report) == {"synonym": "same", "other": "changed", "number": "changed", "plain": "same"}
    assert list(map(is_control, server.requests)) == [True] * 4 + [False] * 2
    went, came = CASES["other"]
    assert report.case("other")["reasons"][0] == f'"{went}" became "{came}", by the judge'


def test_approval_takes_the_word_of_the_judge_without_asking_again(moved, server):
    moved.suite(list(CASES), tolerance=1, judge=JUDGE)
    moved.check(code=1)
    calls = len(server.requests)
    moved.run("update", "--reworded")
    assert moved.check("s/synonym", "s/plain").statuses == {"synonym": "pass", "plain": "pass"}
    moved.run("update")
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (
            lambda seen: json.dumps({"approved": sides(seen)[0][0], "new": sides(seen)[1][0], "same": True}),
            "missed a planted",
        ),
        (lambda seen: json.dumps({"approved": sides(seen)[0][0], "new": "", "same": False}), "saw a change between"),
        (lambda seen: "They look alike to me.", "unreadable"),
    ],
)
def test_a_judge_that_fails_its_controls_is_not_believed(moved, server, answer, why):
    server.answer = answer
    report = moved.check("--judge", JUDGE, code=1)
    assert meanings(report)["synonym"] == meanings(report)["other"] == "unclear"
    assert all(map(is_control, server.requests))
    (note,) = [note for note in report["notes"] if "is not believed" in note]
    assert why in note


@pytest.mark.parametrize("quote", ["words that nobody said", "", "wallet"])
def test_a_quote_must_be_on_its_own_side(moved, server, quote):
    invented = json.dumps({"approved": quote, "new": "We refund", "same": True})
    server.answer = lambda seen: sound(seen) if is_control(seen) else invented
    case = moved.check("--judge", JUDGE, code=1).case("other")
    assert case["meaning"] == "unclear"
    assert any(note.startswith("the judge did not settle it: it quotes") for note in case["notes"])


def test_no_judge_overrules_a_number_that_only_some_outputs_changed(project, server):
    project.suite(["a"], samples=5)
    project.replies(a=["This study reports 28 trials."] * 5)
    project.run("update")
    project.suite(["a"], samples=5, system_text="Be brief.")
    project.replies(a=["This paper reports 28 trials."] * 4 + ["This paper reports 82 trials."])
    lenient = json.dumps({"approved": "28 trials", "new": "28 trials", "same": True})
    server.answer = lambda seen: lenient if "paper" in seen.prompt else sound(seen)
    case = project.check("--judge", JUDGE, code=1).case()
    assert case["meaning"] == "unclear"
    assert any("no judge overrules" in note for note in case["notes"])


def test_a_judge_that_does_not_exist_is_reported_before_any_call(moved):
    assert "nosuch" in moved.refused("check", "--judge", "nosuch:judge")


def refund(result, text):
    return {"output": text, "steps": [{"tool_calls": [{"name": "refund", "arguments": {}, "result": result}]}]}


def test_both_judges_are_shown_what_the_tools_returned(project, server):
    project.suite(tolerance=1, judge=JUDGE, checks=[{"judge": "It promises nothing that failed."}])
    server.answer = lambda seen: '{"reason": "", "pass": true}' if "<rubric>" in seen.prompt else sound(seen)
    project.replies(a=refund("ok", "We refund $30 to your card."))
    project.run("update")
    project.replies(a=refund("ERROR card_expired", "We refund $30 to your wallet."))
    project.check(code=1)
    shown = [seen.prompt for seen in server.requests if 'refund({}) returned "ERROR card_expired"' in seen.prompt]
    assert ["<rubric>" in prompt for prompt in shown] == [True, False]
