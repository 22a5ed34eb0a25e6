"""The goldens folder: one file a case, and beside them the other samples, the templates and the carry-overs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from snapgold.errors import Place, PlacedError
from snapgold.records import Golden, Templates
from snapgold.store import carry_format, golden_format
from snapgold.store.files import TEMPORARY_SUFFIX, locked, read_quickly, write_atomically
from snapgold.store.golden_reader import CARRY_FOLDER, DATA_FOLDER, DIGEST, SUFFIX, GoldenReader
from snapgold.suites.case_ids import file_stem
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import shown
from snapgold.text import canonical_json, digest, to_json

_FOLD_IN_REVIEWS = b"*.json linguist-generated=true -diff\n"


class GoldenStore(GoldenReader):
    def __init__(self, project: Project) -> None:
        super().__init__(shown(project.goldens, project.root))
        self._project = project
        self._folder = project.goldens
        self._prefix = f"{self._folder}{os.sep}"
        # By suite: the data files that the goldens named which were replaced or deleted.
        self._released: dict[str, set[str]] = {}

    def content(self, name: str) -> bytes | None:
        try:
            return read_quickly(self._prefix + name)
        except FileNotFoundError:
            if os.path.islink(self._prefix + name):
                message = "this is a link to a file that is gone. Restore that file, or delete the link."
                raise PlacedError(Place(self.shown(name)), message) from None
            return None
        except OSError as error:
            raise PlacedError(Place(self.shown(name)), f"cannot read this golden: {error.strerror}.") from None

    def names(self, pattern: str) -> list[str]:
        return [path.relative_to(self._folder).as_posix() for path in self._folder.glob(pattern)]

    def all_files(self) -> set[str]:
        return {name for name in self.names("**/*") if (self._folder / name).is_file()}

    def path(self, suite: str, case_id: str) -> Path:
        return self._folder / suite / f"{file_stem(case_id)}{SUFFIX}"

    def files(self, suite: str) -> list[Path]:
        return sorted(filter(Path.is_file, (self._folder / suite).glob(f"*{SUFFIX}")))

    def suites(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob("*") if path.is_dir())

    def count_with_samples(self, suite: str) -> int:
        return sum(golden_format.has_samples(path.read_bytes()) for path in self.files(suite))

    @contextmanager
    def writing(self, sweep: bool = True) -> Iterator[None]:
        """`write` and `delete` go inside this. The sweep at its end removes the data files that they left unused.

        It removes no other: a file that no golden here names may belong to one in a git stash.
        """
        with locked(self._project.state, "goldens"):
            yield
            while sweep and self._released:
                self._sweep(*self._released.popitem())

    def sweep_up(self) -> None:
        """Makes up for the sweeps that `writing` was told to leave out."""
        with self.writing():
            pass

    def write(self, suite: str, golden: Golden, templates: Templates | None = None) -> bool:
        """Whether the file changed."""
        golden = msgspec.structs.replace(golden, templates_digest=self._write_data(suite, templates))
        samples = [sample.with_short_results() for sample in golden.other_samples]
        samples_digest = self._write_data(suite, msgspec.to_builtins(samples), owner=golden.id)
        stages_digest = self._write_data(suite, msgspec.to_builtins(golden.stages), owner=golden.id)
        content = golden_format.render(golden, samples_digest, stages_digest).encode()
        path = self.path(suite, golden.id)
        if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content:
            return False
        self._release(path)
        write_atomically(path, content, durable=True)
        return True

    def write_carry_over(
        self, entries: Mapping[str, carry_format.CarriedGolden], templates: Mapping[str, Templates]
    ) -> Path:
        """One new file for all of them. No file that is there already is touched, so branches merge cleanly."""
        text = carry_format.render(entries, templates)
        path = self._folder / CARRY_FOLDER / f"{digest(text)}.json"
        write_atomically(path, text.encode(), durable=True)
        self._forget_carry_overs()
        return path

    def put(self, files: Mapping[str, bytes | None]) -> None:
        """Writes files as they are, in order. None deletes one."""
        for name, content in files.items():
            self._release(self._folder / name)
            if content is None:
                (self._folder / name).unlink(missing_ok=True)
            else:
                write_atomically(self._folder / name, content, durable=True)
        self._forget_carry_overs()

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._release(path)
            path.unlink(missing_ok=True)
        self._forget_carry_overs()

    def unused_data(self, suite: str) -> list[Path]:
        """The data files that no golden of the suite names."""
        files = (self._folder / suite / DATA_FOLDER).glob("*.json")
        unused = {path.stem: path for path in files if DIGEST.fullmatch(path.stem)}
        for golden in self.files(suite) if unused else ():
            for name in golden_format.data_files(golden.read_bytes()):
                unused.pop(name, None)
        return sorted(unused.values())

    def release(self, name: str, content: bytes) -> None:
        """Lets the sweep take this data file, or those which this version of a golden names, if they are unused."""
        named = golden_format.data_files(content) if name.endswith(SUFFIX) else [Path(name).stem]
        self._released.setdefault(name.partition("/")[0], set()).update(named)

    def _release(self, path: Path) -> None:
        self.release(path.relative_to(self._folder).as_posix(), path.read_bytes() if path.is_file() else b"")

    def _write_data(self, suite: str, data: Any, owner: str = "") -> str:
        """A file with an `owner` is never shared, so no branch can delete it from under another branch's golden."""
        if not data:
            return ""
        name, folder = digest(owner + canonical_json(data)), self._folder / suite / DATA_FOLDER
        if not (folder / f"{name}.json").is_file():
            if not (folder / ".gitattributes").is_file():
                write_atomically(folder / ".gitattributes", _FOLD_IN_REVIEWS)
            write_atomically(folder / f"{name}.json", (to_json(data, indent=1) + "\n").encode(), durable=True)
        return name

    def _sweep(self, suite: str, released: set[str]) -> None:
        folder = self._folder / suite
        data = folder / DATA_FOLDER
        unused = (path for path in self.unused_data(suite) if path.stem in released)
        for path in (*unused, *folder.glob(f"**/.*{TEMPORARY_SUFFIX}")):
            path.unlink(missing_ok=True)
        if data.is_dir() and os.listdir(data) == [".gitattributes"]:
            (data / ".gitattributes").unlink()
            data.rmdir()
        if folder.is_dir() and not os.listdir(folder):
            folder.rmdir()
