"""How many more draws a case needs."""

from snapgold.engine.judging.evidence import Evidence
from snapgold.engine.policy import Policy


def more_draws(evidence: Evidence, policy: Policy) -> int:
    trial, attempt, _, ruling = evidence
    if trial.end or ruling.error:
        return 0
    if trial.seen and not trial.draws:
        return len(trial.in_hand)
    if not attempt.is_whole:
        attempts = 2 if attempt.retry_due else 1
        return attempt.start + attempts * trial.planned.attempt_size - len(trial.draws)
    samples = trial.planned.samples_wanted
    if samples <= len(attempt.draws) or not _may_become_a_golden(evidence, policy):
        samples = 0
    # A stage that seems to have come or gone may only run now and then, which further runs would show.
    for_stages = trial.staged.matched.runs_wanted if trial.staged and not (trial.seen or attempt.flawed) else 0
    return max(0, max(samples, ruling.outputs_wanted, for_stages) - len(attempt.draws))


def _may_become_a_golden(evidence: Evidence, policy: Policy) -> bool:
    """Such a case draws all its samples at once, so that approval never has to ask the model again."""
    trial, attempt, _, ruling = evidence
    if attempt.flawed:
        return False
    if attempt.contradicts_golden or ((attempt.failing or ruling.unsettled) and policy.force):
        return True
    # A failure that was never shown gets its samples all the same, ready for a later `update --force`.
    if attempt.failing and trial.seen:
        return False
    if ruling.moved or ruling.shifted or policy.replaces_golden(trial.planned):
        return True
    if ruling.unclear and not ruling.outputs_wanted and trial.planned.needs_a_call:
        return True
    if policy.awaits_approval(trial.planned):
        # A stale case that behaves as before keeps its golden, and needs no samples for a new one.
        unsettled = ruling.too_noisy or (ruling.unclear and not ruling.outputs_wanted)
        return unsettled or bool(attempt.failing) or trial.planned.lacks_samples
    return policy.approves == "all" and not attempt.failing
