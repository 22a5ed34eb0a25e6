"""The goldens folder: one file a case, and beside them the extra samples and approved templates."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from snapgold.errors import Place, PlacedError
from snapgold.records import Golden, Output, Templates
from snapgold.store import golden_format
from snapgold.store.files import TEMPORARY_SUFFIX, file_stem, locked, read_quickly, write_atomically
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import shown
from snapgold.text import canonical_json, digest, to_json

SUFFIX = ".golden"
# Its files are named after their content. One is written before the golden that names it, so a golden is always whole.
DATA_FOLDER = "_data"

_DIGEST = re.compile(r"[0-9a-f]{16}")
_FOLD_IN_REVIEWS = b"*.json linguist-generated=true -diff\n"
_Data = TypeVar("_Data")


class GoldenStore:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.goldens
        self._prefix = f"{self._folder}{os.sep}"
        self._shown_prefix = shown(self._folder, project.root)
        self._touched: set[str] = set()

    def path(self, suite: str, case_id: str) -> Path:
        return self._folder / suite / f"{file_stem(case_id)}{SUFFIX}"

    def files(self, suite: str) -> list[Path]:
        return sorted((self._folder / suite).glob(f"*{SUFFIX}"))

    def suites(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob("*") if path.is_dir())

    def read(self, suite: str, case_id: str) -> Golden | None:
        name = f"{suite}/{file_stem(case_id)}{SUFFIX}"
        try:
            content = read_quickly(self._prefix + name)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise PlacedError(
                Place(f"{self._shown_prefix}/{name}"), f"cannot read this golden: {error.strerror}."
            ) from None
        golden, samples_digest = golden_format.parse(content, f"{self._shown_prefix}/{name}")
        if samples_digest and (samples := self._read_data(suite, samples_digest, tuple[Output, ...])):
            return msgspec.structs.replace(golden, other_samples=samples)
        return golden

    def count_with_samples(self, suite: str) -> int:
        return sum(golden_format.has_samples(path.read_bytes()) for path in self.files(suite))

    def templates(self, suite: str, templates_digest: str) -> Templates | None:
        return self._read_data(suite, templates_digest, Templates)

    def _read_data(self, suite: str, name: str, kind: type[_Data]) -> _Data | None:
        path = self._folder / suite / DATA_FOLDER / f"{name}.json"
        if not (_DIGEST.fullmatch(name) and path.is_file()):
            return None
        try:
            return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind)
        except (msgspec.DecodeError, ValueError, OSError, RecursionError) as error:
            place = Place(shown(path, self._project.root))
            raise PlacedError(
                place, f"this file is damaged ({error}). Restore it from git, or delete it and run: snapgold update"
            ) from None

    @contextmanager
    def writing(self, sweep: bool = True) -> Iterator[None]:
        """`write` and `delete` go inside this. The sweep at its end removes the data files that no golden names."""
        with locked(self._project.state, "goldens"):
            yield
            while sweep and self._touched:
                self._sweep(self._touched.pop())

    def sweep_up(self) -> None:
        """Makes up for the sweeps that `writing` was told to leave out."""
        with self.writing():
            pass

    def write(self, suite: str, golden: Golden, templates: Templates | None = None) -> bool:
        """Whether the file changed."""
        self._touched.add(suite)
        golden = msgspec.structs.replace(golden, templates_digest=self._write_data(suite, templates))
        samples = [sample.with_short_results() for sample in golden.other_samples]
        samples_digest = self._write_data(suite, msgspec.to_builtins(samples))
        content = golden_format.render(golden, samples_digest).encode()
        path = self.path(suite, golden.id)
        if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content:
            return False
        write_atomically(path, content, durable=True)
        return True

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._touched.add(path.parent.name)
            path.unlink(missing_ok=True)

    def _write_data(self, suite: str, data: Any) -> str:
        if not data:
            return ""
        name, folder = digest(canonical_json(data)), self._folder / suite / DATA_FOLDER
        if not (folder / f"{name}.json").is_file():
            if not (folder / ".gitattributes").is_file():
                write_atomically(folder / ".gitattributes", _FOLD_IN_REVIEWS)
            write_atomically(folder / f"{name}.json", (to_json(data, indent=1) + "\n").encode(), durable=True)
        return name

    def _sweep(self, suite: str) -> None:
        folder = self._folder / suite
        data = folder / DATA_FOLDER
        unused = {path.stem: path for path in data.glob("*.json") if _DIGEST.fullmatch(path.stem)}
        for golden in self.files(suite):
            if not unused:
                break
            for name in golden_format.data_files(golden.read_bytes()):
                unused.pop(name, None)
        for path in (*unused.values(), *folder.glob(f"**/.*{TEMPORARY_SUFFIX}")):
            path.unlink(missing_ok=True)
        if data.is_dir() and os.listdir(data) == [".gitattributes"]:
            (data / ".gitattributes").unlink()
            data.rmdir()
        if folder.is_dir() and not os.listdir(folder):
            folder.rmdir()
