"""Takes a golden back to what it was."""

from pathlib import Path
from typing import NamedTuple

from snapgold.store import golden_format
from snapgold.store.files import write_atomically
from snapgold.store.golden_reader import DATA_FOLDER
from snapgold.store.goldens import GoldenStore


class Backup(NamedTuple):
    path: Path
    # The bytes of the data files that the golden names, and last its own. Empty where there was no golden.
    files: dict[Path, bytes]


class UndoableGoldens(GoldenStore):
    """Both methods go inside `writing`."""

    def back_up(self, suite: str, case_id: str) -> Backup:
        path = self.path(suite, case_id)
        if not path.is_file():
            return Backup(path, {})
        content = path.read_bytes()
        names = [f"{digest}.json" for digest in golden_format.data_files(content)]
        data = [path.parent / DATA_FOLDER / name for name in (".gitattributes", *names)]
        return Backup(path, {file: file.read_bytes() for file in data if file.is_file()} | {path: content})

    def restore(self, backup: Backup) -> None:
        self._release(backup.path)
        if not backup.files:
            self.delete([backup.path])
        for path, content in backup.files.items():
            if path == backup.path or not path.is_file():
                write_atomically(path, content, durable=True)
