"""The replies that an unfinished `blame`, `coverage` or `matrix` has paid for. Approval never reads them."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress

import msgspec

from snapgold.records import Reply
from snapgold.store.files import cannot_write, state_folder, write_atomically
from snapgold.suites.project import Project

# Older replies could be those of a model that has changed since.
_KEPT_FOR_SECONDS = 86_400


class _Entry(msgspec.Struct):
    """One line of the file. The last whole line with a key counts."""

    key: str
    saved: float
    replies: tuple[Reply, ...]


class ProbeStore:
    def __init__(self, project: Project, command: str) -> None:
        self._state, self._path = project.state, project.state / f"unfinished-{command}.jsonl"

    def read(self) -> dict[str, tuple[Reply, ...]]:
        return {key: entry.replies for key, entry in self._entries().items()}

    def append(self, key: str, replies: Sequence[Reply]) -> None:
        state_folder(self._state)
        try:
            with self._path.open("ab", buffering=0) as file:
                # The first newline closes a line that a crash left open.
                file.write(b"\n" + msgspec.json.encode(_Entry(key, time.time(), tuple(replies))) + b"\n")
        except OSError as error:
            raise cannot_write(self._path, error) from None

    def forget(self, keys: Collection[str]) -> None:
        if kept := [entry for key, entry in self._entries().items() if key not in keys]:
            write_atomically(self._path, msgspec.json.Encoder().encode_lines(kept))
        else:
            with suppress(OSError):
                self._path.unlink()

    def _entries(self) -> dict[str, _Entry]:
        entries = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                entry = msgspec.json.decode(line, type=_Entry)
                entries[entry.key] = entry
        return {key: entry for key, entry in entries.items() if entry.saved > time.time() - _KEPT_FOR_SECONDS}
