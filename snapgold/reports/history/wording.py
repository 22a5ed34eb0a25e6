"""What the terminal and the page say alike about the history."""

from collections.abc import Sequence

from snapgold.engine.trends import History, Onset, Point, Trend
from snapgold.store.history import PastRun
from snapgold.text import count


def when(run: PastRun) -> str:
    return run.started[:16].replace("T", " ")


def run_name(run: PastRun) -> str:
    return f"{when(run)} UTC, run {run.id}" + (f", commit {run.revision[:7]}" if run.revision else "")


def span(history: History) -> str:
    cases = len({trend.name for trend in history.trends})
    runs = history.runs
    text = f"{count(len(runs), 'run')} of {count(cases, 'case')}, {when(runs[0])} to {when(runs[-1])} UTC"
    return text + (f"; {count(history.damaged_runs, 'damaged run')} left out" if history.damaged_runs else "")


def similarity(point: Point) -> str:
    """Rounded down, so that a drift never looks like a pass at its tolerance."""
    value = point.result.similarity
    return "" if value is None else f"{int(value * 100 + 1e-6) / 100:.2f}"


def status(point: Point) -> str:
    return "flaky" if point.result.flaky else point.result.status


def names(trends: Sequence[Trend], most: int | None) -> str:
    listed = trends[:most]
    more = f" and {len(trends) - len(listed):,} more" if len(trends) > len(listed) else ""
    return ", ".join(trend.label for trend in listed) + more


def onsets(history: History) -> dict[tuple[str, str], list[Trend]]:
    """The cases that are red now, by the run in which that began and its circumstances. The latest comes first."""
    began = [(trend.onset, trend) for trend in history.trends if trend.onset]
    groups: dict[tuple[str, str], list[Trend]] = {}
    for onset, trend in sorted(began, key=lambda each: each[0].first.run.started, reverse=True):
        groups.setdefault((run_name(onset.first.run), _circumstances(onset)), []).append(trend)
    return groups


def _circumstances(onset: Onset) -> str:
    now = onset.first.result
    reported = f"the server reported {now.model}" if now.model else "no model was reported"
    if onset.before is None:
        return f"{reported}; no earlier answer is kept"
    was = onset.before.result
    if was.model and now.model:
        reported += ", as before" if was.model == now.model else f", and {was.model} before"
    if was.provider != now.provider:
        reported += f"; the provider changed from {was.provider} to {now.provider}"
    return reported + ("; the prompt, params, golden or tolerance had changed" if was.baseline != now.baseline else "")


def flakiness(trend: Trend) -> str:
    ways = {"passed on a retry": trend.retried, "came back with nothing changed": trend.recovered}
    told = ", ".join(f"{way} {count(times, 'time')}" for way, times in ways.items() if times)
    return f"{trend.flakiness:.0%} of {count(len(trend.answered), 'run')}: {told}"


def disagreement(trend: Trend) -> str:
    points = trend.disagreements
    missed = sum(not point.result.meets_checks for point in points)
    ways = {"missed a failure": missed, "raised a false alarm": len(points) - missed}
    told = " and ".join(f"{way} {count(times, 'time')}" for way, times in ways.items() if times)
    screens = ", ".join(dict.fromkeys(point.result.screen_provider for point in points))
    return f"{screens} {told} in {count(len(trend.screened), 'screened run')}"
