"""Asks the decision on approval about each case, and has the golden ready where the answer is yes."""

from collections.abc import Iterator, Sequence

from snapgold.engine.approval.decision import Decision, decide, standing_as_saved, standing_of
from snapgold.engine.approval.outcome import Proposal
from snapgold.engine.approval.writer import Approval, CarryOver, carry_over_of, golden_of
from snapgold.engine.judging.unseen import among_its_samples, why_unseen
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.reasons import SamplesDisagree, TooFewOutputs
from snapgold.engine.staging import with_stages
from snapgold.engine.trial import Checked, Draw, Trial
from snapgold.records import Templates
from snapgold.reports.reasons import add_reasons, sentences
from snapgold.run import CaseResult
from snapgold.scoring.normalise import Mask
from snapgold.scrubbing.scrubber import REDACTED
from snapgold.store.results import Saved
from snapgold.suites.options import read_masks
from snapgold.workflows.session import Session

# Reading samples for their meaning is slow. Where more cases than this are new, nobody would read a note on each.
_MOST_FIRST_GOLDENS = 100


def propose(session: Session, verdict: CaseVerdict, policy: Policy | None = None) -> Proposal:
    planned, result = verdict.planned, session.result_of(verdict)
    standing = standing_of(verdict)._replace(reworded=result.is_reworded)
    # `pytest --snapshot-update` records whatever comes, as it does for any snapshot.
    unseen = why_unseen(verdict, session.fields) if session.run.command == "update" else None
    # `--reworded` asks for outputs that say the same, shown or not. It does not ask for samples that say otherwise.
    is_asked_for = (policy or session.policy).approves == "reworded" and not isinstance(unseen, SamplesDisagree)
    standing = standing._replace(unseen=unseen is not None and not is_asked_for)
    decision, setup = decide(standing, policy or session.policy), planned.case.setup
    if decision == "show" and isinstance(unseen, SamplesDisagree):
        add_reasons(result, unseen)
        # The samples have put in doubt what a check found on fewer outputs.
        result.behaviour = "unclear" if result.behaviour == "same" else result.behaviour
    if decision == "wait" and standing.answered and not (standing.in_doubt or verdict.had_errors):
        add_reasons(result, TooFewOutputs(len(result.replies) - result.set_aside, planned.samples_wanted))
    approval = _to_write(decision, result, planned.samples_wanted, setup.templates, setup.redactions)
    return Proposal(result, decision, approval, seen=bool(verdict.evidence and verdict.evidence.trial.seen))


def tell_of_odd_samples(session: Session, verdicts: Sequence[CaseVerdict]) -> None:
    """For cases that are to become goldens. Reports show one output, and the samples are approved along with it."""
    replacing = [each for each in verdicts if each.planned.golden]
    for verdict in verdicts if len(verdicts) - len(replacing) <= _MOST_FIRST_GOLDENS else replacing:
        if odd := among_its_samples(verdict, session.fields):
            session.run.notes.append(f"{verdict.planned.case.name}: {sentences([odd])[0]}")


def propose_for_tests(session: Session, results: Sequence[Saved], policy: Policy | None = None) -> Iterator[Proposal]:
    """No suite declares the results of pytest tests, so they are taken as judged, under the project's `redact`."""
    for saved in results:
        result, redactions = saved.result, read_masks(session.project.settings.redact, REDACTED)
        decision = decide(standing_as_saved(result, saved.samples_wanted), policy or session.policy)
        templates = session.saved.templates(result.suite, result.templates_digest)
        yield Proposal(result, decision, _to_write(decision, result, len(result.replies), templates, redactions), True)


def propose_as_judged(session: Session, planned: PlannedCase, result: CaseResult) -> Proposal:
    """For a result whose checks must not run here. One that behaves as before always keeps its golden."""
    draws = tuple(Draw(reply, Checked({})) for reply in result.replies[result.set_aside :])
    setup = with_stages([Trial(planned, draws=draws)])[0].planned.case.setup
    lost_samples = any(cause.kind == "error" for cause in result.causes)
    standing = standing_as_saved(result, planned.samples_wanted if lost_samples else planned.samples_needed)
    standing = standing._replace(answered=result.meets_checks is not None)
    decision = decide(standing._replace(has_all_samples=False) if standing.as_before else standing, session.policy)
    approval = _to_write(decision, result, planned.samples_wanted, setup.templates, setup.redactions)
    return Proposal(result, decision, approval, seen=True)


def _to_write(
    decision: Decision, result: CaseResult, samples: int, templates: Templates | None, redactions: Sequence[Mask]
) -> Approval | CarryOver | None:
    if decision == "approve":
        return Approval(result.suite, golden_of(result, samples), templates, redactions, result.golden_digest)
    return carry_over_of(result, templates, redactions) if decision == "carry over" else None
