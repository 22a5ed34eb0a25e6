"""Weighs the draws of a run's cases: which attempt counts, which draw stands for it, and how it compares."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from snapgold.engine.judging import intermittent
from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields, against_golden
from snapgold.engine.judging.attempts import Attempt, current_attempt
from snapgold.engine.policy import Policy
from snapgold.engine.trial import NO_MORE, Ruling, Trial
from snapgold.reasons import Reason

if TYPE_CHECKING:
    from snapgold.engine.judging.calibrated import Calibration


class Evidence(NamedTuple):
    """All that the two questions about a case are answered from: how many more draws, and what verdict."""

    trial: Trial
    attempt: Attempt
    # The index in the attempt of the draw that is compared, shown and approved. None without one.
    shown: int | None = None
    ruling: Ruling = Ruling()


class Weigher:
    """The same trials always weigh the same. It is an object only so that no round repeats an earlier one's work."""

    def __init__(self, policy: Policy, fields: Fields) -> None:
        self._policy, self._fields = policy, fields
        self._weighed: dict[Trial, Evidence] = {}

    def weigh(self, trials: Sequence[Trial]) -> tuple[list[Evidence], list[Reason]]:
        """The evidence on each case, and the findings about whole suites."""
        self._weighed = {trial: self._weighed.get(trial) or self._alone(trial) for trial in trials}
        of_checks = list(intermittent.findings([each.attempt for each in self._weighed.values()]))
        calibrated = [each for each in self._weighed.values() if self._needs_calibration(each)]
        # Calibrated cases are each other's yardstick, so none is ruled on until all have their first outputs.
        if not calibrated or not all(map(_has_first_outputs, calibrated)):
            return list(self._weighed.values()), [*of_checks]
        answered = [(each, intermittent.to_compare(each.attempt)) for each in calibrated if each.shown is not None]
        rulings, findings = self._calibration.rule([_narrowed(*each) for each in answered])
        ruled = {
            each.trial: _ruled(each, compared, ruling)
            for (each, compared), ruling in zip(answered, rulings, strict=True)
        }
        return list((self._weighed | ruled).values()), [*findings, *of_checks]

    @cached_property
    def _calibration(self) -> "Calibration":
        from snapgold.engine.judging.calibrated import Calibration

        return Calibration(self._policy, self._fields)

    def _needs_calibration(self, evidence: Evidence) -> bool:
        trial = evidence.trial
        return trial.planned.calibrated and not (evidence.ruling.error or (trial.seen and trial.seen.ruling))

    def _alone(self, trial: Trial) -> Evidence:
        """What can be said of a case without looking at the others."""
        attempt = current_attempt(trial, self._why_red)
        # A reply that was shown may be lost on its way through today's checks, and then none takes its place.
        if not attempt.draws or (trial.seen and len(trial.draws) < len(trial.in_hand)):
            return Evidence(trial, attempt)
        try:
            shown = trial.seen.shown if trial.seen else self._choose(attempt)
        except CANNOT_COMPARE as error:
            return Evidence(trial, attempt, attempt.first_choice, Ruling(error=str(error)))
        if trial.planned.calibrated and not trial.seen and self._policy.scope != "alone":
            return Evidence(trial, attempt, shown, Ruling(outputs_wanted=intermittent.outputs_wanted(attempt)))
        return Evidence(trial, attempt, shown, (trial.seen and trial.seen.ruling) or self._at_tolerance(attempt, shown))

    def _choose(self, attempt: Attempt) -> int:
        """A golden that starts afresh is the most typical of its samples."""
        if len(attempt.draws) == 1:
            return 0
        planned, candidates = attempt.planned, attempt.candidates
        afresh = self._policy.approves == "all" or self._policy.replaces_golden(planned)
        # At a fixed tolerance the verdict rests on the shown draw, so a stale case must not pick a luckier one.
        afresh |= self._policy.awaits_approval(planned) and (planned.calibrated or planned.lacks_samples)
        if not afresh or planned.samples_wanted == 1 or attempt.failing:
            return attempt.first_choice
        if len(candidates) <= 2:
            return candidates[0]
        outputs = attempt.outputs
        return candidates[self._calibration.most_typical(planned, [outputs[at] for at in candidates])]

    def _at_tolerance(self, attempt: Attempt, shown: int) -> Ruling:
        if attempt.planned.calibrated:
            return Ruling()
        return against_golden(attempt.planned, attempt.draws[shown].reply.output, self._fields)

    def _why_red(self, attempt: Attempt) -> list[Reason]:
        """Empty for an attempt that is not to be retried."""
        shown = attempt.first_choice
        ruling = self._at_tolerance(attempt, shown)
        drifted = ruling.moved and not self._policy.replaces_golden(attempt.planned)
        return [*attempt.faults(shown), *ruling.moved] if (attempt.failing or drifted) and not ruling.error else []


def _has_first_outputs(evidence: Evidence) -> bool:
    return (evidence.attempt.is_whole or bool(evidence.attempt.end)) and not evidence.ruling.outputs_wanted


def _narrowed(evidence: Evidence, compared: Sequence[int]) -> tuple[Attempt, int]:
    """The attempt as calibration gets it, and the index in it of the draw to show."""
    _, attempt, shown, _ = evidence
    if len(compared) < len(attempt.draws):
        # A case that fails is red already, so no call is spent on whether it has drifted too.
        end = attempt.end or (NO_MORE if attempt.failing else None)
        narrowed = Attempt.of(attempt.planned, tuple(attempt.draws[at] for at in compared), end)
        attempt = replace(narrowed, cut_off=attempt.cut_off)
    return attempt, compared.index(shown) if shown in compared else 0


def _ruled(evidence: Evidence, compared: Sequence[int], ruling: Ruling) -> Evidence:
    """Takes a ruling on the compared draws back to all of them."""
    trial, attempt, shown, _ = evidence
    left_out = len(attempt.draws) - len(compared)
    if ruling.shown is not None and not trial.seen and shown in compared:
        shown = compared[ruling.shown]
    if left_out and ruling.outputs_wanted:
        ruling = ruling._replace(outputs_wanted=ruling.outputs_wanted + left_out)
    return evidence._replace(ruling=ruling, shown=shown)
