"""The one decision on approval. `update`, `review`, pytest and the reports all ask it."""

from typing import Literal, NamedTuple

from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.policy import Policy
from snapgold.engine.trial import NO_MORE, flaw_of
from snapgold.run import CaseResult

Decision = Literal[
    # Write a new golden.
    "approve",
    # Let the stored golden hold for the new prompt or model too.
    "carry over",
    # There is nothing to approve.
    "keep",
    # There is, but that was not asked for.
    "leave",
    # It would be approved, but nobody has seen it. The next update takes what this one shows.
    "show",
    # The output is not fit to be a golden.
    "refuse",
    # Replies are missing.
    "wait",
]


class Standing(NamedTuple):
    """All that the decision needs to know of a case."""

    # It is new, stale, drifted or failing, or its suite shifted.
    changed: bool = False
    # It is `fail` by more than differing from its golden. If a reply is also empty or cut off, it is `flawed`.
    failed: bool = False
    flawed: bool = False
    # Its first attempt is whole, and every check came to a result.
    answered: bool = True
    # Something went wrong later on, so a pass is not sure.
    in_doubt: bool = False
    has_all_samples: bool = True
    # Only its prompt is out of date: it behaves as before, and its golden has all the samples.
    as_before: bool = False
    # It moved, but says the same as its golden, and nothing else is wrong with it.
    reworded: bool = False
    # It passes under a model or a check that its golden was not approved for.
    still_holds: bool = False
    # It passes, and `--changed` would go on calling it only because that is not on record.
    unrecorded: bool = False
    # Its new golden would hold a change that nobody was shown.
    unseen: bool = False
    # Its new outputs differ, and were too few to prove it. Only a person can take that for a change.
    unsettled: bool = False


def decide(standing: Standing, policy: Policy) -> Decision:
    if standing.unsettled and policy.force:
        standing = standing._replace(changed=True)
    # Such a case was judged on few outputs. Where no more can be had for a new golden, the old one is still good.
    if standing.as_before and (policy.leaves_changes or not (standing.has_all_samples or standing.unseen)):
        return "carry over"
    asked_for = standing.reworded and policy.approves == "reworded"
    if policy.leaves_changes and standing.answered and standing.changed and not asked_for:
        return "wait" if standing.in_doubt else "leave"
    if standing.failed and (standing.flawed or not policy.force):
        return "refuse"
    if not standing.answered:
        return "wait"
    if standing.changed and standing.unseen and policy.approves != "all":
        return "show"
    if standing.changed or policy.approves == "all":
        return "approve" if standing.has_all_samples else "wait"
    if standing.in_doubt:
        return "wait"
    return "carry over" if standing.still_holds or (standing.unrecorded and policy.leaves_changes) else "keep"


def standing_of(verdict: CaseVerdict) -> Standing:
    if verdict.evidence is None:
        return Standing(changed=verdict.change is not None, has_all_samples=False)
    planned, (_, attempt, shown, ruling) = verdict.planned, verdict.evidence
    moved = ruling.moved or ruling.shifted or (planned.needs_a_call and verdict.behaviour == "unclear")
    return Standing(
        changed=planned.golden is None or bool(planned.staleness or moved or attempt.failing),
        failed=verdict.status == "fail" and not attempt.contradicts_golden,
        flawed=bool(attempt.flawed),
        answered=shown is not None and attempt.is_whole and not any(draw.checked.error for draw in attempt.draws),
        in_doubt=verdict.status in ("error", "skipped") or (verdict.had_errors and verdict.behaviour == "unclear"),
        has_all_samples=len(attempt.draws) >= _samples_for_a_golden(verdict),
        as_before=verdict.behaviour == "same" and not planned.lacks_samples,
        unsettled=ruling.unsettled,
        still_holds=bool(planned.needs_a_call),
        unrecorded=bool(planned.untried) and not (planned.runs_code or ruling.unclear),
    )


def _samples_for_a_golden(verdict: CaseVerdict) -> int:
    assert verdict.evidence
    planned, end, seen = verdict.planned, verdict.evidence.attempt.end, verdict.evidence.trial.seen
    if end is None or end.kind != "ran out" or (end == NO_MORE and seen and seen.cut_short):
        return planned.samples_wanted
    # A golden that still holds is not traded for one with fewer samples.
    stored = len(planned.golden.samples) if planned.golden and verdict.behaviour == "same" else 0
    return max(planned.samples_needed, min(stored, planned.samples_wanted))


def standing_as_saved(result: CaseResult, samples_wanted: int = 0) -> Standing:
    """For a result that cannot be judged again here: one in a report, or one that a pytest test left behind."""
    attempt = result.replies[result.set_aside :]
    return Standing(
        changed=result.needs_decision,
        failed=result.is_faulty,
        flawed=any(map(flaw_of, attempt)),
        answered=bool(attempt),
        has_all_samples=len(attempt) >= samples_wanted,
        as_before=result.behaviour == "same" and len(result.golden_samples) + 1 >= samples_wanted,
        reworded=result.is_reworded,
        still_holds=result.still_holds,
    )
