"""Sums up a run for an alert, so that issues, comments and webhooks all use the same words."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from snapgold.engine.judging.gate import gates, rate_fell
from snapgold.run import OFFLINE, CaseResult, Run
from snapgold.store.runs import last_run, read_run
from snapgold.suites.project import open_project
from snapgold.text import count
from snapgold.workflows.merge import merge_runs

NewsKind = Literal["regression", "approval", "outage", "rejected", "unsettled", "unfinished", "pass"]
TITLES: dict[NewsKind, str] = {
    "regression": "snapgold: regression in the model's outputs",
    "approval": "snapgold: new or stale cases wait for approval",
    "outage": "snapgold: outage, the model did not answer",
    "rejected": "snapgold: the provider rejected the requests",
    "unsettled": "snapgold: something changed, and the check could not settle it",
    "unfinished": "snapgold: the check did not finish",
    "pass": "snapgold: the check passes",
}


def run_to_tell(reports: Sequence[Path]) -> Run:
    """The run in the given reports, or the last run if there are none.

    Several reports are merged. A single shard's report stays a partial run.
    """
    if not reports:
        return last_run(open_project())
    runs = [read_run(path) for path in reports]
    return runs[0] if len(runs) == 1 else merge_runs(runs)


def kind_of(run: Run) -> NewsKind:
    if run.verdict != "fail":
        if any(map(_is_unsettled, run.cases)):
            return "unsettled"
        if run.verdict == "pass" or not _errors(run):
            return "pass" if run.verdict == "pass" else "unfinished"
        return "rejected" if run.spend.rejected_calls >= _errors(run) else "outage"
    by_rate = run.flags.max_drop is not None
    regressed = (case.shifted or (case.status in ("fail", "drift") and gates(case, by_rate)) for case in run.cases)
    waiting = any(case.change in ("new", "stale") for case in run.cases)
    return "regression" if rate_fell(run) or any(regressed) or not waiting else "approval"


def outage_words(run: Run) -> str:
    if not (errors := _errors(run)):
        return ""
    missing = f"{errors:,} of {count(len(run.cases), 'case')} got no reply."
    if rejected := run.spend.rejected_calls:
        return f"{missing} The provider rejected {count(rejected, 'request')}, and will until the cause is mended."
    return f"{missing} That is an outage, not drift."


def _errors(run: Run) -> int:
    return sum(case.status == "error" and not _is_unsettled(case) for case in run.cases)


def _is_unsettled(case: CaseResult) -> bool:
    """It is an error for want of evidence, and no outage."""
    return case.status == "error" and (case.is_unsettled or OFFLINE in case.causes)


def why_no_recovery(run: Run) -> str:
    """Why this passing run is not enough to close an open issue. Empty if it is enough."""
    flags = run.flags
    doubts = {
        "it was offline": flags.offline,
        "it had selectors or tags": flags.selectors or flags.tags,
        "it called only what changed": flags.changed,
        "it is one shard": flags.shard,
        "it is not a `snapgold check`": run.command != "check",
        "it left cases out": not run.cases or any(case.status == "skipped" for case in run.cases),
    }
    return next((doubt for doubt, applies in doubts.items() if applies), "")


def job_url(other_job: int | None = None) -> str:
    """The address of the current CI job's page, on GitHub or GitLab. Empty outside CI."""
    server, repository, job = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    if server and repository and job:
        return f"{server}/{repository}/actions/runs/{other_job or job}"
    return os.environ.get("CI_JOB_URL", "")
