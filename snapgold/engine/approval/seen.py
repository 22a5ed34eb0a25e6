"""Takes up outputs that were already shown, so that approval stores those and asks for no others."""

from typing import Literal

from msgspec import structs

from snapgold.engine.judging.assess import finding_keys
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Ruling, Seen, Trial
from snapgold.meaning.reasons import recalled_sense
from snapgold.reasons import Reason, Recalled, doubts, recalled
from snapgold.records import Reply
from snapgold.run import UNSETTLED, CaseResult, Cause


class NotTaken(Reason, frozen=True):
    """Why a result that was asked for cannot be approved."""

    obstacle: Literal[
        "no output", "edited", "prompt", "provider", "params", "golden", "overtaken", "gone", "another run"
    ]
    # The provider that answered it.
    provider: str = ""


def obstacle_to_taking(planned: PlannedCase, result: CaseResult) -> NotTaken | None:
    """None if the result answers today's request, and was judged against today's golden."""
    if result.shown_output is None:
        return NotTaken("no output")
    if result.output != result.shown_output.text:
        return NotTaken("edited")
    # Only running the code could tell its prompt, so a captured one is approved as it was seen.
    captured = planned.case.setup.options.capture and result.replies[0].request
    if not captured and result.prompt_hash != planned.case.fingerprint.prompt_hash:
        return NotTaken("prompt")
    if result.source and result.source.provider != planned.source.provider:
        return NotTaken("provider", result.source.provider)
    then, today = result.conditions, planned.conditions
    if (
        result.source != planned.source
        or (then and today and then.model != today.model)
        or _had_other_max_steps(planned, result)
    ):
        return NotTaken("params")
    return None if result.golden_digest == planned.golden_digest else NotTaken("golden")


def _had_other_max_steps(planned: PlannedCase, result: CaseResult) -> bool:
    """`max_steps` is not in the hash. It matters to a loop that it stopped early, or that it would stop today."""
    tools = planned.case.setup.tool_results
    if tools is None:
        return False
    for output in (reply.output for reply in result.replies):
        turns = len(output.steps) + 1
        could_go_on = output.tool_calls and all(call.name in tools.by_name for call in output.tool_calls)
        if turns > tools.max_steps or (could_go_on and turns < tools.max_steps):
            return True
    return False


def as_seen(planned: PlannedCase, result: CaseResult, had_tolerance_flag: bool) -> Trial:
    """Today's checks are run on it again, and so is a comparison that can be."""
    ruling = None
    # A calibrated verdict rests on the whole run, and a flag's tolerance is gone, so neither can be had again.
    was_judged = result.similarity is not None and (result.status != "stale" or result.behaviour is not None)
    if was_judged and (planned.calibrated or had_tolerance_flag):
        drifted = result.change == "drift" or result.behaviour == "changed"
        moved = (recalled(result) or [Recalled("it drifted", Cause())]) if drifted else []
        suspicions = [each for each in recalled(result) if result.is_unsettled and each.cause.kind != "error"]
        ruling = Ruling(
            result.similarity,
            tuple(moved),
            notes=tuple(doubts(result) or suspicions),
            usual_range=result.usual_range,
            too_noisy=result.too_noisy,
            # A stale case that fails is not ruled on, so it must not pass for unchanged once its checks are eased.
            unclear=result.behaviour == "unclear" or (result.change == "stale" and result.behaviour is None),
            unsettled=result.is_unsettled,
            shifted=result.shifted,
        )
    cut_short = any(cause.kind in ("error", "skipped") for cause in result.causes if cause != UNSETTLED)
    seen = Seen(
        result.shown - result.set_aside,
        ruling,
        result.needs_decision or result.is_unsettled,
        cut_short,
        recalled_sense(result),
    )
    return Trial(planned, result.replies[result.set_aside :], seen=seen)


def from_report(planned: PlannedCase, result: CaseResult, had_tolerance_flag: bool) -> Trial:
    """A report may come from anywhere. It only ever supplies replies: names, paths and hashes come from the project."""
    replies = tuple(_with_lasting_findings(planned, reply) for reply in result.replies)
    return as_seen(planned, structs.replace(result, replies=replies), had_tolerance_flag).without_calls()


def _with_lasting_findings(planned: PlannedCase, reply: Reply) -> Reply:
    """Keeps only the results that cannot be had again here: a judge's, and those on text that the suite redacts.

    A failure is kept too, since what a check forbids may be the very secret that was taken out.
    """
    case = planned.case
    if not reply.findings or (reply.redacted and case.setup.redactions):
        return reply
    graded = {key for each in case.contracts if each.check.needs == "model" for key in finding_keys(planned, each)}
    findings = {key: found for key, found in reply.findings.items() if found or key in graded}
    return structs.replace(reply, findings=findings)
