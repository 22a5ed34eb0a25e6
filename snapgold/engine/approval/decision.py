"""The one decision on approval. `update`, `review`, pytest and the reports all ask it."""

from typing import Literal, NamedTuple

from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.policy import Policy
from snapgold.engine.trial import flaw_of
from snapgold.run import CaseResult

# Write a new golden, leave the stored one as it is, turn the output down, or wait for replies that are missing.
Decision = Literal["approve", "keep", "refuse", "wait"]


class Standing(NamedTuple):
    """All that the decision needs to know of a case."""

    # It is new, stale or drifted, or its suite shifted.
    changed: bool = False
    # It is `fail`. If a reply is also empty or cut off, it is `flawed`.
    failed: bool = False
    flawed: bool = False
    # Its first attempt is whole, and every check came to a result.
    answered: bool = True
    # Something went wrong later on, so a pass is not sure.
    in_doubt: bool = False
    has_all_samples: bool = True


def decide(standing: Standing, policy: Policy) -> Decision:
    if standing.failed and (standing.flawed or not policy.force):
        return "refuse"
    if not standing.answered:
        return "wait"
    if standing.changed or standing.failed or policy.approves == "all":
        return "approve" if standing.has_all_samples else "wait"
    return "wait" if standing.in_doubt else "keep"


def standing_of(verdict: CaseVerdict) -> Standing:
    if verdict.evidence is None:
        return Standing(answered=False)
    planned, (_, attempt, shown, ruling) = verdict.planned, verdict.evidence
    return Standing(
        changed=planned.golden is None or bool(planned.staleness or ruling.moved or ruling.shifted),
        failed=verdict.status == "fail",
        flawed=bool(attempt.flawed),
        answered=shown is not None and attempt.is_whole and not any(draw.checked.error for draw in attempt.draws),
        in_doubt=verdict.status in ("error", "skipped"),
        has_all_samples=len(attempt.draws) >= planned.samples_wanted,
    )


def standing_as_saved(result: CaseResult) -> Standing:
    """For a result that cannot be judged again here: one in a report, or one that a pytest test left behind."""
    attempt = result.replies[result.set_aside :]
    return Standing(
        changed=bool(result.change or result.shifted),
        failed=result.status == "fail",
        flawed=any(map(flaw_of, attempt)),
        answered=bool(attempt),
    )
