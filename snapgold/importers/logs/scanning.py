"""Reads logs from end to end, and counts what it finds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from snapgold import limits
from snapgold.errors import LimitError, Place, SnapgoldError, suggest
from snapgold.importers.logs import rows
from snapgold.importers.logs.calls import LoggedCall, LoggedReply, Skipped, unpacked
from snapgold.importers.logs.examples import Example
from snapgold.importers.logs.formats import FORMATS, LogFormat, events, plain, rows_in
from snapgold.importers.logs.outputs import read_output
from snapgold.importers.logs.shortlist import Shortlist
from snapgold.importers.source_files import JSON
from snapgold.suites.readers.text_file import shown
from snapgold.text import count, one_line

_ROWS_SNIFFED = 20
# What reading a row raises when a field has another type than its format gives it.
_MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError, SnapgoldError)

# Is told the bytes read so far, and the bytes in all.
ScanProgress = Callable[[int, int], None]


@dataclass
class Scan:
    # Calls by the title of their format, and skipped rows by reason.
    calls: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    # Where the first row that was skipped for each reason is.
    first_skipped: dict[str, Place] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)

    def skip(self, reason: str, file: str, line: int) -> None:
        self.skipped[reason] += 1
        if line and reason not in self.first_skipped:
            self.first_skipped[reason] = Place(file, line)

    def skipped_lines(self) -> list[str]:
        lines = []
        for reason, number in self.skipped.most_common():
            place = self.first_skipped.get(reason)
            where = f" ({'first ' * (number > 1)}at {place})" if place else ""
            lines.append(one_line(f"skipped {count(number, 'row')}: {reason}{where}"))
        return lines


def log_files(sources: Sequence[Path]) -> list[Path]:
    """A folder stands for the logs in it and below it."""
    files = []
    for source in sources:
        inside = (path for path in source.rglob("[!.]*") if path.suffix.lower() in rows.SUFFIXES and path.is_file())
        files += sorted(inside) if source.is_dir() else [source]
    return files


def is_log(path: Path, plain_rows: bool = False) -> bool:
    """By its first rows. A list of cases can look much like a log, but has rules, or inputs that are only text.

    With `plain_rows`, such inputs count as a log too. Other tools' suites are never tables, nor gzipped.
    """
    if not path.is_file() or path.suffix.lower() not in rows.SUFFIXES:
        return False
    if path.suffix.lower() not in JSON:
        return True
    try:
        first = list(islice(_rows([path], path.parent, lambda done, total: None), _ROWS_SNIFFED))
    except LimitError:
        return True
    except SnapgoldError:
        return False
    objects = [row for _, _, row in first if isinstance(row, dict)]
    looks_logged = any(_looks_logged(row) or (plain_rows and plain.matches(row)) for row in objects)
    return looks_logged and not any(row.keys() & {"checks", "assert"} for row in objects)


def _looks_logged(row: dict[str, Any]) -> bool:
    with suppress(*_MISSHAPEN):
        found = next(each for each in (*FORMATS.values(), None) if each is None or each.matches(row))
        match unpacked(row.get("request") or row.get("input") or row.get("inputs")):
            case [{"role": _}, *_] | {"messages": _}:
                return True
        return found not in (None, plain)
    return False


def scan(files: list[Path], root: Path, only: str | None, sample: int, progress: ScanProgress) -> Scan:
    """`only` names the one format to read."""
    if sum(path.stat().st_size for path in files) > limits.LOG_BYTES:
        raise rows.too_large(shown(files[0], root) if len(files) == 1 else "the sum of these logs")
    if only and only not in FORMATS:
        raise SnapgoldError(f"no log format is called `{only}`. {suggest(only, FORMATS)}")
    formats = [FORMATS[only]] if only else list(FORMATS.values())
    found, shortlist, answers = Scan(), Shortlist(sample), 0
    for file, line, row in _rows(files, root, progress):
        try:
            title, call = _read(row, formats)
            if isinstance(call, LoggedReply):
                answers += 1
            else:
                shortlist.offer(call)
                found.calls[title] += 1
        except Skipped as reason:
            found.skip(str(reason), file, line)
        except _MISSHAPEN:
            found.skip("a field has an unexpected type", file, line)
    found.examples = shortlist.examples()
    if answers and any(example.id for example in found.examples):
        _add_answers(found.examples, _rows(files, root, progress), formats)
    elif answers:
        found.skipped["the output of a batch has no prompt, so import its input file with it"] = answers
    return found


def _rows(files: list[Path], root: Path, progress: ScanProgress) -> Iterator[tuple[str, int, Any]]:
    """Each with its file and line."""
    total, done = sum(path.stat().st_size for path in files), 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(done, total)

    names = {path: shown(path, root) for path in files}
    items = ((name, line, item) for path, name in names.items() for line, item in rows.read_rows(path, name, advance))
    return events.joined((name, line, row) for name, line, item in items for row in rows_in(item))


def _read(row: Any, formats: list[LogFormat]) -> tuple[str, LoggedCall | LoggedReply]:
    if isinstance(row, dict):
        for each in formats:
            if each.matches(row):
                return each.TITLE, each.read(row)
    raise Skipped(str(row) if isinstance(row, Skipped) else "in no format that is known")


def _add_answers(examples: list[Example], all_rows: Iterator[tuple[str, int, Any]], formats: list[LogFormat]) -> None:
    """In a second pass, since answers come in any order and there may be too many to remember."""
    by_id = {example.id: example for example in examples}
    for _, _, row in all_rows:
        with suppress(Skipped, *_MISSHAPEN):
            _, answer = _read(row, formats)
            if isinstance(answer, LoggedReply) and answer.id in by_id:
                by_id[answer.id].output = read_output(answer.reply)
