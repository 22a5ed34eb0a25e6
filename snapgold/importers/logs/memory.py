"""What earlier imports took from logs. It is kept apart from the suite, so that the suite is the user's to edit."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from snapgold.errors import SnapgoldError
from snapgold.importers.logs.shared_text import Pattern
from snapgold.importers.logs.variety import MinHash
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import read_text, shown


class Memory(Struct, kw_only=True):
    version: Literal[1] = 1
    # The prompt as it was logged, whatever has become of its files since.
    system: Pattern
    user: Pattern
    # The settings that the suite was given. A later case needs options only where it differs from these.
    settings: dict[str, Any] = {}
    # Of every call that became a case, including those that were deleted or edited afterwards.
    picked: list[MinHash] = []
    # Short hashes, with spaces between, of the calls that were looked at.
    seen: str = ""


def memory_path(project: Project, suite: str) -> Path:
    return project.fixtures / "imported" / f"{suite}.json"


def read_memories(project: Project) -> dict[str, Memory]:
    """By suite. The memory of a suite that was deleted is not read."""
    memories = {}
    for suite in suite_files(project):
        if (path := memory_path(project, suite)).is_file():
            try:
                memories[suite] = msgspec.json.decode(read_text(path, project.root), type=Memory)
            except msgspec.DecodeError:
                file = shown(path, project.root)
                raise SnapgoldError(
                    f"{file} is damaged, or from a newer snapgold. Restore it from git, or delete it to import anew."
                ) from None
    return memories


def encoded(memory: Memory) -> bytes:
    """With a line for each key, so that a pull request shows no more than a few long lines."""
    lines = (msgspec.json.encode({key: value})[1:-1] for key, value in msgspec.structs.asdict(memory).items())
    return b"{\n" + b",\n".join(lines) + b"\n}\n"
