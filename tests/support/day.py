"""What the random days of test_sequences.py share: a model with moods, a prompt, branches and a reviewer."""

import json
import random
import re
import shutil
from typing import NamedTuple

from model_server import Raw
from msgspec import structs
from repository import git, unmerged
from terminal import type_into

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import open_project

CASES = ("a", "b", "c")
PROMPTS = ("v1", "v2", "v3")
MOODS = ("kind", "kind", "kind", "curt", "curt", "rude", "empty", "down")
NEEDS_DECISION = ("fail", "new", "stale", "drift")
# Every reply holds this word. At some time of the day, a rule starts to redact it.
SECRET = "swordfish"
# The masks hide each reply's unique word, and keep a redacted reply equal to a golden from before the rule.
_SETTINGS = f"max_attempts = 1\nmasks = [{{regex = '^v\\S+'}}, {{regex = '{SECRET}|.REDACTED\\S*'}}]\n"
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
        self.commits, self.redacting, self.conflicts = [{}], False, 0
        # The case of each reply that the model was asked for.
        self.calls, self._counting = [], server.lock
        # By case: the last answer that was shown and that nobody rejected, and the golden that it was shown against.
        self.shown = {}
        # Every answer that the model gave, and each (golden, prompt) under which it answered as that golden does.
        self.answers, self.behaved_as_before, self.ever_carried = [], set(), set()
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

    def edit_prompt(self, prompt=None):
        self.prompt = prompt or self.random.choice(PROMPTS)
        print("prompt", self.prompt)
        self.write_cases()

    def change_model(self):
        self.moods |= dict.fromkeys(self.some_cases()[0], self.random.choice(MOODS))
        print("moods", self.moods)

    def switch_branch(self):
        self.commits.append(self.project.goldens())
        self.check_out(self.random.choice(self.commits))
        print("switched to", self.goldens())

    def check_out(self, files):
        shutil.rmtree(self.project.root / "goldens", ignore_errors=True)
        for name, content in files.items():
            self.project.write(name, content)

    def merge_branch(self):
        self.merge(*self.random.choices(self.commits, k=2))

    def merge(self, base, theirs):
        """Today's goldens are ours."""
        root, ours, side = self.project.root, self.project.goldens(), self.random.choice(["--ours", "--theirs"])
        self.commits.append(ours)
        git(root, "init", "-b", "base")
        stored = {}
        for branch, files in (("base", base), ("theirs", theirs), ("ours", ours)):
            git(root, "checkout", "-B", branch, *(["base"] if stored else []))
            self.check_out(files)
            self.project.write("goldens/README", "So that git always has the folder.")
            git(root, "add", "-A", "goldens")
            git(root, "commit", "--allow-empty", "-m", branch)
            stored[branch] = {case: structs.replace(each, carried_to=()) for case, each in self.stored()[1].items()}
        git(root, "merge", "--no-commit", "--no-ff", "theirs", check=False)
        self.conflicts += len(unmerged(root))
        self.run("resolve", side)
        assert unmerged(root) == []
        shutil.rmtree(root / ".git")
        (root / "goldens/README").unlink()
        merged = self.stored()[1]
        print("merged to", self.goldens())
        for case in CASES:
            was, mine, other = (stored[branch].get(case) for branch in ("base", "ours", "theirs"))
            preferred = (mine or other) if side == "--ours" else (other or mine)
            expected = other if mine == was else mine if other == was else preferred
            assert (case in merged and structs.replace(merged[case], carried_to=())) == (expected or False)

    def update_unchanged(self):
        before, files = self.goldens(), self.project.goldens()
        _, in_diff = self.report("diff")
        first_call, carried = len(self.calls), self.carried()
        self.run("update", "--unchanged")
        assert files.items() <= self.project.goldens().items()
        assert len(self.project.goldens()) <= len(files) + 1
        for answer in [*self.answers[first_call:], *(golden for golden, _ in self.carried() - carried)]:
            self.shown.pop(answer.case, None)
        for case, result in in_diff.items():
            answer = Answer.read(result["output"])
            if result.get("behaviour") == "same" and (answer.prompt, answer.model) == (self.prompt, "usual"):
                assert self.is_current(before[case])
                assert case not in self.calls[first_call:]
                self.shown.pop(case, None)

    def prune(self):
        before = {case: (golden, self.is_current(golden)) for case, golden in self.goldens().items()}
        self.run("prune", "--yes")
        assert {case: (golden, self.is_current(golden)) for case, golden in self.goldens().items()} == before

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

    def live(self, steps, choices=None):
        for step in self.random.choices(choices or self.steps(), k=steps):
            before, goldens, first_call = self.project.goldens(), self.goldens(), len(self.calls)
            step()
            for answer in self.answers[first_call:]:
                if (golden := goldens.get(answer.case)) and golden.mood == answer.mood:
                    self.behaved_as_before.add((golden, answer.prompt))
            self.ever_carried |= self.carried()
            assert self.ever_carried <= self.behaved_as_before
            if self.redacting and step not in (self.switch_branch, self.merge_branch):
                written = self.project.goldens().items() - before.items()
                assert not [name for name, content in written if SECRET.encode() in content]
