"""`prune`: the goldens that no case declares, and the carry-overs that no longer apply."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from snapgold.run import PYTEST_SUITE
from snapgold.store.carry_format import CarriedGolden
from snapgold.store.git import has_stash
from snapgold.store.goldens import GoldenStore
from snapgold.suites.case_ids import file_stem
from snapgold.suites.cases import Case
from snapgold.suites.loader import load_cases
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection
from snapgold.text import nfc


class Leftovers(NamedTuple):
    goldens: list[Path]
    carry_overs: list[Path]
    # Samples and prompts that no golden names, as a merge or a crash can leave them.
    data: list[Path]


def leftovers(project: Project, selectors: Sequence[str] = ()) -> Leftovers:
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
    orphans = [path for name, path in files.items() if name in chosen]
    carry_overs = list(_spent_carry_overs(project, store, cases, set(orphans), Selection(selectors)))
    data = [] if selectors else [path for suite in store.suites() for path in store.unused_data(suite)]
    # `git stash` takes a changed golden and leaves its new samples behind.
    return Leftovers(orphans, carry_overs, [] if data and has_stash(project.root) else data)


def _spent_carry_overs(
    project: Project, store: GoldenStore, cases: Sequence[Case], orphans: set[Path], selection: Selection
) -> Iterator[Path]:
    """A file goes once none of its lines applies. It is never rewritten, as two branches could conflict over that."""
    hashes = {case.name: case.fingerprint.prompt_hash for case in cases if not case.setup.options.capture}

    def applies(name: str, entry: CarriedGolden) -> bool:
        suite, _, case_id = name.partition("/")
        golden = store.read(suite, case_id)
        if golden is None or golden.digest != entry.golden or store.path(suite, case_id) in orphans:
            return False
        # A prompt that lives in code is not known here, so any approved one may be today's.
        return name not in hashes or entry.prompt_hash == golden.approved_prompt(hashes[name]).fingerprint.prompt_hash

    for name, file in store.carry_files.items():
        all_selected = selection.choose(list(file.goldens), strict=False) == file.goldens.keys()
        if all_selected and not any(applies(*line) for line in file.goldens.items()):
            yield project.goldens / name


def delete(project: Project, paths: Sequence[Path]) -> None:
    store = GoldenStore(project)
    with store.writing():
        store.delete(paths)


def _folded(name: str) -> str:
    return nfc(name).casefold()
