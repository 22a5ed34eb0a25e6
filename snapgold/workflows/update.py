"""`update`: approve what was seen, and call the model for the rest."""

from collections.abc import Sequence

from snapgold.engine.approval.outcome import Proposal, Update
from snapgold.engine.approval.seen import from_report, obstacle_to_taking
from snapgold.engine.approval.writer import write
from snapgold.engine.calls.drawing import Progress
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Trial
from snapgold.errors import SnapgoldError
from snapgold.reports.reasons import set_reasons
from snapgold.run import CaseResult, Run
from snapgold.suites.project import Project
from snapgold.text import count
from snapgold.workflows.proposals import propose, propose_for_tests
from snapgold.workflows.pytest_run.selection import split_selection
from snapgold.workflows.session import Session


def update(
    project: Project, options: RunOptions, progress: Progress | None = None, report: Run | None = None
) -> Update:
    """With a `report`, only its outputs are approved and nothing is called."""
    of_suites, of_tests = (options, []) if report else split_selection(project, options)
    cases = plan(project, of_suites) if of_suites else []
    with Session(project, options, "update", progress) as session:
        outcome = Update(session.run)
        if report:
            trials, outcome.refused = _of_report(session, cases, report)
        else:
            trials = _ready_to_call(session, last_outputs(session, cases))
        proposals = [propose(session, verdict) for verdict in session.examine(trials)]
        proposals += propose_for_tests(session, of_tests)
        session.run.cases = [proposal.result for proposal in proposals]
        session.finish()
        if session.models.interrupted:
            proposals = [each._replace(decision="wait", approval=None) if each.approval else each for each in proposals]
        _carry_out(session, proposals, outcome)
        with session.saving():
            _save(session, proposals, outcome)
        return outcome


def last_outputs(session: Session, cases: Sequence[PlannedCase]) -> list[Trial]:
    """A trial for each case, with the outputs that the last check showed where those can be taken."""
    reused = list(session.saved.for_approval(cases, session.options))
    left = (each.saved for each in reused if each.obstacle and each.saved and each.saved.result.change)
    for words in sorted({tuple(saved.flags.who_was_asked) for saved in left}):
        if words and list(words) != session.run.flags.who_was_asked:
            note = f"the last check's outputs of {words[-1]} were not taken; that needs {' '.join(words)}"
            session.run.notes.append(note)
    return [each.trial for each in reused]


def _ready_to_call(session: Session, trials: list[Trial]) -> list[Trial]:
    calling = list(filter(_needs_calls, trials))
    session.open_providers(calling)
    batched = dict(zip(calling, session.by_batch(calling), strict=True)) if session.options.batch else {}
    return [batched.get(trial, trial) for trial in trials]


def _needs_calls(trial: Trial) -> bool:
    """An output that was shown needs none, unless it is to be approved and lacks samples."""
    planned, seen = trial.planned, trial.seen
    if seen is None:
        return True
    moved = bool(seen.ruling and (seen.ruling.moved or seen.ruling.shifted))
    return len(trial.in_hand) < planned.samples_wanted and (moved or planned.golden is None or bool(planned.staleness))


def _of_report(session: Session, cases: Sequence[PlannedCase], report: Run) -> tuple[list[Trial], list[CaseResult]]:
    """The trials that take up a result of the report, and the changes in it that cannot be taken."""
    if report.command != "check":
        raise SnapgoldError(
            f"that report is of a `{report.command}` run, whose outputs are never approved. Use one of `check`."
        )
    results = {(result.suite, result.id): result for result in report.cases}
    trials, refused = [], []
    for planned in cases:
        golden, result = planned.golden, results.pop((planned.case.suite, planned.case.id), None)
        if result is None or not (result.needs_decision or golden is None):
            continue
        if (obstacle := obstacle_to_taking(planned, result)) is None:
            trials.append(from_report(planned, result, report.flags.tolerance is not None))
        # Approving one report twice is no failure.
        elif not (golden and golden.output == result.shown_output and not planned.staleness):
            set_reasons(result, [obstacle])
            result.broken = ()
            refused.append(result)
    if results and not (session.options.selectors or session.options.tags):
        session.run.notes.append(f"left out: {count(len(results), 'case')} of the report that no suite here declares")
    return trials, refused


def _carry_out(session: Session, proposals: Sequence[Proposal], outcome: Update) -> None:
    written: dict[str, bool] = {}
    if approvals := {proposal.result.name: proposal.approval for proposal in proposals if proposal.approval}:
        with session.goldens.writing():
            written = dict(zip(approvals, write(session.goldens, approvals.values()), strict=True))
    filed_under = {"refuse": outcome.refused, "wait": outcome.unanswered}
    for result, decision, _, seen in proposals:
        if written.get(result.name):
            outcome.approved.append(result)
            outcome.seen_before += seen
        else:
            filed_under.get(decision, outcome.unchanged).append(result)


def _save(session: Session, proposals: Sequence[Proposal], outcome: Update) -> None:
    waiting = [
        session.to_save(each.result, resumable=outcome.exit_code == 3)
        for each in proposals
        if each.decision in ("refuse", "wait") and each.result.replies and not each.seen
    ]
    approved = {each.result.name for each in proposals if each.approval}
    session.saved.keep_after_update(session.run, waiting, approved, {result.name for result in outcome.unchanged})
