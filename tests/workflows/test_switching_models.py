"""The way from one model to another: `check`, `update --reworded`, `review`, and no call paid for twice."""

import json
import re
import shlex
from collections import Counter

import pytest
from model_server import Raw
from repository import commit, git
from terminal import type_into

import snapgold

pytest_plugins = ["pytest_workspace"]

PRICES = {"bell": 12, "lamp": 35, "lock": 48, "pump": 27, "rack": 64, "tyre": 31, "seat": 56, "horn": 19}
WRONG = {"lock": 84, "seat": 65}
OLD = ("The {} costs {} euros.", "A {} costs {} euros.", "Our {} costs {} euros.")
NEW = ("Great question! The {} costs **{} euros**. Happy riding!", "Great question! One {} costs **{} euros**. Enjoy!")


class Models:
    """`new` rewords every answer and gets two wrong. `twin` only gets those two wrong."""

    def __init__(self, server):
        self.server, self._asked = server, Counter()
        server.answer = self.answer

    def answer(self, seen):
        thing, model = seen.prompt, seen.body["model"]
        if model == "judge":
            output = seen.prompt.partition("<output>")[2]
            return json.dumps({"reason": "The price.", "pass": not any(f"{n} euros" in output for n in WRONG.values())})
        with self.server.lock:
            self._asked[thing] += 1
            voice = NEW if model == "new" else OLD
            sentence = voice[self._asked[thing] % len(voice)]
        return sentence.format(thing, (PRICES if model == "old" else PRICES | WRONG)[thing])

    @property
    def calls(self):
        return len(self.server.requests)


@pytest.fixture
def models(server):
    return Models(server)


def switch(project, to, **settings):
    project.suite(PRICES, provider="openai:old", **settings)
    project.run("update")
    project.suite(PRICES, provider=f"openai:{to}", **settings)


def advice(text):
    return [shlex.split(line)[1:] for line in re.findall(r"^(?:Next:| {5}) (snapgold .*?)  +#", text, re.MULTILINE)]


def ids(cases):
    return {case.rpartition("/")[2] if isinstance(case, str) else case["id"] for case in cases}


def golden(project, thing):
    return project.read(f"goldens/s/{thing}.golden")


@pytest.mark.parametrize("model", ["new", "twin"])
def test_the_advice_leads_the_whole_way_and_no_call_is_paid_for_twice(project, models, model):
    switch(project, model)
    wrong_before = [golden(project, thing) for thing in WRONG]
    checked = project.check(code=1)
    paid = models.calls
    assert {case["id"] for case in checked["cases"] if case.get("meaning") == "changed"} == WRONG.keys()
    assert re.match(r"\d moved: 2 changed in meaning", checked.text)
    assert advice(checked.text) == [["diff"], ["update", "--reworded"], ["review"]]

    updated = project.report("update", "--reworded")
    assert (ids(updated["approved"]), ids(updated["waiting"])) == (PRICES.keys() - WRONG, WRONG.keys())
    assert [golden(project, thing) for thing in WRONG] == wrong_before
    assert ("Great question" in golden(project, "bell")) == (model == "new")
    assert advice(updated.text)[0] == ["review"]
    assert not project.report("update", "--reworded")["approved"]

    assert "2 changed in meaning" in type_into(project, "review", keys="aaq")
    assert "84 euros" in golden(project, "lock")
    assert set(project.check("--changed").statuses.values()) == {"skipped"}
    assert set(project.check("--offline").statuses.values()) == {"pass"}
    assert models.calls == paid
    assert set(project.check().statuses.values()) == {"pass"}


def test_a_changed_answer_that_is_rejected_stays_red(project, models):
    switch(project, "new")
    project.check(code=1)
    project.run("update", "--reworded")
    type_into(project, "review", keys="Rq")
    statuses = project.check("--changed", code=1).statuses
    assert {thing for thing, status in statuses.items() if status != "skipped"} == WRONG.keys()


def test_without_a_check_it_asks_the_new_model_once_and_keeps_what_waits(project, models):
    switch(project, "new")
    assert ids(project.report("update", "--reworded")["waiting"]) == WRONG.keys()
    paid = models.calls
    project.run("update", "--reworded")
    type_into(project, "review", keys="Aq")
    project.check("--offline")
    assert models.calls == paid


