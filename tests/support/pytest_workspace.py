"""A project without a settings file, in which pytest runs. PYTEST_DONT_REWRITE"""

import os
import subprocess
import sys
import textwrap

import in_process
import pytest
from model_server import ModelServer
from workspace import Workspace, finish

from snapgold.store.golden_format import parse

REFUND = "Your refund was approved today and will reach your bank account within five working days."
REWORDED = REFUND.replace("reach", "enter")
DENIED = "Sorry, we cannot help with that."
# Other plugins only cost time.
_PLUGINS = ("-p", "no:hypothesispytest", "-p", "no:anyio")


def _python_m_pytest():
    sys.path.insert(0, os.getcwd())
    return pytest.main(sys.argv[1:])


class PytestWorkspace(Workspace):
    def __init__(self, root):
        super().__init__(root)
        self._temporary = root.with_name("pytest-temporary")
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"
        self.write("pytest.ini", "[pytest]\n")

    def tests(self, source, name="test_app.py"):
        """`SAID` in the source is what `pytest(said=...)` gives."""
        self.write(name, "import os, pytest\nSAID = os.environ['SAID']\n" + textwrap.dedent(source))

    def pytest(self, *arguments, said=REFUND, env=None, cwd=".", own_process=False, **outcomes):
        """Asserts the outcomes, such as `passed=1`, if any are given."""
        argv = ["pytest", f"--basetemp={self._temporary}", *_PLUGINS, *map(str, arguments)]
        folder, variables = self.root / cwd, self.environment({"SAID": said, **(env or {})})
        if own_process or not in_process.is_possible(env or {}):
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            code, out, err = finish(subprocess.Popen([sys.executable, "-m", *argv], cwd=folder, env=variables, **pipes))
        else:
            code, out, err = in_process.run(_python_m_pytest, argv, folder, variables, self.root)
        result = pytest.RunResult(code, out.decode().splitlines(), err.decode().splitlines(), duration=0)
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
def app(tmp_path):
    return PytestWorkspace(tmp_path / "app")


@pytest.fixture
def model(app):
    with ModelServer() as running:
        app.point_at(running.url)
        yield running
        running.shutdown()
