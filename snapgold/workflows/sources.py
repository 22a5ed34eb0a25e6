"""Where an approval gets its outputs from: the last results, one named run, or a saved report."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from snapgold.engine.approval.saved import Reuse
from snapgold.engine.approval.seen import NotTaken, from_report, obstacle_to_taking
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Trial
from snapgold.errors import SnapgoldError
from snapgold.reports.reasons import set_reasons
from snapgold.reports.wording import some_names
from snapgold.run import CaseResult, Run
from snapgold.store.results import Saved
from snapgold.suites.selection import picks_and_exclusions
from snapgold.text import count
from snapgold.workflows.results import unjudged
from snapgold.workflows.session import Session

_WHAT_CHANGED = {"golden": "the golden", "prompt": "the prompt", "params": "the params or variables"}


class Taken(NamedTuple):
    trials: list[Trial]
    # The results of pytest tests, which no suite declares.
    of_tests: list[Saved]
    # What was asked for and cannot be had, each with the reason.
    refused: list[CaseResult]
    # The results of a report that are not judged again, since no code may run.
    as_judged: Sequence[tuple[PlannedCase, CaseResult]] = ()


def last_outputs(session: Session, cases: Sequence[PlannedCase]) -> list[Trial]:
    """A trial for each case, with the outputs that the last check showed where those can be taken."""
    reused = list(session.saved.for_approval(cases, session.options))
    _tell_of_discarded(session, reused)
    if session.policy.leaves_changes or not any(map(_was_left_by_an_update, reused)):
        return [each.trial for each in reused]
    # That update has just judged the other cases. Asking again could only bring up more that nobody has seen.
    return [trial for trial, _, _ in reused if trial.in_hand or _is_due(trial.planned)]


def _was_left_by_an_update(reuse: Reuse) -> bool:
    trial, saved, _ = reuse
    return bool(
        trial.seen and saved and saved.command == "update" and not saved.resumable and saved.result.status != "fail"
    )


def _is_due(planned: PlannedCase) -> bool:
    return planned.golden is None or bool(planned.staleness or planned.needs_a_call)


def _tell_of_discarded(session: Session, reused: Sequence[Reuse]) -> None:
    """Someone may have reviewed these outputs, and must not think that they are the ones being approved."""
    left = [(each.saved, each.obstacle.obstacle) for each in reused if each.saved and each.obstacle]
    for words in sorted({tuple(saved.flags.who_was_asked) for saved, _ in left if saved.result.change}):
        if words and list(words) != session.run.flags.who_was_asked:
            note = f"the last check's outputs of {words[-1]} were not taken; that needs {' '.join(words)}"
            session.run.notes.append(note)
    for obstacle, what in _WHAT_CHANGED.items():
        if results := [saved.result for saved, why in left if why == obstacle and saved.result.needs_decision]:
            session.drawer.progress.say(
                f"Discarded {count(len(results), 'output')} that the last check showed, because {what} changed "
                f"since: {some_names(results)}."
            )


def still_standing(session: Session, of_tests: Sequence[Saved]) -> list[Saved]:
    """The results of pytest tests whose golden is still the one that they were judged against."""
    stands = [session.saved.still_stands(saved.result) for saved in of_tests]
    if outdated := [saved.result for saved, holds in zip(of_tests, stands, strict=True) if not holds]:
        session.run.notes.append(
            f"left out: {count(len(outdated), 'pytest result')} whose golden has changed since. Run the tests again: "
            + some_names(outdated)
        )
    return list(compress(of_tests, stands))


def of_runs(session: Session, cases: Sequence[PlannedCase], of_tests: Sequence[Saved]) -> Taken:
    """`--run`: only the outputs of those runs. A case that is asked for by name must have one."""
    runs, selectors = session.options.runs, set(picks_and_exclusions(session.options.selectors)[0])
    taken = Taken([], [saved for saved in of_tests if saved.run_id in runs], [])
    others = [saved.result for saved in of_tests if saved.run_id not in runs]
    for trial, saved, obstacle in session.saved.for_approval(cases, session.options):
        if saved is None or saved.run_id not in runs:
            others.append(saved.result if saved else unjudged(trial.planned, ()))
        elif trial.seen:
            taken.trials.append(trial.without_calls())
        elif saved.result.needs_decision:
            taken.refused.append(refused(saved.result, obstacle or NotTaken("gone")))
    asked_for = [each for each in others if each.name in selectors or (selectors and each.needs_decision)]
    taken.refused.extend(refused(result, NotTaken("gone")) for result in asked_for)
    if not any(taken):
        taken.refused.extend(refused(result, NotTaken("gone")) for result in others)
    elif left := sum(each.needs_decision for each in others if not selectors):
        session.run.notes.append(f"left out: {count(left, 'case')} whose waiting output is from another run")
    return taken


def of_report(session: Session, cases: Sequence[PlannedCase], report: Run) -> Taken:
    """`--from`: the outputs in a report that wait for a decision."""
    if report.command != "check":
        raise SnapgoldError(
            f"that report is of a `{report.command}` run, whose outputs are never approved. Use one of `check`."
        )
    results, runs = {(result.suite, result.id): result for result in report.cases}, session.options.runs
    taken, fitting = Taken([], [], []), []
    for planned in cases:
        golden, result = planned.golden, results.pop((planned.case.suite, planned.case.id), None)
        if result is None or not (result.needs_decision or result.still_holds or golden is None):
            continue
        if runs and (result.run_id or report.id) not in runs:
            taken.refused.append(refused(result, NotTaken("another run")))
        elif (obstacle := obstacle_to_taking(planned, result)) is None:
            fitting.append((planned, result))
        # Approving one report twice is no failure.
        elif not (result.still_holds or (golden and golden.output == result.shown_output and not planned.staleness)):
            taken.refused.append(refused(result, obstacle))
    if results and not (session.options.selectors or session.options.tags):
        session.run.notes.append(f"left out: {count(len(results), 'case')} of the report that no suite here declares")
    if session.options.offline:
        return taken._replace(as_judged=fitting)
    return taken._replace(trials=[from_report(*each, report.flags.tolerance is not None) for each in fitting])


def refused(result: CaseResult, obstacle: NotTaken) -> CaseResult:
    set_reasons(result, [obstacle])
    result.broken, result.behaviour = (), None
    return result
