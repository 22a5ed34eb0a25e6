"""Puts an import's files into the project: all of them, or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from snapgold.engine.options import RunOptions, provider_from
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.importers.draft import Ask, Draft
from snapgold.root import SETTINGS_FILE, settings_file
from snapgold.scrubbing.scrubber import REDACTED
from snapgold.scrubbing.stand_ins import StandIns
from snapgold.store.files import write_atomically
from snapgold.suites.loader import suite_files
from snapgold.suites.options import read_masks
from snapgold.suites.project import Project, open_project
from snapgold.suites.readers.text_file import inside, shown

_CHANGE_THE_REQUEST = ("system", "system_text", "prompt", "prompt_text", "params", "tools", "output_schema")
# In the state folder, while an import writes. By file: what it held before, if anything, and what it is to hold.
_UNFINISHED = "unfinished-import.json"
_Changes = dict[str, tuple[bytes | None, bytes]]


def start_import(given: dict[str, str], ask: Ask, keep_personal_data: bool) -> tuple[Project, Draft]:
    """Into the project around the working folder, which becomes one if there is none."""
    folder = Path.cwd().resolve()
    project = open_project(folder) if settings_file(folder) else Project(folder)
    if "provider" in given:
        given = {**given, "provider": provider_from(given["provider"], folder, project.root)}
    stand_ins = None if keep_personal_data else StandIns(read_masks(project.settings.redact, REDACTED))
    draft = Draft(project.root, given, ask, stand_ins=stand_ins, finished=_finish_interrupted(project))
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


@contextmanager
def written(project: Project, files: dict[str, bytes], suites: list[str]) -> Iterator[list[PlannedCase]]:
    """Writes the files and gives their cases. If the suites do not load, every file is put back as it was."""
    changes: _Changes = {name: (_content(project.root / name), content) for name, content in files.items()}
    record = project.state / _UNFINISHED
    paths = [record, *(project.root / name for name in files)]
    new_folders = {parent for path in paths for parent in path.parents if not parent.exists()}
    try:
        try:
            write_atomically(record, msgspec.json.encode(changes))
            for name, content in files.items():
                write_atomically(project.root / name, content)
            cases = _load(project, suites)
        except BaseException:
            for name, (before, _) in changes.items():
                # A name that the file system cannot spell raises ValueError.
                with suppress(OSError, ValueError):
                    (project.root / name).unlink() if before is None else write_atomically(project.root / name, before)
            raise
        yield cases
    finally:
        record.unlink(missing_ok=True)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError, ValueError):
                folder.rmdir()


def _finish_interrupted(project: Project) -> tuple[str, ...]:
    """Writes the files that a killed import had not reached, unless they have been edited since."""
    record = project.state / _UNFINISHED
    try:
        changes = msgspec.json.decode(_content(record) or b"{}", type=_Changes)
    except msgspec.DecodeError:
        changes = {}
    for name, (before, content) in changes.items():
        if _content(path := inside(project.root, name)) == before:
            write_atomically(path, content)
    record.unlink(missing_ok=True)
    return tuple(changes)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _load(project: Project, suites: list[str]) -> list[PlannedCase]:
    try:
        return plan(project, RunOptions(selectors=tuple(suites), offline=True))
    except SnapgoldError as error:
        raise SnapgoldError(f"the imported suite would not load, so nothing was written:\n{error}") from None
