"""The history: how each case did in recent runs, in one SQLite file. It holds no prompt and no output."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from snapgold.errors import SnapgoldError
from snapgold.run import CaseResult, Run, Status, Verdict
from snapgold.store.files import locked, state_folder
from snapgold.suites.project import Project

MOST_RESULTS = 500_000
_VERSION = 1
_FILE = "history.sqlite"
_LOCK_SECONDS = 5
# A run's results are one compressed value: with a row for each, every `check` of a large suite would wait for them.
_TABLE = """
CREATE TABLE runs (
    id TEXT NOT NULL,
    provider_flag TEXT NOT NULL,
    started TEXT NOT NULL,
    verdict TEXT NOT NULL,
    revision TEXT NOT NULL,
    cases INTEGER NOT NULL,
    results BLOB NOT NULL,
    UNIQUE (id, provider_flag)
)
"""
_DROP_OLDEST = """
DELETE FROM runs WHERE rowid IN (
    SELECT rowid FROM (
        SELECT rowid, row_number() OVER newest AS age, sum(cases) OVER newest AS results FROM runs
        WINDOW newest AS (ORDER BY started DESC, rowid DESC)
    ) WHERE age > ? OR (age > 1 AND results > ?)
)
"""


class PastResult(msgspec.Struct, array_like=True, gc=False):
    """Stored by position, so a new field goes last and has a default."""

    name: str
    status: Status
    similarity: float | None
    flaky: bool
    # A checksum of the prompt, params, golden and tolerance: while it stays the same, the user changed none of them.
    baseline: int
    provider: str
    # As the server reported it.
    model: str
    meets_checks: bool | None
    screen_provider: str
    meets_checks_on_screen: bool | None


class PastRun(msgspec.Struct):
    id: str
    provider_flag: str
    started: str
    verdict: Verdict
    # The commit, where CI names one.
    revision: str
    results: list[PastResult]


class _Damaged(SnapgoldError):
    pass


def belongs_in_history(run: Run) -> bool:
    """Only a run that held the production model to the goldens says anything of a trend."""
    return run.command in ("check", "pytest") and not run.flags.offline


def record(project: Project, run: Run) -> str:
    """Adds the run, and returns a note if a damaged history had to be set aside for it."""
    if not project.settings.history_runs or not belongs_in_history(run):
        return ""
    results = [_past_result(case) for case in run.cases if case.status != "skipped"]
    if not results:
        return ""
    path = state_folder(project.state) / _FILE
    try:
        _add(path, run, results, project.settings.history_runs)
    except _Damaged:
        with locked(project.state, "history"):
            return _start_anew(path, run, results, project.settings.history_runs)
    return ""


def read_history(project: Project) -> tuple[list[PastRun], int]:
    """The runs, oldest first, and the number of those that are damaged and left out."""
    path = project.state / _FILE
    if not path.exists():
        return [], 0
    with _opened(path) as database:
        query = "SELECT id, provider_flag, started, verdict, revision, results FROM runs ORDER BY started, rowid"
        rows = database.execute(query).fetchall() if _has_table(database, path) else []
    runs = []
    for *head, packed in rows:
        try:
            run = PastRun(*msgspec.convert(head, tuple[str, str, str, Verdict, str]), _unpack(packed))
        except (_Damaged, msgspec.ValidationError):
            continue
        runs.append(run)
    return runs, len(rows) - len(runs)


def _past_result(case: CaseResult) -> PastResult:
    reply, screen, source = case.shown_reply, case.screen, case.source
    return PastResult(
        case.name,
        case.status,
        case.similarity,
        case.flaky,
        zlib.crc32(f"{case.prompt_hash} {source and source.params} {case.golden_digest} {case.tolerance}".encode()),
        source.provider if source else "",
        reply.model if reply else "",
        case.meets_checks,
        screen.provider if screen else "",
        screen.passed if screen else None,
    )


def _add(path: Path, run: Run, results: list[PastResult], most_runs: int) -> None:
    # A run with another model is a series of its own, as is one with another provider.
    key = (run.id, " ".join(run.flags.who_was_asked).removeprefix("--provider "))
    revision = os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA", "")
    with _opened(path) as database:
        if not _has_table(database, path):
            # Lets the file shrink. It must come before the first transaction.
            database.execute("PRAGMA auto_vacuum = FULL")
        database.execute("BEGIN IMMEDIATE")
        if not _has_table(database, path):
            database.execute(_TABLE)
            database.execute(f"PRAGMA user_version = {_VERSION}")
        # A resumed run keeps its id, and may have been given fewer cases.
        for (earlier,) in database.execute("SELECT results FROM runs WHERE id = ? AND provider_flag = ?", key):
            results = list({result.name: result for result in (*_unpack(earlier), *results)}.values())
        packed = zlib.compress(msgspec.json.encode(results), level=1)
        row = (*key, run.started, run.verdict, revision, len(results), packed)
        database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        database.execute(_DROP_OLDEST, (min(most_runs, MOST_RESULTS), MOST_RESULTS))
        database.execute("COMMIT")


def _start_anew(path: Path, run: Run, results: list[PastResult], most_runs: int) -> str:
    try:
        # Another run may have done so while this one waited.
        _add(path, run, results, most_runs)
    except _Damaged:
        aside = path.with_suffix(".damaged")
        try:
            path.replace(aside)
        except OSError as error:
            raise SnapgoldError(f"{path} is damaged and cannot be moved: {error.strerror}. Delete it.") from None
        _add(path, run, results, most_runs)
        return f"the history was damaged, so a new one was started; the old one is {aside}"
    return ""


def _unpack(packed: bytes) -> list[PastResult]:
    try:
        return msgspec.json.decode(zlib.decompress(packed), type=list[PastResult])
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        raise _Damaged(str(error)) from None


def _has_table(database: sqlite3.Connection, path: Path) -> bool:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > _VERSION:
        raise SnapgoldError(f"{path} has version {version}, and this snapgold reads {_VERSION}. Upgrade snapgold.")
    return bool(version)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)) as database:
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        # A busy, full or read-only database is whole, and must not be replaced.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise _Damaged(f"{path} is damaged ({error}). Delete it to start a new history.") from None
        raise SnapgoldError(f"cannot use {path}: {error}.") from None
