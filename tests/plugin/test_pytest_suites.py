"""`pytest --snapgold`."""

import threading
from xml.etree import ElementTree

import pytest
from model_server import Raw
from pytest_workspace import DENIED, REFUND

pytest_plugins = ["pytest_workspace"]


@pytest.fixture
def suites(app, model):
    app.write("snapgold.toml", "max_attempts = 1")
    app.write("pytest.ini", "[pytest]\ntestpaths = tests")
    app.tests("def test_plain(): pass", "tests/test_app.py")
    app.suite(["a", {"id": "b", "input": "b", "tags": ["smoke"]}], provider="openai:m", samples=1)
    app.suite(["c", "d"], name="other", provider="openai:m", samples=1)
    model.always(REFUND)
    app.run("update")
    model.requests.clear()
    return app


def asked(model):
    prompts = sorted(seen.prompt for seen in model.requests)
    model.requests.clear()
    return "".join(prompts)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_case_is_a_test_and_is_called_once_and_concurrently(suites, model, workers):
    all_in_flight = threading.Barrier(4, timeout=30)

    def answer(seen):
        all_in_flight.wait()
        return DENIED if seen.prompt == "b" else REFUND

    model.answer = answer
    before = suites.goldens()
    suites.pytest("--snapgold", "-n", workers, "--junitxml=out.xml", passed=4, failed=1)
    assert asked(model) == "abcd"
    (failure,) = ElementTree.parse(suites.root / "out.xml").findall(".//testcase[@name='b']/failure")
    assert "drift: now a refusal" in failure.get("message")
    assert "{+Sorry" in failure.text
    assert suites.goldens() == before
    assert not list((suites.root / ".snapgold").glob("xdist-*"))

    assert suites.report("diff").statuses == {"a": "pass", "b": "drift", "c": "pass", "d": "pass"}
    suites.run("update", "s/b")
    assert asked(model) == ""
    assert DENIED in suites.read("goldens/s/b.golden")


def test_only_selected_cases_are_called(suites, model):
    suites.pytest(passed=1)
    assert suites.pytest("--snapgold", "--collect-only").ret == 0
    assert asked(model) == ""
    suites.pytest("--snapgold", "-k", "smoke", passed=1)
    assert asked(model) == "b"
    suites.pytest("--snapgold", "fixtures/other.yaml::d", passed=1)
    assert asked(model) == "d"

    model.answer = lambda seen: DENIED if seen.prompt == "c" else REFUND
    suites.pytest("--snapgold", "-m", "snapgold", ".", passed=3, failed=1)
    assert asked(model) == "abcd"
    suites.pytest("--snapgold", "--lf", failed=1)
    assert asked(model) == "c"


def test_stopping_at_the_first_failure_saves_calls(suites, model):
    suites.suite([f"case{n}" for n in range(50)], name="big", provider="openai:m", samples=1)
    suites.pytest("--snapgold", "-x", passed=1, failed=1)
    assert len(model.requests) == 8


def test_a_rerun_asks_again(suites, model):
    model.in_turn(DENIED, REFUND)
    suites.pytest("--snapgold", "--reruns", "1", "-k", "smoke", passed=1)
    assert asked(model) == "bb"
    assert "Nothing has moved" in suites.run("diff").out


def test_an_update_records_what_it_was_shown_and_spares_a_case_without_a_reply(suites, model):
    suites.suite(["c", "d"], name="other", provider="openai:m", checks=[{"contains": "refund"}], samples=1)
    model.answer = lambda seen: {"a": Raw(529, "Overloaded"), "d": REFUND}.get(seen.prompt, DENIED)
    before = suites.goldens()
    assert "529" in suites.record("--snapgold", passed=3, failed=2).text
    assert asked(model).lstrip("a") == "bcd"
    assert [name for name, content in suites.goldens().items() if before[name] != content] == ["goldens/s/b.golden"]

    suites.run("update", "other/c", "--force")
    suites.pytest("--snapgold", "fixtures/other.yaml", passed=1, xfailed=1)


def test_bad_input_stops_the_run_before_any_call(suites, model):
    suites.suite(["a"], provider="anthropic:m")
    assert "ANTHROPIC_API_KEY is not set" in suites.pytest("--snapgold", env={"ANTHROPIC_API_KEY": ""}).text
    suites.suite(["a"], provider="openai:m", checks=[{"contians": "x"}])
    result = suites.pytest("--snapgold")
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert "Did you mean `contains`?" in result.text
    assert asked(model) == ""


def test_a_project_without_suites_is_refused(app):
    result = app.pytest("--snapgold")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "snapgold init" in result.text


def test_suites_above_the_rootdir_keep_their_ids_apart(suites):
    suites.write("tests/pytest.ini", "[pytest]")
    suites.suite(["a"], name="other", provider="openai:m")
    suites.pytest("--snapgold", cwd="tests", passed=3, failed=1)
    suites.pytest("--snapgold", "--lf", cwd="tests", failed=1)
