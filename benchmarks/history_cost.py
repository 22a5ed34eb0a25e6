"""What the history costs a run, and `snapgold history`, once it is full: python benchmarks/history_cost.py"""

import gc
import random
import statistics
import tempfile
import time
from pathlib import Path

from snapgold.history.terminal import history_lines
from snapgold.history.trends import history
from snapgold.records import Output, Reply, Source
from snapgold.run import CaseResult, Run
from snapgold.store.history import MOST_RESULTS, record
from snapgold.suites.project import Project


def seconds(work, *arguments):
    """Of the processor, and on the clock."""
    processor, clock = time.process_time(), time.perf_counter()
    work(*arguments)
    return time.process_time() - processor, time.perf_counter() - clock


def measure(size):
    chance = random.Random(0)
    answer = {"source": Source("anthropic:claude-haiku-5-5"), "replies": (Reply(Output("text"), "claude-haiku-5-5"),)}
    cases = [
        CaseResult("s", f"case-{n}", "pass", round(chance.random(), 6), [], f"{n:064}", "", False, [], **answer)
        for n in range(size)
    ]
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        runs = (Run(str(n), "check", "2030-01-01T00:00:00", cases=cases) for n in range(MOST_RESULTS // size + 5))
        times = [seconds(record, project, run) for run in runs][-5:]
        processor, clock = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
        megabytes = (project.state / "history.sqlite").stat().st_size / 1e6
        reading, _ = seconds(lambda: history_lines(history(project)))
    print(f"{size:,} cases: adding {processor:.0f} ms ({clock:.0f} on the clock), ", end="")
    print(f"reading {reading:.1f} s, {megabytes:.1f} MB")


if __name__ == "__main__":
    # As the command does.
    gc.set_threshold(200_000, 50, 100)
    measure(10_000)
    measure(100_000)
