"""Runs the examples of docs/pytest.md and docs/python.md."""

import re
import shlex
import subprocess
import sys

from places import DOCS

pytest_plugins = ["pytest_workspace"]


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def test_the_pytest_page(app):
    app.write("app.py", "PROMPT = 'Summarise.'\ndef summarise(text): return 'It ends after 30 days.'")
    for number, source in enumerate(examples("pytest.md", "python")):
        app.write(f"test_example_{number}.py", source)
    app.write("snapgold.toml", "")
    app.suite(["refund"], name="support")
    app.replies(refund="Yes.")
    app.run("update")
    commands = [shlex.split(line)[2:] for block in examples("pytest.md", "console") for line in block.splitlines()]
    for arguments, passed in zip(commands, [3, 3, 4, 1], strict=True):
        app.pytest(*arguments, passed=passed)


def test_the_python_page(app):
    compare, run_suites, plugin = examples("python.md", "python")
    app.write("snapgold.toml", *examples("python.md", "toml"))
    app.write("house_rules.py", plugin)
    app.suite(["hello"], name="support", provider="shout:!", checks=[{"max_lines": 3}])
    subprocess.run([sys.executable, "-c", compare + run_suites], cwd=app.root, env=app.env, check=True)
    assert app.read("goldens/support/hello.golden").endswith("HELLO!\n")

    app.tests("def test_it(golden): assert 'a\\nb' == golden(checks=[{'max_lines': 1}])")
    assert "it has 2 lines" in app.pytest("--snapgold", passed=1, failed=1).text
