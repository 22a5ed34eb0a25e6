"""The project that a pytest run belongs to, and the names that its tests have there."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from snapgold.errors import SnapgoldError
from snapgold.root import settings_file
from snapgold.suites.project import Project, open_project
from snapgold.text import nfc, one_line

_PROJECT = pytest.StashKey[Project]()


def project_of(config: pytest.Config) -> Project:
    if _PROJECT not in config.stash:
        config.stash[_PROJECT] = _find_project(config)
    return config.stash[_PROJECT]


def _find_project(config: pytest.Config) -> Project:
    for start in (config.invocation_params.dir, config.rootpath):
        if settings_file(start.resolve()):
            return open_project(start)
    return Project(config.rootpath.resolve())


def name_of(node: Any, root: Path) -> str:
    """Like a node id, but from the project's root, and so the same whatever the rootdir or xdist's mode."""
    names = []
    while node.parent and not isinstance(node, pytest.File | pytest.Directory):
        names.append(node.name)
        node = node.parent
    return one_line(nfc("::".join([_from_root(node.path, root), *reversed(names)])))


@cache
def _from_root(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path.parent.resolve() / path.name, root)).as_posix()


def refuse_shared_folder(config: pytest.Config) -> None:
    """An update deletes every file that syrupy does not know in its own folder, which may be beside any test."""
    try:
        goldens = project_of(config).goldens
    except SnapgoldError as error:
        raise pytest.UsageError(str(error)) from None
    name = config.option.snapshot_dirname
    tail = Path(*(part for part in Path(name).parts if part != os.pardir))
    bases = (folder for folder in goldens.parents if folder.is_relative_to(project_of(config).root))
    if any(goldens.is_relative_to(base / tail) or (base / tail).is_relative_to(goldens) for base in bases):
        raise pytest.UsageError(
            f"syrupy would delete snapgold's goldens: its folder `{name}` overlaps {goldens}. "
            "Choose another --snapshot-dirname, or another `goldens_dir` in snapgold's settings."
        )
