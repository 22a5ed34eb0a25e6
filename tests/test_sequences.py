"""Random days of work: edits, commands, reviews and outages in any order must keep the goldens' rules."""

import json
import random
import shutil
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from model_server import Raw

from snapgold.cli import cli
from snapgold.engine.options import RunOptions
from snapgold.store.golden_format import parse
from snapgold.suites.project import open_project
from snapgold.workflows.review import Review, waiting_changes

CASES = ("a", "b", "c")
MOODS = ("kind", "kind", "kind", "curt", "curt", "rude", "empty", "down")
NEEDS_DECISION = ("fail", "new", "stale", "drift")


class Answer(NamedTuple):
    """A reply tells where it came from in one unique word, so that only its mood can make it drift."""

    prompt: str
    case: str
    model: str
    mood: str
    number: int

    def __str__(self):
        return " ".join(["_".join(map(str, self)), *(f"{self.mood}{n}" for n in range(60))])

    @classmethod
    def read(cls, text):
        *words, number = text.split()[0].split("_")
        return cls(*words, int(number))


class Day:
    def __init__(self, project, server, seed, samples):
        self.project, self.server, self.random, self.samples = project, server, random.Random(seed), samples
        self.prompt, self.moods = "v1", dict.fromkeys(CASES, "kind")
        self.commits, self.reports = [{}], []
        # By case: the last output that `check` showed and nobody rejected, and the golden that it was shown against.
        self.shown = {}
        server.answer = self.answer
        project.write("snapgold.toml", "max_attempts = 1")
        self.write_suite()

    def answer(self, seen):
        prompt, case = seen.prompt.split()
        mood = self.moods[case]
        text = str(Answer(prompt, case, seen.body["model"], mood, seen.number))
        return {"down": Raw(500), "empty": ""}.get(mood, text)

    def write_suite(self):
        settings = {"provider": "openai:usual", "samples": self.samples, "checks": [{"not_contains": "rude"}]}
        self.project.suite(CASES, prompt_text=self.prompt + " {{ input }}", **settings)

    def run(self, *arguments):
        """In this process, since a day has a hundred commands."""
        print("snapgold", *arguments)
        done = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert done.exit_code != 2 or "no last run" in done.output, done.output
        return done

    def report(self, *arguments):
        before = self.project.goldens()
        done = self.run(*arguments, "--json", "-")
        assert self.project.goldens() == before
        if arguments[0] == "check":
            self.reports.append(done.stdout)
        return done.exit_code, {case["id"]: case for case in json.loads(done.stdout or '{"cases": []}')["cases"]}

    def goldens(self):
        files = self.project.root.glob("goldens/s/*.golden")
        return {golden.id: Answer.read(golden.output.text) for golden, _ in (parse(f.read_bytes(), "") for f in files)}

    def some_cases(self):
        cases = self.random.choice([CASES, self.random.sample(CASES, self.random.randint(1, 2))])
        return cases, [] if cases is CASES else [f"s/{case}" for case in cases]

    def some_flags(self, *flags):
        return [flag for flag in flags if self.random.random() < 0.15]

    def edit_prompt(self):
        self.prompt = self.random.choice(["v1", "v2", "v3"])
        print("prompt", self.prompt)
        self.write_suite()

    def change_model(self):
        self.moods |= dict.fromkeys(self.some_cases()[0], self.random.choice(MOODS))
        print("moods", self.moods)

    def switch_branch(self):
        self.commits.append(self.project.goldens())
        shutil.rmtree(self.project.root / "goldens", ignore_errors=True)
        for name, content in self.random.choice(self.commits).items():
            self.project.write(name, content)
        print("switched to", self.goldens())

    def expected_status(self, golden, mood, flags):
        stale = golden and golden.prompt != self.prompt and "--allow-stale" not in flags
        if mood == "empty" or (mood == "rude" and not (golden and golden.mood == "rude")):
            return "fail"
        if not golden or stale:
            return "stale" if golden else "new"
        if mood != golden.mood:
            return "error" if mood == "down" else "drift"
        return "known" if mood == "rude" else "pass"

    def check(self):
        (cases, selectors), goldens = self.some_cases(), self.goldens()
        flags = self.some_flags("--allow-stale", "--provider=openai:other")
        code, results = self.report("check", *selectors, *flags)
        statuses = {case: result["status"] for case, result in results.items()}
        assert statuses == {case: self.expected_status(goldens.get(case), self.moods[case], flags) for case in cases}
        assert code == (1 if set(statuses.values()) & set(NEEDS_DECISION) else 3 if "error" in statuses.values() else 0)
        _, in_diff = self.report("diff")
        for case, result in results.items():
            if result["output"] is not None:
                self.shown[case] = (result["output"], goldens.get(case))
                assert (in_diff[case]["status"], in_diff[case]["output"]) == (result["status"], result["output"])
            else:
                assert in_diff[case]["status"] in (*NEEDS_DECISION, "error")

    def check_offline(self):
        calls, goldens = len(self.server.requests), self.goldens()
        code, _ = self.report("check", "--offline")
        assert code == any(case not in goldens or goldens[case].prompt != self.prompt for case in CASES)
        assert len(self.server.requests) == calls

    def check_again(self):
        """With flags that spare calls. Every output must still answer today's prompt."""
        goldens, flag = self.goldens(), self.random.choice(["--changed", "--resume"])
        code, results = self.report("check", flag)
        assert code == 1 or all(case in goldens and goldens[case].prompt == self.prompt for case in CASES)
        for case, result in results.items():
            if result["output"] is not None:
                assert not result["output"] or Answer.read(result["output"])[:3] == (self.prompt, case, "usual")
                self.shown[case] = (result["output"], goldens.get(case))

    def update_from_a_report(self):
        if not self.reports:
            return
        report, before, calls = self.random.choice(self.reports[-3:]), self.goldens(), len(self.server.requests)
        self.project.write("run.json", report)
        self.run("update", "--from", "run.json")
        after = self.goldens()
        assert len(self.server.requests) == calls
        assert after.keys() >= before.keys()
        for case, new in after.items() - before.items():
            assert str(new) in [result["output"] for result in json.loads(report)["cases"]]
            assert new[:3] == (self.prompt, case, "usual")
            self.shown.pop(case, None)

    def compare(self):
        """`diff` shows a comparison until the next check, so an offline one follows."""
        self.report("compare", "--candidate", "provider=openai:candidate")
        self.check_offline()

    def waiting(self, case, model):
        """The shown output that an approval must take, if there is one."""
        text, against = self.shown.get(case, ("", None))
        answer = text and Answer.read(text)
        if answer and (answer.prompt, answer.model, against) == (self.prompt, model, self.goldens().get(case)):
            return answer
        return None

    def update(self):
        (cases, selectors), flags = self.some_cases(), self.some_flags("--force", "--fresh", "--provider=openai:other")
        model = "other" if "--provider=openai:other" in flags else "usual"
        waiting = {case: None if "--fresh" in flags else self.waiting(case, model) for case in cases}
        before, first_call = self.goldens(), len(self.server.requests)
        _, in_diff = self.report("diff")
        self.run("update", *selectors, *flags)
        after, called = self.goldens(), {seen.prompt.split()[1] for seen in self.server.requests[first_call:]}
        assert after.keys() >= before.keys()
        for case in CASES:
            old, new, seen = before.get(case), after.get(case), waiting.get(case)
            if new != old:
                assert case in cases
                assert (new.prompt, new.case, new.model) == (self.prompt, case, model)
                assert "--fresh" in flags or not old or (old.prompt, old.mood) != (new.prompt, new.mood)
                assert new.mood != "rude" or "--force" in flags or (old and old.mood == "rude")
                assert new.number >= first_call or in_diff.get(case, {}).get("output") == str(new)
                self.shown.pop(case, None)
            elif case in called:
                self.shown.pop(case, None)
            if seen and seen.mood != "rude":
                # A pass under --allow-stale rests on fewer outputs than a golden stores.
                lacks_samples = self.samples > 1 and old and old.mood == seen.mood and old.prompt != seen.prompt
                assert case not in called or lacks_samples
                assert new == (old if old and (old.prompt, old.mood) == (seen.prompt, seen.mood) else seen)

    def review(self):
        print("review")
        project, before = open_project(), self.goldens()
        review = Review(project, *waiting_changes(project, RunOptions()))
        _, in_diff = self.report("diff")
        for change in review.changes:
            case, decision = change.result.id, self.random.choice(["accept", "reject", "skip", "undo"])
            print(decision, case)
            assert in_diff[case]["output"] == change.result.output
            refused = getattr(review, "accept" if decision == "undo" else decision)([change])
            if decision == "undo" and not refused:
                review.undo()
            if decision == "reject" or (decision == "accept" and not refused):
                self.shown.pop(case, None)
                left = self.report("diff")[1].get(case)
                assert not left or left["output"] != change.result.output or left["status"] not in NEEDS_DECISION
            accepted = decision == "accept" and not refused
            assert self.goldens().get(case) == (Answer.read(change.result.output) if accepted else before.get(case))

    def live(self, steps):
        usual = [self.check, self.check, self.update, self.change_model]
        rare = [self.edit_prompt, self.switch_branch, self.check_offline, self.check_again, self.compare]
        rare += [self.review, self.update_from_a_report]
        for step in self.random.choices(usual * 2 + rare, k=steps):
            step()


@pytest.mark.parametrize(("seed", "samples"), list(enumerate([1, 1, 5] * 4)))
def test_no_order_of_commands_loses_a_golden_or_approves_an_unseen_one(project, server, monkeypatch, seed, samples):
    monkeypatch.setattr("os.environ", dict(project.env))
    monkeypatch.chdir(project.root)
    Day(project, server, seed, samples).live(steps=40)
