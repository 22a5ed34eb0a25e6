"""A random day with a suite: live runs, batches, shards and `pytest --snapgold`."""

import json

from batch_server import BatchApi
from day import CASES, NEEDS_DECISION, PROMPTS, SECRET, Answer, Day


class SuiteDay(Day):
    suite = "s"

    def __init__(self, project, server, seed, samples):
        self.samples, self.reports = samples, []
        self.batches = BatchApi(server)
        self.batches.reply = self.reply
        super().__init__(project, server, seed)

    def case_id(self, case):
        return case

    def answer(self, seen):
        if seen.path.endswith("/chat/completions"):
            return super().answer(seen)
        self.batches.fates = {f"{self.prompt} {case}": "errored" for case in CASES if self.moods[case] == "down"}
        return self.batches(seen)

    def write_cases(self):
        settings = {"provider": "openai:usual", "samples": self.samples, "checks": [{"not_contains": "rude"}]}
        self.project.suite(CASES, prompt_text=self.prompt + " {{ input }}", **settings)

    def some_way_to_call(self):
        return self.some_flags("--provider=openai:other") or self.some_flags("--batch")

    def check(self):
        cases, selectors = self.some_cases()
        flags = self.some_flags("--allow-stale") + self.some_way_to_call()
        self.expect_verdict(*self.report("check", *selectors, *flags), cases, flags)

    def check_in_shards(self):
        flags, before = self.some_flags("--allow-stale"), self.project.goldens()
        for shard in self.random.sample([1, 2], 2):
            self.run("check", f"--shard={shard}/2", f"--json=shard-{shard}.json", *flags)
        assert self.project.goldens() == before
        self.expect_verdict(*self.report("report", "shard-1.json", "shard-2.json"), CASES, flags, in_one_run=False)

    def check_with_pytest(self):
        print("pytest --snapgold")
        before = self.project.goldens()
        code = self.project.pytest("--snapgold").ret
        assert self.project.goldens() == before
        own_code, results = self.report("report")
        assert code == bool(own_code)
        self.expect_verdict(own_code, results, CASES, ())

    def expect_verdict(self, code, results, cases, flags, in_one_run=True):
        goldens = self.goldens()
        if json.loads(self.last_report)["command"] == "check":
            self.reports.append(self.last_report)
        assert not (self.redacting and any(SECRET in (result["output"] or "") for result in results.values()))
        statuses = {case: result["status"] for case, result in results.items()}
        assert statuses == {case: self.expected_status(goldens.get(case), self.moods[case], flags) for case in cases}
        assert code == (1 if set(statuses.values()) & set(NEEDS_DECISION) else 3 if "error" in statuses.values() else 0)
        _, in_diff = self.report("diff")
        for case, result in results.items():
            if result["output"] is not None:
                self.shown[case] = (Answer.read(result["output"]), goldens.get(case))
            # Of an earlier shard, `diff` shows only what waits.
            if result["output"] is not None and (in_one_run or result["status"] in NEEDS_DECISION):
                assert (in_diff[case]["status"], in_diff[case]["output"]) == (result["status"], result["output"])
            elif in_one_run:
                assert in_diff[case]["status"] in (*NEEDS_DECISION, "error")

    def check_offline(self):
        calls, goldens = len(self.calls), self.goldens()
        code, _ = self.report("check", "--offline")
        self.reports.append(self.last_report)
        assert (code == 1) == (not all(self.is_current(goldens.get(case)) for case in CASES))
        assert code != 3 or any(answer.model == "other" for answer in self.answers)
        assert len(self.calls) == calls

    def check_again(self):
        """With flags that spare calls. Every output must still answer today's prompt."""
        goldens, flag = self.goldens(), self.random.choice(["--changed", "--resume"])
        code, results = self.report("check", flag)
        self.reports.append(self.last_report)
        assert code == 1 or all(self.is_current(goldens.get(case)) for case in CASES)
        for case, result in results.items():
            if result["output"] is not None:
                assert not result["output"] or Answer.read(result["output"])[:3] == (self.prompt, case, "usual")
                self.shown[case] = (Answer.read(result["output"]), goldens.get(case))

    def update_from_a_report(self):
        if not self.reports:
            return
        report, before, calls = self.random.choice(self.reports[-3:]), self.goldens(), len(self.calls)
        self.project.write("run.json", report)
        self.run("update", "--from", "run.json")
        after = self.goldens()
        assert len(self.calls) == calls
        assert after.keys() >= before.keys()
        for case, new in after.items() - before.items():
            assert new in [Answer.read(result["output"]) for result in json.loads(report)["cases"]]
            assert new[:3] == (self.prompt, case, "usual")
            self.shown.pop(case, None)

    def update_from_a_run(self):
        if not self.reports:
            return
        report, before, calls = json.loads(self.random.choice(self.reports[-2:])), self.goldens(), len(self.calls)
        self.run("update", "--run", report["id"])
        assert len(self.calls) == calls
        assert self.goldens().keys() >= before.keys()
        for case, new in self.goldens().items() - before.items():
            assert new in [Answer.read(result["output"]) for result in report["cases"]]
            self.shown.pop(case, None)

    def compare(self):
        """`diff` shows a comparison until the next check, so an offline one follows."""
        self.report("compare", "--candidate", "provider=openai:candidate")
        self.check_offline()

    def waiting(self, case, model):
        """The shown output that an approval must take, if there is one."""
        answer, against = self.shown.get(case, (None, None))
        if answer and (answer.prompt, answer.model, against) == (self.prompt, model, self.goldens().get(case)):
            return answer
        return None

    def update(self):
        (cases, selectors), flags = self.some_cases(), self.some_flags("--force", "--fresh") + self.some_way_to_call()
        model = "other" if "--provider=openai:other" in flags else "usual"
        waiting = {case: None if "--fresh" in flags else self.waiting(case, model) for case in cases}
        before, stored, first_call = self.goldens(), self.stored()[1], len(self.calls)
        current = {case for case in CASES if self.is_current(before.get(case))}
        _, in_diff = self.report("diff")
        self.run("update", *selectors, *flags)
        after, called = self.goldens(), set(self.calls[first_call:])
        assert after.keys() >= before.keys()
        for case in CASES:
            old, new, seen = before.get(case), after.get(case), waiting.get(case)
            if new != old:
                assert case in cases
                assert (new.prompt, new.case, new.model) == (self.prompt, case, model)
                assert "--fresh" in flags or case not in current or old.mood != new.mood
                assert new.mood != "rude" or "--force" in flags or (old and old.mood == "rude")
                assert new.number >= first_call or Answer.read(in_diff.get(case, {}).get("output")) == new
                self.shown.pop(case, None)
            elif case in called or self.stored()[1].get(case) != stored.get(case):
                self.shown.pop(case, None)
            if seen and seen.mood != "rude":
                # A stale case that behaves as before was judged on fewer outputs than a golden stores.
                lacks_samples = self.samples > 1 and old and old.mood == seen.mood and case not in current
                assert case not in called or lacks_samples
                assert new == (old if case in current and old.mood == seen.mood else seen)

    def steps(self):
        usual = [self.check, self.check, self.update, self.change_model]
        rare = [self.edit_prompt, self.switch_branch, self.check_offline, self.check_again, self.compare]
        rare += [self.review, self.update_from_a_report, self.check_in_shards, self.check_with_pytest]
        rare += [self.update_unchanged, self.update_from_a_run, self.merge_branch, self.prune]
        return [*usual * 2, *rare, self.add_redaction]

    def work_on_two_branches(self):
        """Each branch edits the prompt and approves it in some way. Their merge is then checked under every prompt."""
        base, sides = self.project.goldens(), []
        approvals = [self.update, self.review, self.update_from_a_report, self.update_from_a_run, self.prune]
        for _ in ("theirs", "ours"):
            self.check_out(base)
            self.moods = {case: golden.mood for case, golden in self.goldens().items()}
            self.moods[self.random.choice(CASES)] = self.random.choice(["kind", "curt"])
            for step in (self.edit_prompt, self.check, self.update_unchanged, *self.random.sample(approvals, 2)):
                self.live(1, [step])
            sides.append(self.project.goldens())
        self.merge(base, sides[0])
        for prompt in PROMPTS:
            self.edit_prompt(prompt)
            self.live(1, [self.check_offline])
