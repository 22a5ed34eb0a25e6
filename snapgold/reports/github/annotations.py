"""A run as GitHub Actions annotations, each on its case's line."""

from collections.abc import Callable, Iterator, Sequence

from snapgold.engine.judging.gate import gates
from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_line, set_apart, unclear_line
from snapgold.reports.github.actions_log import defuse
from snapgold.reports.tally import standing
from snapgold.run import CaseResult, Run
from snapgold.text import count, one_line, shorten

# GitHub shows ten of each level in a step, and cuts a message at 4,096 characters.
_MOST_OF_A_LEVEL = 10
_MOST_REASONS = 8
_REASON_WIDTH = 400

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(run: Run, locate: Callable[[str], str]) -> Iterator[str]:
    """What turns the run red is an error, and the rest a warning. `locate` respells a path from the project's root."""
    by_rate = run.flags.max_drop is not None
    levels: dict[str, list[CaseResult]] = {"error": [], "warning": []}
    one_by_one, as_before = set_apart(wording.notable(run))
    lead = _of_the_run(run, as_before)
    for case in one_by_one:
        if case.status != "known" or case.behaviour:
            levels["error" if gates(case, by_rate) else "warning"].append(case)
    for level, cases in levels.items():
        room = _MOST_OF_A_LEVEL
        if lead and (level == "error") == (run.verdict == "fail"):
            yield _command(level, lead, title="snapgold")
            room -= 1
        listed = cases if len(cases) <= room else cases[: room - 1]
        for case in listed:
            place = {"file": locate(case.file), "line": str(case.line or 1)} if case.file else {}
            title = shorten(f"{standing(run, case)}: {case.name}", 200)
            yield _command(level, wording.why(case) or case.notes, **place, title=title)
        if more := len(cases) - len(listed):
            yield _command(level, [f"and {count(more, 'more case')}: see the summary"], title="snapgold")


def _of_the_run(run: Run, as_before: Sequence[CaseResult]) -> list[str]:
    """One annotation, which also stands for all the cases that behave as before."""
    names = f"as before: {wording.some_names(as_before)}" if as_before else ""
    return list(filter(None, [behaviour_line(run), unclear_line(run), *run.reasons, names]))


def _command(level: str, lines: Sequence[str], **properties: str) -> str:
    message = "\n".join(shorten(defuse(one_line(line)), _REASON_WIDTH) for line in lines[:_MOST_REASONS])
    written = ",".join(f"{key}={defuse(one_line(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {written}::{message.translate(_IN_MESSAGE)}"