@pytest.mark.parametrize("model", ["new", "twin"])
@pytest.mark.parametrize("through", ["command", "python"])
def test_a_report_from_another_machine_is_approved_alike(project, models, model, through):
    switch(project, model)
    project.run("check", "--json", "run.json", code=1)
    paid = models.calls
    assert ["update", "--from", "run.json", "--reworded"] in advice(project.run("report", "run.json", code=None).out)
    if through == "command":
        waiting = ids(project.report("update", "--from", "run.json", "--reworded")["waiting"])
    else:
        waiting = {
            case.id for case in snapgold.approve(project.root / "run.json", root=project.root, reworded=True).waiting
        }
    assert (waiting, models.calls) == (WRONG.keys(), paid)
    statuses = project.check("--changed", code=1).statuses
    assert {thing for thing, status in statuses.items() if status != "skipped"} == WRONG.keys()


def test_after_an_outage_the_advice_still_leaves_the_changed_answers(project, server, models):
    project.write("snapgold.toml", "max_attempts = 1\nconcurrency = 1")
    switch(project, "new")
    asked = Counter()

    def failing(seen):
        asked[seen.prompt] += 1
        return Raw(500) if seen.prompt == "bell" and asked["bell"] > 3 else models.answer(seen)

    server.answer = failing
    project.check(code=1)
    (again,) = (each for each in advice(project.run("update", "--reworded", code=3).out) if "--reworded" in each)
    server.answer = models.answer
    updated = project.report(*again)
    assert (ids(updated["approved"]), ids(updated["waiting"])) == ({"bell"}, WRONG.keys())


def test_a_reworded_output_that_breaks_a_check_is_left(project, models):
    switch(project, "new", checks=[{"not_regex": "bell.*\\*\\*"}])
    project.check(code=1)
    assert ids(project.report("update", "--reworded")["waiting"]) == {"bell", *WRONG}


def test_with_only_same_facts_the_advice_approves_the_cases_that_held(project, models):
    switch(project, "new", compare="none", judge="openai:judge", checks=[{"same_facts": True}])
    checked = project.check(code=1)
    paid = models.calls
    (approving,) = (command for command in advice(checked.text) if command[0] == "update")
    updated = project.report(*approving)
    assert (ids(updated["approved"]), ids(updated["waiting"])) == (PRICES.keys() - WRONG, WRONG.keys())
    assert models.calls == paid
    statuses = project.check("--changed", code=1).statuses
    assert {thing for thing, status in statuses.items() if status != "skipped"} == WRONG.keys()


def test_matrix_and_diff_base_lead_with_the_meaning(project, models):
    project.suite(PRICES, provider="openai:old")
    project.run("update")
    headline = "8 moved: 2 changed in meaning, 6 only reworded"
    matrix = project.report("matrix", "--model", "new", "--markdown", "m.md")
    assert headline in matrix.text
    assert headline in project.read("m.md")
    assert ["update", "--model", "new", "--reworded"] in advice(matrix.text)
    git(project.root, "init", "-q")
    commit(project.root)
    project.suite(PRICES, provider="openai:new")
    project.check(code=1)
    project.run("update")
    shown = project.run("diff", "--base", "HEAD").out
    assert shown.startswith(headline)
    assert shown.index("s/seat") < shown.index("s/bell")


def test_the_results_of_pytest_are_approved_alike(app):
    app.tests(f"""
        from itertools import cycle
        VOICES = {{"old": ({OLD}, {PRICES}), "new": ({NEW}, {PRICES | WRONG})}}

        @pytest.mark.parametrize("thing", ["bell", "lock"])
        def test_price(golden, thing):
            sentences, prices = VOICES[SAID]
            sentences = cycle(sentences)
            assert (lambda: next(sentences).format(thing, prices[thing])) == golden
    """)
    app.record(said="old")
    shown = app.pytest(said="new", failed=2).text
    assert "2 moved: 1 changed in meaning, 1 only reworded" in shown
    assert "snapgold update --reworded" in shown
    app.run("update", "--reworded")
    app.pytest(said="new", passed=1, failed=1)
