"""Finds a project's root. The pytest plugin uses this in every pytest run, so it must import nothing heavy."""

import re
from pathlib import Path

SETTINGS_FILE = "snapgold.toml"
_PYPROJECT_TABLE = rb"""(?m)^(?:\xef\xbb\xbf)?[ \t\[]*tool ?\. ?["']?snapgold(?![\w-])"""
# A project that uses only the `golden` fixture may have no settings file. Its root is then recognised by these folders,
# which the pytest plugin creates in pytest's rootdir.
_LEFT_BY_PYTEST = (".snapgold", "goldens/_pytest")


def settings_file(start: Path) -> Path | None:
    """The nearest settings file in `start` or in a folder above it."""
    for folder in (start, *start.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder / SETTINGS_FILE
        pyproject = folder / "pyproject.toml"
        if pyproject.is_file() and re.search(_PYPROJECT_TABLE, pyproject.read_bytes()):
            return pyproject
    return None


def is_pytest_root(folder: Path) -> bool:
    return any((folder / name).is_dir() for name in _LEFT_BY_PYTEST)
