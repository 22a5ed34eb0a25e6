"""The verdict on one case: its status, and the reasons for it. No other module decides a status."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from snapgold.engine import reasons
from snapgold.engine.judging.checks import broken_checks, tally
from snapgold.engine.judging.evidence import Evidence
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import Checked, Ruling
from snapgold.meaning.reasons import Sense
from snapgold.reasons import Reason
from snapgold.records import Golden, Output
from snapgold.run import Behaviour, CaseResult, Change, Status


class CaseVerdict(Struct, frozen=True):
    planned: PlannedCase
    status: Status
    # What there is to approve, also where `fail` hides it.
    change: Change | None = None
    reasons: tuple[Reason, ...] = ()
    notes: tuple[Reason, ...] = ()
    # The labels of the checks that broke, and of those that could not be measured.
    broken: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    # None where that was not found out.
    meets_checks: bool | None = None
    # None where the model was not asked.
    evidence: Evidence | None = None
    behaviour: Behaviour | None = None
    # Its meaning. judging/meaning.py sets it, once the whole run has its verdicts.
    sense: Sense | None = None

    @property
    def has_moved(self) -> bool:
        """It drifts, or its suite shifted, or it is stale and does not behave as before."""
        ruling = self.evidence.ruling if self.evidence else Ruling()
        return bool(ruling.moved or ruling.shifted or (self.status == "stale" and self.behaviour == "unclear"))

    @property
    def stored(self) -> tuple[Output, ...]:
        return self.planned.golden.samples if self.planned.golden else ()

    @property
    def outputs(self) -> list[Output]:
        return self.evidence.attempt.outputs if self.evidence else []

    @property
    def had_errors(self) -> bool:
        """Whether a call, a check or a comparison went wrong, also where another status hides that."""
        return any(isinstance(reason, reasons.Undecided) for reason in self.reasons)


def verdict(evidence: Evidence, policy: Policy) -> CaseVerdict:
    trial, attempt, shown, ruling = evidence
    planned, end = trial.planned, attempt.end
    change, why_changed = _change(planned, policy)
    change = change or ("drift" if ruling.moved else None)

    missing = end.message if end and (end.kind == "error" or not attempt.is_whole) else ""
    errors = [next((draw.checked.error for draw in attempt.draws if draw.checked.error), ""), ruling.error, missing]
    # A case that is proven to drift stays so, even if the samples for its next golden did not all come.
    in_error = bool(errors[0]) if change == "drift" else any(errors) or ruling.unsettled
    unfinished = not attempt.draws or bool(end and end.kind == "stopped")
    status = _status(bool(attempt.failing), change, in_error, attempt.checks.too_many, unfinished)

    faults = attempt.faults(shown or 0) if attempt.flawed or attempt.checks.too_many else []
    why = [*faults, *why_changed, *ruling.moved, *map(reasons.Undecided, filter(None, errors))]
    has_moved = bool(ruling.moved or (attempt.failing and not attempt.flawed))
    if trial.staged and has_moved and (began := trial.staged.began()):
        why.append(began)
    if ruling.unsettled and not ruling.moved:
        why += [*ruling.notes, reasons.Unproven(len(attempt.draws))]
    if unfinished and (status == "skipped" or (end and end.kind == "stopped")):
        why.append(reasons.RunStopped())
    broken: tuple[str, ...] = ()
    if attempt.checks.too_many:
        labels = {label: None for draw in attempt.draws for label in draw.checked.broken}
        broken = tuple(label for label in labels if label not in planned.settled_by_approval)
    unchecked = tuple({label: None for draw in attempt.draws for label in draw.checked.unchecked})
    meets_checks = False if attempt.failing else None if in_error or unfinished else not broken

    model = "" if shown is None else attempt.draws[shown].reply.model
    all_is_well = bool(meets_checks and not unchecked and not change)
    remarks = () if ruling.unsettled and not ruling.moved else ruling.notes
    notes = (*remarks, *_notes_on_attempts(evidence), *_notes_on_golden(planned, model, all_is_well))
    notes += tuple(trial.staged.notes()) if trial.staged and not has_moved else ()
    behaviour = _behaviour(evidence, policy, status, cut_short=in_error or unfinished)
    return CaseVerdict(planned, status, change, tuple(why), notes, broken, unchecked, meets_checks, evidence, behaviour)


def verdict_without_reply(
    planned: PlannedCase, policy: Policy, of_golden: Checked | None, skipped: Reason | None = None
) -> CaseVerdict:
    """For a case that the model is not asked about. `of_golden` is how its golden does on today's checks."""
    change, why_changed = _change(planned, policy)
    checked = of_golden or Checked({})
    checks = tally(planned, [checked], allowed=0)
    in_error = bool(checked.error) or isinstance(skipped, reasons.NeedsACall)
    status = _status(bool(checks.failing), change, in_error, checks.too_many, skipped is not None)
    why = [*broken_checks(planned, [checked], 0), *why_changed]
    why += [reasons.Undecided(checked.error)] if checked.error else []
    why += [skipped] if skipped else []
    meets_checks = False if checks.failing else None if checked.error or skipped else not checked.broken
    notes = tuple(_notes_on_golden(planned, "", bool(meets_checks and not checked.unchecked and not change)))
    return CaseVerdict(planned, status, change, tuple(why), notes, (*checked.broken,), checked.unchecked, meets_checks)


