"""`import`: writes all of a source's suites, or nothing."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from snapgold.engine.approval.writer import Approval, write
from snapgold.engine.options import RunOptions, provider_from
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.importers.draft import Draft
from snapgold.importers.formats import read_source
from snapgold.importers.layout import lay_out
from snapgold.records import Golden, Output
from snapgold.root import SETTINGS_FILE, settings_file
from snapgold.store.files import write_atomically
from snapgold.store.goldens import GoldenStore
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project, open_project
from snapgold.suites.readers.text_file import shown
from snapgold.text import count, one_line, well_formed

_CHANGE_THE_REQUEST = ("system", "system_text", "prompt", "prompt_text", "params", "tools", "output_schema")


class Imported(NamedTuple):
    written: list[str]
    suites: list[str]
    cases: int
    # How many cases cannot pass before `update` has recorded their goldens.
    without_golden: int
    notes: list[str]
    dropped: list[str]


def import_source(source: Path, given: dict[str, str], ask: Callable[[str, str], str]) -> Imported:
    """Into the project around the working folder, which becomes one if there is none."""
    folder, source = Path.cwd().resolve(), source.resolve()
    is_project = settings_file(folder) is not None
    project = open_project(folder) if is_project else Project(folder)
    if "provider" in given:
        given = {**given, "provider": provider_from(given["provider"], folder, project.root)}
    draft = Draft(project.root, given, ask)
    read_source(draft, source)
    if not draft.suites or not all(suite.cases for suite in draft.suites):
        raise SnapgoldError("\n".join([*draft.dropped, "no case could be imported, so nothing was written."]))
    if inherited := [f"`{key}`" for key in _CHANGE_THE_REQUEST if key in project.defaults.values]:
        draft.note(f"the project's settings also apply to these suites: {', '.join(inherited)}")

    files = {} if is_project else {SETTINGS_FILE: "# This file marks the project's root.\n"}
    files |= lay_out(draft, project, one_line(source.name))
    names = [suite.name for suite in draft.suites]
    _refuse_to_overwrite(project, files, names)
    new_folders = {parent for name in files for parent in (project.root / name).parents if not parent.exists()}
    try:
        for name, text in files.items():
            write_atomically(project.root / name, well_formed(text).encode())
        cases = _load(project, names)
    except BaseException:
        _remove([project.root / name for name in files], new_folders)
        raise
    goldens = _write_goldens(project, draft, cases)
    outputs = {suite.name: suite.goldens for suite in draft.suites}
    waiting = sum(planned.compares and planned.case.id not in outputs[planned.case.suite] for planned in cases)
    return Imported([*files, *goldens], names, len(cases), waiting, list(draft.notes), list(draft.dropped))


def _refuse_to_overwrite(project: Project, files: dict[str, str], suites: list[str]) -> None:
    if len(set(suites)) < len(suites):
        raise SnapgoldError("two suites would get one name. Give their prompts or providers different names.")
    taken = [project.root / name for name in files] + [project.goldens / suite for suite in suites]
    taken += [path for name, path in suite_files(project).items() if name.casefold() in suites]
    if existing := sorted({shown(path, project.root) for path in taken if os.path.lexists(path)}):
        raise SnapgoldError(f"this would overwrite {', '.join(existing)}. Nothing was written; choose another --name.")


def _load(project: Project, suites: list[str]) -> list[PlannedCase]:
    try:
        return plan(project, RunOptions(selectors=tuple(suites), offline=True))
    except SnapgoldError as error:
        raise SnapgoldError(f"the imported suite would not load, so nothing was written:\n{error}") from None


def _remove(files: list[Path], folders: set[Path]) -> None:
    for path in [*files, *sorted(folders, reverse=True)]:
        with suppress(OSError):
            path.rmdir() if path in folders else path.unlink()


def _write_goldens(project: Project, draft: Draft, cases: list[PlannedCase]) -> list[str]:
    suites = {suite.name: suite for suite in draft.suites if suite.goldens}
    if not suites:
        return []
    store = GoldenStore(project)
    with store.writing():
        for planned in cases:
            case = planned.case
            if (suite := suites.get(case.suite)) and (text := suite.goldens.get(case.id)):
                golden = Golden(case.id, Output(text), case.fingerprint, planned.source, suite.model)
                write(store, [Approval(case.suite, golden, case.setup.templates, case.setup.redactions)])
    folder = shown(project.goldens, project.root)
    return [f"{folder}/{name}/ ({count(len(suite.goldens), 'golden')})" for name, suite in suites.items()]
