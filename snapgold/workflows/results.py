"""Verdicts into the stored records that every report is made from."""

from collections.abc import Sequence

from snapgold.engine.judging.gate import pass_rate, rate_fell, run_verdict
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.planned import PlannedCase
from snapgold.engine.reasons import PassRateFell
from snapgold.records import Reply
from snapgold.reports.reasons import add_reasons, set_meaning, set_notes, set_reasons
from snapgold.reports.reasons.registry import worded
from snapgold.run import CaseResult, Run


def unjudged(planned: PlannedCase, replies: Sequence[Reply], shown: int = 0) -> CaseResult:
    """What is known of a case before any verdict. It is saved like this as each reply arrives."""
    case, golden = planned.case, planned.golden
    output = replies[shown].output if replies else None
    return CaseResult(
        suite=case.suite,
        id=case.id,
        status="skipped",
        similarity=None,
        reasons=[],
        prompt_hash=case.fingerprint.prompt_hash,
        output=output.text if output else None,
        flaky=False,
        unchecked=[],
        golden=golden.output if golden and golden.output != output else None,
        golden_digest=planned.golden_digest,
        templates_digest=planned.templates_digest,
        golden_templates_digest=planned.approved_templates_digest,
        prompt_parts=case.fingerprint.parts,
        request=case.scrubber.record(case.request),
        source=planned.source,
        conditions=planned.conditions if replies else None,
        replies=tuple(replies),
        shown=shown,
        file=case.place.file,
        line=case.place.line,
    )


def result_of(verdict: CaseVerdict) -> CaseResult:
    planned = verdict.planned
    result = _with_evidence(verdict) if verdict.evidence else unjudged(planned, ())
    result.status, result.change, result.meets_checks = verdict.status, verdict.change, verdict.meets_checks
    result.broken, result.unchecked, result.behaviour = verdict.broken, list(verdict.unchecked), verdict.behaviour
    result.tolerance = planned.case.setup.rules.tolerance if planned.compares and not planned.calibrated else None
    result.untried = () if verdict.change else planned.needs_a_call
    result.unprotected = result.too_noisy and verdict.status == "pass" and not planned.case.contracts
    if verdict.reasons or verdict.notes:
        set_reasons(result, verdict.reasons, planned.case.scrubber)
        set_notes(result, verdict.notes, planned.case.scrubber)
    if verdict.sense and verdict.has_moved:
        set_meaning(result, verdict.sense, planned.case.scrubber)
    elif verdict.sense:
        why = planned.case.scrubber.record(worded(verdict.sense.reasons[0]))
        result.meaning_if_shifted = verdict.sense.meaning, why.text, why.cause
    # Left out of a plain pass, where nobody looks at them and they would make the report several times as large.
    if planned.golden and result.replies and (verdict.status != "pass" or len(result.replies) > 1 or result.notes):
        result.golden_samples = planned.golden.other_samples
    return result


def _with_evidence(verdict: CaseVerdict) -> CaseResult:
    assert verdict.evidence
    trial, attempt, shown, ruling = verdict.evidence
    replies = [draw.reply for draw in (*attempt.aside, *attempt.draws)]
    result = unjudged(trial.planned, replies, attempt.start + (shown or 0))
    if trial.staged:
        result.stages, result.given_changes = trial.staged.records, trial.staged.given_changes
    result.set_aside, result.contradicts_golden = attempt.start, attempt.contradicts_golden
    result.flaky = bool(attempt.retried_for) and verdict.status in ("pass", "known")
    result.similarity = ruling.similarity and round(ruling.similarity, 6)
    result.usual_range = ruling.usual_range and (round(ruling.usual_range[0], 6), round(ruling.usual_range[1], 6))
    result.too_noisy, result.shifted, result.sketch = ruling.too_noisy, ruling.shifted, ruling.sketch
    return result


def settle(run: Run) -> None:
    """Sets the run's verdict, and its pass rate where that is asked for."""
    if (allowed := run.flags.max_drop) is not None:
        run.pass_rate = pass_rate((case.name, case.golden_meets_checks, case.meets_checks) for case in run.cases)
        if run.pass_rate and rate_fell(run):
            add_reasons(run, PassRateFell(run.pass_rate, allowed))
    run.verdict = run_verdict(run)
