"""`update`: approve what was seen, and call the model for the rest."""

from collections.abc import Sequence
from itertools import compress

from snapgold.engine.approval.outcome import Proposal, Update
from snapgold.engine.approval.seen import NotTaken
from snapgold.engine.approval.writer import CarryOver, write
from snapgold.engine.calls.drawing import Progress
from snapgold.engine.judging.verdict import CaseVerdict, verdict_without_reply
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.reasons import PromptVaries, RunIsGone
from snapgold.engine.trial import Trial
from snapgold.reports.reasons import add_reasons, sentences
from snapgold.run import Run
from snapgold.suites.project import Project
from snapgold.text import count
from snapgold.workflows import sources
from snapgold.workflows.batches import examine_by_batch
from snapgold.workflows.proposals import propose, propose_as_judged, propose_for_tests, tell_of_odd_samples
from snapgold.workflows.pytest_run.selection import split_selection
from snapgold.workflows.session import Session


def update(
    project: Project, options: RunOptions, progress: Progress | None = None, report: Run | None = None
) -> Update:
    """With a `report`, only its outputs are approved and nothing is called. `offline` then runs no code either."""
    of_suites, of_tests = (options, []) if report else split_selection(project, options)
    cases = plan(project, of_suites) if of_suites else []
    with Session(project, options, "update", progress) as session:
        of_tests = sources.still_standing(session, of_tests)
        if report:
            taken = sources.of_report(session, cases, report)
        elif options.runs:
            taken = sources.of_runs(session, cases, of_tests)
        else:
            taken = sources.Taken(to_be_judged(session, cases), of_tests, [])
        calling = list(filter(needs_calls, taken.trials))
        session.open_providers(calling)
        verdicts = examine_by_batch(session, taken.trials, calling) if options.batch else session.examine(taken.trials)
        if varying := next((each for each in verdicts if PromptVaries() in each.notes), None):
            session.run.notes.append(f"{varying.planned.case.name}: {sentences([PromptVaries()])[0]}")
        proposals = [propose(session, verdict) for verdict in verdicts]
        recorded = compress(verdicts, (each.decision == "approve" for each in proposals))
        tell_of_odd_samples(session, [verdict for verdict in recorded if not _was_shown_whole(verdict)])
        proposals += propose_for_tests(session, taken.of_tests)
        proposals += [propose_as_judged(session, *each) for each in taken.as_judged]
        if session.policy.leaves_changes and not (report or options.runs):
            proposals += _new_cases(session, cases, proposals)
        outcome = Update(session.run, refused=taken.refused)
        outcome.limited_by = (f"--{session.policy.approves}",) if session.policy.leaves_changes else ()
        if options.runs and not report and not (taken.trials or taken.of_tests):
            outcome.run_is_gone = True
            add_reasons(session.run, *map(RunIsGone, options.runs))
        session.run.cases = [proposal.result for proposal in proposals]
        session.finish()
        if session.models.interrupted:
            proposals = [each._replace(decision="wait", approval=None) if each.approval else each for each in proposals]
        _carry_out(session, proposals, outcome)
        with session.saving():
            _save(session, proposals, outcome)
        return outcome


def to_be_judged(session: Session, cases: Sequence[PlannedCase]) -> list[Trial]:
    """`--unchanged` and `--reworded` call only for the outdated cases that no check has judged."""
    trials = sources.last_outputs(session, cases)
    if not session.policy.leaves_changes:
        return trials
    wanted = (trial for trial in trials if trial.seen or _may_be_stale(trial.planned))
    return [trial if _may_call(trial, session.policy) else trial.without_calls() for trial in wanted]


def _may_call(trial: Trial, policy: Policy) -> bool:
    """Of the cases that were shown, only a reworded one is to be recorded, and it may still lack samples."""
    seen = trial.seen
    return not seen or bool(
        policy.approves == "reworded" and seen.cut_short and seen.sense and seen.sense.meaning == "same"
    )


def _may_be_stale(planned: PlannedCase) -> bool:
    return bool(planned.staleness or planned.needs_a_call) or (
        planned.prompt_is_unknown and planned.compares and planned.golden is not None
    )


def needs_calls(trial: Trial) -> bool:
    """An output that was shown needs none, unless it is to be approved and lacks samples."""
    planned, seen = trial.planned, trial.seen
    if seen is None or trial.then:
        return trial.then is None
    moved = bool(seen.ruling and (seen.ruling.moved or seen.ruling.shifted))
    return len(trial.in_hand) < planned.samples_wanted and (moved or planned.golden is None or bool(planned.staleness))


def _was_shown_whole(verdict: CaseVerdict) -> bool:
    """With all its samples, so the run that drew them has told of the odd ones."""
    trial = verdict.evidence and verdict.evidence.trial
    return bool(trial and trial.seen and len(trial.draws) == len(trial.in_hand))


def _new_cases(session: Session, cases: Sequence[PlannedCase], proposals: Sequence[Proposal]) -> list[Proposal]:
    """Their outputs would not be approved, so none is drawn. They are listed among what still waits."""
    judged = {proposal.result.name for proposal in proposals}
    new = (each for each in cases if each.compares and each.golden is None and each.case.name not in judged)
    return [propose(session, verdict_without_reply(planned, session.policy, None)) for planned in new]


def _carry_out(session: Session, proposals: Sequence[Proposal], outcome: Update) -> None:
    changed, overtaken = set[str](), set[str]()
    if approvals := [proposal.approval for proposal in proposals if proposal.approval]:
        with session.goldens.writing():
            changed, _, overtaken = write(session.goldens, approvals, afresh=session.options.fresh)
    if noted := sum(_only_noted(each) for each in proposals if each.result.name in changed):
        session.run.notes.append(f"recorded that {count(noted, 'golden')} passed, which --changed can skip from now on")
    filed_under = {
        "refuse": outcome.refused,
        "wait": outcome.unanswered,
        "leave": outcome.waiting,
        "show": outcome.waiting,
    }
    outcome.shown = [each.result for each in proposals if each.decision == "show"]
    for proposal in proposals:
        result, decision, approval, seen = proposal
        if result.name in overtaken:
            outcome.refused.append(sources.refused(result, NotTaken("overtaken")))
            continue
        if result.name not in changed or _only_noted(proposal):
            filed_under.get(decision, outcome.unchanged).append(result)
            continue
        outcome.approved.append(result)
        if isinstance(approval, CarryOver):
            outcome.carried_over.append(result)
        elif seen:
            outcome.seen_before += 1
        elif result.golden:
            outcome.replaced_unseen.append(result)


def _only_noted(proposal: Proposal) -> bool:
    """Nothing about it waited for approval."""
    return proposal.decision == "carry over" and not (proposal.result.change or proposal.result.untried)


def _save(session: Session, proposals: Sequence[Proposal], outcome: Update) -> None:
    waiting = [
        session.to_save(each.result, resumable=outcome.exit_code == 3)
        for each in proposals
        if each.decision == "show"
        or (each.decision in ("refuse", "wait", "leave") and each.result.replies and not each.seen)
    ]
    approved = {each.result.name for each in proposals if each.approval}
    session.saved.keep_after_update(session.run, waiting, approved, {result.name for result in outcome.unchanged})
