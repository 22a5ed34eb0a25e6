"""Selectors: `SUITE` and `SUITE/ID`, with globs."""

from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from glob import has_magic
from pathlib import Path

from snapgold.errors import SnapgoldError, suggest
from snapgold.text import nfc

# An exclusion is kept among the selectors as it can be typed, so whatever stores or repeats a selection has it too.
_EXCLUDE = "--exclude="


def excluding(patterns: Iterable[str]) -> tuple[str, ...]:
    """The selectors that leave these out."""
    return tuple(_EXCLUDE + pattern for pattern in patterns)


def picks_and_exclusions(selectors: Sequence[str]) -> tuple[list[str], list[str]]:
    picks = [each for each in selectors if not each.startswith(_EXCLUDE)]
    return picks, [each.removeprefix(_EXCLUDE) for each in selectors if each.startswith(_EXCLUDE)]


class Selection:
    """Picks cases by selector. With none, every case is picked. Exclusions are then left out.

    A selector that is a case's exact name picks only that case, even if the name looks like a glob.
    """

    def __init__(self, selectors: Sequence[str] = ()) -> None:
        self._picks, self._exclusions = ([*map(_plain_selector, each)] for each in picks_and_exclusions(selectors))

    def wants_suite(self, suite: str) -> bool:
        if any(_matches(suite, each.removesuffix("/")) for each in self._exclusions):
            return False
        return not self._picks or any(_matches(suite, each.partition("/")[0]) for each in self._picks)

    def choose(
        self, names: Sequence[str], other_suites: Collection[str] = (), strict: bool = True, of_a_run: bool = False
    ) -> set[str]:
        """Returns those of the `SUITE/ID` names that are selected. With `strict`, every selector must match one.

        That holds for exclusions too, as a mistyped one would let through the very case that was to be left out.
        Only the names `of_a_run` may lack it, since the run may have left it out already.
        """
        known = set(names)
        unread = {suite for suite in other_suites if not self.wants_suite(suite)}

        def matching(selector: str, required: bool) -> list[str]:
            suite, _, case = selector.partition("/")
            if selector in known:
                return [selector]
            split = (name.partition("/") for name in names)
            found = [f"{s}/{i}" for s, _, i in split if _matches(s, suite) and (not case or _matches(i, case))]
            suites = {each for each in other_suites if _matches(each, suite)}
            if required and not found and not (suites and suites <= unread):
                choices = known if case and known else {*other_suites, *(name.partition("/")[0] for name in known)}
                raise SnapgoldError(f"`{selector}` matches no case. {suggest(selector, choices)}")
            return found

        picked = {name for each in self._picks for name in matching(each, strict)} if self._picks else known
        chosen = picked.difference(*(matching(each, strict and not of_a_run) for each in self._exclusions))
        if strict and self._exclusions and not chosen and (picked or unread):
            raise SnapgoldError("--exclude leaves no case. Exclude less, or select more.")
        return chosen

    def named(self, names: Sequence[str]) -> set[str]:
        """Those that are picked as `SUITE/ID`, and not just with their whole suite."""
        of_cases = [selector for selector in self._picks if selector.partition("/")[2]]
        return Selection(of_cases).choose(names, strict=False) if of_cases else set()


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or (has_magic(pattern) and fnmatchcase(name, pattern))


def _plain_selector(selector: str) -> str:
    """Accepts `fixtures/triage.yaml` for `triage`, because the shell's own completion offers file names."""
    path = Path(selector)
    return nfc(path.stem if path.suffix in (".yaml", ".yml") and path.is_file() else selector)
