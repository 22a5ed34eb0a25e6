"""What users wrote against release 0.1.0, and what they stored with it, keeps working."""

import json
import shutil

import pytest
import surface
from places import FROZEN
from terminal import type_into

import snapgold
from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project

pytest_plugins = ["pytest_workspace"]

RELEASE = FROZEN / "release-0.1.0"
RELEASED = json.loads((RELEASE / "surface.json").read_text(encoding="utf-8"))
GREEN_SUITES = ("asked", "coded", "sampled", "single")
# By case of the suite `waiting`: what the last check showed.
WAITING = {"drift": "No, sold out.", "stale": "It is blue.", "new": "It weighs 9 kg."}
RUDE_GREETING = "What do you want?"


@pytest.fixture
def old(app, model):
    shutil.copytree(RELEASE / "project", app.root, dirs_exist_ok=True)
    (app.root / "state").rename(app.root / ".snapgold")
    model.always("It is on its way.")
    return app


def stored(old, case):
    return old.read(f"goldens/waiting/{case}.golden").partition("---\n")[2].strip()


def holds(now, then):
    """Whether `now` has all of `then`. Objects may have gained keys."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_its_goldens_check_green_and_no_byte_is_rewritten(old):
    before = old.goldens()
    statuses = old.check(*GREEN_SUITES).statuses
    assert statuses.pop("known") == "known"
    assert list(statuses.values()) == ["pass"] * 10
    old.run("check", "--offline", *GREEN_SUITES)
    old.run("update", *GREEN_SUITES)
    old.pytest(passed=3)
    old.record(passed=3)
    assert old.goldens() == before


def test_its_samples_still_catch_a_change(old):
    old.write("replies.jsonl", old.read("replies.jsonl").replace("critical", "low") * 5)
    report = old.check("sampled", code=1)
    assert report.statuses == {"refund": "pass", "label": "drift", "lookup": "pass", "hours": "pass"}


def test_its_waiting_results_are_shown_and_approved_without_calls(old, model):
    shown = {case["id"]: case["output"] for case in old.report("diff")["cases"]}
    assert shown.items() >= {**WAITING, "app_tests.py::test_text": RUDE_GREETING}.items()
    assert "sold out" in old.run("diff").out
    old.write("waiting.jsonl", old.read("replies.jsonl"))
    type_into(old, "review", "waiting/drift", keys="aq")
    assert stored(old, "drift") == WAITING["drift"]
    old.run("update", "waiting/stale", "waiting/new", "_pytest")
    assert {case: stored(old, case) for case in WAITING} == WAITING
    assert not model.requests
    old.pytest(env={"GREETING": RUDE_GREETING}, passed=3)


def test_its_report_is_approved_on_another_machine(old):
    shutil.rmtree(old.root / ".snapgold")
    (old.root / "waiting.jsonl").unlink()
    old.run("update", "--from", "report.json")
    assert {case: stored(old, case) for case in WAITING} == WAITING


@pytest.mark.parametrize("saved", [[], ["report.json"]])
def test_its_runs_are_rendered_whole(old, saved):
    files = ("--html", "page.html", "--markdown", "run.md", "--junit", "junit.xml")
    assert holds(old.report("report", *saved, *files, code=1), json.loads(old.read("report.json")))
    for name in files[1::2]:
        assert "sold" in old.read(name)


def test_its_shards_are_merged(old):
    assert list(old.report("report", "shard-1.json", "shard-2.json").statuses.values()) == ["pass"] * 4


def test_its_history_is_read_and_added_to(old):
    then = json.loads(old.read("history.json"))
    assert holds(old.report("history"), then)
    old.check(*GREEN_SUITES)
    assert holds(old.report("history")["runs"][:-1], then["runs"])


def test_a_new_report_has_the_fields_and_verdicts_of_the_old_one(old):
    then, now = json.loads(old.read("report.json")), old.check(code=1)
    assert now.keys() >= then.keys()
    assert now["summary"].keys() >= then["summary"].keys()
    for old_case, new_case in zip(then["cases"], now["cases"], strict=True):
        assert new_case.keys() >= old_case.keys()
        for field in ("suite", "id", "status", "prompt_hash", "output", "request", "source"):
            assert holds(new_case[field], old_case[field]), field
    assert set(surface.report_fields()) >= set(RELEASED["report"])


def test_every_command_keeps_its_flags():
    assert holds(surface.commands(), RELEASED["commands"])


def test_every_documented_name_is_still_there():
    assert [name for name in RELEASED["names"] if not hasattr(snapgold, name)] == []


@pytest.mark.parametrize("frozen", ["project-f0ffdae", "project-2"])
def test_a_later_project_opens_whole_and_checks_green_and_no_byte_is_rewritten(app, model, frozen):
    shutil.copytree(FROZEN / frozen, app.root, dirs_exist_ok=True)
    model.always("It is on its way.")
    before = app.goldens()
    goldens = dict(GoldenStore(Project(app.root)).read_all())
    assert (len(goldens["sampled"].samples), len(goldens["carried"].carried_to)) == (3, 1)
    assert not any(golden.edited or golden.samples_are_lost for golden in goldens.values())
    assert [case["status"] for case in app.check()["cases"]] == ["pass"] * 6
    for command in (["check", "--offline"], ["check", "--changed"], ["update"], ["prune", "--yes"]):
        app.run(*command)
    app.pytest(passed=2)
    app.record(passed=2)
    assert app.goldens() == before
