"""Selectors: `SUITE` and `SUITE/ID`, with globs."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from glob import has_magic
from pathlib import Path

from snapgold.errors import SnapgoldError, suggest
from snapgold.text import nfc


class Selection:
    """Picks cases by selector. With no selectors, every case is picked.

    A selector that is a case's exact name picks only that case, even if the name looks like a glob.
    """

    def __init__(self, selectors: Sequence[str] = ()) -> None:
        self.selectors = [_plain_selector(selector) for selector in selectors]

    def wants_suite(self, suite: str) -> bool:
        return not self.selectors or any(_matches(suite, each.partition("/")[0]) for each in self.selectors)

    def choose(self, names: Sequence[str], other_suites: Iterable[str] = (), strict: bool = True) -> set[str]:
        """Returns those of the `SUITE/ID` names that are selected. With `strict`, every selector must match one."""
        known = set(names)
        if not self.selectors:
            return known
        chosen: set[str] = set()
        for selector in self.selectors:
            suite, _, case = selector.partition("/")
            if selector in known:
                found = [selector]
            else:
                split = (name.partition("/") for name in names)
                found = [f"{s}/{i}" for s, _, i in split if _matches(s, suite) and (not case or _matches(i, case))]
            if strict and not found:
                choices = known if case and known else {*other_suites, *(name.partition("/")[0] for name in known)}
                raise SnapgoldError(f"`{selector}` matches no case. {suggest(selector, choices)}")
            chosen.update(found)
        return chosen

    def named(self, names: Sequence[str]) -> set[str]:
        """Those that are picked as `SUITE/ID`, and not just with their whole suite."""
        of_cases = [selector for selector in self.selectors if selector.partition("/")[2]]
        return Selection(of_cases).choose(names, strict=False) if of_cases else set()


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or (has_magic(pattern) and fnmatchcase(name, pattern))


def _plain_selector(selector: str) -> str:
    """Accepts `fixtures/triage.yaml` for `triage`, because the shell's own completion offers file names."""
    path = Path(selector)
    return nfc(path.stem if path.suffix in (".yaml", ".yml") and path.is_file() else selector)
