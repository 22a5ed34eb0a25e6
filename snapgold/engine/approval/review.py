"""The decisions of a `review`. Each is saved at once, and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from snapgold.engine.approval.saved import SavedResults
from snapgold.engine.approval.writer import Approval, CarryOver, write
from snapgold.errors import SnapgoldError
from snapgold.run import CaseResult, Run
from snapgold.store.results import Saved
from snapgold.store.undo import Backup, UndoableGoldens
from snapgold.suites.project import Project

Choice = Literal["accepted", "carried over", "rejected", "skipped"]


@dataclass(eq=False)
class Waiting:
    """A changed output that waits for the reviewer."""

    result: CaseResult
    # None where the output cannot be a golden.
    approval: Approval | CarryOver | None
    # It breaks a check, and the review was not started with --force.
    needs_force: bool
    # Set where it is stale and behaves as before.
    unchanged: CarryOver | None = None

    @property
    def obstacle(self) -> str:
        if self.approval:
            return ""
        if self.result.is_faulty:
            return "An empty or cut-off reply can never be a golden."
        return "Its samples or checks are incomplete; `snapgold update` calls for what is missing."


class _Step(NamedTuple):
    """What one key did."""

    changes: list[Waiting]
    forgotten: list[Saved]
    # Each with the digest of the golden that replaced it.
    backups: list[tuple[CaseResult, Backup, str]]
    new_files: list[Path]


class Review:
    def __init__(self, project: Project, run: Run, changes: Sequence[Waiting]) -> None:
        self.run = run
        self.changes = list(changes)
        self.decisions: dict[Waiting, Choice] = {}
        self._goldens, self._saved = UndoableGoldens(project), SavedResults(project)
        self._steps: list[_Step] = []

    @property
    def waiting(self) -> list[Waiting]:
        return [change for change in self.changes if change not in self.decisions]

    def accept(self, changes: Sequence[Waiting], force: bool = False) -> list[Waiting]:
        """Returns those that are left, as they cannot be accepted or need force."""
        fit = {change: change.approval for change in changes if change.approval and (force or not change.needs_force)}
        self._write(fit, "accepted")
        return [change for change in changes if change not in fit]

    def keep_unchanged(self, changes: Sequence[Waiting]) -> list[Waiting]:
        """Approves the new prompt for those that behave as before, and returns them. Their goldens stay."""
        fit = {change: change.unchanged for change in changes if change.unchanged}
        self._write(fit, "carried over")
        return list(fit)

    def approve(self, changes: Sequence[Waiting], force: bool = False) -> list[Waiting]:
        """As `accept`, but those that behave as before keep their goldens. It is one step to undo."""
        allowed = (change for change in changes if force or not change.needs_force)
        fit = {change: approval for change in allowed if (approval := change.unchanged or change.approval)}
        self._write(fit, "accepted")
        self.decisions.update((change, "carried over") for change in fit if change.unchanged)
        return [change for change in changes if change not in fit]

    def outdated(self, changes: Sequence[Waiting]) -> set[Waiting]:
        """Those whose golden has changed during this review."""
        return {change for change in changes if not self._saved.still_stands(change.result)}

    def _write(self, approvals: Mapping[Waiting, Approval | CarryOver], choice: Choice) -> None:
        if not approvals:
            return
        with self._goldens.writing():
            if moved := next((each for each in approvals if not self._saved.still_stands(each.result)), None):
                raise SnapgoldError(f"the golden of {moved.result.name} changed during this review. Skip it.")
            replaced = [change.result for change, approval in approvals.items() if isinstance(approval, Approval)]
            backups = [(result, self._goldens.back_up(result.suite, result.id)) for result in replaced]
            carry_file = write(self._goldens, list(approvals.values())).carry_file
            step = self._begin()
            step.backups.extend((result, backup, self._digest(result)) for result, backup in backups)
            step.new_files.extend([carry_file] if carry_file else [])
            self._note(step, list(approvals), choice)
        self._forget(step)

    def reject(self, changes: Sequence[Waiting]) -> None:
        """The goldens stay, and these outputs are dropped, so that no later approval takes them."""
        step = self._begin()
        self._note(step, changes, "rejected")
        self._forget(step)

    def skip(self, changes: Sequence[Waiting]) -> None:
        self._note(self._begin(), changes, "skipped")

    def undo(self) -> list[Waiting]:
        """Takes back the last step, and returns its changes."""
        if not self._steps:
            return []
        step = self._steps[-1]
        with self._goldens.writing():
            if moved := next((result for result, _, digest in step.backups if self._digest(result) != digest), None):
                raise SnapgoldError(f"the golden of {moved.name} changed after it was accepted, so it is left alone.")
            for _, backup, _ in step.backups:
                self._goldens.restore(backup)
            self._goldens.delete(step.new_files)
        self._steps.pop()
        for change in step.changes:
            del self.decisions[change]
        self._saved.put_back(step.forgotten)
        return step.changes

    def _begin(self) -> _Step:
        self._steps.append(_Step([], [], [], []))
        return self._steps[-1]

    def _note(self, step: _Step, changes: Sequence[Waiting], decision: Choice) -> None:
        step.changes.extend(changes)
        self.decisions.update(dict.fromkeys(changes, decision))

    def _digest(self, result: CaseResult) -> str:
        golden = self._goldens.read(result.suite, result.id)
        return golden.digest if golden else ""

    def _forget(self, step: _Step) -> None:
        step.forgotten.extend(self._saved.forget([change.result for change in step.changes]))
