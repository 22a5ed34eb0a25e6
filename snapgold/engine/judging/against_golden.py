"""Chooses the draw that stands for a case, and compares it with the golden."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from snapgold.checks.base import CheckError
from snapgold.engine.calls.models import CaseServices, Models
from snapgold.engine.judging.assess import fields_of
from snapgold.engine.trial import Trial
from snapgold.errors import LimitError
from snapgold.records import Output
from snapgold.scoring.compare import compare
from snapgold.scoring.rules import Comparison
from snapgold.scoring.structural import compare_trees

if TYPE_CHECKING:
    from snapgold.scoring.calibration.observe import Observation


@contextmanager
def undecided_as_error(trial: Trial) -> Iterator[None]:
    """A comparison that cannot be made is that case's error, and the run goes on."""
    try:
        yield
    except (LimitError, CheckError) as error:
        trial.error, trial.comparison = str(error), None


def observation(trial: Trial, output: Output, models: Models) -> "Observation":
    from snapgold.scoring.calibration.observe import observe

    case = trial.case
    fields = fields_of(case, output, CaseServices(models, case)) if case.setup.options.extract else None
    return observe(output, case.setup.rules, fields)


def choose_shown(trial: Trial, models: Models, most_typical: bool) -> None:
    """A draw that fails, else the first sound one or, for a golden that starts afresh, the most typical."""
    attempt = trial.attempt
    if len(attempt) == 1:
        trial.shown = trial.set_aside
        return
    breaking = [draw for draw in attempt if draw.broken]
    failing = trial.failing()
    candidates = failing or (breaking if trial.too_many(len(breaking)) else [d for d in attempt if not d.broken])
    chosen = candidates[0]
    if most_typical and not failing and len(candidates) > 2:
        from snapgold.scoring.calibration.observe import similarity_matrix

        with undecided_as_error(trial):
            matrix = similarity_matrix([observation(trial, draw.reply.output, models).profile for draw in candidates])
            chosen = candidates[max(range(len(matrix)), key=lambda row: round(sum(matrix[row]), 9))]
    trial.shown = trial.set_aside + next(at for at, draw in enumerate(attempt) if draw is chosen)


def compare_outputs(trial: Trial, before: Output, after: Output, models: Models) -> Comparison:
    case, rules = trial.case, trial.case.setup.rules
    if rules.method == "fields":
        old, new = (fields_of(case, output, CaseServices(models, case)) for output in (before, after))
        # With no field on either side there is only the wording to go by.
        if old or new:
            return compare_trees(old, new, rules)
    if rules.method in ("fields", "none"):
        rules = msgspec.structs.replace(rules, method="auto")
    return compare(before, after, rules)


def compare_with_golden(trial: Trial, models: Models) -> None:
    if trial.golden and trial.shown is not None and trial.compares:
        golden, output = trial.golden.output, trial.draws[trial.shown].reply.output
        try:
            trial.comparison = compare_outputs(trial, golden, output, models)
        except (LimitError, CheckError) as error:
            trial.error, trial.comparison = str(error), None
