"""Takes a golden back to what it was."""

from pathlib import Path
from typing import NamedTuple

from snapgold.store import golden_format
from snapgold.store.files import write_atomically
from snapgold.store.golden_reader import DATA_FOLDER
from snapgold.store.goldens import GoldenStore


class Backup(NamedTuple):
    suite: str
    path: Path
    # The bytes of the data files that the golden names, and last its own. Empty where there was no golden.
    files: dict[Path, bytes]


class UndoableGoldens(GoldenStore):
    """Both methods go inside `writing`."""

    def back_up(self, suite: str, case_id: str) -> Backup:
        path = self.path(suite, case_id)
        if not path.is_file():
            return Backup(suite, path, {})
        content = path.read_bytes()
        golden, samples_digest = golden_format.parse(content, str(path))
        names = [f"{digest}.json" for digest in (golden.templates_digest, samples_digest) if digest.isalnum()]
        data = [path.parent / DATA_FOLDER / name for name in (".gitattributes", *names)]
        return Backup(suite, path, {file: file.read_bytes() for file in data if file.is_file()} | {path: content})

    def restore(self, backup: Backup) -> None:
        self._touched.add(backup.suite)
        if not backup.files:
            self.delete([backup.path])
        for path, content in backup.files.items():
            if path == backup.path or not path.is_file():
                write_atomically(path, content, durable=True)
