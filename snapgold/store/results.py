"""The journal of results, kept in `.snapgold/` so that approval stores what was seen and no paid reply is lost."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from snapgold.records import Templates
from snapgold.run import CaseResult, Command, Flags
from snapgold.store.earlier_reports import complete_case
from snapgold.store.files import append_quickly, cannot_write, locked, state_folder, write_atomically
from snapgold.suites.case_ids import file_stem
from snapgold.suites.project import Project


class Saved(msgspec.Struct, omit_defaults=True):
    """One line of a suite's results file. A case's last whole line counts."""

    run_id: str
    command: Command
    result: CaseResult
    # The flags that it was judged under.
    provider_flag: str | None = None
    tolerance_flag: float | Literal["auto"] | None = None
    # Its run was stopped or had errors, so `--resume` may use its replies.
    resumable: bool = False
    model_flag: str | None = None
    # Of a pytest result, whose settings are in the test's code: how many samples a golden of it needs.
    samples_wanted: int = 0

    @property
    def flags(self) -> Flags:
        return Flags(provider=self.provider_flag, model=self.model_flag)


_QUESTIONS = "questions"
# Older replies could be those of a model that has changed since.
_QUESTIONS_LAST_SECONDS = 86_400
_ENCODER = msgspec.json.Encoder()
_DECODER = msgspec.json.Decoder(Saved)


class ResultStore:
    def __init__(self, project: Project, question: str = "") -> None:
        """With a `question`, it holds the replies to that one `blame`, `coverage` or `matrix`, apart from the rest."""
        self._state = project.state
        self._folder = project.state / _QUESTIONS / question if question else project.state / "results"

    def _path(self, suite: str) -> Path:
        return self._folder / f"{file_stem(suite)}.jsonl"

    def read(self, suite: str) -> dict[str, Saved]:
        """By case id."""
        return {saved.result.id: saved for saved in _whole_lines(self._path(suite))}

    def read_all(self) -> list[Saved]:
        return list({saved.result.name: saved for saved in self.lines()}.values())

    def lines(self) -> Iterator[Saved]:
        return (saved for path in sorted(self._folder.glob("*.jsonl")) for saved in _whole_lines(path))

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def append(self, saved: Saved) -> None:
        path = self._path(saved.result.suite)
        # The first newline closes a line that a crash left open.
        line = b"\n" + _ENCODER.encode(saved) + b"\n"
        try:
            try:
                append_quickly(path, line)
            except FileNotFoundError:
                state_folder(self._state)
                self._folder.mkdir(parents=True, exist_ok=True)
                append_quickly(path, line)
        except OSError as error:
            raise cannot_write(path, error) from None

    def replace(self, suite: str, entries: Iterable[Saved]) -> None:
        """For a run that answered every case of the suite."""
        state_folder(self._state)
        write_atomically(self._path(suite), (_ENCODER.encode(saved) + b"\n" for saved in entries))

    def merge(
        self, suite: str, entries: Iterable[Saved] = (), drop: Callable[[Saved], bool] | None = None
    ) -> list[Saved]:
        """Returns those that were dropped."""
        with locked(self._state, "results"):
            kept = self.read(suite) | {saved.result.id: saved for saved in entries}
            dropped = [kept.pop(case_id) for case_id, saved in list(kept.items()) if drop and drop(saved)]
            self.replace(suite, kept.values())
        return dropped

    def keep_templates(self, templates: Mapping[str, Templates]) -> None:
        for name, texts in templates.items():
            write_atomically(
                state_folder(self._state) / "templates" / f"{file_stem(name)}.json", _ENCODER.encode(texts)
            )

    def templates(self, name: str) -> Templates | None:
        try:
            return msgspec.json.decode(
                (self._state / "templates" / f"{file_stem(name)}.json").read_bytes(), type=Templates
            )
        except (OSError, msgspec.DecodeError):
            return None


def drop_old_questions(project: Project) -> None:
    for path in (project.state / _QUESTIONS).glob("*/*.jsonl"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _QUESTIONS_LAST_SECONDS:
                path.unlink()
                path.parent.rmdir()


def _whole_lines(path: Path) -> Iterator[Saved]:
    if not path.is_file():
        return
    with path.open("rb") as file:
        for line in file:
            try:
                saved = _DECODER.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
            complete_case(saved.result)
            yield saved
