"""Judges the assertions of pytest tests one at a time, and keeps those that fail for `diff` and `update`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from snapgold import user_code
from snapgold.engine.approval.decision import Approval, Update, decide, golden_of
from snapgold.engine.calls.drawing import Drawer, Quiet
from snapgold.engine.options import RunOptions
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.errors import LimitError, Place, ProviderError, SnapgoldError
from snapgold.providers.base import Call, Provider, Target
from snapgold.providers.caller import tidy
from snapgold.providers.responses import as_reply
from snapgold.records import Reply
from snapgold.run import PYTEST_SUITE, CaseResult, Run
from snapgold.store.files import locked
from snapgold.suites.project import Project
from snapgold.workflows.pytest_run.cases import PROVIDER, AssertionCases

PASSING = ("pass", "known")


class Judged(NamedTuple):
    trial: Trial
    result: CaseResult
    # The golden that an update would write. None if the stored one stays, or the output is not fit to be one.
    approval: Approval | None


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


class _InTestThread(Drawer):
    """A test's function may rely on its fixtures, and many of those belong to one thread."""

    def _is_instant(self, trial: Trial, index: int) -> bool:
        return True


class Assertions:
    """One for each pytest process."""

    def __init__(self, project: Project) -> None:
        self._session = session = Session(project, RunOptions(), "pytest")
        self._functions = _TestFunctions(Target("", project.root))
        session.models.add(PROVIDER, self._functions)
        session.drawer = _InTestThread(session.models, Quiet(), lambda trial, replies: None)
        self._cases = AssertionCases(session.models)
        self._pending = set(session.results.read(PYTEST_SUITE))
        self._results: dict[str, CaseResult] = {}
        self._wrote = False
        self.project, self.goldens, self.run = project, session.goldens, session.run
        self.asserted: set[str] = set()

    def judge(self, case_id: str, place: Place, value: Any, given: Mapping[str, Any]) -> Judged:
        """`value` is an output, or a function that draws one."""
        session = self._session
        self.asserted.add(case_id)
        case = self._cases.build(case_id, place, given, can_draw=callable(value))
        trial = Trial(case, self.goldens.read(PYTEST_SUITE, case_id), case.setup.source)
        if callable(value):
            self._functions.by_id[case_id] = value
        else:
            trial.carried, trial.only_carried = (read_value(value),), True
        if trial.calibrated:
            # Each test is judged alone, as a shard is, and gets its share of the run's false alarms.
            session.options = replace(session.options, shard=(1, self._calibrated_goldens))
        try:
            session.examine([trial])
            approvals = decide(session, [trial], Update(session.run))
        finally:
            self._functions.by_id.pop(case_id, None)
        result = session.run.cases.pop()
        if session.models.interrupted:
            raise KeyboardInterrupt
        result.profiles = ()
        return Judged(trial, result, approvals[0] if approvals else None)

    @cached_property
    def _calibrated_goldens(self) -> int:
        """All that are stored, so that a test is judged alike whichever others are selected."""
        return max(1, sum(b"\nother_samples: " in path.read_bytes() for path in self.goldens.files(PYTEST_SUITE)))

    def write(self, approval: Approval) -> None:
        # Leaving `writing()` reads every golden, so that is left to the end of the run.
        with locked(self.project.state, "goldens"):
            self.goldens.write(PYTEST_SUITE, approval.golden, approval.templates)
        self._wrote = True

    def keep(self, judged: Judged, recorded: bool) -> None:
        """A failure is saved at once, and so is the pass that ends it: a later crash must not undo either."""
        result = judged.result
        if recorded:
            self._results.pop(result.id, None)
            return
        self._results[result.id] = result
        if result.id in self._pending if result.status in PASSING else judged.approval or result.status == "fail":
            self._pending.add(result.id)
            self._session.try_saving(self._save, judged)

    def _save(self, judged: Judged) -> None:
        result, store, setup = judged.result, self._session.results, judged.trial.case.setup
        # Calibration may draw more outputs than a golden holds, and `update` stores all that it finds here.
        others = map(Reply, golden_of(result, judged.trial.samples_wanted).other_samples)
        kept = msgspec.structs.replace(result, replies=(result.replies[result.shown], *others), shown=0, set_aside=0)
        prompts = {
            result.golden_templates_digest: self.run.templates.get(result.golden_templates_digest),
            result.templates_digest: setup.templates,
        }
        with locked(self.project.state, "results"):
            store.keep_templates({name: texts for name, texts in prompts.items() if texts})
            store.append(self._session.saved(kept))

    def finish(self) -> Run:
        """The run holds the assertions that were not recorded."""
        session = self._session
        if self._wrote:
            session.try_saving(self._sweep)
        session.run.cases = list(self._results.values())
        session.finish()
        session.models.close()
        return session.run

    def _sweep(self) -> None:
        with self.goldens.writing():
            pass
