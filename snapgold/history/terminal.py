"""The history as terminal lines, with a sparkline for each case."""

from collections.abc import Iterator, Sequence

from click import style

from snapgold.history import phrases
from snapgold.history.trends import History, Point, Trend
from snapgold.reports.terminal.results import STATUS_COLOURS, label, more_lines, paragraphs
from snapgold.text import one_line

BARS = "▁▂▃▄▅▆▇█"
ASCII_BARS = "_,-~=+*#"
_LETTERS = {"pass": ".", "flaky": "r"}
_COLOURS = {**STATUS_COLOURS, "flaky": "yellow"}
_MOST_ROWS = 20
_MOST_RUNS = 20
_MOST_STREAKS = 10
_WIDEST_NAME = 40


def history_lines(history: History, verbose: bool = False, bars: str = BARS) -> list[str]:
    if not history.runs:
        return ["There is no history yet. Each live run adds to it: snapgold check"]
    most = None if verbose else _MOST_ROWS
    flaky = [f"{trend.label}  {phrases.flakiness(trend)}" for trend in history.flakiest]
    disagreeing = [f"{trend.label}  {phrases.disagreement(trend)}" for trend in history.disagreeing]
    return paragraphs(
        [style(one_line(phrases.span(history)), bold=True)],
        _table(history, most, bars),
        _each_run(history.trends[0], most) if len(history.trends) == 1 else [],
        _streaks("Red since", phrases.onsets(history), most),
        _streaks("Red before", phrases.incidents(history), most),
        _section("Flakiest", flaky, most),
        _section("Screen and production disagreed", disagreeing, most),
    )


def _section(title: str, lines: Sequence[str], most: int | None) -> list[str]:
    listed = [f"  {one_line(line)}" for line in lines[:most]]
    return [style(title, bold=True), *listed, *more_lines(len(lines) - len(listed), "")] if lines else []


def _streaks(title: str, told: phrases.StreakGroups, most: int | None) -> list[str]:
    listed = list(told.items())[: most and _MOST_STREAKS]
    lines = []
    for (run, *details), trends in listed:
        lines += [f"{run}: {phrases.names(trends, most and 2)}", *(f"  {line}" for line in details)]
    return [*_section(title, lines, None), *more_lines(len(told) - len(listed), "")]


def _table(history: History, most: int | None, bars: str) -> Iterator[str]:
    trends = history.trends
    listed = trends[:most]
    columns = {flag: history.runs_with(flag)[-_MOST_RUNS:] for flag in {trend.provider_flag for trend in listed}}
    name_width = min(_WIDEST_NAME, max(4, *(len(one_line(trend.label)) for trend in listed)))
    width = max(10, *map(len, columns.values()))
    shown = set()
    yield style(f"{'case':<{name_width}}  {'similarity':<{width}}  {'status':<{width}}  last", bold=True)
    for trend in listed:
        points = trend.in_runs(columns[trend.provider_flag])
        shown |= {phrases.status(point) for point in points if point}
        padding = " " * (width - len(points))
        sparkline = "".join(_coloured(_bar(point, bars), point) if point else " " for point in points)
        letters = "".join(_coloured(_letter(phrases.status(point)), point) if point else " " for point in points)
        latest = trend.points[-1]
        last = f"{_coloured(phrases.status(latest).ljust(5), latest)} {phrases.similarity(latest)}"
        name = one_line(trend.label)
        if len(name) > name_width:
            yield name
            name = ""
        yield f"{name:<{name_width}}  {padding}{sparkline}  {padding}{letters}  {last}".rstrip()
    yield from more_lines(len(trends) - len(listed))
    key = ", ".join(f"{_letter(status)} {status}" for status in sorted(shown))
    yield style(f"Oldest run first. Similarity: {bars[0]} 0 to {bars[-1]} 1. Status: {key}", dim=True)


def _bar(point: Point, bars: str) -> str:
    """Only an unchanged output gets the full bar."""
    similarity = point.result.similarity
    return " " if similarity is None else bars[int(min(1, max(0, similarity)) * (len(bars) - 1))]


def _letter(status: str) -> str:
    return _LETTERS.get(status) or status[0].upper()


def _coloured(text: str, point: Point) -> str:
    return style(text, fg=_COLOURS.get(phrases.status(point)))


def _each_run(trend: Trend, most: int | None) -> Iterator[str]:
    listed = trend.points[::-1][:most]
    for point in listed:
        status, model = phrases.status(point), point.result.model or point.result.provider
        details = f"{phrases.similarity(point):<4}  {phrases.run_name(point.run)}  {model}"
        yield f"{label(status, _COLOURS.get(status))} {one_line(details)}"
    yield from more_lines(len(trend.points) - len(listed), "run")
