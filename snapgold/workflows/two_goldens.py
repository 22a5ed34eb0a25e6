"""Judges one version of a golden against another, as if the newer one's samples had just been drawn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from snapgold.checks.base import NoServices
from snapgold.engine.judging.assess import fields_of
from snapgold.engine.judging.meaning import with_meaning
from snapgold.engine.loop import Examined, examine
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import NO_MORE, Checked, Draw, Trial
from snapgold.errors import Place
from snapgold.meaning.reasons import NewHabits
from snapgold.records import Golden, Output, Reply, Request
from snapgold.scoring.rules import Rules
from snapgold.suites.cases import Case
from snapgold.suites.options import DEFAULT_SAMPLES, Options
from snapgold.suites.setup import Setup


def judge_versions(
    versions: Sequence[tuple[Case, Golden, Golden]], false_alarm_rate: float
) -> tuple[Examined, list[NewHabits]]:
    """Takes each case with its old and its new golden. Makes no call, loads no model and runs no user's code."""
    trials = [
        Trial(
            PlannedCase(_without_code(case, len(old.samples)), old, new.source),
            draws=tuple(Draw(Reply(sample, new.model), Checked({})) for sample in new.samples),
            end=NO_MORE,
        )
        for case, old, new in versions
    ]
    verdicts, findings = examine(
        trials, Policy(allow_stale=True, false_alarm_rate=false_alarm_rate), _no_draws, _fields
    )
    verdicts, habits = with_meaning(verdicts, _fields, of_all=True)
    return Examined(verdicts, findings), habits


def undeclared_case(suite: str, golden: Golden) -> Case:
    """Stands in for the case of a pytest golden, whose settings are in the test's code."""
    nowhere = Place("")
    setup = Setup(nowhere, Options(), {}, Rules(), DEFAULT_SAMPLES, (), (1, 1), golden.source)
    return Case(suite, golden.id, nowhere, setup, Request(()), golden.fingerprint, {})


def _without_code(case: Case, samples: int) -> Case:
    """Keeps the suite's masks and ignored paths. All samples are at hand, so there are no attempts or retries."""
    setup = case.setup
    extractors = {name: each for name, each in setup.options.extract.items() if not each.python}
    options = structs.replace(setup.options, extract=extractors, retries=0, samples=samples)
    rules = structs.replace(setup.rules, method="auto") if setup.rules.method in ("semantic", "none") else setup.rules
    return structs.replace(case, setup=replace(setup, options=options, rules=rules, passes=(1, 1)), contracts=())


def _fields(case: Case, output: Output) -> dict[str, Any]:
    return fields_of(case, output, NoServices())


def _no_draws(wanted: Sequence[tuple[Trial, int]]) -> list[Trial]:
    return [trial.plus((), NO_MORE) for trial, _ in wanted]
