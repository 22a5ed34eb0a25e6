"""The rows of a log file, one at a time. JSON Lines of any size takes little memory; other forms are read whole."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BufferedReader, FileIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from snapgold import limits
from snapgold.errors import LimitError, Problems, SnapgoldError
from snapgold.importers.logs.calls import Skipped
from snapgold.suites.readers.json_file import json_items
from snapgold.suites.readers.table_file import table_rows
from snapgold.suites.readers.text_file import decoded
from snapgold.text import map_strings, well_formed
from snapgold.typed import plain

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".log", ".gz")
_GZIP_START = b"\x1f\x8b"
_OTHER_STARTS = {b"PAR1": "a Parquet file", b"PK\x03\x04": "a zip file or a workbook", b"\x28\xb5\x2f\xfd": "zstd"}
_COLUMNS = {"input", "inputs", "messages", "prompt", "request", "output", "outputs", "response", "model", "run_type"}
_LINES_SNIFFED = 5
_BUFFER = 2**20
_PROGRESS_STEP = 4 * 2**20
_decode = msgspec.json.Decoder().decode

# Is told how many more bytes of the file have been read.
Advance = Callable[[int], None]


def read_rows(path: Path, name: str, advance: Advance) -> Iterator[tuple[int, Any]]:
    """Each with the number of its line. A row that cannot be read comes as a `Skipped`."""
    try:
        with BufferedReader(FileIO(path), _BUFFER) as file:
            lines = _lines(file, name, advance)
            first = list(islice(lines, _LINES_SNIFFED))
            if any(line[:1] in b"{[\xef" and _is_row(line) for line in first):
                yield from _json_lines(chain(first, lines))
            else:
                yield from _whole(chain(first, lines), name)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise SnapgoldError(f"{name} is not a whole gzip file. Export it again.") from None
    except OSError as error:
        raise SnapgoldError(f"cannot read {name}: {error.strerror}.") from None


def too_large(name: str) -> LimitError:
    return LimitError(f"{name} is past the log size limit of {limits.LOG_BYTES >> 30} GB. Import a shorter period.")


def _too_large_at_once(name: str) -> LimitError:
    return LimitError(
        f"{name} is past the limit of {limits.LOG_ROW_BYTES >> 20} MB for one row, or for a log that is not JSON "
        "Lines. Export it as JSON Lines, with one call on each line."
    )


def _lines(file: "BufferedReader[FileIO]", name: str, advance: Advance) -> Iterator[bytes]:
    start = file.peek(4)[:4]
    if start in _OTHER_STARTS:
        raise SnapgoldError(f"{name} is {_OTHER_STARTS[start]}. Save the log as JSON Lines, plain or gzipped.")
    stream = BufferedReader(gzip.GzipFile(fileobj=file), _BUFFER) if start.startswith(_GZIP_START) else file
    size = reported = position = 0
    while line := stream.readline(limits.LOG_ROW_BYTES):
        size += len(line)
        if size - reported > _PROGRESS_STEP:
            if len(line) == limits.LOG_ROW_BYTES:
                raise _too_large_at_once(name)
            if _unzips_past_the_limit(file, size):
                raise too_large(name)
            advance(file.tell() - position)
            reported, position = size, file.tell()
        yield line
    advance(file.tell() - position)


def _unzips_past_the_limit(file: "BufferedReader[FileIO]", size: int) -> bool:
    """Judged by the start of the file where that leaves no doubt, so that nobody waits for a refusal."""
    expected = size * os.fstat(file.fileno()).st_size / file.tell()
    return size > limits.LOG_BYTES or (size > limits.LOG_ROW_BYTES and expected > 1.25 * limits.LOG_BYTES)


def _is_row(line: bytes) -> bool:
    row = _mended(line)
    return bool(row) and isinstance(row, dict | list)


def _json_lines(lines: Iterable[bytes]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        try:
            yield number, _decode(line)
        except (ValueError, RecursionError):
            if line.strip(b"[], \t\r\n"):
                yield number, _mended(line)


def _mended(line: bytes) -> Any:
    """Takes what Python's own `json` writes, such as NaN, and the brackets and commas of a list with an item a line."""
    try:
        text = line.decode("utf-8-sig").strip().removesuffix(",")
    except UnicodeDecodeError:
        return Skipped("not UTF-8")
    for candidate in (text, text.removeprefix("["), text.removesuffix("]")):
        with suppress(ValueError, RecursionError):
            return map_strings(json.loads(candidate, parse_constant=lambda _: None), well_formed)
    return Skipped("not valid JSON")


def _is_known_column(name: str) -> bool:
    return name.lower() in _COLUMNS or name == "attributes.llm.input_messages"


def _whole(lines: Iterable[bytes], name: str) -> Iterator[tuple[int, Any]]:
    content = bytearray()
    for line in lines:
        content += line
        if len(content) > limits.LOG_ROW_BYTES:
            raise _too_large_at_once(name)
    text = decoded(bytes(content), name)
    if not name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        yield from ((place.line, plain(item)) for place, item in json_items(text, name))
        return
    problems = Problems()
    yield from ((place.line, row) for place, row in table_rows(text, name, problems, _is_known_column))
    yield from [(0, Skipped("its cells do not fit the header"))] * len(problems)
