"""A run on a branch that has gone on since: what of it still waits, and approving it without running any code."""

from dataclasses import replace

from msgspec import structs

from snapgold.engine.approval.outcome import Update
from snapgold.engine.judging.gate import run_verdict
from snapgold.engine.options import RunOptions
from snapgold.reasons import recalled
from snapgold.reports.behaviour import can_carry_over
from snapgold.reports.reasons import set_reasons
from snapgold.run import CaseResult, Run
from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project
from snapgold.workflows.update import update


def without_approved(project: Project, run: Run) -> Run:
    """The run without the cases whose outputs have been approved since, and with the verdict of those that are left."""
    store = GoldenStore(project)
    left = [case for case in run.cases if not _is_approved(case, store)]
    if len(left) == len(run.cases):
        return run
    rest = structs.replace(run, cases=left)
    shifted = {case.suite for case in left if case.shifted}
    set_reasons(rest, [each for each in recalled(run) if each.cause.kind != "shift" or each.cause.subject in shifted])
    rest.verdict = run_verdict(rest)
    return rest


def _is_approved(case: CaseResult, store: GoldenStore) -> bool:
    golden = store.read(case.suite, case.id) if case.needs_decision or case.still_holds else None
    approvals = {(each.fingerprint.prompt_hash, each.conditions) for each in golden.approvals} if golden else set()
    if golden is None or (case.prompt_hash, case.conditions) not in approvals:
        return False
    if golden.digest == case.golden_digest:
        return can_carry_over(case) or case.still_holds
    return golden.output == case.shown_output


def approve_as_judged(project: Project, report: Run, asked: RunOptions) -> Update:
    """Takes the report's word for its checks, and so runs no plugin, check, judge or provider of the project."""
    options = replace(asked, offline=True, provider=report.flags.provider, model=report.flags.model)
    return update(project, options, report=without_approved(project, report))
