"""Asks the decision on approval about each case, and has the golden ready where the answer is yes."""

from collections.abc import Iterator, Sequence

from snapgold.engine.approval.decision import decide, standing_as_saved, standing_of
from snapgold.engine.approval.outcome import Proposal
from snapgold.engine.approval.writer import Approval, golden_of
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.reasons import TooFewOutputs
from snapgold.reports.reasons import add_reasons
from snapgold.store.results import Saved
from snapgold.suites.options import read_masks
from snapgold.suites.setup import REDACTED
from snapgold.workflows.session import Session


def propose(session: Session, verdict: CaseVerdict) -> Proposal:
    planned, result, standing = verdict.planned, session.result_of(verdict), standing_of(verdict)
    decision, seen = decide(standing, session.policy), bool(verdict.evidence and verdict.evidence.trial.seen)
    if decision == "approve":
        setup, golden = planned.case.setup, golden_of(result, planned.samples_wanted)
        return Proposal(result, decision, Approval(result.suite, golden, setup.templates, setup.redactions), seen)
    if decision == "wait" and standing.answered and not (standing.in_doubt or verdict.had_errors):
        add_reasons(result, TooFewOutputs(len(result.replies) - result.set_aside, planned.samples_wanted))
    return Proposal(result, decision, seen=seen)


def propose_for_tests(session: Session, results: Sequence[Saved]) -> Iterator[Proposal]:
    """No suite declares the results of pytest tests, so they are taken as judged, under the project's `redact`."""
    for saved in results:
        result, approval = saved.result, None
        if (decision := decide(standing_as_saved(result), session.policy)) == "approve":
            golden = golden_of(result, len(result.replies) - result.set_aside)
            templates = session.saved.templates(result.suite, result.templates_digest)
            approval = Approval(result.suite, golden, templates, read_masks(session.project.settings.redact, REDACTED))
        yield Proposal(result, decision, approval, seen=True)
