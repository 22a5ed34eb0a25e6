"""The example project at the top of the repository."""

import shutil

import pytest
from places import DOCS, REPOSITORY
from transcript import follow
from workspace import Workspace


def test_its_first_run_is_a_plain_success(example):
    report = example.check()
    assert set(report.statuses.values()) == {"pass"}
    assert "note:" not in report.text
    assert set(example.check("--offline").statuses.values()) == {"pass", "skipped"}


def test_its_page_ends_with_a_known_failure_and_is_green(example):
    follow(DOCS / "example.md", example)
    statuses = example.check().statuses
    troubled = {case: status for case, status in statuses.items() if status != "pass"}
    assert troubled == {"replacement-cost": "known"}


def test_the_smaller_model_is_caught(example):
    report = example.check("reply", "--provider", "replay:recordings/smollm2-135M.jsonl", code=1)
    assert set(report.statuses.values()) == {"fail", "drift"}


@pytest.mark.parametrize("suite", ["reply", "triage"])
def test_the_second_prompt_version_fixes_cases(example, suite):
    rate = example.report("compare", suite, "--base", f"system=prompts/{suite}_v1.md")["pass_rate"]
    assert rate["newly_passing"]
    assert not rate["newly_failing"]


def test_an_edited_policy_is_stale_and_says_how_to_get_a_live_answer(example):
    example.write("prompts/policy.md", "Refunds take 10 days.")
    report = example.check("reply", code=1)
    assert set(report.statuses.values()) == {"stale"}
    assert "--provider anthropic:" in report.text


def test_one_flag_points_it_at_a_live_model(example, server):
    example.point_at(server.url)
    assert example.check("triage/outage", "--provider", "anthropic:m", code=1).case()["output"].startswith("You said")


def test_the_comparison_of_its_prompts_is_as_the_manual_shows(example):
    follow(DOCS / "flakiness-and-ab.md", example)


def test_the_page_on_capture(tmp_path):
    shutil.copytree(
        REPOSITORY / "examples/pipeline", tmp_path / "pipeline", ignore=shutil.ignore_patterns("goldens", ".*")
    )
    pipeline = Workspace(tmp_path / "pipeline")
    pipeline.env["PYTHONDONTWRITEBYTECODE"] = "1"
    follow(DOCS / "capture.md", pipeline)


def test_its_agent_is_caught_paying_a_refund_twice(example):
    example.write("agent/refunds.py", example.read("agent/refunds.py").replace('f"refunded $', 'f"sent $'))
    assert "calls `refund` twice, not once" in example.check("refunds", code=1).case("lost")["reasons"][0]
