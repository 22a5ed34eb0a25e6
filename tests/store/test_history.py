"""The history: what it keeps, what it concludes, and that its troubles stay its own."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_server import Raw, Says
from places import FROZEN

from snapgold.errors import SnapgoldError
from snapgold.history.trends import history
from snapgold.run import CaseResult, Run
from snapgold.store import history as store
from snapgold.store.runs import last_run, save_last_run
from snapgold.suites.options import Settings
from snapgold.suites.project import Project

DATABASE = ".snapgold/history.sqlite"
RELEASED_HISTORY = FROZEN / "history-v1.sqlite"
SAME, OTHER = "the refund takes five days", "the refund is denied"


@pytest.fixture
def approved(project):
    project.suite(["a", "b"])
    project.replies(a=SAME, b=SAME)
    project.run("update")
    return project


def cases(project, *selectors):
    return {case["id"]: case for case in project.report("history", *selectors)["cases"]}


def statuses(project):
    return {name: [result["status"] for result in case["results"]] for name, case in cases(project).items()}


def made_run(number, status="pass", size=1, golden="g"):
    results = [
        CaseResult("s", f"c{at}", status, 1.0, [], "hash", "", False, [], golden_digest=golden) for at in range(size)
    ]
    return Run(f"r{number}", "check", f"2030-01-01T00:{number:02}:00+00:00", cases=results)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_it_names_the_run_in_which_a_drift_began_and_the_model_then(project, server):
    project.suite(["a", "b"], provider="openai:m")
    server.always(Says(SAME, model="m-march"))
    project.run("update")
    project.check()
    server.answer = lambda seen: Says(OTHER if seen.prompt == "a" else SAME, model="m-june")
    began = project.check(code=1, env={"GITHUB_SHA": "abc1234def"})["id"]
    server.always(Raw(400, "down"))
    project.check(code=3)
    server.answer = lambda seen: Says(OTHER if seen.prompt == "a" else SAME, model="m-july")
    project.check(code=1)

    found = cases(project)
    assert found["a"]["red_since"] == {"run": began, "model": "m-june", "model_before": "m-march"}
    assert [result["similarity"] for result in found["a"]["results"]] == [1, 0.285714, None, 0.285714]
    assert (found["a"]["flakiness"], found["b"]["red_since"]) == (0, None)
    shown = project.run("history").out
    assert f"run {began}, commit abc1234: s/a\n    the server reported m-june, and m-march before\n" in shown
    assert "█▂ ▂        .DED  drift 0.28" in shown
    assert "m-july" in project.run("history", "s/a").out
    assert "#, ," in project.run("history", env={"PYTHONIOENCODING": "cp1252"}).out
    assert "Did you mean `s/a`" in project.refused("history", "s/aa")


def test_the_flakiest_come_first_and_an_approval_is_no_flake(project):
    project.suite(["retried", "returns", "approved"])
    project.replies(retried=SAME, returns=SAME, approved=SAME)
    project.run("update")
    project.replies(retried=[OTHER, SAME], returns=[OTHER, OTHER], approved=[OTHER, OTHER])
    project.check("--retries", 1, code=1)
    project.run("update", "s/approved")
    project.replies(retried=[OTHER, SAME], returns=SAME, approved=OTHER)
    project.check("--retries", 1)
    report = project.report("history")
    assert [(case["id"], case["flakiness"]) for case in report["cases"]] == [
        ("retried", 1),
        ("returns", 0.5),
        ("approved", 0),
    ]
    assert "s/returns  50% of 2 runs: came back with nothing changed 1 time" in report.text


def test_it_counts_where_screen_and_production_disagreed(project):
    project.suite(["missed", "alarm", "agreed"], compare="none", checks=[{"contains": "yes"}])
    project.replies(missed="no", alarm="yes", agreed="yes")
    project.replies(missed="yes", alarm="no", agreed="yes", file="cheap.jsonl")
    project.check("--screen", "replay:cheap.jsonl", code=1)
    assert "no history yet" in project.run("history").out
    run = project.check("--screen", "replay:cheap.jsonl", "--past-screen", code=1)["id"]
    report = project.report("history")
    assert {case["id"]: case["screen_disagreed"] for case in report["cases"]} == {
        "missed": [run],
        "alarm": [run],
        "agreed": [],
    }
    assert "s/missed  replay:cheap.jsonl missed a failure 1 time in 1 screened run" in report.text
    assert "s/alarm  replay:cheap.jsonl raised a false alarm 1 time" in report.text


def test_offline_runs_comparisons_skipped_cases_and_try_outs_stay_out_of_a_trend(approved):
    approved.replies(a=OTHER, b=OTHER, file="other.jsonl")
    approved.check()
    approved.check("--offline")
    approved.check("--changed")
    approved.run("compare", "--candidate", "provider=replay:other.jsonl")
    approved.check("s/a", "--provider", "replay:other.jsonl", code=1)
    report = approved.report("history")
    assert len(report["runs"]) == 2
    assert [(c["id"], c["provider_flag"], [r["status"] for r in c["results"]]) for c in report["cases"]] == [
        ("a", "replay:other.jsonl", ["drift"]),
        ("a", None, ["pass"]),
        ("b", None, ["pass"]),
    ]


def test_a_resumed_run_counts_once_and_keeps_the_cases_that_it_leaves_out(project):
    project.suite(["a", "b", "c"], compare="none", checks=[{"contains": "five"}])
    project.replies(a=SAME, c=SAME)
    project.check(code=3)
    project.replies(b=SAME)
    project.check("s/a", "s/b", "--resume")
    assert statuses(project) == {"a": ["pass"], "b": ["pass"], "c": ["pass"]}


def test_a_saved_report_is_added_once(approved):
    approved.run("check", "--json", "live.json")
    approved.run("check", "--offline", "--json", "offline.json")
    shutil.rmtree(approved.root / ".snapgold")
    approved.run("history", "--add", "live.json")
    approved.run("history", "--add", "live.json")
    assert "Add a live `check`" in approved.refused("history", "--add", "offline.json")
    assert statuses(approved) == {"a": ["pass"], "b": ["pass"]}


@pytest.mark.parametrize("start", [None, b"not a database" * 100], ids=["new", "damaged"])
def test_runs_at_once_are_all_kept(approved, start):
    if start:
        approved.write(DATABASE, start)
    running = [approved.start("check") for _ in range(4)]
    assert [(b"not added" in each.communicate()[0], each.returncode) for each in running] == [(False, 0)] * 4
    assert statuses(approved)["a"] == ["pass"] * 4


def test_it_is_bounded_in_runs_and_in_results_and_the_file_shrinks(tmp_path, monkeypatch):
    def kept(number, size, history_runs=3):
        project = Project(tmp_path, Settings(history_runs=history_runs))
        save_last_run(project, made_run(number, size=size))
        return [run.id for run in store.read_history(project)[0]]

    monkeypatch.setattr(store, "MOST_RESULTS", 10)
    assert kept(0, 1, history_runs=0) == []
    assert [kept(number, 1) for number in range(4)][-1] == ["r1", "r2", "r3"]
    assert kept(4, 9) == ["r3", "r4"]
    assert kept(5, 20_000) == ["r5"]
    large = (tmp_path / DATABASE).stat().st_size
    assert kept(6, 1, history_runs=10**30) == ["r6"]
    assert (tmp_path / DATABASE).stat().st_size < large / 2


@pytest.mark.parametrize("damage", [lambda whole: b"garbage" * 999, lambda whole: whole[:5000]], ids=["junk", "cut"])
def test_a_damaged_history_is_set_aside(approved, damage):
    approved.write(DATABASE, damaged := damage(RELEASED_HISTORY.read_bytes()))
    assert "is damaged" in approved.refused("history")
    assert "a new one was started" in approved.check().text
    assert (approved.root / ".snapgold/history.damaged").read_bytes() == damaged
    assert statuses(approved)["a"] == ["pass"]


@settings(max_examples=60)
@given(st.data())
def test_no_damage_keeps_a_run_from_being_saved(data):
    content = bytearray(RELEASED_HISTORY.read_bytes())
    used = [at for at, byte in enumerate(content) if byte]
    for at in data.draw(st.lists(st.sampled_from(used), min_size=1, max_size=6)):
        content[at] = data.draw(st.integers(0, 255))
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.state.mkdir()
        (project.root / DATABASE).write_bytes(content)
        try:
            history(project)
        except SnapgoldError as error:
            message = str(error)
            assert "history.sqlite" in message
        save_last_run(project, made_run(1))
        assert last_run(project).id == "r1"


def test_a_history_that_cannot_be_written_changes_no_verdict(approved):
    (approved.root / DATABASE).mkdir()
    assert "not added to the history" in approved.check().text
    approved.replies(a=OTHER, b=SAME)
    approved.check(code=1)
    assert "denied" in approved.run("diff").out


def test_a_busy_history_and_one_of_a_later_version_are_left_alone(tmp_path, monkeypatch):
    project, path = Project(tmp_path), tmp_path / DATABASE
    monkeypatch.setattr(store, "_LOCK_SECONDS", 0.01)
    save_last_run(project, made_run(0))
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        save_last_run(project, made_run(1))
    assert "locked" in last_run(project).notes[0]
    assert len(history(project).runs) == 1

    sql(path, "PRAGMA user_version = 2")
    before = path.read_bytes()
    save_last_run(project, made_run(2))
    assert "Upgrade snapgold" in last_run(project).notes[0]
    assert path.read_bytes() == before


def test_version_1_is_still_read_and_added_to(approved):
    approved.write(DATABASE, RELEASED_HISTORY.read_bytes())
    found = cases(approved)
    assert (found["a"]["red_since"]["model"], found["a"]["red_since"]["model_before"]) == ("m-june", "m-march")
    assert (found["b"]["flakiness"], len(found["a"]["screen_disagreed"])) == (0.5, 1)
    approved.check()
    assert sorted(statuses(approved)["a"]) == ["fail", "pass", "pass"]
    sql(approved.root / DATABASE, "UPDATE runs SET results = x'00' WHERE rowid = 1")
    assert "1 damaged run left out" in approved.run("history").out


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["pass", "drift", "fail", "error", "stale"]), min_size=1, max_size=6))
def test_the_onset_is_the_first_red_after_the_last_answer_that_was_not(sequence):
    expected = None
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        for number, status in enumerate(sequence):
            store.record(project, made_run(number, status))
            if status != "error":
                expected = (expected or f"r{number}") if status in ("drift", "fail") else None
        onset = history(project).trends[0].onset
    assert (onset and onset.first.run.id) == expected


def test_a_drift_from_a_new_golden_is_a_new_drift(tmp_path):
    for number, golden in enumerate(["old", "new", "new"]):
        store.record(Project(tmp_path), made_run(number, "drift", golden=golden))
    assert history(Project(tmp_path)).trends[0].onset.first.run.id == "r1"


def test_changed_params_are_not_blamed_on_the_model(approved):
    approved.check()
    approved.suite(["a", "b"], params={"seed": 1})
    approved.replies(a=OTHER, b=SAME)
    approved.check(code=1)
    assert "params, golden or tolerance had changed" in approved.run("history").out


def test_the_page_has_charts_and_keeps_names_as_text(project):
    hostile = '<script>alert(1)</script>"\x1b[2J ##[error]'
    project.suite(["<img src=x>"])
    project.replies({"<img src=x>": SAME})
    project.run("update")
    project.check()
    project.replies({"<img src=x>": {"output": OTHER, "model": hostile}})
    project.check(code=1)
    done = project.run("history", "--html", "-", "--json", "out/h.json")
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes).get("class")))
    parser.feed(done.out)
    assert {("rect", "pass"), ("rect", "drift"), ("circle", "pass"), ("circle", "drift")} <= set(tags)
    assert not {"script", "img"} & {tag for tag, _ in tags}
    assert "\x1b" not in done.text
    assert "##[" not in done.text + project.read("out/h.json")
    assert json.loads(project.read("out/h.json"))["cases"][0]["red_since"]["model"] == hostile
