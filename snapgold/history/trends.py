"""What the history says of each case: when it went red, how flaky it is, and where the screen misled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from snapgold.errors import SnapgoldError
from snapgold.store.history import PastResult, PastRun, belongs_in_history, read_history, record
from snapgold.store.runs import read_run
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection

RED = ("fail", "drift")
GREEN = ("pass", "known")


class Point(Struct, gc=False):
    run: PastRun
    result: PastResult


class Streak(NamedTuple):
    """Red results in a row, and the answers just before and after them."""

    points: list[Point]
    before: Point | None
    # None while the case is still red.
    after: Point | None

    @property
    def first(self) -> Point:
        return self.points[0]

    @property
    def ended_by_itself(self) -> bool:
        """The case turned green with nothing changed, not even the model that the server reports."""
        if self.after is None or self.after.result.status not in GREEN:
            return False
        was, now = self.points[-1].result, self.after.result
        other_model = was.model and now.model and was.model != now.model
        return (was.baseline, was.provider) == (now.baseline, now.provider) and not other_model


@dataclass
class Trend:
    """One case over time. Runs with `--provider` have trends of their own, so that a try-out is not taken for drift."""

    name: str
    provider_flag: str
    points: list[Point] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.provider_flag})" if self.provider_flag else self.name

    @property
    def last(self) -> PastResult:
        return self.points[-1].result

    def in_runs(self, runs: Sequence[PastRun]) -> list[Point | None]:
        """A place for each run, so that the rows of all cases line up. None where the run left this case out."""
        by_run = {point.run.id: point for point in self.points}
        return [by_run.get(run.id) for run in runs]

    @cached_property
    def answered(self) -> list[Point]:
        return [point for point in self.points if point.result.status != "error"]

    @cached_property
    def streaks(self) -> list[Streak]:
        """Oldest first. An outage does not break a streak; a new golden or prompt does."""
        found, start = [], 0
        answered = self.answered
        for (red, _), group in groupby(answered, lambda point: (point.result.status in RED, point.result.baseline)):
            points = list(group)
            end = start + len(points)
            if red:
                before = answered[start - 1] if start else None
                found.append(Streak(points, before, answered[end] if end < len(answered) else None))
            start = end
        return found

    @property
    def onset(self) -> Streak | None:
        """The streak that goes on, if the case is red now."""
        return self.streaks[-1] if self.streaks and self.streaks[-1].after is None else None

    @property
    def incidents(self) -> list[Streak]:
        """The streaks that are over. One red run that ended by itself is a flake, and no incident."""
        return [each for each in self.streaks if each.after and (len(each.points) > 1 or not each.ended_by_itself)]

    @cached_property
    def retried(self) -> int:
        return sum(point.result.flaky for point in self.points)

    @cached_property
    def recovered(self) -> int:
        """How often it went from red to green with nothing changed, and without a retry."""
        return sum(bool(each.after and each.ended_by_itself and not each.after.result.flaky) for each in self.streaks)

    @property
    def flakiness(self) -> float:
        return (self.retried + self.recovered) / max(1, len(self.answered))

    @cached_property
    def screened(self) -> list[Point]:
        """Where both the screen and production answered."""
        return [p for p in self.points if None not in (p.result.meets_checks_on_screen, p.result.meets_checks)]

    @property
    def disagreements(self) -> list[Point]:
        return [point for point in self.screened if point.result.meets_checks_on_screen != point.result.meets_checks]


@dataclass
class History:
    """`runs` are oldest first, and hold the selected cases only. `trends` have the most troubled first."""

    runs: list[PastRun]
    trends: list[Trend]
    damaged_runs: int

    def runs_with(self, provider_flag: str) -> list[PastRun]:
        return [run for run in self.runs if run.provider_flag == provider_flag]

    @property
    def flakiest(self) -> list[Trend]:
        return sorted((trend for trend in self.trends if trend.flakiness), key=lambda trend: -trend.flakiness)

    @property
    def disagreeing(self) -> list[Trend]:
        disagreeing = (trend for trend in self.trends if trend.disagreements)
        return sorted(disagreeing, key=lambda trend: -len(trend.disagreements))


def history(project: Project, selectors: Sequence[str] = ()) -> History:
    runs, damaged = read_history(project)
    if selectors and runs:
        names = list({result.name for run in runs for result in run.results})
        chosen = Selection(selectors).choose(names, of_a_run=True)
        for run in runs:
            run.results = [result for result in run.results if result.name in chosen]
    trends: dict[tuple[str, str], Trend] = {}
    for run in runs:
        for result in run.results:
            if (key := (result.name, run.provider_flag)) not in trends:
                trends[key] = Trend(*key)
            trends[key].points.append(Point(run, result))
    return History([run for run in runs if run.results], sorted(trends.values(), key=_trouble), damaged)


def _trouble(trend: Trend) -> tuple[bool, bool, float, float, str]:
    similarity = 1 if trend.last.similarity is None else trend.last.similarity
    return trend.onset is None, trend.last.status in GREEN, -trend.flakiness, similarity, trend.label


def add_report(project: Project, path: Path) -> str:
    """For a run that was made elsewhere, such as merged shards. Returns a note, if there is one."""
    run = read_run(path)
    if not belongs_in_history(run):
        raise SnapgoldError(f"{path} did not test the production model against the goldens. Add a live `check`.")
    if not project.settings.history_runs:
        raise SnapgoldError("the history is off. Set `history_runs` above 0.")
    return record(project, run)
