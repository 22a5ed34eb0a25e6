"""One run from start to finish: what `check`, `update` and `compare` share."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from types import TracebackType
from typing import Any

from snapgold.engine.calls.drawing import Drawer, Progress, Quiet
from snapgold.engine.calls.models import Models
from snapgold.engine.judging.against_golden import choose_shown, compare_with_golden
from snapgold.engine.judging.status import judge, unjudged
from snapgold.engine.options import RunOptions
from snapgold.engine.trial import Trial
from snapgold.errors import SnapgoldError
from snapgold.records import Reply
from snapgold.run import CaseResult, Command, Run
from snapgold.store.goldens import GoldenStore
from snapgold.store.results import ResultStore, Saved
from snapgold.suites.project import Project

_NOT_SAVED = "the results were not saved"


class Session:
    def __init__(
        self, project: Project, options: RunOptions, command: Command, progress: Progress | None = None
    ) -> None:
        self.project = project
        self.options = options
        self.goldens = GoldenStore(project)
        self.results = ResultStore(project)
        self.models = Models(project, options.concurrency or project.settings.concurrency, options.budget)
        self.drawer = Drawer(self.models, progress or Quiet(), self._save_on_arrival)
        self._started = time.monotonic()
        self._keeps_replies = command in ("check", "update")
        self.run = Run(
            id=os.urandom(6).hex(),
            command=command,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            flags=options.flags(),
            spend=self.models.ledger.spend,
            false_alarm_rate=project.settings.false_alarm_rate,
        )
        self.recording = None
        if options.record:
            from snapgold.store.recording import Recording

            self.recording = Recording(options.record)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        # Closing a client under a call that is still in flight would only add noise.
        if not self.models.stop.is_set():
            self.models.close()

    def start(self, trials: Sequence[Trial]) -> None:
        """Opens the providers of the trials that need a call, so that what is missing is raised before any."""
        self.models.open_for(trial.case for trial in trials)

    def examine(self, trials: Sequence[Trial]) -> None:
        """Draws for each trial until it can be judged."""
        allow_stale = self.options.allow_stale
        self.drawer.draw((trial, trial.case.setup.passes[1]) for trial in trials)
        self._look_at(trials)
        self._retry(trials)
        afresh = [trial for trial in trials if trial.samples_wanted > 1 and trial.awaits_approval(allow_stale)]
        self.draw_samples(afresh)
        self._look_at(afresh, most_typical=True)
        calibration = None
        if calibrated := [trial for trial in trials if trial.calibrated and trial.shown is not None]:
            from snapgold.engine.judging.calibrated import Calibration

            tested = [
                t for t in calibrated if not t.awaits_approval(allow_stale) and not any(d.flaw for d in t.attempt)
            ]
            shards = self.options.shard[1] if self.options.shard else None
            calibration = Calibration(calibrated, self.drawer)
            self.run.reasons += calibration.judge(tested, self.run.false_alarm_rate, shards)
        self.draw_samples(t for t in trials if t.shifted or (t.comparison and not t.comparison.passed))
        # A later draw that fails is the one to show.
        failed_late = [trial for trial in trials if len(trial.draws) > 1 and trial.failing()]
        self._look_at(failed_late)
        if calibration:
            calibration.score(failed_late)

    def draw_samples(self, trials: Iterable[Trial], optional: bool = True) -> None:
        """All that a golden would need, so that approval never has to ask again."""
        worth_it = (trial for trial in trials if trial.attempt and not any(draw.flaw for draw in trial.attempt))
        self.drawer.draw([(trial, trial.samples_wanted) for trial in worth_it], optional)

    def _look_at(self, trials: Iterable[Trial], most_typical: bool = False) -> None:
        for trial in trials:
            if trial.attempt:
                choose_shown(trial, self.models, most_typical)
                if not trial.calibrated:
                    compare_with_golden(trial, self.models)

    def _retry(self, trials: Sequence[Trial]) -> None:
        for round_number in range(max((trial.case.setup.options.retries for trial in trials), default=0)):
            red = [t for t in trials if t.case.setup.options.retries > round_number and self._is_red(t)]
            earlier = [(trial.set_aside, judge(trial, True, None).reasons) for trial in red]
            for trial in red:
                trial.set_aside = len(trial.draws)
            self.drawer.draw([(trial, trial.case.setup.passes[1]) for trial in red], optional=True)
            for trial, (set_aside, reasons) in zip(red, earlier, strict=True):
                if len(trial.attempt) < trial.case.setup.passes[1]:
                    # A retry that got no reply must not turn a red case into an outage.
                    del trial.draws[trial.set_aside :]
                    trial.set_aside, trial.error, trial.exhausted = set_aside, "", True
                else:
                    trial.retried_for = trial.retried_for or tuple(reasons)
            self._look_at(red)
            trials = red

    def _is_red(self, trial: Trial) -> bool:
        drifted = (
            trial.comparison and not trial.comparison.passed and not trial.awaits_approval(self.options.allow_stale)
        )
        return bool(trial.failing() or drifted) and not (trial.error or trial.exhausted)

    def judge(self, trial: Trial) -> CaseResult:
        result = judge(trial, self.options.allow_stale, self.models.redactor(trial.case.setup))
        before, now = result.golden_templates_digest, result.templates_digest
        if before and before != now and (before not in self.run.templates or now not in self.run.templates):
            self.run.templates[now] = trial.case.setup.templates
            self.run.templates[before] = self.goldens.templates(result.suite, before) or {}
        return result

    def finish(self) -> None:
        """Says why the run is incomplete, if it is, and writes the recording."""
        run = self.run
        run.seconds = round(time.monotonic() - self._started, 3)
        if self.models.stop_reason:
            run.reasons.append(f"the run is unfinished: {self.models.stop_reason}")
        given_up = {spec: caller.given_up for spec, caller in self.models.callers.items() if caller.given_up}
        run.reasons += [f"calls to {spec} were stopped: {reason}" for spec, reason in given_up.items()]
        run.unfinished = run.unfinished or bool(self.models.stop_reason or given_up)
        if self.recording:
            self.recording.write(run.cases)

    def saved(self, result: CaseResult, resumable: bool = True) -> Saved:
        return Saved(self.run.id, self.run.command, result, self.options.provider, self.options.tolerance, resumable)

    def _save_on_arrival(self, trial: Trial, replies: list[Reply]) -> None:
        if len(replies) > len(trial.carried):
            self.save_replies(trial, replies)

    def save_replies(self, trial: Trial, replies: Sequence[Reply]) -> None:
        if self._keeps_replies and replies and not trial.contracts_only:
            result = unjudged(trial, tuple(replies), self.models.redactor(trial.case.setup))
            self.try_saving(self.results.append, self.saved(result))

    def try_saving(self, save: Callable[..., None], *arguments: Any) -> None:
        """A full or read-only disk must not cost the run its verdict."""
        try:
            save(*arguments)
        except SnapgoldError as error:
            if not any(note.startswith(_NOT_SAVED) for note in self.run.notes):
                self.run.notes.append(f"{_NOT_SAVED}: {error}")
