"""`update`: approve what was seen, and call the model for the rest."""

from collections.abc import Collection, Sequence

from snapgold.engine.approval.decision import Approval, Update, decide, is_due, write
from snapgold.engine.approval.seen import from_last_results, from_report, look_again
from snapgold.engine.calls.drawing import Progress
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.run import Run
from snapgold.store.results import Saved
from snapgold.suites.project import Project
from snapgold.workflows.pytest_run.approval import decide_pytest_results, split_selection


def update(
    project: Project, options: RunOptions, progress: Progress | None = None, report: Run | None = None
) -> Update:
    """With a `report`, only its outputs are approved and nothing is called."""
    of_suites, of_pytest = (options, []) if report else split_selection(project, options)
    trials = plan(project, of_suites) if of_suites else []
    with Session(project, options, "update", progress) as session:
        outcome = Update(session.run)
        if report:
            trials, outcome.refused = from_report(session, trials, report)
            seen = trials
            look_again(session, seen)
        else:
            seen = from_last_results(session, trials)
            _call_for_the_rest(session, trials, seen)
        approvals = decide(session, trials, outcome) + decide_pytest_results(session, of_pytest, outcome)
        session.finish()
        if session.models.interrupted:
            outcome.unanswered += [approval.result for approval in approvals]
            approvals = []
        seen_names = {*(trial.case.name for trial in seen), *(result.name for result in of_pytest)}
        write(session, approvals, outcome, seen_names)
        session.try_saving(_save, session, outcome, approvals, seen_names, report is not None)
        return outcome


def _call_for_the_rest(session: Session, trials: Sequence[Trial], seen: Sequence[Trial]) -> None:
    adopted = set(seen)
    unseen = [trial for trial in trials if trial not in adopted]
    short = [trial for trial in seen if len(trial.carried) < trial.samples_wanted and is_due(trial, session.options)]
    session.start([*unseen, *short])
    look_again(session, seen)
    if session.options.batch:
        from snapgold.engine.calls.batch import draw_by_batch

        draw_by_batch(session, [*unseen, *short])
    session.examine(unseen)


def _save(
    session: Session, outcome: Update, written: Sequence[Approval], seen: Collection[str], from_file: bool
) -> None:
    """Keeps the replies that still wait for approval, and forgets those that this update is done with."""
    waiting = [] if from_file else [*outcome.refused, *outcome.unanswered]
    kept = [
        session.saved(result, outcome.exit_code == 3)
        for result in waiting
        if result.replies and result.name not in seen
    ]
    approved = {approval.result.name for approval in written}
    unchanged = {result.name for result in outcome.unchanged}

    def is_done(saved: Saved) -> bool:
        return saved.result.name in approved or (saved.command == "update" and saved.result.name in unchanged)

    for suite in {result.suite for result in session.run.cases}:
        session.results.merge(suite, [saved for saved in kept if saved.result.suite == suite], drop=is_done)
    session.results.keep_templates(session.run.templates)
