"""What scripts and coding agents get: `--brief`, `update --json`, and advice that approves nothing unseen."""

import json
import shlex

from changed import HOSTILE, assert_inert_in_a_log, changed, edited

BEFORE = {"same": "all is well", "moved": "it takes five days", "broke": "fine", "down": "up"}
AFTER = {"same": "all is well", "moved": f"it takes nine days\n{HOSTILE}", "broke": "oops"}
NO_OOPS = [{"not_contains": "oops"}]


def ids(cases):
    return [case["id"] for case in cases]


def follow(project, report, word, code=0):
    (command,) = [step["command"] for step in report["next"] if word in step["command"]]
    return project.run(*shlex.split(command)[1:], code=code)


def test_the_brief_report_has_only_what_needs_a_decision(project):
    changed(project, BEFORE, AFTER, checks=NO_OOPS)
    text = project.run("report", "--brief", "-", code=1).out
    assert_inert_in_a_log(text)
    cases = {case["id"]: case for case in json.loads(text)["cases"]}
    assert {name: case["status"] for name, case in cases.items()} == {
        "broke": "fail",
        "moved": "drift",
        "down": "error",
    }
    assert "~ it takes [-five-]{+nine+} days" in cases["moved"]["diff"]


def test_after_an_edit_it_names_the_cases_that_behave_as_before_and_is_short(project):
    whole = edited(project, "--brief", "brief.json")
    report = json.loads(project.read("brief.json"))
    assert (ids(report["cases"]), len(report["as_before"])) == (["moved"], 12)
    assert report["prompts"] == [{"part": "system prompt", "diff": "~ Be [-brief-]{+concise+}."}]
    assert len(project.read("brief.json")) * 8 < len(json.dumps(whole))
    assert "12 approved" in follow(project, report, "--unchanged").out


def test_update_writes_its_lists_as_json(project):
    changed(project, BEFORE, AFTER, checks=NO_OOPS)
    report = project.report("update", code=3)
    lists = {name: ids(report[name]) for name in ("approved", "refused", "unanswered", "unchanged", "waiting")}
    assert lists == {
        "approved": ["moved"],
        "refused": ["broke"],
        "unanswered": ["down"],
        "unchanged": ["same"],
        "waiting": [],
    }
    assert ("oops" in report["refused"][0]["diff"], "1 approved" in report.text) == (True, True)


def test_the_advice_after_an_approval_from_a_report_keeps_to_that_report(project):
    edited(project)
    project.run("report", "--json", "run.json", code=1)
    project.replies(moved="never shown")
    project.check("s/moved", code=1)
    report = project.report("update", "--from", "run.json", "--unchanged")
    assert ids(report["waiting"]) == ["moved"]
    follow(project, report, "update")
    assert "9 days" in project.read("goldens/s/moved.golden")


def test_a_partly_refused_command_is_followed_by_a_check_of_just_those_cases(project):
    run = changed(project, {"a": "one", "b": "two"}, {"a": "uno", "b": "dos"})["id"]
    project.check("s/b", code=1)
    report = project.report("update", "s/a", "s/b", "--run", run, code=1)
    assert [step["command"] for step in report["next"]] == ["snapgold check s/b", "git status"]
