"""--retries, the --screen funnel, and `compare`."""

import pytest
from model_server import Raw

from snapgold.engine.judging.gate import pass_rate

CONTRACT = {"compare": "none", "checks": [{"contains": "refund"}]}


def test_a_case_that_recovers_is_flaky_and_never_silently_green(project):
    project.suite(["steady", "wobbly", "broken"], **CONTRACT)
    project.replies(steady="refund", wobbly=["no", "no", "refund"], broken=["no"] * 5)
    report = project.check("--retries", "2", code=1)
    assert report.statuses == {"steady": "pass", "wobbly": "pass", "broken": "fail"}
    assert [case["flaky"] for case in report["cases"]] == [False, True, False]
    assert report["summary"]["calls"] == 7
    assert "flaky    s/wobbly" in report.text
    assert "1 flaky" in project.run("check", "s/wobbly", "--retries", "2").out


def test_drift_at_a_fixed_tolerance_is_retried_and_the_last_output_is_approved(project):
    project.suite(["a", "b"])
    project.replies(a="one", b="two")
    project.run("update")
    project.replies(a=["uno", "one"], b=["dos", "zwei"])
    report = project.check("--retries", "1", code=1)
    assert (report.statuses, report.case("b")["output"]) == ({"a": "pass", "b": "drift"}, "zwei")
    project.run("update")
    assert project.read("goldens/s/b.golden").endswith("zwei\n")
    assert project.read("goldens/s/a.golden").endswith("one\n")


def test_a_retry_without_a_reply_leaves_the_case_red(project, server):
    project.suite(provider="openai:m", **CONTRACT)
    server.in_turn("no", Raw(400))
    assert project.check("--retries", "3", code=1).statuses == {"a": "fail"}


def test_the_screen_spares_the_production_model(project, server):
    project.suite(["a", "b"], provider="openai:m", **CONTRACT)
    project.replies(file="cheap.jsonl", a="refund", b="no")
    server.always("refund")
    report = project.check("--screen", "replay:cheap.jsonl", code=1)
    assert (report.statuses, server.requests) == ({"a": "skipped", "b": "fail"}, [])
    assert "production model was not called" in report["reasons"][0]

    report = project.check("--screen", "replay:cheap.jsonl", "--past-screen")
    assert (report.statuses, report["summary"]["calls"]) == ({"a": "pass", "b": "pass"}, 4)
    assert report.case("b")["screen"]["passed"] is False
    assert "s/b: the checks hold in production" in report.text


def test_a_screen_that_holds_goes_on_and_one_that_is_down_is_an_outage(project, server):
    project.suite(provider="openai:m", **CONTRACT)
    project.replies(file="cheap.jsonl", a="refund")
    server.always("no")
    assert project.check("--screen", "replay:cheap.jsonl", code=1).case()["screen"]["passed"] is True
    project.replies(file="cheap.jsonl")
    assert project.check("--screen", "replay:cheap.jsonl", code=3).statuses == {"a": "error"}


def test_outputs_of_the_screen_and_of_compare_are_never_approved(project, server):
    project.suite(provider="openai:m", checks=[{"contains": "refund"}])
    server.in_turn("screened", "refund compared", "refund compared", "refund asked afresh")
    project.check("--screen", "openai:m", code=1)
    project.run("compare", "--base", "params.seed=1")
    project.run("update", "--force")
    assert project.read("goldens/s/a.golden").endswith("refund asked afresh\n")


def test_compare_two_prompts(project, server):
    project.write("prompts/v1.md", "old")
    project.suite(["same", "fixed", "regressed", "never"], provider="openai:m", system_text="new", **CONTRACT)
    passing = {"old": ("same", "regressed"), "new": ("same", "fixed")}
    server.answer = lambda seen: (
        "a refund" if seen.prompt in passing[seen.body["messages"][0]["content"]] else "a denial"
    )
    report = project.report("compare", "--base", "system=prompts/v1.md", code=1)
    assert report.statuses == {"same": "pass", "fixed": "pass", "regressed": "fail", "never": "known"}
    rows = [line.split() for line in report.text.splitlines()]
    assert ["s/regressed", "pass", "fail", "0.33", "REGRESSION"] in rows
    assert ["s/fixed", "fail", "pass", "0.33", "fixed"] in rows
    assert "base 2/4 (50.0%), candidate 2/4 (50.0%)" in report.text
    assert "[-refund-]" in project.run("diff").out
    assert project.goldens() == {}
    project.run("compare", "s/fixed", "s/never", "--base", "system=prompts/v1.md")


def test_compare_two_providers_where_one_has_no_reply(project):
    project.suite(["a", "b"], **CONTRACT)
    project.replies(a="refund", b="no")
    project.replies(file="old.jsonl", a="refund")
    report = project.report("compare", "--base", "provider=replay:old.jsonl", code=3)
    assert (report.statuses, report["pass_rate"]["answered"]) == ({"a": "pass", "b": "error"}, 1)


@pytest.mark.parametrize(
    ("arguments", "hint"), [([], "same"), (["--base", "sytem=x"], "`system`"), (["--base", "v1.md"], "SETTING=VALUE")]
)
def test_compare_explains_bad_overrides(project, arguments, hint):
    project.suite(**CONTRACT)
    assert hint in project.refused("compare", *arguments)


@pytest.mark.parametrize(
    ("worse", "better", "p_value"), [(0, 0, 1), (5, 0, 1 / 16), (9, 1, 22 / 1024), (3, 3, 1), (5000, 0, 0)]
)
def test_the_paired_test_is_exact(worse, better, p_value):
    outcomes = [("x", True, False)] * worse + [("y", False, True)] * better + [("z", True, True), ("e", True, None)]
    assert pass_rate(outcomes).p_value == pytest.approx(p_value)


@pytest.mark.parametrize("side", ["--base", "--candidate"])
def test_a_side_takes_each_setting_once(project, side):
    project.suite()
    message = project.refused("compare", side, "provider=openai:a", side, "provider=openai:b")
    assert "snapgold matrix --provider openai:a --provider openai:b" in message
    assert "`params.seed` twice" in project.refused("compare", side, "params.seed=1", side, "params.seed=2")
