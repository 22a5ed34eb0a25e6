"""A finished trial into its result: the status, and the reasons for it."""

from collections import Counter

import msgspec

from snapgold.engine.judging.assess import Redact
from snapgold.engine.trial import Draw, Trial
from snapgold.records import Message, Reply, Request, ToolCall
from snapgold.run import CaseResult, Change, Status
from snapgold.text import map_strings, to_json


def unjudged(trial: Trial, replies: tuple[Reply, ...], redact: Redact | None) -> CaseResult:
    """What is known of a case before any verdict. It is saved so as each reply arrives."""
    case, golden = trial.case, trial.golden
    shown = trial.set_aside if trial.shown is None else trial.shown
    output = replies[shown].output if shown < len(replies) else None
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
        golden_digest=golden.digest if golden else "",
        templates_digest=case.setup.templates_digest,
        golden_templates_digest=golden.templates_digest if golden else "",
        prompt_parts=case.fingerprint.parts,
        request=_redacted(case.request, redact) if redact else case.request,
        source=trial.source,
        replies=replies if output else (),
        set_aside=trial.set_aside if output else 0,
        shown=shown if output else 0,
        file=case.place.file,
        line=case.place.line,
    )


def _redacted(request: Request, redact: Redact) -> Request:
    def turn(message: Message) -> Message:
        calls = tuple(ToolCall(call.name, map_strings(call.arguments, redact)) for call in message.tool_calls)
        return Message(message.role, redact(message.content), calls)

    return msgspec.structs.replace(request, system=redact(request.system), messages=tuple(map(turn, request.messages)))


def judge(trial: Trial, allow_stale: bool, redact: Redact | None) -> CaseResult:
    attempt, comparison = trial.attempt, trial.comparison
    result = unjudged(trial, tuple([draw.reply for draw in trial.draws]), redact)
    result.change, change_reasons = _change(trial, allow_stale)
    failing = trial.failing()
    breaking = [draw for draw in attempt if draw.broken]
    broken = breaking if trial.too_many(len(breaking)) else []
    check_error = next((draw.error for draw in attempt if draw.error), "")
    # A case that is proven to drift stays so, even if the samples for its next golden did not all come.
    error = check_error or ("" if result.change == "drift" else trial.error)

    result.status = _status(trial, bool(failing), result.change, bool(error), bool(broken))
    flaws = list(dict.fromkeys(draw.flaw for draw in failing if draw.flaw))
    reasons = [*flaws, *_check_reasons(trial, broken), *change_reasons, check_error, trial.error]
    result.reasons = list(dict.fromkeys(filter(None, reasons)))
    if result.status == "skipped" or (trial.skipped and not attempt):
        result.reasons.append(trial.skipped or "the run stopped early")
    result.flaky = bool(trial.retried_for) and result.status in ("pass", "known")
    result.unchecked = list(dict.fromkeys(label for draw in attempt for label in draw.unchecked))
    result.broken = tuple(dict.fromkeys(label for draw in broken for label in draw.broken))
    if failing or (attempt and not error and not trial.skipped):
        result.meets_checks = not (failing or broken)

    result.notes = (*trial.notes, *_notes(trial, result, len(breaking)))
    result.similarity = comparison and round(comparison.similarity, 6)
    result.tolerance = trial.case.setup.rules.tolerance if trial.compares and not trial.calibrated else None
    result.usual_range = trial.usual_range and (round(trial.usual_range[0], 6), round(trial.usual_range[1], 6))
    result.too_noisy, result.shifted = trial.too_noisy, trial.shifted
    result.profiles, result.screen = trial.profiles, trial.screen
    if redact:
        result.reasons, result.notes = list(map(redact, result.reasons)), tuple(map(redact, result.notes))
    return result


def _change(trial: Trial, allow_stale: bool) -> tuple[Change | None, list[str]]:
    moved = list(trial.comparison.reasons) if trial.comparison else []
    if not trial.awaits_approval(allow_stale):
        return ("drift" if moved else None), moved
    return ("stale", trial.staleness + moved) if trial.golden else ("new", ["it has no golden yet"])


def _status(trial: Trial, failing: bool, change: Change | None, error: bool, known: bool) -> Status:
    if failing:
        return "fail"
    if change in ("new", "stale"):
        return change
    if error:
        return "error"
    if change:
        return change
    if known:
        return "known"
    return "skipped" if trial.skipped or not trial.attempt else "pass"


def _check_reasons(trial: Trial, broken: list[Draw]) -> list[str]:
    if not broken:
        return []
    known = trial.golden.known_failures if trial.golden else ()
    times = Counter(label for draw in broken for label in draw.broken)
    shown = [trial.draws[trial.shown]] if trial.shown is not None else []
    reasons = []
    for label in sorted(times, key=lambda label: label in known):
        found = next(draw.broken[label] for draw in (*shown, *broken) if label in draw.broken)
        share = f" (in {times[label]} of {len(trial.attempt)} outputs)" if len(trial.attempt) > 1 else ""
        reasons.append(f"{'known failure: ' if label in known else ''}{label}: {found}{share}")
    return reasons


def _notes(trial: Trial, result: CaseResult, breaking: int) -> list[str]:
    notes = []
    golden, reply = trial.golden, result.shown_reply
    if trial.retried_for:
        notes.append(f"it was drawn again; the first attempt had: {'; '.join(trial.retried_for)}")
    if breaking and not result.broken:
        notes.append(
            f"{len(trial.attempt) - breaking} of {len(trial.attempt)} outputs meet the checks, which is enough"
        )
    if golden is None or trial.contracts_only:
        return notes
    if golden.source.provider != trial.source.provider:
        notes.append(f"the provider changed: {golden.source.provider} -> {trial.source.provider}")
    elif reply and golden.model and reply.model and golden.model != reply.model:
        notes.append(f"the server reports another model: {golden.model} -> {reply.model}")
    if golden.source.params != trial.source.params:
        notes.append(f"the params changed: {to_json(golden.source.params)} -> {to_json(trial.source.params)}")
    if golden.known_failures and result.meets_checks and not result.unchecked and not result.change:
        notes.append("its known failures did not show; `update --fresh` records a golden without them")
    return notes
