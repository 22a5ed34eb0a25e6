"""A random day with tests that use the `golden` fixture. Test `c` hands over a function, so it is calibrated."""

from day import CASES, Answer, Day

_TESTS = """
    import json
    from urllib.request import Request, urlopen

    PROMPT = {prompt!r}
    HEADERS = {{"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}}
    CHECKS = [dict(not_contains="rude")]

    def ask(case):
        body = dict(model="usual", messages=[dict(role="user", content=PROMPT + " " + case)])
        request = Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), HEADERS)
        with urlopen(request) as response:
            return json.load(response)["choices"][0]["message"]["content"] or ""

    def test_a(golden): assert ask("a") == golden(prompt=PROMPT, checks=CHECKS)
    def test_b(golden): assert ask("b") == golden(prompt=PROMPT, checks=CHECKS)
    def test_c(golden): assert (lambda: ask("c")) == golden(prompt=PROMPT, checks=CHECKS)
"""


class PytestDay(Day):
    suite = "_pytest"

    def case_id(self, case):
        return f"test_app.py::test_{case}"

    def write_cases(self):
        self.project.tests(_TESTS.format(prompt=self.prompt))

    def pytest(self, cases, *flags):
        """The cases whose tests failed."""
        tests = [] if cases is CASES else [self.case_id(case) for case in cases]
        print("pytest", *tests, *flags)
        result = self.project.pytest("-rf", "--tb=line", *tests, *flags)
        failed = {case for case in cases if f"FAILED {self.case_id(case)}" in result.text}
        assert result.ret == bool(failed), result.text
        return failed

    def answered(self, cases):
        """A test whose call raises never comes to its assertion."""
        return [case for case in cases if self.moods[case] != "down"]

    def run_tests(self):
        cases, first_call = self.some_cases()[0], len(self.calls)
        before, goldens = self.project.goldens(), self.goldens()
        failed = self.pytest(cases)
        assert self.project.goldens() == before
        expected = {case: self.expected_status(goldens.get(case), self.moods[case]) for case in cases}
        assert failed == {case for case in cases if expected[case] not in ("pass", "known")}
        _, in_diff = self.report("diff")
        for case in self.answered(cases):
            answer = Answer.read(in_diff[case]["output"])
            assert in_diff[case]["status"] == expected[case]
            assert not answer or answer.number >= first_call
            self.shown[case] = (answer if case in failed else None, goldens.get(case))

    def record(self):
        (cases, _), before, first_call = self.some_cases(), self.goldens(), len(self.calls)
        failed = self.pytest(cases, "--snapshot-update")
        after, (_, in_diff) = self.goldens(), self.report("diff")
        for case in CASES:
            old, new = before.get(case), after.get(case)
            status = self.expected_status(old, self.moods[case])
            if case not in self.answered(cases):
                assert new == old
                continue
            assert (case in failed) == (status == "fail")
            if status in ("new", "stale", "drift"):
                assert new[:4] == (self.prompt, case, "usual", self.moods[case])
                assert new.number >= first_call
            else:
                assert new == old
            self.shown[case] = (Answer.read(in_diff[case]["output"]) if case in failed else None, old)

    def update(self):
        """It runs no test, so it stores what the tests showed or nothing."""
        if not self.shown:
            return
        before, calls, flags = self.goldens(), len(self.calls), self.some_flags("--force")
        _, in_diff = self.report("diff")
        cases = [case for case in self.some_cases()[0] if case in in_diff]
        if not cases:
            return
        self.run("update", *map(self.selector, cases), *flags)
        assert len(self.calls) == calls
        for case in CASES:
            old, new = before.get(case), self.goldens().get(case)
            answer, against = self.shown.get(case, (None, None))
            known = old and old.mood == "rude"
            if case in cases and answer and against == old and (answer.mood != "rude" or known or flags):
                assert new == answer or (new == old and (old, answer.prompt) in self.carried())
                del self.shown[case]
            else:
                assert new == old

    def steps(self):
        usual = [self.run_tests, self.run_tests, self.update, self.change_model]
        rare = [self.record, self.record, self.edit_prompt, self.switch_branch, self.review, self.add_redaction]
        return usual * 2 + rare
