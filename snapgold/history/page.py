"""The history as one HTML file: charts in SVG, no script, and nothing fetched."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from snapgold.history import phrases
from snapgold.history.charts import as_html, axis, case_chart, new_models, runs_chart
from snapgold.history.trends import History, Trend
from snapgold.store.history import PastRun
from snapgold.text import count

_MOST_ROWS = 200
_MOST_NAMES = 30
_MOST_RUNS_A_ROW = 60
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def history_page(history: History) -> Iterator[bytes]:
    style = files("snapgold.history").joinpath("history.css").read_text(encoding="utf-8")
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>snapgold history</title><style>{style}</style></head><body><h1>snapgold history</h1>\n"
    ).encode()
    parts = _body(history) if history.runs else ["<p>There is no history yet.</p>"]
    yield from (f"{part}\n".encode() for part in parts)
    yield b"</body></html>\n"


def _body(history: History) -> Iterator[str]:
    yield f'<p class="quiet">{as_html(phrases.span(history))}</p>'
    flags = list(dict.fromkeys(run.provider_flag for run in history.runs))
    for flag in flags:
        yield f"<h2>{_titled('Runs', flag)}</h2>"
        yield from runs_chart(history.runs_with(flag))
        yield from _each_run(history.runs_with(flag))
    yield from _streaks("Red since", phrases.onsets(history))
    yield from _streaks("Red before", phrases.incidents(history))
    flaky = [(as_html(trend.label), phrases.flakiness(trend)) for trend in history.flakiest]
    yield from _section("Flakiest", ("Case", "Flaky in"), flaky)
    disagreeing = [(as_html(trend.label), as_html(phrases.disagreement(trend))) for trend in history.disagreeing]
    yield from _section("Screen and production disagreed", ("Case", "The screen"), disagreeing)
    for flag in flags:
        trends = [trend for trend in history.trends if trend.provider_flag == flag]
        yield from _cases(_titled("Cases", flag), trends, history.runs_with(flag)[-_MOST_RUNS_A_ROW:])


def _titled(title: str, provider_flag: str) -> str:
    flags = provider_flag if provider_flag.startswith("--") else f"--provider {provider_flag}"
    return f"{title} with {as_html(flags)}" if provider_flag else title


def _each_run(runs: Sequence[PastRun]) -> Iterator[str]:
    """What the bars say, for a reader who cannot hover over them."""
    rows = [
        (as_html(phrases.run_name(run)), phrases.tally(run), as_html(", ".join(phrases.models(run))))
        for run in reversed(runs)
    ]
    yield f"<details><summary>List {count(len(runs), 'run')}</summary>"
    yield from _table(("Run", "Results", "Reported model"), rows)
    yield "</details>"


def _streaks(title: str, told: phrases.StreakGroups) -> Iterator[str]:
    rows = []
    for (run, *details), trends in told.items():
        lines = "".join(f'<div class="quiet">{as_html(line)}</div>' for line in details)
        rows.append((as_html(run) + lines, _names(trends)))
    return _section(title, ("Run", "Cases"), rows)


def _names(trends: Sequence[Trend]) -> str:
    first, rest = (as_html(phrases.names(part, None)) for part in (trends[:_MOST_NAMES], trends[_MOST_NAMES:]))
    return first + (f"<details><summary>{len(trends) - _MOST_NAMES:,} more</summary>{rest}</details>" if rest else "")


def _cases(title: str, trends: Sequence[Trend], runs: Sequence[PastRun]) -> Iterator[str]:
    model_changes = new_models(runs)
    rows = []
    for trend in trends[:_MOST_ROWS]:
        status, similarity = phrases.status(trend.points[-1]), phrases.similarity(trend.points[-1])
        chart = case_chart(trend.in_runs(runs), model_changes)
        rows.append((as_html(trend.name), chart, f'<b class="{status}">{status}</b> {similarity}'))
    yield f"<h2>{title}</h2>"
    yield from _table(("Case", f"Similarity by run{axis(runs)}", "Last"), rows, "cases")
    yield from _left_out(len(trends))


def _section(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield f"<h2>{title}</h2>"
        yield from _table(heads, rows[:_MOST_ROWS])
        yield from _left_out(len(rows))


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]], kind: str = "texts") -> Iterator[str]:
    yield f'<table class="{kind}"><tr>{"".join(f"<th>{head}</th>" for head in heads)}</tr>'
    yield from (f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    yield "</table>"


def _left_out(rows: int) -> Iterator[str]:
    if rows > _MOST_ROWS:
        yield f'<p class="quiet">And {rows - _MOST_ROWS:,} more. Name them in a selector, or use --json.</p>'
