"""The `golden` fixture: recording, judging and approving."""

import json
from xml.etree import ElementTree

import pytest
from model_server import Raw, Says
from pytest_workspace import DENIED, REFUND, REWORDED
from workspace import DUMMY_KEY

pytest_plugins = ["pytest_workspace"]

ONE_TEST = """
    def test_reply(golden):
        assert SAID == golden(prompt=os.environ.get("PROMPT", "Be brief."))
"""
ONE_ID = "test_app.py::test_reply"


def test_records_then_takes_a_rewording_and_fails_a_change(app):
    app.tests(ONE_TEST)
    assert "it has no golden yet" in app.pytest(failed=1).text
    assert app.goldens() == {}
    assert "1 snapshot generated" in app.record(passed=1).text
    before = app.goldens()

    app.record(said=REWORDED, passed=1)
    shown = app.pytest("--junitxml=out.xml", said=REFUND.replace("approved today and will", "denied"), failed=1).text
    assert app.goldens() == before
    for text in (shown, ElementTree.parse(app.root / "out.xml").find(".//failure").text):
        assert "similarity 0.67 is below 0.8" in text
        assert "[-approved today and will-]{+denied+}" in text

    assert "1 snapshot updated" in app.record(said=DENIED, passed=1).text
    assert app.recorded() == {ONE_ID: DENIED}


def test_settings_come_from_the_assertion_else_the_settings_file(app):
    app.write("snapgold.toml", 'tolerance = 0.95\nmasks = ["date"]\nsystem = "prompts/missing.md"\nsamples = 5')
    app.tests("""
        def test_settings_file(golden): assert SAID == golden
        def test_own(golden): assert golden(tolerance=0.8) == SAID
        def test_zero(golden): assert SAID[::-1] == golden(tolerance=0)
        def test_exact(golden): assert SAID == golden(tolerance=0.1)(compare="exact")
        def test_mask(golden): assert f"Due 2026-01-{len(SAID) - 70 + ('enter' in SAID)}" == golden
        def test_ignore(golden): assert {"id": SAID[:50:-1] + SAID, "ok": True} == golden(ignore=("$.id",))
    """)
    app.record(passed=6)
    result = app.pytest("-rf", said=REWORDED, passed=4, failed=2)
    result.stdout.fnmatch_lines(["FAILED *test_settings_file*", "FAILED *test_exact*"])


def test_a_changed_prompt_is_stale_although_the_output_matches(app):
    app.tests(ONE_TEST)
    app.record(passed=1)
    shown = app.pytest(env={"PROMPT": "Be thorough."}, failed=1).text
    assert "stale: the prompt changed" in shown
    assert "{+thorough+}" in shown
    app.record(env={"PROMPT": "Be thorough."}, passed=1)
    app.pytest(env={"PROMPT": "Be thorough.\r\n"}, passed=1)
    assert len([name for name in app.goldens() if name.endswith(".json")]) == 1


def test_a_prompt_can_be_a_file_or_messages(app):
    app.tests("""
        from pathlib import Path
        def test_file(golden): assert "same" == golden(prompt=Path("system.md"))
        def test_messages(golden): assert "same" == golden(prompt=[{"role": "user", "content": SAID}])
    """)
    app.write("system.md", "One\nTwo")
    app.record(passed=2)
    app.write("system.md", "\ufeffOne\r\nTwo\r\n")
    app.pytest(passed=2)
    app.write("system.md", "One\nThree")
    lines = app.pytest(said=DENIED, failed=2).outlines
    assert lines.count("E   assert output == golden (stale: the prompt changed)") == 2


