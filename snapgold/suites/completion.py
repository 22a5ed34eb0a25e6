"""Tab completion for the shell. It runs none of a suite's code, and does not report mistakes in suites."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from snapgold.errors import Problems, SnapgoldError
from snapgold.suites.cases import Case
from snapgold.suites.loader import load_cases, suite_files
from snapgold.suites.project import open_project


def selectors(typed: str) -> list[str]:
    """The suites that start with `typed` or, once `SUITE/` has been typed, that suite's cases."""
    suite, slash, _ = typed.partition("/")
    if slash:
        return _starting_with(typed, (case.name for case in _cases([suite])))
    with suppress(SnapgoldError):
        return _starting_with(typed, suite_files(open_project()))
    return []


def tags(typed: str) -> list[str]:
    return _starting_with(typed, (tag for case in _cases([]) for tag in case.tags))


def _cases(suites: Sequence[str]) -> list[Case]:
    with suppress(SnapgoldError):
        return load_cases(open_project(), suites, run_code=False, problems=Problems())
    return []


def _starting_with(typed: str, names: Iterable[str]) -> list[str]:
    # The shell reads one name from each line, so a name with a line break or a control character is left out.
    return sorted({name for name in names if name.startswith(typed) and name.isprintable()})
