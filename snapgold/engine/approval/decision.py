"""Decides which goldens to write, and then writes them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from snapgold.engine.judging.against_golden import choose_shown
from snapgold.engine.options import RunOptions
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.records import Fingerprint, Golden, Source, Templates
from snapgold.run import CaseResult, Run
from snapgold.text import count


class Approval(NamedTuple):
    """A golden that is ready to be written."""

    result: CaseResult
    golden: Golden
    templates: Templates | None


@dataclass
class Update:
    """What an update did with each selected case."""

    run: Run
    approved: list[CaseResult] = field(default_factory=list)
    refused: list[CaseResult] = field(default_factory=list)
    unanswered: list[CaseResult] = field(default_factory=list)
    unchanged: list[CaseResult] = field(default_factory=list)
    # How many of the approved outputs an earlier run had shown.
    seen_before: int = 0

    @property
    def exit_code(self) -> int:
        return 3 if self.unanswered or self.run.unfinished else 1 if self.refused else 0


def golden_of(result: CaseResult, samples: int) -> Golden:
    """The output that was shown, with other draws of the same attempt as its samples."""
    shown = result.replies[result.shown]
    others = [reply.output for at, reply in enumerate(result.replies) if at >= result.set_aside and at != result.shown]
    return Golden(
        id=result.id,
        output=shown.output,
        fingerprint=Fingerprint(result.prompt_hash, result.prompt_parts or {}),
        source=result.source or Source(""),
        model=shown.model,
        other_samples=tuple(others[: samples - 1]),
        known_failures=tuple(sorted(result.broken)),
        redacted=shown.redacted,
    )


def is_due(trial: Trial, options: RunOptions) -> bool:
    """Whether the case's golden is to be written, if its output is fit for that."""
    if options.fresh or trial.golden is None or trial.shifted or trial.staleness:
        return True
    return bool(trial.comparison and not trial.comparison.passed) or (options.force and bool(trial.failing()))


def decide(session: Session, trials: Sequence[Trial], outcome: Update) -> list[Approval]:
    """Draws the samples that are still missing, and files every case that is not to be approved in `outcome`."""
    options = session.options
    due = dict.fromkeys(trial for trial in trials if is_due(trial, options))
    session.draw_samples(trial for trial in due if options.force or not trial.failing())
    for trial in due if options.fresh else ():
        if trial.attempt:
            choose_shown(trial, session.models, most_typical=True)

    approvals = []
    for trial in trials:
        result = session.judge(trial)
        session.run.cases.append(result)
        if result.status == "fail" and (not options.force or any(draw.flaw for draw in trial.attempt)):
            outcome.refused.append(result)
        elif not _is_complete(trial, result, trial in due):
            outcome.unanswered.append(result)
        elif trial in due:
            approvals.append(Approval(result, golden_of(result, trial.samples_wanted), trial.case.setup.templates))
        else:
            outcome.unchanged.append(result)
    return approvals


def _is_complete(trial: Trial, result: CaseResult, due: bool) -> bool:
    attempt = trial.attempt
    if trial.shown is None or any(draw.error for draw in attempt) or len(attempt) < trial.case.setup.passes[1]:
        return False
    if not due:
        return result.status not in ("error", "skipped")
    if len(attempt) < trial.samples_wanted and not trial.error:
        had = count(len(attempt), "output")
        result.reasons.append(f"a golden needs {trial.samples_wanted} samples, and only {had} could be had")
    return len(attempt) >= trial.samples_wanted


def write(session: Session, approvals: Sequence[Approval], outcome: Update, seen: Collection[str] = ()) -> None:
    """`seen` names the cases whose outputs an earlier run showed."""
    if not approvals:
        return
    with session.goldens.writing():
        for result, golden, templates in approvals:
            changed = session.goldens.write(result.suite, golden, templates)
            (outcome.approved if changed else outcome.unchanged).append(result)
            outcome.seen_before += changed and result.name in seen
