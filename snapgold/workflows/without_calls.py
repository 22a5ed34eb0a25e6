"""`--changed` and `--offline`: which cases the model need not be asked about, and what can be said of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from snapgold.engine import reasons
from snapgold.engine.calls.models import CaseServices, call_for
from snapgold.engine.judging.assess import assess_golden
from snapgold.engine.judging.checks import allowed_to_break, tally
from snapgold.engine.judging.verdict import CaseVerdict, verdict_without_reply
from snapgold.engine.plan import judges_of
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Checked, flaw_of
from snapgold.errors import ProviderError, SnapgoldError
from snapgold.records import Output
from snapgold.workflows.session import Session

_PROMPT_IN_CODE = "whether the prompt in the code changed, since --offline runs no code"


def without_calls(session: Session, cases: Sequence[PlannedCase]) -> dict[PlannedCase, CaseVerdict]:
    """The verdicts on the cases that this run does not ask the model about."""
    if session.options.offline:
        return {planned: _judged_offline(session, planned) for planned in cases}
    if not session.options.changed:
        return {}
    return {planned: verdict for planned in cases if (verdict := _left_out_as_unchanged(session, planned))}


def _left_out_as_unchanged(session: Session, planned: PlannedCase) -> CaseVerdict | None:
    """None if anything that could alter its verdict has changed, or might have."""
    golden = planned.golden
    if golden is None or planned.staleness or planned.runs_code or planned.untried:
        return None
    judges = (session.models.spec(judge).kind for judge in judges_of(planned.case))
    if any(kind.runs_code or not kind.live for kind in judges):
        return None
    # An edit to a check makes no golden stale, so the checks are run on the stored samples instead.
    first, *others = (check_golden(session, planned, sample, run_code=True) for sample in golden.samples)
    if first.error or first.broken.keys() - planned.known_failures:
        return verdict_without_reply(planned, session.policy, first, reasons.GoldenWasChecked())
    hidden_by_redaction = any(
        each.check.needs in ("output", "code") and each.label in first.unchecked for each in planned.case.contracts
    )
    fails_at_times = tally(planned, others, allowed_to_break(planned, len(golden.samples))).failing
    if hidden_by_redaction or fails_at_times or _recording_moved(session, planned):
        return None
    return verdict_without_reply(planned, session.policy, None, reasons.NothingChanged())


def _recording_moved(session: Session, planned: PlannedCase) -> bool:
    """A recording is a file of the project like any other, and it costs nothing to look into."""
    assert planned.golden
    spec, case = planned.case.setup.source.provider, planned.case
    if session.models.spec(spec).kind.live:
        return False
    if any(each.check.needs == "call" for each in case.contracts):
        return True
    try:
        replies = [session.models.caller(spec).reply(call_for(case, index)) for index in range(planned.attempt_size)]
    except (ProviderError, SnapgoldError):
        return True
    outputs = (case.scrubber.record(reply.output).with_short_results() for reply in replies)
    return any(map(flaw_of, replies)) or any(output not in planned.golden.samples for output in outputs)


def _judged_offline(session: Session, planned: PlannedCase) -> CaseVerdict:
    policy = session.policy
    if planned.golden is None:
        unchecked = Checked({}, tuple(contract.label for contract in planned.case.contracts))
        return verdict_without_reply(planned, policy, unchecked, reasons.NoGoldenOffline())
    checked = check_golden(session, planned, planned.golden.output)
    if planned.capture and planned.compares:
        checked = checked._replace(unchecked=(*checked.unchecked, _PROMPT_IN_CODE))
    if policy.awaits_approval(planned) or checked.broken.keys() - planned.known_failures:
        return verdict_without_reply(planned, policy, checked)
    if planned.needs_a_call:
        return verdict_without_reply(planned, policy, checked, reasons.NeedsACall(planned.needs_a_call))
    if planned.runs_code or planned.conditions is None:
        return verdict_without_reply(planned, policy, checked, reasons.CodeWasNotRun())
    return verdict_without_reply(planned, policy, checked, None if planned.compares else reasons.OnlyChecksCount())


def check_golden(session: Session, planned: PlannedCase, sample: Output, run_code: bool = False) -> Checked:
    assert planned.golden
    golden = replace(planned.golden, output=sample)
    return assess_golden(planned.case, golden, CaseServices(session.models, planned.case), run_code)
