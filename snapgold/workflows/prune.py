"""`prune`: the goldens that no case declares."""

from collections.abc import Sequence
from pathlib import Path

from snapgold.run import PYTEST_SUITE
from snapgold.store.files import file_stem
from snapgold.store.goldens import GoldenStore
from snapgold.suites.loader import load_cases
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection
from snapgold.text import nfc


def orphans(project: Project, selectors: Sequence[str] = ()) -> list[Path]:
    """Every suite is loaded first: one that cannot be read might declare any golden."""
    store = GoldenStore(project)
    cases = load_cases(project, run_code=False)
    # Folded, because a file system may hand a name back in another case or Unicode form.
    declared = {_folded(f"{case.suite}/{file_stem(case.id)}") for case in cases}
    files = {
        f"{suite}/{path.stem}": path
        for suite in store.suites()
        if suite != PYTEST_SUITE
        for path in store.files(suite)
        if _folded(f"{suite}/{path.stem}") not in declared
    }
    chosen = Selection(selectors).choose([*files, *(case.name for case in cases)])
    return [path for name, path in files.items() if name in chosen]


def delete(project: Project, paths: Sequence[Path]) -> None:
    store = GoldenStore(project)
    with store.writing():
        store.delete(paths)


def _folded(name: str) -> str:
    return nfc(name).casefold()
