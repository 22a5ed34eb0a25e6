"""Splits a selection between the suites and the results that pytest tests left behind."""

from dataclasses import replace

from snapgold.engine.approval.saved import SavedResults
from snapgold.engine.options import RunOptions
from snapgold.errors import SnapgoldError
from snapgold.run import PYTEST_SUITE
from snapgold.store.goldens import GoldenStore
from snapgold.store.results import Saved
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection, excluding, picks_and_exclusions
from snapgold.workflows.pytest_run.ending import other_goldens


def split_selection(project: Project, options: RunOptions) -> tuple[RunOptions | None, list[Saved]]:
    """The options for the suites, if any are selected, and the selected results of pytest tests."""
    picks, exclusions = picks_and_exclusions(options.selectors)
    own, others = _of_tests_and_of_suites(picks)
    own_exclusions, other_exclusions = _of_tests_and_of_suites(exclusions)
    of_suites = replace(options, selectors=(*others, *excluding(other_exclusions)))
    if options.tags or options.fresh or (others and not own):
        if own:
            raise SnapgoldError(
                "--fresh and --tag are for suites. To run tests and record them: pytest --snapshot-update"
            )
        return of_suites, []
    goldens, saved = GoldenStore(project), SavedResults(project)
    results = {each.result.name: each for each in saved.of_tests()}
    # As in a suite, naming a golden that has nothing to approve is no mistake.
    stored = [f"{PYTEST_SUITE}/{case_id}" for case_id in other_goldens(project, ())] if own or exclusions else []
    names = [*results, *stored]
    # A mistyped name raises here. Those of the suites are checked where the suites are read.
    Selection([*own, *(each for each in own_exclusions if each != PYTEST_SUITE)]).choose(names)
    chosen = Selection([*own, *excluding(exclusions)]).choose(names, strict=False).intersection(results)
    only_tests = (results or goldens.files(PYTEST_SUITE)) and not suite_files(project)
    wants_suites = others or not (own or (only_tests and not other_exclusions))
    return of_suites if wants_suites else None, [results[name] for name in sorted(chosen)]


def _of_tests_and_of_suites(selectors: list[str]) -> tuple[list[str], list[str]]:
    own = [selector for selector in selectors if selector.partition("/")[0] == PYTEST_SUITE]
    return own, [selector for selector in selectors if selector not in own]
