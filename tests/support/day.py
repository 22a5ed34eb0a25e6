"""What the random days of test_sequences.py share: a model with moods, a prompt, branches and a reviewer."""

import json
import random
import re
import shutil
from typing import NamedTuple

from model_server import Raw
from terminal import type_into

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import open_project

CASES = ("a", "b", "c")
MOODS = ("kind", "kind", "kind", "curt", "curt", "rude", "empty", "down")
NEEDS_DECISION = ("fail", "new", "stale", "drift")
# Every reply holds this word. At some time of the day, a rule starts to redact it.
SECRET = "swordfish"
# The mask keeps a redacted reply equal to a golden from before the rule.
_SETTINGS = f"max_attempts = 1\nmasks = [{{regex = '{SECRET}|.REDACTED.'}}]\n"
_REVIEW_KEYS = {"accept": "aq", "reject": "rq", "skip": "sq", "undo": "auq"}


class Answer(NamedTuple):
    """A reply tells where it came from in one unique word, so that only its mood can make it drift."""

    prompt: str
    case: str
    model: str
    mood: str
    number: int

    def __str__(self):
        return " ".join(["_".join(map(str, self)), SECRET, *(f"{self.mood}{n}" for n in range(60))])

    @classmethod
    def read(cls, text):
        """None if there is no text."""
        if not text:
            return None
        *words, number = text.split()[0].split("_")
        return cls(*words, int(number))


class Day:
    """A subclass names its `suite`, and has `write_cases`, `case_id` and `steps`."""

    def __init__(self, project, server, seed):
        self.project, self.random = project, random.Random(seed)
        self.prompt, self.moods = "v1", dict.fromkeys(CASES, "kind")
        self.commits, self.redacting = [{}], False
        # The case of each reply that the model was asked for.
        self.calls, self._counting = [], server.lock
        # By case: the last answer that was shown and that nobody rejected, and the golden that it was shown against.
        self.shown = {}
        # Every answer that the model gave, and each (golden, prompt) under which it answered as that golden does.
        self.answers, self.behaved_as_before = [], set()
        server.answer = self.answer
        project.write("snapgold.toml", _SETTINGS)
        self.write_cases()

    def reply(self, question, model="usual"):
        prompt, case = question.split()
        with self._counting:
            answer = Answer(prompt, case, model, self.moods[case], len(self.calls))
            self.calls.append(case)
            self.answers.append(answer)
        return "" if answer.mood == "empty" else str(answer)

    def answer(self, seen):
        text = self.reply(seen.prompt, seen.body["model"])
        return Raw(500) if "_down_" in text else text

    def run(self, *arguments):
        print("snapgold", *arguments)
        done = self.project.run(*arguments, code=None)
        assert done.code != 2 or "no last run" in done.text, done.text
        return done

    def report(self, *arguments):
        """The exit code, and the results by case."""
        before = self.project.goldens()
        done = self.run(*arguments, "--json", "-")
        assert self.project.goldens() == before
        self.last_report = done.out
        results = json.loads(done.out)["cases"] if done.out else []
        cases = {self.case_id(case): case for case in CASES}
        return done.code, {cases[result["id"]]: result for result in results}

    def stored(self):
        store = GoldenStore(open_project(self.project.root))
        return store, {case: golden for case in CASES if (golden := store.read(self.suite, self.case_id(case)))}

    def goldens(self):
        return {case: Answer.read(golden.output.text) for case, golden in self.stored()[1].items()}

    def carried(self):
        """Each (golden, prompt) for which a carry-over holds."""
        store, goldens = self.stored()
        return {
            (
                Answer.read(golden.output.text),
                re.search(r"v\d", str(store.templates(self.suite, to.templates_digest)))[0],
            )
            for golden in goldens.values()
            for to in golden.carried_to
        }

    def is_current(self, golden):
        return bool(golden) and (golden.prompt == self.prompt or (golden, self.prompt) in self.carried())

    def selector(self, case):
        return f"{self.suite}/{self.case_id(case)}"

    def some_cases(self):
        cases = self.random.choice([CASES, self.random.sample(CASES, self.random.randint(1, 2))])
        return cases, [] if cases is CASES else [self.selector(case) for case in cases]

    def some_flags(self, *flags):
        return [flag for flag in flags if self.random.random() < 0.15]

    def edit_prompt(self):
        self.prompt = self.random.choice(["v1", "v2", "v3"])
        print("prompt", self.prompt)
        self.write_cases()

    def change_model(self):
        self.moods |= dict.fromkeys(self.some_cases()[0], self.random.choice(MOODS))
        print("moods", self.moods)

    def switch_branch(self):
        self.commits.append(self.project.goldens())
        shutil.rmtree(self.project.root / "goldens", ignore_errors=True)
        for name, content in self.random.choice(self.commits).items():
            self.project.write(name, content)
        print("switched to", self.goldens())

    def add_redaction(self):
        print("redacting")
        self.project.write("snapgold.toml", _SETTINGS + f"redact = [{{regex = '{SECRET}'}}]")
        self.redacting = True

    def expected_status(self, golden, mood, flags=()):
        stale = golden and not self.is_current(golden) and "--allow-stale" not in flags
        if mood == "empty" or (mood == "rude" and not (golden and golden.mood == "rude")):
            return "fail"
        if not golden or stale:
            return "stale" if golden else "new"
        if mood != golden.mood:
            return "error" if mood == "down" else "drift"
        return "known" if mood == "rude" else "pass"

    def review_case(self, case, in_diff):
        decision, before = self.random.choice(list(_REVIEW_KEYS)), self.goldens()
        carried = self.carried()
        print("review", decision, case)
        screen = type_into(self.project, "review", self.selector(case), keys=_REVIEW_KEYS[decision])
        offered, answer = "Nothing waits" not in screen, Answer.read(in_diff.get(case, {}).get("output"))
        if offered and answer:
            assert str(answer).split()[0] in screen
        accepted = offered and decision == "accept" and "not accepted" not in screen
        if self.carried() - carried:
            assert accepted
            assert (self.goldens(), self.carried() - carried) == (before, {(before[case], answer.prompt)})
        else:
            assert self.goldens() == (before | {case: answer} if accepted else before)
        if accepted or (offered and decision == "reject"):
            self.shown.pop(case, None)
            left = self.report("diff")[1].get(case)
            assert not left or left["output"] != in_diff[case]["output"] or left["status"] not in NEEDS_DECISION

    def review(self):
        _, in_diff = self.report("diff")
        for case in in_diff:
            self.review_case(case, in_diff)

    def live(self, steps):
        for step in self.random.choices(self.steps(), k=steps):
            before, goldens, first_call = self.project.goldens(), self.goldens(), len(self.calls)
            step()
            for answer in self.answers[first_call:]:
                if (golden := goldens.get(answer.case)) and golden.mood == answer.mood:
                    self.behaved_as_before.add((golden, answer.prompt))
            assert self.carried() <= self.behaved_as_before
            if self.redacting and step != self.switch_branch:
                written = self.project.goldens().items() - before.items()
                assert not [name for name, content in written if SECRET.encode() in content]
