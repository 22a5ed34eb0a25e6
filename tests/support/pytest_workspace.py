"""A project without a settings file, in which pytest runs under pytester. PYTEST_DONT_REWRITE"""

import os
import textwrap

import pytest
from model_server import ModelServer
from workspace import Workspace

from snapgold.store.golden_format import parse

REFUND = "Your refund was approved today and will reach your bank account within five working days."
REWORDED = REFUND.replace("reach", "enter")
DENIED = "Sorry, we cannot help with that."
# Other plugins only cost time.
_PLUGINS = ("-p", "no:hypothesispytest", "-p", "no:anyio")


class PytestWorkspace(Workspace):
    def __init__(self, pytester, monkeypatch):
        super().__init__(pytester.path)
        self._pytester, self._monkeypatch = pytester, monkeypatch
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"
        self.write("pytest.ini", "[pytest]\n")

    def tests(self, source, name="test_app.py"):
        """`SAID` in the source is what `pytest(said=...)` gives."""
        self.write(name, "import os, pytest\nSAID = os.environ['SAID']\n" + textwrap.dedent(source))

    def pytest(self, *arguments, said=REFUND, env=None, cwd=".", **outcomes):
        """Asserts the outcomes, such as `passed=1`, if any are given."""
        with self._monkeypatch.context() as patch:
            for name in os.environ.keys() - self.env.keys():
                patch.delenv(name)
            for name, value in {**self.env, "SAID": said, **(env or {})}.items():
                patch.setenv(name, value)
            patch.chdir(self.root / cwd)
            result = self._pytester.runpytest_subprocess(*_PLUGINS, *arguments, timeout=180)
        result.text = f"{result.stdout}\n{result.stderr}"
        assert "INTERNALERROR" not in result.text
        if outcomes:
            result.assert_outcomes(**outcomes)
            assert result.ret == bool(outcomes.get("failed") or outcomes.get("errors"))
        return result

    def record(self, *arguments, **options):
        return self.pytest("--snapshot-update", *arguments, **options)

    def recorded(self):
        """The text of each pytest golden, by id."""
        files = (self.root / "goldens/_pytest").glob("*.golden")
        return {golden.id: golden.output.text for golden, _ in (parse(f.read_bytes(), f.name) for f in files)}


@pytest.fixture
def app(pytester, monkeypatch):
    return PytestWorkspace(pytester, monkeypatch)


@pytest.fixture
def model(app):
    with ModelServer() as running:
        app.point_at(running.url)
        yield running
        running.shutdown()
