"""`update` stores no change that nobody was shown, and overwrites nobody's work."""

import pytest

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project

pytest_plugins = ["pytest_workspace"]

THIRTY = "You can return the helmet within 30 days of delivery, and the refund reaches your card a week later."
FOURTEEN = THIRTY.replace("30 days", "14 days")
REFUSAL = "I'm sorry, but I can't help with that."


def stored(project, case_id="a"):
    return [each.text for each in GoldenStore(Project(project.root)).read("s", case_id).samples]


@pytest.fixture
def recorded(project, server):
    project.write("snapgold.toml", "concurrency = 1")
    project.suite(provider="openai:m")
    server.always(THIRTY)
    project.run("update")
    return project


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_drift_that_update_finds_is_shown_and_the_next_update_approves_it(recorded, server, flags):
    recorded.suite(["a", "b"], provider="openai:m")
    server.answer = lambda seen: REFUSAL if seen.prompt == "a" else "Hello."
    done = recorded.run("update", *flags, code=1)
    assert "help with that" in done.out
    assert (stored(recorded), stored(recorded, "b")) == ([THIRTY] * 5, ["Hello."] * 5)
    server.always("never shown")
    recorded.run("update")
    assert stored(recorded) == [REFUSAL] * 5


def test_a_pass_that_a_stricter_setting_makes_a_drift_is_shown_first(project):
    project.suite(tolerance=0.5)
    project.replies(a="a b c d e f g h")
    project.run("update")
    project.replies(a="a b c d e f g h i")
    project.check()
    project.suite(tolerance=1)
    assert project.report("update", code=1)["waiting"][0]["id"] == "a"
    project.run("update")
    assert stored(project) == ["a b c d e f g h i"]


@pytest.mark.parametrize("how", ["--fresh", "a prompt edit"])
def test_a_golden_that_is_recorded_again_on_request_has_its_change_printed(recorded, server, how):
    server.always(FOURTEEN)
    if how != "--fresh":
        recorded.suite(provider="openai:m", system_text="Returns take 14 days.")
    assert "[-30-]{+14+}" in recorded.run("update", *(["--fresh"] if how == "--fresh" else [])).out
    assert stored(recorded) == [FOURTEEN] * 5


def test_samples_that_contradict_the_seen_output_are_shown_before_they_are_stored(recorded, server):
    recorded.suite(provider="openai:m", system_text="Be brief.")
    assert recorded.check(code=1).case()["output"] == THIRTY
    before = recorded.goldens()
    server.always(FOURTEEN)
    assert "14 days" in recorded.run("update", code=1).out
    recorded.run("update", "--unchanged")
    assert recorded.goldens() == before
    server.always("never shown")
    recorded.run("update")
    assert stored(recorded) == [THIRTY, *[FOURTEEN] * 4]


def test_samples_that_only_rephrase_the_seen_output_are_stored(recorded, server):
    recorded.suite(provider="openai:m", system_text="Be brief.")
    recorded.check(code=1)
    server.always(THIRTY.replace("You can", "You may"))
    recorded.run("update")
    assert len(set(stored(recorded))) == 2


def test_asking_for_more_samples_approves_no_other_answer(project, server):
    project.suite(provider="openai:m", samples=1)
    server.always(THIRTY)
    project.run("update")
    project.suite(provider="openai:m", samples=5)
    server.always(FOURTEEN)
    project.run("update", code=1)
    assert stored(project) == [THIRTY]


@pytest.mark.parametrize(("command", "code"), [("update", 0), ("check", 1)])
def test_a_first_golden_may_waver_and_the_odd_sample_is_told(project, command, code):
    project.suite()
    project.replies(a=[THIRTY, FOURTEEN, THIRTY, THIRTY, THIRTY])
    assert "1 of 4 further samples" in (out := project.run(command, code=code).out)
    assert "14 days" in out


@pytest.mark.parametrize("flags", [[], ["--fresh"], ["--unchanged"]])
@pytest.mark.parametrize("edit", ["30 working days", "30\n<<<<<<< ours\ndays"])
def test_a_golden_that_is_edited_while_update_runs_keeps_the_edit(recorded, server, flags, edit):
    edited = recorded.read("goldens/s/a.golden").replace("30 days", edit)
    recorded.suite(["a", "b"], provider="openai:m", system_text="Be brief.")
    server.answer = lambda seen: (recorded.write("goldens/s/a.golden", edited), THIRTY)[1]
    assert "while this update ran" in recorded.run("update", *flags, code=1).out
    assert recorded.read("goldens/s/a.golden") == edited
    assert (recorded.root / "goldens/s/b.golden").exists() == ("--unchanged" not in flags)


@pytest.mark.parametrize("settings", [{}, {"samples": 5}])
def test_hidden_samples_cannot_outvote_an_edit(recorded, server, settings):
    recorded.suite(provider="openai:m", **settings)
    recorded.write("goldens/s/a.golden", recorded.read("goldens/s/a.golden").replace("30 days", "14 days"))
    assert recorded.check(code=1).statuses == {"a": "drift"}
    server.always(FOURTEEN)
    assert recorded.check().statuses == {"a": "pass"}


def test_an_edit_of_the_wording_keeps_the_samples(recorded):
    recorded.write("goldens/s/a.golden", recorded.read("goldens/s/a.golden").replace("the helmet", "your helmet"))
    assert "usual_range" in recorded.check().case()


def test_a_pytest_result_whose_golden_has_changed_is_left_out_with_a_note(app):
    app.tests("def test_it(golden): assert SAID == golden")
    app.record(said=THIRTY, passed=1)
    app.pytest(said=FOURTEEN, failed=1)
    (path,) = (app.root / "goldens/_pytest").glob("*.golden")
    path.write_text(path.read_text().replace("30 days", "60 days"))
    assert "1 pytest result whose golden has changed" in app.run("update").out
    assert "60 days" in path.read_text()
