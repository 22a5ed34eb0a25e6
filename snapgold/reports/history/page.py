"""The history as one HTML file: charts in SVG, no script, and nothing fetched."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from snapgold.engine.trends import History, Point, Trend
from snapgold.reports.github.actions_log import defuse
from snapgold.reports.history import wording
from snapgold.run import STATUSES
from snapgold.store.history import PastRun
from snapgold.text import one_line

_MOST_ROWS = 200
_MOST_RUNS_A_ROW = 60
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# The plot inside the large chart, in the units of its view box.
_LEFT, _TOP, _WIDTH, _HEIGHT = 44, 24, 872, 200


def history_page(history: History) -> Iterator[bytes]:
    style = files("snapgold.reports.history").joinpath("history.css").read_text(encoding="utf-8")
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>snapgold history</title><style>{style}</style></head><body><h1>snapgold history</h1>\n"
    ).encode()
    parts = _body(history) if history.runs else ["<p>There is no history yet.</p>"]
    yield from (f"{part}\n".encode() for part in parts)
    yield b"</body></html>\n"


def _text(text: str) -> str:
    return escape(defuse(one_line(text)))


def _body(history: History) -> Iterator[str]:
    yield f'<p class="quiet">{_text(wording.span(history))}</p>'
    for flag in dict.fromkeys(run.provider_flag for run in history.runs):
        yield f"<h2>Runs with --provider {_text(flag)}</h2>" if flag else "<h2>Runs</h2>"
        yield from _chart([run for run in history.runs if run.provider_flag == flag])
    began = [
        (f'{_text(run)}<br><span class="quiet">{_text(how)}</span>', _text(wording.names(trends, 30)))
        for (run, how), trends in wording.onsets(history).items()
    ]
    yield from _table("Red since", ("Run", "Cases"), began)
    flaky = [(_text(trend.label), wording.flakiness(trend)) for trend in history.flakiest]
    yield from _table("Flakiest", ("Case", "Flaky in"), flaky)
    disagreeing = [(_text(trend.label), _text(wording.disagreement(trend))) for trend in history.disagreeing]
    yield from _table("Screen and production disagreed", ("Case", "The screen"), disagreeing)
    rows = [_case_row(trend) for trend in history.trends[:_MOST_ROWS]]
    yield from _table("Cases", ("Case", "Similarity, oldest run first", "Last"), rows, len(history.trends))


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]], total: int = 0) -> Iterator[str]:
    if rows:
        yield f"<h2>{title}</h2><table><tr>{''.join(f'<th>{head}</th>' for head in heads)}</tr>"
        yield from (f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows[:_MOST_ROWS])
        yield "</table>"
    if (more := (total or len(rows)) - _MOST_ROWS) > 0:
        yield f'<p class="quiet">And {more:,} more. Name them in a selector, or use --json.</p>'


def _chart(runs: Sequence[PastRun]) -> Iterator[str]:
    """A bar a run, divided by status, under a line for the mean similarity."""
    step = _WIDTH / max(len(runs), 12)
    bottom = _TOP + _HEIGHT
    yield '<svg class="chart" viewBox="0 0 960 250" role="img" aria-label="Statuses and mean similarity by run">'
    for share in (0, 0.5, 1):
        y = bottom - share * _HEIGHT
        yield f'<path class="grid" d="M{_LEFT} {y}h{_WIDTH}"/><text x="0" y="{y + 4}">{share:.0%}</text>'
    means, seen, models_before = [], set(), None
    for index, run in enumerate(runs):
        x, y = _LEFT + index * step, float(bottom)
        counts = Counter(result.status for result in run.results)
        models = sorted({result.model for result in run.results} - {""})
        tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
        yield f"<g><title>{_text('; '.join([wording.run_name(run), tally, *models]))}</title>"
        for status in filter(counts.get, STATUSES):
            height = max(_HEIGHT * counts[status] / len(run.results), 1)
            y -= height
            yield f'<rect class="{status}" x="{x:.1f}" y="{y:.1f}" width="{step * 0.85:.1f}" height="{height:.1f}"/>'
        if models_before is not None and not models_before.issuperset(models):
            yield f'<path class="model" d="M{x + step * 0.425 - 5:.1f} {_TOP - 18}h10l-5 10z"/>'
        yield "</g>"
        seen |= set(counts)
        models_before = {*(models_before or ()), *models} or None
        if scores := [result.similarity for result in run.results if result.similarity is not None]:
            means.append((x + step * 0.425, bottom - _HEIGHT * sum(scores) / len(scores)))
    yield _line(means)
    yield f'<text x="{_LEFT}" y="{bottom + 20}">{_text(wording.when(runs[0]))}</text>'
    if len(runs) > 2:
        end = _LEFT + len(runs) * step
        yield f'<text x="{end:.1f}" y="{bottom + 20}" text-anchor="end">{_text(wording.when(runs[-1]))}</text>'
    key = "".join(f'<span><b class="{status}">■</b> {status}</span>' for status in STATUSES if status in seen)
    yield f'</svg><p class="key">{key}<span>— mean similarity</span><span>▼ a new model is reported</span></p>'


def _line(places: Iterable[tuple[float, float]]) -> str:
    return f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in places)}"/>'


def _case_row(trend: Trend) -> tuple[str, str, str]:
    points = trend.points[-_MOST_RUNS_A_ROW:]
    step = min(24, 464 / len(points))
    placed = [(8 + index * step, 34 - 28 * (point.result.similarity or 0), point) for index, point in enumerate(points)]
    line = _line((x, y) for x, y, point in placed if point.result.similarity is not None)
    marks = "".join(_mark(x, y, point) for x, y, point in placed)
    chart = f'<svg viewBox="0 0 480 44" role="img" aria-label="Similarity by run">{line}{marks}</svg>'
    status = wording.status(points[-1])
    return _text(trend.label), chart, f'<b class="{status}">{status}</b> {wording.similarity(points[-1])}'


def _mark(x: float, y: float, point: Point) -> str:
    """A result without a similarity is a dash under the plot."""
    status = wording.status(point)
    about = (wording.run_name(point.run), f"{status} {wording.similarity(point)}".strip(), point.result.model)
    title = f"<title>{_text('; '.join(filter(None, about)))}</title>"
    if point.result.similarity is None:
        return f'<rect class="{status}" x="{x - 3:.1f}" y="39" width="6" height="4">{title}</rect>'
    return f'<circle class="{status}" cx="{x:.1f}" cy="{y:.1f}" r="3.5">{title}</circle>'
