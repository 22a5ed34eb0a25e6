"""The history as JSON, for a dashboard or a script. Its fields only ever grow."""

from collections.abc import Iterator
from typing import Any

import msgspec

from snapgold.history.trends import History, Point, Streak, Trend
from snapgold.reports.github.actions_log import defuse_json

_VERSION = 1


def history_json(history: History) -> Iterator[bytes]:
    runs = [
        {
            "id": run.id,
            "started": run.started,
            "verdict": run.verdict,
            "commit": run.revision or None,
            "provider_flag": run.provider_flag or None,
            "cases": len(run.results),
        }
        for run in history.runs
    ]
    yield msgspec.json.encode({"version": _VERSION, "runs": runs})[:-1] + b',"cases":['
    for index, trend in enumerate(history.trends):
        yield (b",\n" if index else b"\n") + defuse_json(msgspec.json.encode(_case(trend)))
    yield b"\n]}\n"


def _case(trend: Trend) -> dict[str, Any]:
    suite, _, case_id = trend.name.partition("/")
    return {
        "suite": suite,
        "id": case_id,
        "provider_flag": trend.provider_flag or None,
        "red_since": trend.onset and _beginning(trend.onset),
        "red_before": [_beginning(streak) | _end(streak) for streak in trend.incidents],
        "flakiness": trend.flakiness,
        "screen_disagreed": [point.run.id for point in trend.disagreements],
        "results": [_result(point) for point in trend.points],
    }


def _beginning(streak: Streak) -> dict[str, Any]:
    return {
        "run": streak.first.run.id,
        "model": streak.first.result.model,
        "model_before": streak.before and streak.before.result.model,
    }


def _end(streak: Streak) -> dict[str, Any]:
    return {
        "runs": len(streak.points),
        "run_after": streak.after and streak.after.run.id,
        "model_after": streak.after and streak.after.result.model,
    }


def _result(point: Point) -> dict[str, Any]:
    fields = ("status", "similarity", "flaky", "provider", "model")
    return {"run": point.run.id} | {name: getattr(point.result, name) for name in fields}
