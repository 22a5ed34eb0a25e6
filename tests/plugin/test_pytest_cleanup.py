"""What a pytest run may remove, and what it must leave alone."""

import pytest
from pytest_workspace import DENIED

pytest_plugins = ["pytest_workspace"]

KEPT = """
    def test_kept(golden):
        assert not os.environ.get("OUTAGE")
        assert SAID == golden
"""
OLD = "    def test_old(golden): assert SAID == golden(prompt='old')\n"


@pytest.fixture
def with_unused(app):
    app.tests(KEPT + OLD, "tests/test_a.py")
    app.tests(KEPT, "more/test_b.py")
    app.tests("def test_plain(): pass", "tests/test_c.py")
    app.record(passed=4)
    app.tests(KEPT, "tests/test_a.py")
    return app


@pytest.mark.parametrize("workers", ["0", "2"])
def test_unused_goldens_are_reported_then_removed_and_nothing_else_is(with_unused, workers):
    app = with_unused
    app.write("snapgold.toml", "")
    app.suite()
    app.replies(a="An answer.")
    app.run("update")
    for stray in ("goldens/README.md", "goldens/_pytest/NOTES.md", "goldens/_pytest/other.golden"):
        app.write(stray, "Mine.")
    (app.root / "more/test_b.py").unlink()
    before = app.goldens()

    assert "2 unused goldens" in app.pytest("-n", workers, passed=2).text
    assert app.goldens() == before
    assert "tests/test_a.py::test_old" in app.record("-n", workers, passed=2).text
    removed = sorted(before.keys() - app.goldens().keys())
    assert [name.split("/")[2].split("~")[0] for name in removed if not name.endswith(".gitattributes")] == [
        "_data",
        "more_test_b_py_test_kept",
        "tests_test_a_py_test_old",
    ]


def test_a_partial_or_failed_run_reports_and_removes_nothing(with_unused):
    app, before = with_unused, with_unused.goldens()
    partial = [
        ["-k", "kept"],
        ["-n", "2", "-k", "kept"],
        ["tests"],
        ["tests/test_a.py", "more/test_b.py"],
        ["tests/test_a.py::test_kept"],
        ["--ignore", "more"],
        ["--collect-only"],
        ["--setup-only"],
        ["--snapshot-disable-unused"],
    ]
    for arguments, env in [*((each, {}) for each in partial), ([], {"OUTAGE": "1"}), (["--lf"], {})]:
        result = app.record(*arguments, env=env)
        assert (result.ret, "unused golden" in result.text) == (bool(env), False), arguments
        assert app.goldens() == before, arguments
    assert "1 unused golden" in app.record("--snapshot-no-cleanup", "tests", "more", passed=3).text
    assert app.goldens() == before


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_test_that_stops_short_keeps_its_goldens(app, workers):
    app.tests("""
        OFF = SAID == "off"
        @pytest.mark.skipif(OFF, reason="no key")
        def test_skipped(golden): assert "a" == golden(name="x")
        def test_skipped_midway(golden):
            assert "a" == golden
            OFF and pytest.skip()
            assert "b" == golden
        @pytest.mark.xfail(OFF, reason="outage")
        def test_xfailed(golden): assert not OFF and "a" == golden
        @pytest.mark.parametrize("n", [] if OFF else [1, 2])
        def test_without_parameters(golden, n): assert "a" == golden
        def test_passes(): pass
    """)
    in_a_module = "SAID == 'off' and pytest.importorskip('no_such_sdk')\ndef test_it(golden): assert 'a' == golden"
    app.tests(in_a_module, "test_module.py")
    app.tests("SAID == 'off' and pytest.importorskip('no_such_sdk')", "folder/conftest.py")
    app.tests("def test_it(golden): assert 'a' == golden", "folder/test_inside.py")
    app.tests("def test_it(golden): assert 'a' == golden", "test_gone.py")
    app.record(passed=9)
    kept = app.recorded().keys() - {"test_gone.py::test_it"}
    (app.root / "test_gone.py").unlink()
    assert app.record("-n", workers, said="off").ret == 0
    assert app.recorded().keys() == kept


def test_the_failure_of_a_deleted_test_is_not_approved(app):
    app.tests(KEPT + OLD)
    app.record("-k", "kept", passed=1)
    app.pytest(passed=1, failed=1)
    app.tests(KEPT)
    app.pytest(passed=1)
    app.run("update")
    assert list(app.recorded()) == ["test_app.py::test_kept"]


def test_ordinary_snapshots_work_beside_goldens(app):
    both = "def test_both(golden, snapshot): assert SAID == golden and {'a': 1} == snapshot\n"
    app.tests(both + "def test_plain(snapshot): assert SAID == snapshot")
    assert "3 snapshots generated" in app.record(passed=2).text
    app.pytest(said=DENIED, failed=2)
    before = app.goldens()
    app.tests(both)
    assert "1 unused snapshot deleted" in app.record(passed=1).text
    assert "test_plain" not in app.read("__snapshots__/test_app.ambr")
    assert app.goldens() == before


def test_syrupy_is_refused_the_goldens_folder(app):
    app.tests(KEPT)
    assert "would delete" in app.record("--snapshot-dirname=goldens", errors=1).text
    app.record(passed=1)
    before = app.goldens()
    app.tests("def test_plain(snapshot): assert 1 == snapshot")
    for name in ("goldens", "../goldens", "goldens/_pytest", app.root / "goldens"):
        assert app.record(f"--snapshot-dirname={name}").ret == pytest.ExitCode.USAGE_ERROR
    assert app.goldens() == before


def test_an_unrelated_project_is_left_alone(app):
    app.write(
        "conftest.py",
        "import sys\ndef pytest_unconfigure():\n"
        "    print('loaded', *sorted(m for m in sys.modules if m.startswith(('snapgold', 'anthropic', 'msgspec'))))",
    )
    app.tests("def test_plain(snapshot): assert 1 == snapshot")
    result = app.record("--snapshot-dirname=goldens", "-p", "no:cacheprovider", own_process=True, passed=1)
    plugin = "snapgold.pytest_plugin"
    assert f"loaded snapgold {plugin} {plugin}.observed {plugin}.tracker snapgold.root" in result.outlines
    assert list(app.goldens()) == ["goldens/test_app.ambr"]
    assert not (app.root / ".snapgold").exists()
    app.tests("def test_plain(): pass")
    app.pytest("-p", "no:syrupy", "-p", "no:xdist", "-p", "no:cacheprovider", own_process=True, passed=1)
