"""Puts a golden together from its file, its samples and its carry-overs, wherever those files are kept."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TypeVar

import msgspec

from snapgold.errors import Place, PlacedError
from snapgold.records import ApprovedPrompt, Golden, Output, StageRecord, Templates
from snapgold.store import carry_format, golden_format
from snapgold.suites.case_ids import file_stem

SUFFIX = ".golden"
# In each suite's folder. Its files are named after their content, and are written before the golden that names them.
DATA_FOLDER = "_data"
# Beside the suites' folders.
CARRY_FOLDER = "_carried"
DIGEST = re.compile(r"[0-9a-f]{16}")
_NAMED_BY_CONTENT = re.compile(rf"(?:{CARRY_FOLDER}|[^/]+/{DATA_FOLDER})/{DIGEST.pattern}\.json")

_Data = TypeVar("_Data")


def is_named_by_content(name: str) -> bool:
    """Whether it is a file of samples, templates or carry-overs. Such a file is never edited."""
    return bool(_NAMED_BY_CONTENT.fullmatch(name))


class GoldenReader(ABC):
    """Files are named by their path within the goldens folder. `shown_as` is how errors name that folder."""

    def __init__(self, shown_as: str) -> None:
        self._shown_as = shown_as

    @abstractmethod
    def content(self, name: str) -> bytes | None:
        """None if there is no such file."""

    @abstractmethod
    def names(self, pattern: str) -> Iterable[str]:
        """The files that match a glob such as `*/*.golden`."""

    def shown(self, name: str) -> str:
        return f"{self._shown_as}/{name}"

    def read(self, suite: str, case_id: str) -> Golden | None:
        return self._read(suite, f"{suite}/{file_stem(case_id)}{SUFFIX}")

    def read_all(self) -> Iterator[tuple[str, Golden]]:
        """Each golden with its suite."""
        for name in sorted(self.names(f"*/*{SUFFIX}")):
            suite = name.partition("/")[0]
            if golden := self._read(suite, name):
                yield suite, golden

    def templates(self, suite: str, digest: str) -> Templates | None:
        carried = (file.templates[digest] for file in self.carry_files.values() if digest in file.templates)
        return next(carried, None) or self._read_data(suite, digest, Templates)

    @cached_property
    def carry_files(self) -> dict[str, carry_format.CarryFile]:
        return {
            name: carry_format.parse(self.content(name) or b"", self.shown(name))
            for name in sorted(self.names(f"{CARRY_FOLDER}/*.json"))
            if is_named_by_content(name)
        }

    @cached_property
    def _carry_overs(self) -> dict[tuple[str, str], list[ApprovedPrompt]]:
        """By a case's name and the digest of the golden that they hold for."""
        found: dict[tuple[str, str], list[ApprovedPrompt]] = {}
        for file in self.carry_files.values():
            for name, entry in file.goldens.items():
                found.setdefault((name, entry.golden), []).append(entry.prompt)
        return found

    def _forget_carry_overs(self) -> None:
        for cached in ("carry_files", "_carry_overs"):
            vars(self).pop(cached, None)

    def _read(self, suite: str, name: str) -> Golden | None:
        if (content := self.content(name)) is None:
            return None
        golden, header = golden_format.parse(content, self.shown(name))
        if header.stages and (stages := self._read_data(suite, header.stages, tuple[StageRecord, ...])):
            golden = msgspec.structs.replace(golden, stages=stages)
        if header.other_samples:
            samples = self._read_data(suite, header.other_samples, tuple[Output, ...]) or ()
            golden = msgspec.structs.replace(golden, other_samples=samples, samples_are_lost=not samples)
        if self._carry_overs and (prompts := self._carry_overs.get((f"{suite}/{golden.id}", golden.digest))):
            golden = msgspec.structs.replace(golden, carried_to=tuple(prompts))
        return golden

    def _read_data(self, suite: str, digest: str, kind: type[_Data]) -> _Data | None:
        name = f"{suite}/{DATA_FOLDER}/{digest}.json"
        if not DIGEST.fullmatch(digest) or (content := self.content(name)) is None:
            return None
        try:
            return msgspec.json.decode(content.decode("utf-8-sig"), type=kind)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            self._damaged(name, error)
            return None

    def _damaged(self, name: str, error: Exception) -> None:
        raise PlacedError(
            Place(self.shown(name)),
            f"this file is damaged ({error}). After a merge, run: snapgold resolve. Otherwise restore it from git, "
            "or delete it and run: snapgold update",
        ) from None


class PastGoldens(GoldenReader):
    """The goldens folder as a git revision has it."""

    def __init__(self, files: Mapping[str, bytes], shown_as: str) -> None:
        super().__init__(shown_as)
        self._files = files

    def content(self, name: str) -> bytes | None:
        return self._files.get(name)

    def names(self, pattern: str) -> Iterable[str]:
        return (name for name in self._files if name.count("/") == pattern.count("/") and fnmatchcase(name, pattern))

    def _damaged(self, name: str, error: Exception) -> None:
        """The past cannot be mended, so its golden is read without that file."""
