"""What the terminal and the page say alike about the history."""

from collections import Counter
from collections.abc import Iterable, Sequence

from snapgold.history.trends import GREEN, History, Point, Streak, Trend
from snapgold.run import STATUSES
from snapgold.store.history import PastRun
from snapgold.text import count, some

_EDITED = "the prompt, params, golden or tolerance had changed"


def when(run: PastRun) -> str:
    return run.started[:16].replace("T", " ")


def run_name(run: PastRun) -> str:
    return f"{when(run)} UTC, run {run.id}" + (f", commit {run.revision[:7]}" if run.revision else "")


def tally(run: PastRun) -> str:
    counts = Counter(result.status for result in run.results)
    return ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])


def models(run: PastRun) -> list[str]:
    return sorted({result.model for result in run.results} - {""})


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
    return some([trend.label for trend in trends], most)


# The cases of each streak, by the lines that tell of it. The first line names the run in which it began.
StreakGroups = dict[tuple[str, ...], list[Trend]]


def onsets(history: History) -> StreakGroups:
    """The cases that are red now."""
    return _together((trend.onset, trend) for trend in history.trends if trend.onset)


def incidents(history: History) -> StreakGroups:
    """The cases that were red for a time."""
    return _together((streak, trend) for trend in history.trends for streak in trend.incidents)


def _together(streaks: Iterable[tuple[Streak, Trend]]) -> StreakGroups:
    """The latest comes first."""
    groups: StreakGroups = {}
    for streak, trend in sorted(streaks, key=lambda each: each[0].first.run.started, reverse=True):
        ending = [_ending(streak, streak.after)] if streak.after else []
        groups.setdefault((run_name(streak.first.run), _circumstances(streak), *ending), []).append(trend)
    return groups


def _ending(streak: Streak, after: Point) -> str:
    was, now = streak.points[-1].result, after.result
    changes = []
    if was.model and now.model and was.model != now.model:
        changes.append(f"the server reported {now.model}")
    if was.provider != now.provider:
        changes.append(f"the provider was {now.provider}")
    if was.baseline != now.baseline:
        changes.append(_EDITED)
    became = "green again" if now.status in GREEN else now.status
    lasted = f"red for {count(len(streak.points), 'run')}, then {became} in run {after.run.id}"
    return f"{lasted}, when {' and '.join(changes)}" if changes else f"{lasted}, with nothing changed"


def _circumstances(onset: Streak) -> str:
    now = onset.first.result
    reported = f"the server reported {now.model}" if now.model else "no model was reported"
    if onset.before is None:
        return f"{reported}; no earlier answer is kept"
    was = onset.before.result
    if was.model and now.model:
        reported += ", as before" if was.model == now.model else f", and {was.model} before"
    if was.provider != now.provider:
        reported += f"; the provider changed from {was.provider} to {now.provider}"
    return reported + (f"; {_EDITED}" if was.baseline != now.baseline else "")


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