def beside_base(candidate: CaseVerdict, base: CaseVerdict) -> CaseVerdict:
    """In `compare`, only a regression is `fail`, and nothing can be said of a case that the base did not answer."""
    if base.meets_checks is None:
        why = (*map(reasons.OnTheBase, base.reasons), *candidate.reasons)
        return structs.replace(candidate, status="skipped" if base.status == "skipped" else "error", reasons=why)
    broke_before = candidate.status == "fail" and not base.meets_checks
    return structs.replace(candidate, status="known") if broke_before else candidate


def after_merging(result: CaseResult, ruling: Ruling) -> CaseResult:
    """A shard's result, with what only the test of its whole suite could find."""
    behaviour = _behaviour_by(ruling, True) if result.status == "stale" and result.behaviour else result.behaviour
    result = structs.replace(result, shifted=ruling.shifted, behaviour=behaviour)
    if not ruling.moved:
        return result
    status = "drift" if result.status in ("pass", "known") else result.status
    return structs.replace(result, status=status, change=result.change or "drift", flaky=False)


def between_goldens(
    old: Golden | None, new: Golden | None, ruling: Ruling | None, *, stale: bool, carried_over: bool
) -> tuple[Status, Behaviour | None]:
    """For `diff --base`. There is a `ruling` where the golden was recorded again."""
    if new is None:
        return "skipped", None
    if stale or old is None:
        return "stale" if stale else "new", None
    if ruling is None:
        return "pass", "same" if carried_over else None
    return "drift" if ruling.moved or old.output != new.output else "pass", _behaviour_by(ruling, bool(ruling.error))


def _change(planned: PlannedCase, policy: Policy) -> tuple[Change | None, list[Reason]]:
    if not policy.awaits_approval(planned):
        return None, []
    return ("stale", planned.staleness) if planned.golden else ("new", [reasons.NoGolden()])


def _status(failing: bool, change: Change | None, in_error: bool, known: bool, unfinished: bool) -> Status:
    if failing:
        return "fail"
    if change in ("new", "stale"):
        return change
    if in_error:
        return "error"
    if change:
        return change
    if known:
        return "known"
    return "skipped" if unfinished else "pass"


def _behaviour(evidence: Evidence, policy: Policy, status: Status, cut_short: bool) -> Behaviour | None:
    """What a stale case would have been, had its prompt not changed."""
    trial, _, shown, ruling = evidence
    if status != "stale":
        return "unclear" if ruling.unclear and status in ("pass", "known") else None
    ruled_before = trial.seen is not None and trial.seen.ruling is not None
    if shown is None or (trial.planned.calibrated and policy.replaces_golden(trial.planned) and not ruled_before):
        return None
    return _behaviour_by(ruling, cut_short)


def _behaviour_by(ruling: Ruling, cut_short: bool) -> Behaviour:
    if ruling.moved:
        return "changed"
    return "unclear" if cut_short or ruling.unclear or ruling.shifted or ruling.too_noisy else "same"


def _notes_on_attempts(evidence: Evidence) -> Iterator[Reason]:
    attempt = evidence.attempt
    if evidence.trial.staged and evidence.trial.staged.prompt_varies:
        yield reasons.PromptVaries()
    if attempt.retried_for:
        yield reasons.Retried(attempt.retried_for)
    if attempt.checks.breaking and not attempt.checks.too_many:
        yield reasons.EnoughOutputsPass(len(attempt.draws) - len(attempt.checks.breaking), len(attempt.draws))


def _notes_on_golden(planned: PlannedCase, model: str, all_is_well: bool) -> Iterator[Reason]:
    golden, source = planned.golden, planned.source
    if golden is None or planned.aim != "golden":
        return
    # Once a golden is carried over to another model, the difference is no news.
    if golden.source == source or planned.conditions is None or planned.untried & {"model", "prompt"}:
        if golden.source.provider != source.provider:
            yield reasons.ProviderChanged(golden.source.provider, source.provider)
        elif golden.model and model and golden.model != model:
            yield reasons.ModelChanged(golden.model, model)
        before, now = (_own_params(each.params, planned) for each in (golden.source, source))
        if before != now:
            yield reasons.ParamsChanged(before, now)
    if golden.edited and planned.samples_wanted > len(golden.samples) == 1:
        yield reasons.JudgedAsEdited()
    if golden.known_failures and all_is_well:
        yield reasons.KnownFailuresGone()


def _own_params(params: dict[str, Any], planned: PlannedCase) -> dict[str, Any]:
    """Under `capture`, `--model` is kept among the params. The server's word on the model is the one to report."""
    return {key: value for key, value in params.items() if key != "model"} if planned.capture else params
