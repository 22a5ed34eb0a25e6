"""`check --screen`: the checks on a cheap model first."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from snapgold.engine.judging.verdict import CaseVerdict, verdict_without_reply
from snapgold.engine.plan import plan
from snapgold.engine.reasons import ScreenFailed, StoppedAtScreen
from snapgold.engine.trial import Trial
from snapgold.errors import Place, SnapgoldError
from snapgold.reports.reasons import add_reasons
from snapgold.run import SecondSide
from snapgold.suites.project import Layer
from snapgold.workflows.session import Session


class Screened(NamedTuple):
    # How each case did on the screening model, by name.
    sides: dict[str, SecondSide]
    # The run's verdicts, if it is not to go on to the production model.
    instead: list[CaseVerdict] | None


def screen(session: Session, trials: Sequence[Trial]) -> Screened:
    spec = session.options.screen or ""
    with_checks = {trial.planned.case.name for trial in trials if trial.planned.case.contracts}
    if trials and not with_checks:
        raise SnapgoldError("--screen runs the checks on a cheap model, and no selected case has any. Add checks.")
    forced = Layer({"provider": spec}, {"provider": Place("--screen")})
    on_screen = plan(session.project, replace(session.options, provider=None, model=None), forced, aim="screen")
    stand_ins = [Trial(planned) for planned in on_screen if planned.case.name in with_checks]
    session.open_providers(stand_ins)
    verdicts = {verdict.planned.case.name: verdict for verdict in session.examine(stand_ins)}

    sides = {
        name: SecondSide(spec, each.meets_checks, session.result_of(each).reasons) for name, each in verdicts.items()
    }
    stopped = {name: verdict for name, verdict in verdicts.items() if verdict.status not in ("pass", "known")}
    if not stopped or session.options.past_screen:
        return Screened(sides, None)
    session.run.command = "screen"
    add_reasons(session.run, ScreenFailed(spec, len(stopped)))
    instead = [
        stopped.get(trial.planned.case.name)
        or verdict_without_reply(structs.replace(trial.planned, aim="checks"), session.policy, None, StoppedAtScreen())
        for trial in trials
    ]
    return Screened(sides, instead)