def test_takes_data_and_sdk_responses_without_ids_or_usage(app, model):
    app.tests("""
        import anthropic, httpx2, pydantic

        class Ticket(pydantic.BaseModel):
            priority: str

        ASK = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}

        def test_anthropic(golden): assert anthropic.Anthropic(max_retries=0).messages.create(**ASK) == golden
        def test_openai(golden):
            assert httpx2.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=ASK).json() == golden
        def test_model(golden): assert Ticket(priority=SAID) == golden
    """)
    model.answer = lambda seen: Says("Looking.", [("find", {"order": 7})], tokens=(seen.number, 5))
    app.record(said="high", passed=3)
    assert not any(word in content for content in app.goldens().values() for word in (b"msg_", b"toolu_", b"tokens"))
    assert "$.priority: high -> low" in app.pytest(said="low", passed=2, failed=1).text

    before = app.goldens()
    model.in_turn(Raw(529, {"error": {"message": "Overloaded"}}), Says("Look", stop="max_tokens"))
    shown = app.record(said="high", passed=1, failed=2).text
    assert "OverloadedError" in shown
    assert "cut off" in shown
    assert app.goldens() == before


def test_an_output_that_breaks_a_check_is_recorded_only_by_force(app):
    app.tests("""
        def test_reply(golden): assert SAID == golden(checks=[{"contains": "refund"}, {"not_contains": "{{ name }}"}])
        def test_empty(golden): assert "" == golden
        def test_checks_alone(golden): assert SAID == golden(compare="none", checks=[{"max_words": 9}])
    """)
    assert 'contains "refund"' in app.record(said=DENIED, passed=1, failed=2).text
    assert "--fresh" not in app.run("update", code=1).out
    assert app.goldens() == {}
    app.run("update", "--force", code=1)
    assert app.recorded() == {ONE_ID: DENIED}
    assert "known failure" in app.pytest("-k", "reply", said=DENIED, passed=1).text


def test_a_failed_run_is_shown_and_approved_by_the_commands(app):
    app.tests(ONE_TEST + "    def test_other(golden): assert SAID == golden", "tests/test_app.py")
    app.record(passed=2)
    app.pytest("-n", "2", said=DENIED, env={"PROMPT": "Be strict."}, failed=2)

    assert app.report("diff", cwd="tests").statuses == {
        "tests/test_app.py::test_reply": "stale",
        "tests/test_app.py::test_other": "drift",
    }
    assert "{+strict+}" in app.run("diff").out
    app.run("update", "_pytest/*::test_reply", cwd="tests")
    assert app.recorded() == {"tests/test_app.py::test_reply": DENIED, "tests/test_app.py::test_other": REFUND}
    app.run("update")
    for again in (["update"], ["update", "_pytest"]):
        assert "0 approved" in app.run(*again).out
    assert "--snapshot-update" in app.refused("update", "_pytest", "--fresh")
    app.pytest(said=DENIED, env={"PROMPT": "Be strict."}, passed=2)
    assert "[-strict-]" in app.pytest(said=DENIED, passed=1, failed=1).text


def test_a_pass_clears_the_failure_even_if_pytest_then_crashes(app):
    app.tests(ONE_TEST + "    def test_crash(): os.environ.get('CRASH') and os._exit(9)")
    app.record(passed=2)
    app.pytest(said=DENIED, passed=1, failed=1)
    assert app.pytest(env={"CRASH": "1"}, own_process=True).ret == 9
    assert "Nothing has moved" in app.run("diff").out
    app.run("update")
    assert app.recorded() == {ONE_ID: REFUND}


def test_a_rerun_compares_with_the_same_golden_and_leaves_nothing_to_approve(app):
    app.tests("""
        replies = SAID.split("|")
        def test_reply(golden):
            assert "first" == golden
            assert replies.pop(0) == golden
    """)
    app.record(passed=1)
    before = app.goldens()
    assert app.pytest("--reruns", "1", said=f"{DENIED}|{REFUND}", passed=1).parseoutcomes()["rerun"] == 1
    app.run("update")
    assert app.goldens() == before


def test_awkward_ids_get_files_of_their_own(app):
    ids = ["a/b", "ab", "a:b", "Refund", "refund", "CON", "../x", "退" * 100, "退" * 101, "x::y", "a#2", "*", "\n", ""]
    app.tests(f"""
        @pytest.mark.parametrize("word", {ids!r})
        class TestIds:
            def test_it(self, golden, word):
                assert repr(word) == golden(compare="exact")
                assert repr(word) * 2 == golden(compare="exact", name=word + "!")
    """)
    app.record("-W", "error", passed=len(ids))
    names = [name.casefold() for name in app.goldens()]
    assert len(set(names)) == len(app.recorded()) == 2 * len(ids)
    assert all(name.count("/") == 2 and len(name.encode()) < 120 and not set(name) & set(':*?"<>|\\') for name in names)
    assert "unused" not in app.pytest(passed=len(ids)).text


