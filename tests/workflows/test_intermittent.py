"""A check that breaks in a few outputs of a whole suite."""

import json
import shlex
from collections import Counter

import pytest

CASES = [f"c{number}" for number in range(30)]
OPENINGS = ["Thanks for asking.", "Good news.", "Sorry for the wait.", "Happy to help.", "Of course."]


class Model:
    """Answers in JSON. `fenced` has the outputs that it puts in a code fence, as (case, number of the call)."""

    def __init__(self, project, server):
        self.calls, self.fenced, self.days = Counter(), set(), 5
        server.answer = self.answer
        self.configure = lambda **more: project.suite(CASES, provider="openai:m", checks=[{"json": True}], **more)
        self.configure()

    def answer(self, seen):
        self.calls[seen.prompt] += 1
        number = self.calls[seen.prompt]
        text = json.dumps(
            {
                "reply": f"{OPENINGS[(number + CASES.index(seen.prompt)) % 5]} We refund {seen.prompt}.",
                "days": self.days,
            }
        )
        return f"```json\n{text}\n```" if (seen.prompt, number) in self.fenced else text

    def fences(self, *outputs):
        self.calls, self.fenced = Counter(), set(outputs)


@pytest.fixture
def model(project, server):
    project.write("snapgold.toml", "concurrency = 1\n")
    return Model(project, server)


def failing(report):
    return [case for case, status in report.statuses.items() if status != "pass"]


def advice(text, word):
    return [
        line[line.index("snapgold ") :].partition("  #")[0].strip()
        for line in text.splitlines()
        if f" {word}" in line and "snapgold " in line
    ]


def test_it_is_one_finding_with_its_rate_and_no_other_case_is_drawn_again(project, model):
    project.run("update")
    # Any further output of another case would break too, and so show a redraw.
    model.fences(("c7", 1), *((case, 2) for case in CASES if case != "c7"))
    report = project.check(code=1)
    assert (failing(report), report["summary"]["calls"], report.case("c7").get("change")) == (["c7"], 32, None)
    (finding,) = report["reasons"]
    assert all(part in finding for part in ("`json`", "1 of 32 outputs (3%)", "`retries: 2`", "`output_schema`"))
    assert "```" in report.case("c7")["output"]
    assert "--force" not in report.text
    (command,) = advice(report.text, "--retries 2")
    model.fences(("c7", 1))
    project.run(*shlex.split(command)[1:])


def test_a_case_that_always_breaks_is_told_apart_from_one_that_seldom_does(project, model):
    project.run("update")
    model.fences(("c7", 1), ("c8", 1), ("c8", 3), *(("c9", number) for number in range(40)))
    report = project.check(code=1)
    assert failing(report) == ["c7", "c8", "c9"]
    assert "3 of 35 outputs" in report["reasons"][-1]
    before = project.goldens()
    (command,) = advice(report.text, "--force")
    project.run(*shlex.split(command)[1:])
    assert [name for name in before if name.endswith(".golden") and project.goldens()[name] != before[name]] == [
        "goldens/s/c9.golden"
    ]


def test_it_hides_no_drift_of_the_other_outputs(project, model):
    project.run("update")
    model.days = 9
    model.fences(("c7", 1))
    assert Counter(project.check(code=1).statuses.values()) == {"drift": 29, "fail": 1}


def test_retries_replace_a_sample_that_breaks_and_it_is_not_stored(project, model):
    model.fences(("c3", 4), ("c4", 2))
    done = project.run("update", code=1)
    assert ("2 of 150 outputs (1%)" in done.out, "--force" in done.out) == (True, False)
    (command,) = advice(done.out, "--retries 2")
    model.fences(("c3", 1), ("c3", 4), ("c4", 5))
    assert "2 approved" in project.run(*shlex.split(command)[1:]).out
    assert (model.calls, [name for name, text in project.goldens().items() if b"```" in text]) == (
        {"c3": 7, "c4": 6},
        [],
    )


def test_retries_do_not_excuse_more_outputs_than_they_allow(project, model):
    model.configure(retries=1)
    model.fences(("c3", 2), ("c3", 4))
    assert [case["id"] for case in project.report("update", code=1)["refused"]] == ["c3"]
