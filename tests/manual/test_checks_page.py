"""Runs every example of docs/checks.md through the real command."""

import json
import re

import yaml
from places import DOCS

from snapgold.checks.extract import Extractor
from snapgold.checks.registry import CHECKS

PAGE = (DOCS / "checks.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^```yaml\n((?s:.*?))^```\n\n\| (.+) \| Result \|\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
ROW = re.compile(r"\| (`+) ?(.*?) ?\1 \| (passes|breaks|error)(?:: `(.*)`)? \|")
STATUSES = {"passes": "pass", "breaks": "fail", "error": "error"}


def test_every_check_and_extractor_has_an_example_that_passes_and_one_that_breaks():
    assert len(EXAMPLES) == PAGE.count("```yaml")
    suites = [yaml.safe_load(suite) for suite, _, rows in EXAMPLES if "| passes" in rows and "| breaks" in rows]
    assert {key for suite in suites for entry in suite["checks"] for key in entry} >= set(CHECKS)
    assert set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^### .*", PAGE, re.MULTILINE)))) == set(CHECKS)
    settings = {key for suite in suites for each in suite.get("extract", {}).values() for key in each}
    assert settings == set(Extractor.__struct_fields__)


def test_every_example_gives_the_result_shown(project, server):
    for code, name in re.findall(r"^```python\n(# (\S+)\n.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        project.write(name, code)
    expected, recording, grades = {}, [], {}
    for number, (suite, column, rows) in enumerate(EXAMPLES):
        for line in rows.splitlines():
            _, cell, result, found = ROW.fullmatch(line).groups()
            name = f"example{number}-{len(expected)}"
            row = json.loads(cell) if column == "Row" else {"output": cell.replace("\\n", "\n")}
            if "judge" in column:
                row, grades[f"\n{name}\n"] = {"output": name}, cell
            cases = "" if "cases:" in suite else "cases: [{id: late, input: Hello}]\n"
            project.write(f"fixtures/{name}.yaml", f"provider: replay:replies.jsonl\ncompare: none\n{suite}{cases}")
            recording.append({"suite": name, **row})
            if "same_facts" in suite:
                project.replies(late="You may bring your dog.")
                project.run("update", name)
            expected[name] = (STATUSES[result], found or "", line)
    project.replies(late=recording)
    server.answer = lambda seen: next(grade for output, grade in grades.items() if output in seen.prompt)

    cases = project.check(code=1)["cases"]
    assert len(cases) == len(expected)
    for case in cases:
        status, found, line = expected[case["suite"]]
        assert (case["status"], case["unchecked"]) == (status, []), (line, case["reasons"])
        assert found in "\n".join(case["reasons"]), line
