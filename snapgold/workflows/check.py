"""`check`: call the model and judge. Never writes a golden."""

from collections.abc import Container, Sequence

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import in_shard, plan, plan_digest
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Trial
from snapgold.run import Run
from snapgold.store.runs import save_last_run
from snapgold.suites.project import Project
from snapgold.text import count
from snapgold.workflows.batches import examine_by_batch
from snapgold.workflows.proposals import tell_of_odd_samples
from snapgold.workflows.results import settle
from snapgold.workflows.retiring import retirement_warnings
from snapgold.workflows.screen import Screened, screen
from snapgold.workflows.session import Session
from snapgold.workflows.without_calls import check_golden, without_calls


def check(project: Project, options: RunOptions, progress: Progress | None = None) -> Run:
    cases = plan(project, options)
    with Session(project, options, "check", progress) as session:
        return check_cases(session, cases)


def check_cases(session: Session, all_cases: Sequence[PlannedCase]) -> Run:
    options, run = session.options, session.run
    cases = in_shard(all_cases, options.shard) if options.shard else all_cases
    uncalled = without_calls(session, cases)
    trials = to_be_called(session, cases, uncalled)
    session.open_providers(trials)
    screened = screen(session, trials) if options.screen else Screened({}, None)
    called = screened.instead or (
        examine_by_batch(session, trials, trials) if options.batch else session.examine(trials)
    )

    by_name = {verdict.planned.case.name: verdict for verdict in called}
    run.cases = [session.result_of(by_name.get(each.case.name) or uncalled[each]) for each in cases]
    positions = {planned: position for position, planned in enumerate(all_cases)} if options.shard else {}
    for planned, result in zip(cases, run.cases, strict=True):
        result.position, result.screen = positions.get(planned, 0), screened.sides.get(result.name)
        if options.max_drop is not None:
            result.golden_meets_checks = _golden_meets_checks(session, planned)
    tell_of_odd_samples(session, [verdict for verdict in called if verdict.change])
    run.plan_digest = plan_digest(all_cases) if options.shard else ""
    run.notes[:0] = _overridden_calibration(cases, options)
    run.warnings = retirement_warnings(run, cases, session.models)
    session.finish()
    settle(run)
    with session.saving():
        _save(session, called)
    return run


def to_be_called(session: Session, cases: Sequence[PlannedCase], uncalled: Container[PlannedCase]) -> list[Trial]:
    """A trial for each case that needs the model, with the replies that `--resume` can use again."""
    cases = [planned for planned in cases if planned not in uncalled]
    if not session.options.resume:
        return [Trial(planned) for planned in cases]
    resumed = list(session.saved.for_resume(cases))
    session.run.id = next((each.saved.run_id for each in reversed(resumed) if each.saved), session.run.id)
    replies = sum(len(each.trial.in_hand) for each in resumed)
    session.run.notes.append(
        f"resumed with {count(replies, 'saved reply', 'saved replies')}" if replies else "there was nothing to resume"
    )
    return [each.trial for each in resumed]


def _golden_meets_checks(session: Session, planned: PlannedCase) -> bool | None:
    if planned.golden is None:
        return None
    checked = check_golden(session, planned, planned.golden.output)
    return not checked.broken and not any(each.label in planned.known_failures for each in planned.case.contracts)


def _overridden_calibration(cases: Sequence[PlannedCase], options: RunOptions) -> list[str]:
    if options.tolerance in (None, "auto"):
        return []
    sampled = (planned.case for planned in cases if planned.samples_wanted > 1)
    suites = dict.fromkeys(case.suite for case in sampled if case.setup.places["tolerance"].file == "--tolerance")
    note = f"--tolerance {options.tolerance:g} overrides `auto` in {', '.join(suites)}: its samples are not used"
    return [note] if suites else []


def _save(session: Session, called: Sequence[CaseVerdict]) -> None:
    run, options = session.run, session.options
    if run.command == "check" and not options.offline:
        resumable = run.unfinished or any(verdict.had_errors for verdict in called)
        results = [session.to_save(result, resumable) for result in run.cases]
        session.saved.keep_after_check(results, run.templates, options.covers_whole_suites)
    save_last_run(session.project, run)
