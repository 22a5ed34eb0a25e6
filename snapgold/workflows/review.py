"""`review`: the outputs that wait for approval, and a decision on each that is saved at once and can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from snapgold.engine.approval.decision import Approval, Update, decide
from snapgold.engine.approval.seen import from_last_results, look_again
from snapgold.engine.approval.waiting import add_templates, still_stands
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.session import Session
from snapgold.errors import SnapgoldError
from snapgold.run import CaseResult, Run
from snapgold.store.results import ResultStore, Saved
from snapgold.store.undo import Backup, UndoableGoldens
from snapgold.suites.project import Project
from snapgold.text import count
from snapgold.workflows.pytest_run.approval import decide_pytest_results, split_selection

Decision = Literal["accepted", "rejected", "skipped"]


@dataclass(eq=False)
class Change:
    result: CaseResult
    # None where the output cannot be a golden.
    approval: Approval | None
    # It breaks a check, and the review was not started with --force.
    needs_force: bool

    @property
    def obstacle(self) -> str:
        if self.approval:
            return ""
        if self.result.status == "fail":
            return "An empty or cut-off reply can never be a golden."
        return "Its samples or checks are incomplete; `snapgold update` calls for what is missing."


class _Step(NamedTuple):
    """What one key did."""

    changes: list[Change]
    forgotten: list[Saved]
    # Each with the digest of the golden that replaced it.
    backups: list[tuple[CaseResult, Backup, str]]


class Review:
    def __init__(self, project: Project, run: Run, changes: Sequence[Change]) -> None:
        self.run = run
        self.changes = list(changes)
        self.decisions: dict[Change, Decision] = {}
        self._goldens, self._results = UndoableGoldens(project), ResultStore(project)
        self._steps: list[_Step] = []

    @property
    def waiting(self) -> list[Change]:
        return [change for change in self.changes if change not in self.decisions]

    def accept(self, changes: Sequence[Change], force: bool = False) -> list[Change]:
        """Returns those that are left, as they cannot be accepted or need force."""
        fit = {change: change.approval for change in changes if change.approval and (force or not change.needs_force)}
        if fit:
            with self._goldens.writing():
                if moved := next((each for each in fit if not still_stands(each.result, self._goldens)), None):
                    raise SnapgoldError(f"the golden of {moved.result.name} changed during this review. Skip it.")
                step = self._begin()
                for change, (result, golden, templates) in fit.items():
                    backup = self._goldens.back_up(result.suite, result.id)
                    self._goldens.write(result.suite, golden, templates)
                    step.backups.append((result, backup, self._digest(result)))
                    self._note(step, [change], "accepted")
            self._forget(step)
        return [change for change in changes if change not in fit]

    def reject(self, changes: Sequence[Change]) -> None:
        """The goldens stay, and these outputs are dropped, so that no later approval takes them."""
        step = self._begin()
        self._note(step, changes, "rejected")
        self._forget(step)

    def skip(self, changes: Sequence[Change]) -> None:
        self._note(self._begin(), changes, "skipped")

    def undo(self) -> list[Change]:
        """Takes back the last step, and returns its changes."""
        if not self._steps:
            return []
        step = self._steps[-1]
        with self._goldens.writing():
            if moved := next((result for result, _, digest in step.backups if self._digest(result) != digest), None):
                raise SnapgoldError(f"the golden of {moved.name} changed after it was accepted, so it is left alone.")
            for _, backup, _ in step.backups:
                self._goldens.restore(backup)
        self._steps.pop()
        for change in step.changes:
            del self.decisions[change]
        for suite in {saved.result.suite for saved in step.forgotten}:
            self._results.merge(suite, [saved for saved in step.forgotten if saved.result.suite == suite])
        return step.changes

    def _begin(self) -> _Step:
        self._steps.append(_Step([], [], []))
        return self._steps[-1]

    def _note(self, step: _Step, changes: Sequence[Change], decision: Decision) -> None:
        step.changes.extend(changes)
        self.decisions.update(dict.fromkeys(changes, decision))

    def _digest(self, result: CaseResult) -> str:
        golden = self._goldens.read(result.suite, result.id)
        return golden.digest if golden else ""

    def _forget(self, step: _Step) -> None:
        names = {change.result.name for change in step.changes}

        def drop(saved: Saved) -> bool:
            if saved.result.name in names:
                step.forgotten.append(saved)
            return saved.result.name in names

        for suite in {change.result.suite for change in step.changes}:
            self._results.merge(suite, drop=drop)


def waiting_changes(project: Project, options: RunOptions) -> tuple[Run, list[Change]]:
    """Judges the saved outputs again, as `update` would. Draws none."""
    # Forced, so that an output which breaks a check has its golden ready. Whether that is written is decided later.
    forced = replace(options, force=True)
    of_suites, of_pytest = split_selection(project, forced)
    trials = plan(project, of_suites) if of_suites else []
    with Session(project, forced, "update") as session:
        run, outcome = session.run, Update(session.run)
        seen = from_last_results(session, trials)
        for trial in seen:
            trial.only_carried = True
        look_again(session, seen)
        approvals = decide(session, seen, outcome) + decide_pytest_results(session, of_pytest, outcome)
    add_templates(run, of_pytest, session.results, session.goldens)
    taken = set(seen)
    if unseen := sum(trial not in taken and bool(trial.golden is None or trial.staleness) for trial in trials):
        run.notes.append(f"{count(unseen, 'new or stale case')} without an output for today's prompt and provider")
    unfit = [*outcome.refused, *(result for result in outcome.unanswered if result.change)]
    return run, [
        *(Change(each.result, each, each.result.status == "fail" and not options.force) for each in approvals),
        *(Change(result, None, False) for result in unfit),
    ]
