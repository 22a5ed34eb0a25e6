"""The history as JSON, for a dashboard or a script. Its fields only ever grow."""

from collections.abc import Iterator
from typing import Any

import msgspec

from snapgold.engine.trends import History, Point, Trend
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
    onset = trend.onset
    return {
        "suite": suite,
        "id": case_id,
        "provider_flag": trend.provider_flag or None,
        "red_since": onset
        and {
            "run": onset.first.run.id,
            "model": onset.first.result.model,
            "model_before": onset.before and onset.before.result.model,
        },
        "flakiness": trend.flakiness,
        "screen_disagreed": [point.run.id for point in trend.disagreements],
        "results": [_result(point) for point in trend.points],
    }


def _result(point: Point) -> dict[str, Any]:
    fields = ("status", "similarity", "flaky", "provider", "model")
    return {"run": point.run.id} | {name: getattr(point.result, name) for name in fields}
