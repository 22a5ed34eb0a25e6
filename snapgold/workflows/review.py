"""`review`: gathers the outputs that wait for a decision."""

from dataclasses import replace

from snapgold.engine.approval.outcome import Proposal
from snapgold.engine.approval.review import Waiting
from snapgold.engine.approval.writer import CarryOver
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.policy import Policy
from snapgold.run import Run
from snapgold.suites.project import Project
from snapgold.text import count
from snapgold.workflows.proposals import propose, propose_for_tests
from snapgold.workflows.pytest_run.selection import split_selection
from snapgold.workflows.session import Session
from snapgold.workflows.sources import last_outputs, still_standing


def waiting_changes(project: Project, options: RunOptions) -> tuple[Run, list[Waiting]]:
    """Judges the saved outputs again, as `update` would. Draws none."""
    # Forced, so that an output which breaks a check has its golden ready. Whether that is written is decided later.
    forced = replace(options, force=True)
    of_suites, of_tests = split_selection(project, forced)
    cases = plan(project, of_suites) if of_suites else []
    with Session(project, forced, "update") as session:
        trials, of_tests = last_outputs(session, cases), still_standing(session, of_tests)
        verdicts = session.examine([trial.without_calls() for trial in trials if trial.seen])

    def proposed(policy: Policy) -> list[Proposal]:
        return [*(propose(session, each, policy) for each in verdicts), *propose_for_tests(session, of_tests, policy)]

    # A case that passes under another model needs no review.
    proposals = [each for each in proposed(session.policy) if each.decision != "carry over" or each.result.change]
    unchanged = {
        each.result.name: each.approval
        for each in proposed(Policy("unchanged"))
        if isinstance(each.approval, CarryOver) and each.result.change
    }
    run = session.run
    run.cases = [proposal.result for proposal in proposals]
    session.saved.add_templates(run)
    if unseen := sum(not trial.seen and bool(not trial.planned.golden or trial.planned.staleness) for trial in trials):
        run.notes.append(f"{count(unseen, 'new or stale case')} without an output for today's prompt and provider")
    return run, [
        Waiting(
            result,
            approval,
            bool(approval) and result.is_faulty and not options.force,
            unchanged.get(result.name),
        )
        for result, decision, approval, _ in proposals
        if approval or decision == "refuse" or (decision == "wait" and result.change)
    ]
