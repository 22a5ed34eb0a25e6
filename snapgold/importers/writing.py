"""Puts an import's files into the project: all of them, or none."""

import os
from contextlib import suppress
from pathlib import Path

from snapgold.engine.options import RunOptions, provider_from
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.importers.draft import Ask, Draft
from snapgold.root import SETTINGS_FILE, settings_file
from snapgold.store.files import write_atomically
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project, open_project
from snapgold.suites.readers.text_file import shown

_CHANGE_THE_REQUEST = ("system", "system_text", "prompt", "prompt_text", "params", "tools", "output_schema")


def start_import(given: dict[str, str], ask: Ask) -> tuple[Project, Draft]:
    """Into the project around the working folder, which becomes one if there is none."""
    folder = Path.cwd().resolve()
    project = open_project(folder) if settings_file(folder) else Project(folder)
    if "provider" in given:
        given = {**given, "provider": provider_from(given["provider"], folder, project.root)}
    draft = Draft(project.root, given, ask)
    if inherited := [f"`{key}`" for key in _CHANGE_THE_REQUEST if key in project.defaults.values]:
        draft.note(f"the project's settings also apply to these suites: {', '.join(inherited)}")
    return project, draft


def missing_settings(project: Project) -> dict[str, bytes]:
    return {} if settings_file(project.root) else {SETTINGS_FILE: b"# This file marks the project's root.\n"}


def in_the_way(project: Project, files: list[str], suites: list[str]) -> list[str]:
    """What is already there, of these files and of what belongs to these suites."""
    taken = [project.root / name for name in files] + [project.goldens / suite for suite in suites]
    taken += [path for name, path in suite_files(project).items() if name.casefold() in suites]
    return sorted({shown(path, project.root) for path in taken if os.path.lexists(path)})


def would_overwrite(names: list[str]) -> SnapgoldError:
    return SnapgoldError(f"this would overwrite {', '.join(names)}. Nothing was written; choose another --name.")


def write_and_load(project: Project, files: dict[str, bytes], suites: list[str]) -> list[PlannedCase]:
    """If the suites then do not load, every file is put back as it was."""
    paths = {project.root / name: content for name, content in files.items()}
    originals = {path: path.read_bytes() for path in paths if path.exists()}
    new_folders = {parent for path in paths for parent in path.parents if not parent.exists()}
    try:
        for path, content in paths.items():
            write_atomically(path, content)
        return _load(project, suites)
    except BaseException:
        for path in [*paths, *sorted(new_folders, reverse=True)]:
            with suppress(OSError):
                if path in originals:
                    write_atomically(path, originals[path])
                else:
                    path.rmdir() if path in new_folders else path.unlink()
        raise


def _load(project: Project, suites: list[str]) -> list[PlannedCase]:
    try:
        return plan(project, RunOptions(selectors=tuple(suites), offline=True))
    except SnapgoldError as error:
        raise SnapgoldError(f"the imported suite would not load, so nothing was written:\n{error}") from None
