"""`update --from`: approving what CI saw, from a file that cannot be trusted."""

import json
import re

import pytest
from changed import changed, shifted


def approve(project, report, *arguments, code=0):
    project.write("run.json", json.dumps(report))
    return project.run("update", "--from", "run.json", *arguments, code=code)


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "run.json"}


def test_it_stores_what_ci_saw_with_no_key_and_no_call(project, server):
    project.suite(["a", "b"], provider="anthropic:m", samples=2)
    report = project.check(code=1)
    (project.root / ".snapgold").rename(project.root / "on-ci")
    project.env["ANTHROPIC_API_KEY"] = None
    assert "1 approved" in approve(project, report, "s/a").out
    assert "1 approved" in approve(project, report).out
    assert "0 approved" in approve(project, report).out
    assert project.read("goldens/s/b.golden").endswith("\nYou said: b\n")
    assert (project.check("--offline").statuses, len(server.requests)) == ({"a": "pass", "b": "pass"}, 4)


def test_a_judges_grade_is_taken_from_the_report(project, server):
    project.suite(judge="anthropic:m", checks=[{"judge": "Is polite"}])
    project.replies(a="Hello")
    server.always('{"pass": true}')
    report = project.check(code=1)
    project.env["ANTHROPIC_API_KEY"] = None
    assert "1 approved" in approve(project, report).out
    assert len(server.requests) == 1


def test_a_forged_finding_does_not_pass_a_check_that_can_run_here(project):
    checks = [{"not_contains": "oops"}]
    project.suite(checks=checks, redact=[{"regex": "secret"}])
    project.replies(a="oops, secret")
    report = project.check(code=1)
    (reply,) = report.case()["replies"]
    reply["findings"] = dict.fromkeys(reply["findings"], "")
    project.suite(checks=checks)
    assert "not_contains" in approve(project, report, code=1).out
    assert not project.goldens()


def test_a_shifted_suite_is_recorded_anew(project):
    assert "30 approved" in approve(project, shifted(project)).out
    project.check()


@pytest.mark.parametrize(
    ("edit", "code", "said"),
    [
        ({"id": "../../../outside"}, 0, "no suite here declares"),
        ({"suite": "../.."}, 0, "no suite here declares"),
        ({"suite": "_pytest"}, 0, "no suite here declares"),
        ({"prompt_hash": "0" * 64}, 1, "not the one that the report answers"),
        ({"golden_digest": "0" * 16}, 1, "its golden has changed"),
        ({"output": "what a reader sees"}, 1, "the file was edited"),
        ({"source": {"provider": "replay:other.jsonl"}}, 1, "another provider"),
        ({"replies": []}, 1, "no output"),
        ({"shown": -1}, 2, "not a whole snapgold report"),
        ({"output": "", "replies": [{"output": {"text": ""}}]}, 1, "empty"),
        ({"replies": [{"output": {"text": "uno"}, "cut_off": "limit"}]}, 1, "cut off"),
        ({"output": "oops", "replies": [{"output": {"text": "oops"}}]}, 1, "not_contains"),
    ],
)
def test_an_edited_case_writes_nothing(project, edit, code, said):
    report = changed(project, {"a": "one"}, {"a": "uno"}, checks=[{"not_contains": "oops"}])
    before = files_under(project.root.parent)
    assert said in approve(project, report | {"cases": [report.case() | edit]}, code=code).text
    after = files_under(project.root.parent)
    assert all(".snapgold" in path.parts for path, content in after.items() if before.get(path) != content)


def test_the_header_of_a_golden_comes_from_the_project(project):
    report = changed(project, {"a": "one"}, {"a": "uno"})
    forged = {"templates_digest": "../../x", "prompt_parts": {"x": "y"}, "broken": ["forged"], "file": "../x"}
    reply = {"output": {"text": "uno"}, "model": 'm"\nknown_failures: ["forged"]\n---\n'}
    approve(project, report | {"cases": [report.case() | forged | {"replies": [reply]}]})
    header = project.read("goldens/s/a.golden").splitlines()
    assert not [line for line in header if not line.startswith("model: ") and re.search(r'forged|\.\./|"y"', line)]
    assert project.check().statuses == {"a": "pass"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"version": 1, "cases": [', "not a whole snapgold report"),
        ('{"version": 2}', "Upgrade snapgold"),
        ('{"version": 1, "x": ' + "[" * 100_000, "not a whole snapgold report"),
        ('{"version": 1, "id": "", "started": "", "command": "compare"}', "never approved"),
        (b"\xff\xfe{\0", "not UTF-8"),
    ],
    ids=["cut", "later", "deep", "compare", "utf-16"],
)
def test_a_file_that_is_no_report_of_a_check_is_refused(project, content, said):
    project.suite()
    project.write("run.json", content)
    assert said in project.refused("update", "--from", "run.json")