def test_two_workers_write_what_one_process_does(app):
    app.tests("""
        @pytest.mark.xdist_group("g")
        def test_grouped(golden): assert SAID == golden
        @pytest.mark.parametrize("n", range(59))
        def test_many(golden, n): assert f"reply {n}" == golden(prompt=f"prompt {n % 7}")
    """)
    app.record("-n", "2", "--dist", "loadgroup", passed=60)
    in_parallel = app.goldens()
    assert len(app.recorded()) == 60
    (app.root / "goldens").rename(app.root / "earlier")
    app.record(passed=60)
    assert app.goldens() == in_parallel


def test_goldens_inside_data_are_not_compared_again_to_explain_a_failure(app):
    app.tests("def test_it(golden): assert {'a': 'same', 'b': SAID, 'c': 'end'} == dict.fromkeys('abc', golden)")
    app.record(passed=1)
    assert "{+Sorry" in app.pytest("-vv", said=DENIED, failed=1).text
    assert app.report("diff").statuses == {"test_app.py::test_it": "pass", "test_app.py::test_it#2": "drift"}


def test_new_only_leaves_a_drifted_golden(app):
    app.tests(ONE_TEST)
    app.record(passed=1)
    app.tests(ONE_TEST + "    def test_new(golden): assert SAID == golden")
    app.pytest("--snapshot-update-new-only", said=DENIED, passed=1, failed=1)
    assert app.recorded() == {ONE_ID: REFUND, "test_app.py::test_new": DENIED}


def test_mistakes_name_their_cause_and_record_nothing(app):
    mistakes = {
        "SAID == golden(tolerence=0.5)": "Did you mean `tolerance`?",
        "SAID == golden(tolerance=80)": "`tolerance`: expected a number <= 1",
        "SAID == golden(checks=[{'contians': 'x'}])": "Did you mean `contains`?",
        "SAID == golden(samples=5)": "Compare a function",
        "SAID == golden(compare='none')": "checks nothing",
        "SAID == golden(prompt=object())": "`prompt` takes text",
        "SAID != golden": "Use ==",
        "None == golden": "the output is None",
        "object() == golden": "neither text nor JSON-like data",
        "[SAID] * 2 == [golden(name='x', compare='none', checks=[{'min_words': 1}])] * 2": "its own `name`",
    }
    app.tests("".join(f"def test_{at}(golden): assert {code}\n" for at, code in enumerate(mistakes)))
    shown = app.record(failed=len(mistakes)).text
    assert [cause for cause in mistakes.values() if cause not in shown] == []
    assert "snapgold/engine" not in shown
    assert app.goldens() == {}


def test_a_conflicted_golden_is_an_error_and_is_kept(app):
    app.tests(ONE_TEST)
    app.record(passed=1)
    (name,) = (name for name in app.goldens() if name.endswith(".golden"))
    app.write(name, app.read(name) + "<<<<<<< HEAD\n")
    before = app.goldens()
    assert "merge conflict markers" in app.record(failed=1).text
    assert app.goldens() == before


def test_secrets_stay_out_of_files_and_model_text_stays_text(app):
    app.write("snapgold.toml", 'redact = ["email"]')
    app.tests("def test_reply(golden): assert SAID == golden(prompt=SAID)")
    app.record(said=f"Write to ana@example.com with {DUMMY_KEY}", passed=1)
    shown = app.pytest("--junitxml=o.xml", said=f"bo@example.com {DUMMY_KEY} \x1b[2J ##[error]x\n::error::y", failed=1)
    files = [path for folder in ("goldens", ".snapgold") for path in (app.root / folder).rglob("*") if path.is_file()]
    for text in (shown.text, *(path.read_text(encoding="latin-1") for path in files)):
        assert "@example.com" not in text
        assert DUMMY_KEY not in text
    assert "\x1b" not in shown.text
    assert "##[" not in shown.text
    assert not any(line.lstrip().startswith("::") for line in shown.outlines)
    ElementTree.parse(app.root / "o.xml")


