"""What is left to do when a pytest run ends: save it as the last run, and find the goldens that no test uses."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from snapgold.errors import SnapgoldError
from snapgold.run import PYTEST_SUITE, Flags, Run
from snapgold.store import golden_format
from snapgold.store.goldens import GoldenStore
from snapgold.store.runs import save_last_run
from snapgold.suites.case_ids import file_stem
from snapgold.suites.project import Project
from snapgold.workflows.merge import merge_runs
from snapgold.workflows.results import settle


def save_as_last_run(project: Project, runs: Sequence[Run]) -> None:
    """Joins the runs of several processes. Of a case that was run again, the last result counts."""
    last = {case.name: case for run in runs for case in run.cases}
    if not last:
        return
    parts = [
        msgspec.structs.replace(
            run, command="pytest", flags=Flags(), cases=[case for case in run.cases if last[case.name] is case]
        )
        for run in runs
    ]
    for run in runs:
        for case in run.cases:
            case.run_id = run.id
    whole = merge_runs(parts)
    # The suites' run is in the history already, and is completed there under its id.
    whole.id = next((run.id for run in runs if run.command == "check"), whole.id)
    settle(whole)
    save_last_run(project, whole)


def other_goldens(project: Project, asserted: Collection[str]) -> dict[str, Path]:
    """By id, the pytest goldens that are not among `asserted`. A file that snapgold did not write is not one."""
    store = GoldenStore(project)
    stems = set(map(file_stem, asserted))
    found = {}
    for path in (path for path in store.files(PYTEST_SUITE) if path.stem not in stems):
        with suppress(SnapgoldError, OSError):
            case_id = golden_format.parse(path.read_bytes(), path.name)[0].id
            if case_id not in asserted and store.path(PYTEST_SUITE, case_id).samefile(path):
                found[case_id] = path
    return found
