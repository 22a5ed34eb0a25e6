"""`check --screen`: the contracts on a cheap model first."""

from collections.abc import Sequence
from dataclasses import replace

from snapgold.engine.plan import plan
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.errors import Place, SnapgoldError
from snapgold.run import Side
from snapgold.suites.project import Layer
from snapgold.text import count


def screen(session: Session, trials: Sequence[Trial]) -> bool:
    """Whether to go on to the production model. If not, the trials take on what the screen found."""
    spec = session.options.screen or ""
    wanted = {trial.case.name: trial for trial in trials if trial.case.contracts}
    if trials and not wanted:
        raise SnapgoldError("--screen runs the checks on a cheap model, and no selected case has any. Add checks.")
    forced = Layer({"provider": spec}, {"provider": Place("--screen")})
    stand_ins = [
        each
        for each in plan(session.project, replace(session.options, provider=None), forced)
        if each.case.name in wanted
    ]
    for stand_in in stand_ins:
        stand_in.contracts_only = stand_in.screening = True
    session.models.open_for(stand_in.case for stand_in in stand_ins)
    session.examine(stand_ins)

    stopped_by = 0
    for stand_in in stand_ins:
        result = session.judge(stand_in)
        wanted[result.name].screen = Side(spec, result.meets_checks, result.reasons)
        stopped_by += result.status not in ("pass", "known")
    if not stopped_by or session.options.past_screen:
        return True

    session.run.command = "screen"
    session.run.reasons.append(
        f"{count(stopped_by, 'case')} did not get past the screen on {spec}, so the production model was not called"
    )
    for trial in trials:
        trial.contracts_only, trial.skipped = True, "the production model was not called"
    for stand_in in stand_ins:
        trial = wanted[stand_in.case.name]
        if trial.screen and (stand_in.failing() or trial.screen.passed is None):
            trial.source, trial.draws, trial.error = stand_in.source, stand_in.draws, stand_in.error
            trial.set_aside, trial.shown = stand_in.set_aside, stand_in.shown
    return False
