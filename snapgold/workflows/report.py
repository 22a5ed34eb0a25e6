"""`report`: the last run or saved ones, cut down to a selection."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from snapgold.engine.judging.gate import pass_rate
from snapgold.reasons import recalled
from snapgold.reports.reasons import set_reasons
from snapgold.run import Run
from snapgold.store.runs import last_run, read_run
from snapgold.suites.project import open_project
from snapgold.suites.selection import Selection
from snapgold.workflows.merge import merge_runs
from snapgold.workflows.results import settle


def is_report(argument: str) -> bool:
    """Whether an argument names a saved run and not a suite or a case."""
    path = Path(argument)
    if path.suffix in (".yaml", ".yml"):
        return False
    return os.path.isfile(path) or (path.suffix == ".json" and (len(path.parts) == 1 or os.path.isdir(path.parent)))


def saved_run(files: Sequence[str], selectors: Sequence[str]) -> Run:
    run = merge_runs([read_run(Path(file)) for file in files]) if files else last_run(open_project())
    chosen = Selection(selectors).choose([case.name for case in run.cases], of_a_run=True)
    if len(chosen) < len(run.cases):
        _narrow(run, chosen)
        run.flags = msgspec.structs.replace(run.flags, selectors=tuple(selectors))
    return run


def _narrow(run: Run, chosen: set[str]) -> None:
    """The verdict becomes that of the chosen cases."""
    suites = {case.suite for case in run.cases}
    run.cases = [case for case in run.cases if case.name in chosen]
    left_out = suites - {case.suite for case in run.cases}
    findings = [each for each in recalled(run) if each.cause.kind != "pass rate" and each.cause.subject not in left_out]
    set_reasons(run, findings)
    run.pass_rate = pass_rate((case.name, case.base.passed, case.meets_checks) for case in run.cases if case.base)
    settle(run)
