"""Counts the red runs of two unchanged applications whose branches race.

    python benchmarks/pipelines.py --runs 200

The applications are those of tests/applications/apps, on LangGraph and on the OpenAI Agents SDK, with three cases each.
Their model is a script that picks among a few wordings and waits 0 to 30 ms.
The goldens are recorded anew every ten runs.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from model_server import ModelServer
from pipeline_model import DESK, GRAPH, install_pipelines
from workspace import Workspace

RUNS_A_GOLDEN = 10


def measure(provider: str, runs: int) -> tuple[int, Counter]:
    """How many runs were not green, and how many cases had each status."""
    red, statuses = 0, Counter()
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        project = Workspace(Path(folder) / "project")
        project.write("snapgold.toml", "")
        project.point_at(server.url)
        install_pipelines(project, server, provider)
        for run in range(runs):
            if run % RUNS_A_GOLDEN == 0:
                project.run("update", "--fresh")
            report = project.check(code=None)
            red += report.code != 0
            statuses.update(report.statuses.values())
            if report.code:
                print(report.text)
            server.requests.clear()
        server.shutdown()
    return red, statuses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    for name, provider in {"LangGraph": GRAPH, "Agents SDK": DESK}.items():
        red, statuses = measure(provider, runs)
        print(f"{name}: {red} of {runs} runs were red. Cases: {dict(statuses)}")


if __name__ == "__main__":
    main()
