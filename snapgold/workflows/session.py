"""One run from start to finish: what every workflow that judges outputs shares."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Any

from snapgold.capture.prompt import masks_that_hide
from snapgold.engine.approval.saved import SavedResults
from snapgold.engine.calls.drawing import Drawer, Progress, Quiet
from snapgold.engine.calls.models import CaseServices, Models
from snapgold.engine.judging.assess import fields_of
from snapgold.engine.judging.meaning import is_for_a_judge, with_meaning
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.loop import examine
from snapgold.engine.options import RunOptions
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.reasons import CallsGivenUp, RunUnfinished
from snapgold.engine.trial import Trial
from snapgold.errors import SnapgoldError
from snapgold.reasons import Reason
from snapgold.records import Output, Reply
from snapgold.reports.reasons import add_reasons, sentences
from snapgold.run import CaseResult, Command, Run
from snapgold.scrubbing.scrubber import scrubber
from snapgold.store.goldens import GoldenStore
from snapgold.store.results import Saved
from snapgold.suites.attachments import names_a_file_as_text
from snapgold.suites.cases import Case
from snapgold.suites.project import Project
from snapgold.text import some
from snapgold.workflows.results import result_of, unjudged

if TYPE_CHECKING:
    from snapgold.engine.calls.second_opinion import SecondOpinion


class Session:
    def __init__(
        self, project: Project, options: RunOptions, command: Command, progress: Progress | None = None
    ) -> None:
        self.project = project
        self.options = options
        self.policy = options.policy(command, project.settings.false_alarm_rate)
        self.goldens = GoldenStore(project)
        self.saved = SavedResults(project)
        concurrency = options.concurrency or project.settings.concurrency
        self.models = Models(project, concurrency, options.budget, may_use_threads=command != "pytest")
        self.drawer = Drawer(self.models, progress or Quiet(), self._save_on_arrival)
        self._started = time.monotonic()
        self._keeps_replies = command in ("check", "update")
        self._saving_failed = False
        # The cases whose goldens' files hold secrets.
        self._unscrubbed: dict[str, None] = {}
        self.run = Run(
            id=os.urandom(6).hex(),
            command=command,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            flags=scrubber().record(options.flags()),
            spend=self.models.ledger.spend,
            false_alarm_rate=project.settings.false_alarm_rate,
        )
        self._recording = None
        if options.record:
            from snapgold.store.recording import Recording

            self._recording = Recording(options.record)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.models.stop_watching()
        # Closing a client under a call that is still in flight would only add noise.
        if not self.models.stop.is_set():
            self.models.close()

    def open_providers(self, trials: Iterable[Trial]) -> None:
        """Raises for a missing key, file or function before any call is made."""
        cases = [trial.planned.case for trial in trials]
        self.models.open_for(cases)
        if self.options.judge and cases:
            self.models.caller(self.options.judge)
        if case := next((case for case in cases if names_a_file_as_text(case.request)), None):
            note = f"{case.name} sends a file:// address as text. To send the file itself, list it in `attachments`"
            self.run.notes += [] if note in self.run.notes else [note]

    def examine(self, trials: Sequence[Trial], policy: Policy | None = None) -> list[CaseVerdict]:
        """Draws for each trial until it has a verdict. Findings about whole suites go on the run."""
        verdicts, findings = examine(trials, policy or self.policy, self.drawer.draw, self.fields)
        add_reasons(self.run, *findings)
        verdicts, remarks = self.with_meaning(verdicts)
        self.run.notes += [note for note in sentences(remarks) if note not in self.run.notes]
        return verdicts

    def with_meaning(self, verdicts: Sequence[CaseVerdict]) -> tuple[list[CaseVerdict], list[Reason]]:
        """Also gives what there is to say of whole suites: their new habits, and a judge that is not believed."""
        verdicts, habits = with_meaning(verdicts, self.fields, in_shard=self.policy.scope == "shard")
        # A plain `update` approves a case whatever it means, so no judge is paid for it.
        if self.policy.approves not in ("nothing", "reworded") or not (
            doubtful := list(filter(is_for_a_judge, verdicts))
        ):
            return verdicts, [*habits]
        verdicts, failures = self._second_opinion.settle(verdicts, doubtful)
        return verdicts, [*habits, *failures]

    @cached_property
    def _second_opinion(self) -> "SecondOpinion":
        from snapgold.engine.calls.second_opinion import SecondOpinion

        return SecondOpinion(self.models, self.fields)

    def fields(self, case: Case, output: Output) -> dict[str, Any]:
        return fields_of(case, output, CaseServices(self.models, case))

    def result_of(self, verdict: CaseVerdict) -> CaseResult:
        """Also gives the run both versions of the case's prompt, if that changed."""
        setup, templates = verdict.planned.case.setup, self.run.templates
        result, golden = result_of(verdict), verdict.planned.golden
        if golden and golden.holds_secrets and self.run.command == "check":
            self._unscrubbed[result.name] = None
        before, now = result.golden_templates_digest, result.templates_digest
        if before and before != now and (before not in templates or now not in templates):
            scrub = verdict.planned.case.scrubber.plain
            templates[now] = scrub.record(setup.templates)
            templates[before] = scrub.record(self.goldens.templates(result.suite, before) or {})
            if verdict.planned.capture and (masks := masks_that_hide(templates[before], templates[now])):
                note = f"if the prompt in the code is meant to vary like this, add `masks: [{', '.join(masks)}]`"
                self.run.notes += [note] if note not in self.run.notes else []
        return result

    def finish(self) -> None:
        """Says why the run is incomplete, if it is, and writes the recording."""
        run, models = self.run, self.models
        run.seconds = round(time.monotonic() - self._started, 3)
        stopped = [RunUnfinished(models.stop_reason)] if models.stop_reason else []
        given_up = [CallsGivenUp(spec, caller.given_up) for spec, caller in models.callers.items() if caller.given_up]
        add_reasons(run, *stopped, *given_up)
        run.unfinished = run.unfinished or bool(stopped or given_up)
        if self._unscrubbed:
            names = some(list(self._unscrubbed), 3)
            run.notes.append(f"the goldens of {names} hold text that is now redacted. Take it out with update --fresh")
        if self._recording:
            self._recording.write(run.cases)

    def to_save(self, result: CaseResult, resumable: bool = True) -> Saved:
        run, options = self.run, self.options
        return Saved(run.id, run.command, result, run.flags.provider, options.tolerance, resumable, options.model)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A full or read-only disk must not cost the run its verdict, so it only makes a note."""
        try:
            yield
        except SnapgoldError as error:
            if not self._saving_failed:
                self.run.notes.append(f"the results were not saved: {error}")
            self._saving_failed = True

    def _save_on_arrival(self, planned: PlannedCase, replies: Sequence[Reply]) -> None:
        if self._keeps_replies and replies and planned.aim == "golden":
            result = unjudged(planned, replies)
            with self.saving():
                self.saved.keep_on_arrival(self.to_save(result))
