"""`check`: call the model and judge. Never writes a golden."""

from collections.abc import Sequence
from itertools import groupby

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.calls.models import CaseServices
from snapgold.engine.judging.assess import assess_golden
from snapgold.engine.judging.gate import settle
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import in_shard, needs_call_when_changed, plan, plan_digest
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.run import CaseResult, Run
from snapgold.store.runs import save_last_run
from snapgold.suites.project import Project
from snapgold.text import count


def check(project: Project, options: RunOptions, progress: Progress | None = None) -> Run:
    trials = plan(project, options)
    with Session(project, options, "check", progress) as session:
        return check_trials(session, trials)


def check_trials(session: Session, trials: Sequence[Trial]) -> Run:
    options, run = session.options, session.run
    positions = {trial: position for position, trial in enumerate(trials)} if options.shard else {}
    if options.shard:
        run.plan_digest, trials = plan_digest(trials), in_shard(trials, options.shard)
    if options.offline:
        run.cases = [_judge_offline(session, trial) for trial in trials]
    else:
        _call(session, to_be_called(trials, options))
        run.cases = [session.judge(trial) for trial in trials]
    for trial, result in zip(trials, run.cases, strict=True):
        result.position = positions.get(trial, 0)
        if options.max_drop is not None:
            result.golden_meets_checks = _golden_meets_checks(session, trial)
    run.notes += _overridden_calibration(trials, options)
    session.finish()
    settle(run)
    session.try_saving(_save, session, trials)
    return run


def to_be_called(trials: Sequence[Trial], options: RunOptions) -> list[Trial]:
    for trial in trials if options.changed else ():
        if not needs_call_when_changed(trial):
            trial.skipped = "nothing changed since its golden"
    return [trial for trial in trials if not trial.skipped]


def _call(session: Session, trials: list[Trial]) -> None:
    options = session.options
    if options.resume:
        carry_over(session, trials)
    if options.screen:
        from snapgold.workflows.screen import screen

        session.models.open_for(trial.case for trial in trials)
        if not screen(session, trials):
            return
    session.start(trials)
    if options.batch:
        from snapgold.engine.calls.batch import draw_by_batch

        draw_by_batch(session, trials)
    session.examine(trials)


def carry_over(session: Session, trials: Sequence[Trial]) -> None:
    for suite, group in groupby(trials, lambda trial: trial.case.suite):
        entries = session.results.read(suite)
        for trial in group:
            saved = entries.get(trial.case.id)
            if saved and saved.resumable and trial.asked_the_same(saved.result):
                trial.carried, session.run.id = saved.result.replies, saved.run_id
    replies = sum(len(trial.carried) for trial in trials)
    session.run.notes.append(
        f"resumed with {count(replies, 'saved reply', 'saved replies')}" if replies else "there was nothing to resume"
    )


def _judge_offline(session: Session, trial: Trial) -> CaseResult:
    """The golden stands in for a reply, and is then taken out again: it is not an output to show or approve."""
    if trial.golden:
        trial.golden_stands_in = True
        trial.draws = [assess_golden(trial.case, trial.golden, CaseServices(session.models, trial.case))]
    else:
        trial.skipped = "there is no golden to check offline"
    result = session.judge(trial)
    result.replies, result.output, result.golden = (), None, trial.golden.output if trial.golden else None
    if not trial.golden:
        result.unchecked = [contract.label for contract in trial.case.contracts]
    return result


def _golden_meets_checks(session: Session, trial: Trial) -> bool | None:
    if trial.golden is None:
        return None
    draw = assess_golden(trial.case, trial.golden, CaseServices(session.models, trial.case))
    labels = {contract.label for contract in trial.case.contracts}
    return not draw.broken and labels.isdisjoint(trial.golden.known_failures)


def _overridden_calibration(trials: Sequence[Trial], options: RunOptions) -> list[str]:
    if options.tolerance in (None, "auto"):
        return []
    overridden = (t for t in trials if t.samples_wanted > 1 and t.case.setup.places["tolerance"].file == "--tolerance")
    suites = dict.fromkeys(trial.case.suite for trial in overridden)
    note = f"--tolerance {options.tolerance:g} overrides `auto` in {', '.join(suites)}: its samples are not used"
    return [note] if suites else []


def _save(session: Session, trials: Sequence[Trial]) -> None:
    run, store = session.run, session.results
    if not session.options.offline and run.command == "check":
        resumable = run.unfinished or any(trial.error or any(draw.error for draw in trial.draws) for trial in trials)
        for suite, group in groupby(run.cases, lambda result: result.suite):
            results = list(group)
            # A case without a reply keeps its earlier result, which was paid for.
            answered = [session.saved(result, resumable) for result in results if result.replies]
            if len(answered) == len(results) and session.options.covers_whole_suites:
                store.replace(suite, answered)
            elif answered:
                store.merge(suite, answered)
        store.keep_templates(run.templates)
    save_last_run(session.project, run)
