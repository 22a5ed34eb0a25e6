"""The history's charts, in SVG. Places are shares of the width, so a narrow screen does not shrink the marks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from snapgold.history import phrases
from snapgold.history.trends import Point
from snapgold.reports.github.actions_log import defuse
from snapgold.run import STATUSES
from snapgold.store.history import PastRun
from snapgold.text import one_line

# In pixels.
_TOP, _HEIGHT, _ROW_HEIGHT = 20, 180, 44
# With fewer runs than this, the bars would be too wide.
_FEWEST_COLUMNS = 12


def as_html(text: str) -> str:
    return escape(defuse(one_line(text)))


def _step(runs: int) -> float:
    """The width of one run, in per cent."""
    return 100 / max(runs, _FEWEST_COLUMNS)


def new_models(runs: Sequence[PastRun]) -> list[int]:
    """The places of the runs that report a model which the answered run before them did not."""
    places, before = [], set[str]()
    for at, run in enumerate(runs):
        models = set(phrases.models(run))
        if before and not models <= before:
            places.append(at)
        before = models or before
    return places


def runs_chart(runs: Sequence[PastRun]) -> Iterator[str]:
    """A bar a run, divided by status, under a line for the mean similarity."""
    step, bottom = _step(len(runs)), _TOP + _HEIGHT
    yield f'<div class="chart"><svg height="{bottom + 4}" role="img" aria-label="Statuses and mean similarity by run">'
    for share in (0, 0.5, 1):
        y = bottom - share * _HEIGHT
        yield f'<line class="grid" x2="100%" y1="{y}" y2="{y}"/><text x="-6" y="{y + 4}">{share:.0%}</text>'
    means = []
    for at, run in enumerate(runs):
        yield from _bar(run, at * step, step * 0.85)
        if scores := [result.similarity for result in run.results if result.similarity is not None]:
            means.append(((at + 0.425) * step, bottom - _HEIGHT * sum(scores) / len(scores)))
    yield _line(means, bottom + 4)
    yield from (f'<text class="model" x="{(at + 0.425) * step:.2f}%" y="14">▼</text>' for at in new_models(runs))
    seen = {result.status for run in runs for result in run.results}
    key = "".join(f'<span><b class="{status}">■</b> {status}</span>' for status in STATUSES if status in seen)
    yield f"</svg>{axis(runs)}</div>"
    yield f'<p class="key">{key}<span>— mean similarity</span><span>▼ another model is reported</span></p>'


def _bar(run: PastRun, x: float, width: float) -> Iterator[str]:
    counts = Counter(result.status for result in run.results)
    yield f"<g><title>{as_html('; '.join([phrases.run_name(run), phrases.tally(run), *phrases.models(run)]))}</title>"
    y = float(_TOP + _HEIGHT)
    for status in filter(counts.get, STATUSES):
        height = max(_HEIGHT * counts[status] / len(run.results), 1)
        y -= height
        yield f'<rect class="{status}" x="{x:.2f}%" y="{y:.1f}" width="{width:.2f}%" height="{height:.1f}"/>'
    yield "</g>"


def axis(runs: Sequence[PastRun]) -> str:
    """The times of the first and the last run, under their places."""
    ends = [runs[0], runs[-1]] if len(runs) > 1 else runs
    times = "".join(f"<span>{as_html(phrases.when(run))}</span>" for run in ends)
    return f'<div class="axis" style="width: {len(runs) * _step(len(runs)):.0f}%">{times}</div>'


def _line(places: Iterable[tuple[float, float]], height: int) -> str:
    """A polyline cannot take per cent, so it stands in a picture of its own that is stretched to the width."""
    points = " ".join(f"{x:.2f},{y:.1f}" for x, y in places)
    return f'<svg viewBox="0 0 100 {height}" preserveAspectRatio="none"><polyline points="{points}"/></svg>'


def case_chart(points: Sequence[Point | None], model_changes: Iterable[int]) -> str:
    """One case's similarity, with a place for each run. A rule stands before each run with another model."""
    step = _step(len(points))
    placed = [((at + 0.5) * step, point) for at, point in enumerate(points) if point]
    line = _line(((x, _y(point)) for x, point in placed if point.result.similarity is not None), _ROW_HEIGHT)
    rules = (f'<line class="rule" x1="{at * step:.2f}%" x2="{at * step:.2f}%" y2="100%"/>' for at in model_changes)
    marks = (_mark(x, point) for x, point in placed)
    shapes = "".join([*rules, line, *marks])
    return f'<svg height="{_ROW_HEIGHT}" role="img" aria-label="Similarity by run">{shapes}</svg>'


def _y(point: Point) -> float:
    return 34 - 28 * (point.result.similarity or 0)


def _mark(x: float, point: Point) -> str:
    """A result without a similarity is a dash under the plot."""
    status = phrases.status(point)
    about = (phrases.run_name(point.run), f"{status} {phrases.similarity(point)}".strip(), point.result.model)
    title = f"<title>{as_html('; '.join(filter(None, about)))}</title>"
    if point.result.similarity is None:
        return f'<rect class="{status} dash" x="{x:.2f}%" y="39" width="6" height="4">{title}</rect>'
    return f'<circle class="{status}" cx="{x:.2f}%" cy="{_y(point):.1f}" r="3.5">{title}</circle>'