def test_the_root_is_the_settings_files_from_any_folder(app):
    app.write("snapgold.toml", 'goldens_dir = "approved"')
    app.write("service/pytest.ini", "[pytest]")
    app.tests(ONE_TEST, "service/tests/test_app.py")
    app.record(cwd="service/tests", passed=1)
    assert len(list((app.root / "approved/_pytest").glob("*.golden"))) == 1
    app.pytest(passed=1)


CALIBRATED = """
    import itertools, threading

    @pytest.mark.parametrize("n", range(int(os.environ.get("TESTS", 1))))
    def test_reply(golden, n):
        openings = itertools.cycle(["Well", "So", "Good news", "Right", "Okay", "Hello", "Look"])
        def ask():
            assert threading.current_thread() is threading.main_thread()
            print("drawn", file=open("calls", "a"))
            return f"{next(openings)}, it takes {SAID} days."
        assert ask == golden(checks=[{"python": "test_app:is_short"}])

    def is_short(text): return len(text) < 99
"""


def calls(app):
    path = app.root / "calls"
    number = len(path.read_text().split())
    path.unlink()
    return number


def test_a_function_gets_a_calibrated_golden(app):
    app.tests(CALIBRATED)
    app.record(said="5", passed=1)
    assert calls(app) == 5
    app.pytest(said="5", passed=1)
    assert calls(app) == 1
    assert "the number 5 became 30" in app.pytest(said="30", failed=1).text
    app.run("update")
    app.pytest(said="30", passed=1)


def test_more_calibrated_tests_ask_more_proof_of_each(app):
    app.tests(CALIBRATED)
    needed = []
    for tests in ("1", "100"):
        app.record(said="5", env={"TESTS": tests}, passed=int(tests))
        calls(app)
        app.pytest("test_app.py::test_reply[0]", said="30", failed=1)
        needed.append(calls(app))
    assert 5 <= needed[0] < needed[1] <= 20

    app.run("update")
    samples = [json.loads(content) for name, content in app.goldens().items() if name.endswith(".json")]
    assert {len(others) for others in samples} == {4}


@pytest.mark.parametrize("raised", ["RuntimeError('overloaded')", "KeyboardInterrupt"])
def test_a_function_that_raises_records_nothing(app, raised):
    app.tests(f"""
        replies = ["one", "two"]
        async def ask():
            return "fine"
        def flaky():
            if not replies:
                raise {raised}
            return replies.pop()
        def test_async(golden): assert ask == golden
        def test_flaky(golden): assert flaky == golden
    """)
    result = app.record()
    assert result.ret == (2 if raised == "KeyboardInterrupt" else 1)
    assert app.recorded() == {"test_app.py::test_async": "fine"}


def test_an_array_is_one_golden_and_a_numpy_number_is_a_number(app):
    app.tests("""
        import numpy

        def test_array(golden): assert numpy.array([1.5, float(SAID)]) == golden
        def test_number(golden): assert numpy.float64(SAID) == golden
        def test_other_way_round(golden): assert golden == numpy.array([SAID])
    """)
    app.record(said="2.5", passed=3)
    assert sorted(app.recorded().values()) == ["2.5", '["2.5"]', "[1.5, 2.5]"]
    app.pytest(said="2.5", passed=3)
    assert "$[1]: 2.5 -> 9.5" in app.pytest(said="9.5", failed=3).text


def test_a_golden_is_recorded_and_read_while_the_test_mocks_open(app):
    app.tests("""
        from unittest.mock import mock_open, patch

        def test_reply(golden):
            with patch("builtins.open", mock_open(read_data=SAID)) as opened:
                assert open("reply.txt").read() == golden
            opened.assert_called_once()
    """)
    app.record(passed=1, own_process=True)
    app.pytest(passed=1, own_process=True)
    app.pytest(said=DENIED, failed=1, own_process=True)
    app.run("update")
    assert list(app.recorded().values()) == [DENIED]
