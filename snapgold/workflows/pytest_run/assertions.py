"""Judges the assertions of pytest tests one at a time, and keeps those that fail for `diff` and `update`."""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from snapgold import user_code
from snapgold.capture.stages.source import ProjectSource
from snapgold.engine.approval.writer import Approval, CarryOver, golden_of, name_of, write
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import known_stages
from snapgold.engine.planned import Capture, PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import Trial
from snapgold.errors import LimitError, Place, ProviderError, SnapgoldError
from snapgold.providers.base import Call, Provider, Target
from snapgold.providers.caller import tidy
from snapgold.providers.responses import as_reply
from snapgold.records import Reply
from snapgold.run import PYTEST_SUITE, CaseResult, Run
from snapgold.scrubbing.scrubber import scrubbed_golden
from snapgold.suites.project import Project
from snapgold.workflows.proposals import propose, tell_of_odd_samples
from snapgold.workflows.pytest_run.cases import PROVIDER, AssertionCases
from snapgold.workflows.session import Session

PASSING = ("pass", "known")


class JudgedAssertion(NamedTuple):
    planned: PlannedCase
    result: CaseResult
    # The golden that an update would write. None if the stored one stays, or the output is not fit to be one.
    approval: Approval | CarryOver | None


def read_value(value: Any) -> Reply:
    """Whatever a test or a script holds of a model's answer."""
    if value is None:
        raise SnapgoldError("the output is None. Give text, JSON-like data or a response object.")
    try:
        return tidy(as_reply(value))
    except (ProviderError, LimitError) as error:
        raise SnapgoldError(str(error)) from None


class _TestFunctions(Provider):
    """What a function raises is not retried or caught: it fails the test, with its own traceback."""

    live = False

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.by_id: dict[str, Callable[[], Any]] = {}

    def reply(self, call: Call) -> Reply:
        started = time.monotonic()
        reply = read_value(user_code.call(self.by_id[call.id]))
        reply.latency = round(time.monotonic() - started, 3)
        return reply


class Assertions:
    """One for each pytest process."""

    def __init__(self, project: Project, recording: bool = False) -> None:
        self._session = session = Session(project, RunOptions(concurrency=1), "pytest")
        if recording:
            session.policy = session.policy._replace(approves="changes")
        self._functions = _TestFunctions(Target("", project.root))
        session.models.add(PROVIDER, self._functions)
        self._cases = AssertionCases(session.models)
        self._pending = {saved.result.id for saved in session.saved.of_tests()}
        self._results: dict[str, CaseResult] = {}
        self._wrote, self._source = False, ProjectSource(project.root)
        self.project, self.goldens, self.run = project, session.goldens, session.run
        self.asserted: set[str] = set()

    def judge(self, case_id: str, place: Place, value: Any, given: Mapping[str, Any]) -> JudgedAssertion:
        """`value` is an output, or a function that draws one."""
        session = self._session
        self.asserted.add(case_id)
        case = self._cases.build(case_id, place, given, can_draw=callable(value))
        golden = self.goldens.read(PYTEST_SUITE, case_id)
        planned = PlannedCase(case, golden and scrubbed_golden(golden, case.scrubber), case.setup.source)
        if case.setup.options.capture:
            planned = planned.watched(Capture(), known_stages(planned, self.goldens, self._source))
        trial = Trial(planned) if callable(value) else Trial(planned, (read_value(value),)).without_calls()
        self._functions.by_id[case_id] = value
        try:
            (verdict,) = session.examine([trial], self._policy_if_calibrated if planned.calibrated else None)
        finally:
            del self._functions.by_id[case_id]
        if session.models.interrupted:
            raise KeyboardInterrupt
        proposal = propose(session, verdict)
        if proposal.approval:
            tell_of_odd_samples(session, [verdict])
        return JudgedAssertion(verdict.planned, proposal.result, proposal.approval)

    @cached_property
    def _policy_if_calibrated(self) -> Policy:
        """All stored goldens share the false alarms, so that a test is judged alike whichever others are selected."""
        policy, sharing = self._session.policy, max(1, self.goldens.count_with_samples(PYTEST_SUITE))
        return policy._replace(false_alarm_rate=policy.false_alarm_rate / sharing, scope="alone")

    def write(self, approval: Approval | CarryOver) -> None:
        # A sweep reads every golden, so it is left to the end of the run.
        with self.goldens.writing(sweep=False):
            if write(self.goldens, [approval]).overtaken:
                self.run.notes.append(
                    f"{name_of(approval)}: its golden changed while the test ran, and was not recorded"
                )
        self._wrote = True

    def keep(self, judged: JudgedAssertion, recorded: bool) -> None:
        """A failure is saved at once, and so is the pass that ends it: a later crash must not undo either."""
        result = judged.result
        if recorded:
            self._results.pop(result.id, None)
            return
        self._results[result.id] = result
        if result.id in self._pending if result.status in PASSING else judged.approval or result.status == "fail":
            self._pending.add(result.id)
            with self._session.saving():
                self._save(judged)

    def _save(self, judged: JudgedAssertion) -> None:
        result, setup = judged.result, judged.planned.case.setup
        # Calibration may draw more outputs than a golden holds, and `update` stores all that it finds here.
        others = map(Reply, golden_of(result, judged.planned.samples_wanted).other_samples)
        kept = msgspec.structs.replace(result, replies=(result.replies[result.shown], *others), shown=0, set_aside=0)
        prompts = {
            result.golden_templates_digest: self.run.templates.get(result.golden_templates_digest),
            result.templates_digest: setup.templates,
        }
        templates = {digest: texts for digest, texts in prompts.items() if texts}
        saved = msgspec.structs.replace(self._session.to_save(kept), samples_wanted=judged.planned.samples_wanted)
        self._session.saved.keep_from_test(saved, templates)

    def finish(self) -> Run:
        """The run holds the assertions that were not recorded."""
        session = self._session
        if self._wrote:
            with session.saving():
                self.goldens.sweep_up()
        session.run.cases = list(self._results.values())
        session.finish()
        session.models.close()
        return session.run
