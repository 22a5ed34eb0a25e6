"""The history as terminal lines, with a sparkline for each case."""

from collections.abc import Iterator, Sequence

from click import style

from snapgold.engine.trends import History, Point, Trend
from snapgold.reports.history import wording
from snapgold.reports.terminal.results import STATUS_COLOURS, label, paragraphs
from snapgold.text import one_line

BARS = "▁▂▃▄▅▆▇█"
ASCII_BARS = "_,-~=+*#"
_LETTERS = {"pass": ".", "flaky": "r"}
_COLOURS = {**STATUS_COLOURS, "flaky": "yellow"}
_MOST_ROWS = 20
_MOST_RUNS = 20
_WIDEST_NAME = 40


def history_lines(history: History, verbose: bool = False, bars: str = BARS) -> list[str]:
    if not history.runs:
        return ["There is no history yet. Each live run adds to it: snapgold check"]
    most = None if verbose else _MOST_ROWS
    began = [
        line
        for (run, how), trends in wording.onsets(history).items()
        for line in (f"{run}: {wording.names(trends, None if verbose else 2)}", f"  {how}")
    ]
    flaky = [f"{trend.label}  {wording.flakiness(trend)}" for trend in history.flakiest]
    disagreeing = [f"{trend.label}  {wording.disagreement(trend)}" for trend in history.disagreeing]
    return paragraphs(
        [style(one_line(wording.span(history)), bold=True)],
        _table(history.trends, most, bars),
        _each_run(history.trends[0], most) if len(history.trends) == 1 else [],
        _section("Red since", began, most),
        _section("Flakiest", flaky, most),
        _section("Screen and production disagreed", disagreeing, most),
    )


def _left_out(number: int) -> list[str]:
    return [style(f"... and {number:,} more (--verbose lists all)", dim=True)] if number else []


def _section(title: str, lines: Sequence[str], most: int | None) -> list[str]:
    listed = [f"  {one_line(line)}" for line in lines[:most]]
    return [style(title, bold=True), *listed, *_left_out(len(lines) - len(listed))] if lines else []


def _table(trends: Sequence[Trend], most: int | None, bars: str) -> Iterator[str]:
    listed = trends[:most]
    name_width = min(_WIDEST_NAME, max(4, *(len(one_line(trend.label)) for trend in listed)))
    width = min(_MOST_RUNS, max(10, *(len(trend.points) for trend in listed)))
    yield style(f"{'case':<{name_width}}  {'similarity':<{width}}  {'status':<{width}}  last", bold=True)
    for trend in listed:
        points = trend.points[-width:]
        padding = " " * (width - len(points))
        sparkline = "".join(_coloured(_bar(point, bars), point) for point in points)
        letters = "".join(_coloured(_letter(wording.status(point)), point) for point in points)
        last = f"{_coloured(wording.status(points[-1]).ljust(5), points[-1])} {wording.similarity(points[-1])}"
        name = one_line(trend.label)
        if len(name) > name_width:
            yield name
            name = ""
        yield f"{name:<{name_width}}  {padding}{sparkline}  {padding}{letters}  {last}".rstrip()
    yield from _left_out(len(trends) - len(listed))
    shown = {wording.status(point) for trend in listed for point in trend.points[-width:]}
    key = ", ".join(f"{_letter(status)} {status}" for status in sorted(shown))
    yield style(f"Oldest run first. Similarity: {bars[0]} 0 to {bars[-1]} 1. Status: {key}", dim=True)


def _bar(point: Point, bars: str) -> str:
    """Only an unchanged output gets the full bar."""
    similarity = point.result.similarity
    return " " if similarity is None else bars[int(min(1, max(0, similarity)) * (len(bars) - 1))]


def _letter(status: str) -> str:
    return _LETTERS.get(status) or status[0].upper()


def _coloured(text: str, point: Point) -> str:
    return style(text, fg=_COLOURS.get(wording.status(point)))


def _each_run(trend: Trend, most: int | None) -> Iterator[str]:
    listed = trend.points[::-1][:most]
    for point in listed:
        status, model = wording.status(point), point.result.model or point.result.provider
        details = f"{wording.similarity(point):<4}  {wording.run_name(point.run)}  {model}"
        yield f"{label(status, _COLOURS.get(status))} {one_line(details)}"
    yield from _left_out(len(trend.points) - len(listed))
