"""Saved runs: the JSON report, and the copy of the last one in `.snapgold/`."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from snapgold.errors import LimitError, Place, PlacedError, SnapgoldError
from snapgold.run import REPORT_VERSION, CaseResult, Cause, Run
from snapgold.scoring.shape import check_nesting
from snapgold.store.earlier_reports import complete_run
from snapgold.store.files import state_folder, write_atomically
from snapgold.store.history import record
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import read_text

_LAST_RUN = "last-run.json"
_ENCODER = msgspec.json.Encoder()


class _Version(msgspec.Struct):
    version: int


def report_lines(run: Run) -> Iterator[bytes]:
    """The JSON report in pieces. Each case has a line of its own, so a file that is cut short keeps its whole ones."""
    head = {"version": REPORT_VERSION, "verdict": run.verdict, "reasons": run.reasons, "summary": run.summary}
    head |= {key: value for key, value in msgspec.structs.asdict(run).items() if key != "cases"}
    yield _ENCODER.encode(head)[:-1] + b',"cases":[\n'
    last = len(run.cases) - 1
    for index, case in enumerate(run.cases):
        yield _ENCODER.encode(case) + (b"\n" if index == last else b",\n")
    yield b"]}\n"


def read_run(path: Path) -> Run:
    """A `--json` report. It may come from anywhere, so it is checked before anything relies on it."""
    text, place = read_text(path, Path.cwd()), Place(str(path))
    try:
        if (version := msgspec.json.decode(text, type=_Version).version) != REPORT_VERSION:
            raise PlacedError(
                place, f"this report has version {version}, and this snapgold reads {REPORT_VERSION}. Upgrade snapgold."
            )
        run = msgspec.json.decode(text, type=Run)
        if run.pass_rate and run.pass_rate.answered <= 0:
            raise ValueError("its pass rate is of no cases")
        for case in run.cases:
            _check_case(case)
    except (msgspec.DecodeError, RecursionError, LimitError, ValueError) as error:
        raise PlacedError(
            place, f"this is not a whole snapgold report ({error}). Save one with: snapgold check --json FILE"
        ) from None
    return complete_run(run)


def _check_case(case: CaseResult) -> None:
    if case.replies and not 0 <= case.set_aside <= case.shown < len(case.replies):
        raise ValueError(f"{case.name} shows a reply that it does not have")
    if any(abs(score or 0) > 1 for score in (case.similarity, case.tolerance, *(case.usual_range or ()))):
        raise ValueError(f"{case.name} has a similarity past 1")
    outputs = filter(None, (case.golden, *case.golden_samples, *(reply.output for reply in case.replies)))
    calls = [call for output in outputs for call in output.all_calls]
    if case.request:
        calls += [call for message in case.request.messages for call in message.tool_calls]
    for value in (
        *(part for call in calls for part in (call.arguments, call.result)),
        case.source and case.source.params,
    ):
        check_nesting(value)


def save_last_run(project: Project, run: Run) -> None:
    """Also adds it to the history, whose troubles only ever become a note."""
    try:
        note = record(project, run)
    except SnapgoldError as error:
        note = f"the run was not added to the history: {error}"
    if note:
        run.notes.append(note)
    write_atomically(state_folder(project.state) / _LAST_RUN, report_lines(run))


def last_run(project: Project) -> Run:
    path = project.state / _LAST_RUN
    lines = path.read_bytes().split(b"\n") if path.is_file() else [b""]
    try:
        run = msgspec.json.decode(lines[0] + b"]}", type=Run)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise SnapgoldError("there is no last run. Make one with: snapgold check") from None
    decoder = msgspec.json.Decoder(CaseResult)
    for line in lines[1:]:
        if line == b"]}":
            return complete_run(run)
        try:
            run.cases.append(decoder.decode(line.removesuffix(b",")))
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue
    run.unfinished, run.verdict = True, "fail" if run.verdict == "fail" else "error"
    complete_run(run)
    run.reasons.append("the saved run is cut short, so some cases are missing")
    run.causes += (Cause("error"),)
    return run
