"""A random day in a real repository, with default settings: edits, switches of model, merges and stashes."""

import random
import re
import shutil

from repository import commit, git, unmerged

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import open_project

CASES = ("helmet", "lock")
_PROMPTS = ("Be brief.", "Be short.", "Returns are stricter.")
_MODELS = ("usual", "twin", "other")
_ENDINGS = ("", " Thanks.", " Thank you.")
_DAYS = re.compile(r"\b\d{3}\b")


class TeamDay:
    """Each answer has one fact, a number of days that no other case has. On a `steady` day only settings move it."""

    def __init__(self, project, server, seed, steady):
        self.project, self.root, self.random, self.steady = project, project.root, random.Random(seed), steady
        self.whim, self.shown, self.branches, self.spared = 0, set(), ["main"], 0
        server.answer = self.answer
        self.edit_prompt(_PROMPTS[0])
        self.switch_model(_MODELS[0])
        self.edit_suite({})
        git(self.root, "init", "-b", "main")
        self.update([])
        commit(self.root)

    def answer(self, seen):
        body, case = seen.body, seen.prompt
        moved = {"helmet": "stricter" in str(body["messages"]), "lock": body["model"] == "other"}[case]
        days = 100 * (1 + CASES.index(case)) + 10 * self.whim + 2 * ("seed" in body) + moved
        return f"You can return the {case} within {days} days of delivery.{_ENDINGS[seen.number % 3]}"

    def run(self, *arguments):
        print("snapgold", *arguments)
        done = self.project.run(*arguments, code=None)
        assert done.code != 2, done.text
        self.shown |= set(_DAYS.findall(done.out))
        return done

    def goldens(self):
        return {golden.id: golden for _, golden in GoldenStore(open_project(self.root)).read_all()}

    # Edits.

    def edit_prompt(self, prompt=None):
        self.project.write("prompts/p.md", prompt or self.random.choice(_PROMPTS))

    def switch_model(self, model=None):
        model = model or self.random.choice(_MODELS)
        self.project.write("snapgold.toml", f'[providers.house]\nprovider = "openai:{model}"\n')

    def edit_suite(self, settings=None):
        choices = [{}, {"params": {"seed": 1}}, {"checks": [{"max_latency": 600}]}, {"checks": [{"max_latency": 1e-6}]}]
        settings = self.random.choice(choices) if settings is None else settings
        self.project.suite(CASES, provider="house", system="prompts/p.md", **settings)

    def edit_golden(self):
        name = f"goldens/s/{self.random.choice(CASES)}.golden"
        self.project.write(name, re.sub(r"\d{3} days", "999 days", self.project.read(name)))
        self.shown.add("999")

    def model_changes_by_itself(self):
        self.whim = self.random.randrange(4)

    # Commands.

    def check(self):
        self.run("check")
        self.run("diff")

    def update(self, flags=None):
        choices = [[], [], ["--force"], ["--unchanged"], ["--unchanged", "--model", "twin"], ["--fresh"]]
        flags = self.random.choice(choices) if flags is None else flags
        before, shown_before = self.goldens(), set(self.shown)
        stale = {case for case, status in self.probe("--offline").statuses.items() if status == "stale"}
        self.run("update", *flags)
        for case, golden in self.goldens().items():
            if case in before and golden.digest == before[case].digest:
                continue
            own, *others = (_DAYS.search(sample.text)[0] for sample in golden.samples)
            # What an update records on request, it prints. A first golden is read in its file.
            asked_for = "--fresh" in flags or case in stale
            assert case not in before or own in (self.shown if asked_for else shown_before)
            assert set(others) <= {own, *shown_before}
            self.shown.add(own)

    def prune(self):
        self.run("prune", "--yes")

    # git.

    def branch_off(self):
        commit(self.root)
        start, name = self.random.choice(self.branches), f"branch{len(self.branches)}"
        git(self.root, "checkout", "-b", name, start)
        self.branches.append(name)

    def merge(self):
        commit(self.root)
        blending = self.random.choice([[], [], ["--strategy-option=ours"]])
        git(self.root, "merge", "--no-edit", *blending, self.random.choice(self.branches), check=False)
        self.end_conflicts()

    def stash_and_work_on(self):
        commit(self.root)
        self.update(["--fresh"])
        git(self.root, "stash")
        self.update()
        self.prune()
        commit(self.root)
        git(self.root, "stash", "pop", check=False)
        self.end_conflicts()
        git(self.root, "stash", "clear")

    def end_conflicts(self):
        for name in unmerged(self.root):
            if not name.startswith("goldens/"):
                git(self.root, "checkout", self.random.choice(["--ours", "--theirs"]), name)
        if unmerged(self.root):
            self.run("resolve", self.random.choice(["--ours", "--theirs"]))
        commit(self.root)

    # What must hold after every step.

    def probe(self, *flags):
        """A check that leaves no trace, so that it shows nobody anything."""
        state, aside = self.root / ".snapgold", self.root.parent / "state"
        if had_state := state.exists():
            state.rename(aside)
        report = self.project.check(*flags, code=None)
        shutil.rmtree(state)
        if had_state:
            aside.rename(state)
        return report

    def live(self, steps):
        edits = [self.edit_prompt, self.switch_model, self.edit_suite, self.edit_golden]
        git_work = [self.branch_off, self.branch_off, self.merge, self.merge, self.stash_and_work_on]
        whims = [] if self.steady else [self.model_changes_by_itself] * 4
        for step in self.random.choices([*edits, *git_work, *whims, *[self.check] * 2, *[self.update] * 6], k=steps):
            print(step.__name__)
            step()
            assert [len(golden.samples) for golden in self.goldens().values()] == [5] * len(CASES)
            if self.steady and 0 in (self.probe("--offline").code, self.probe("--changed").code):
                self.spared += 1
                assert self.probe().code == 0
