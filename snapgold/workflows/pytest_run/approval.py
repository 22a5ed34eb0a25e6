"""Approves the results that pytest tests left behind. No suite declares them, so they are taken as they were judged."""

from collections.abc import Sequence
from dataclasses import replace

from snapgold.engine.approval.decision import Approval, Update, golden_of
from snapgold.engine.approval.waiting import still_stands
from snapgold.engine.options import RunOptions
from snapgold.engine.session import Session
from snapgold.errors import SnapgoldError
from snapgold.run import PYTEST_SUITE, CaseResult
from snapgold.store.goldens import GoldenStore
from snapgold.store.results import ResultStore
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection
from snapgold.workflows.pytest_run.ending import other_goldens


def split_selection(project: Project, options: RunOptions) -> tuple[RunOptions | None, list[CaseResult]]:
    """The options for the suites, if any are selected, and the selected results of pytest tests."""
    own = [selector for selector in options.selectors if selector.partition("/")[0] == PYTEST_SUITE]
    others = tuple(selector for selector in options.selectors if selector not in own)
    if options.tags or options.fresh or (others and not own):
        if own:
            raise SnapgoldError(
                "--fresh and --tag are for suites. To run tests and record them: pytest --snapshot-update"
            )
        return options, []
    goldens = GoldenStore(project)
    saved = ResultStore(project).read(PYTEST_SUITE).values()
    results = {each.result.name: each.result for each in saved if still_stands(each.result, goldens)}
    # As in a suite, naming a golden that has nothing to approve is no mistake.
    stored = [f"{PYTEST_SUITE}/{case_id}" for case_id in other_goldens(project, ())] if own else []
    chosen = Selection(own).choose([*results, *stored]).intersection(results)
    only_tests = (results or goldens.files(PYTEST_SUITE)) and not suite_files(project)
    wants_suites = others or not (own or only_tests)
    return replace(options, selectors=others) if wants_suites else None, [results[name] for name in sorted(chosen)]


def decide_pytest_results(session: Session, results: Sequence[CaseResult], outcome: Update) -> list[Approval]:
    approvals = []
    for result in results:
        session.run.cases.append(result)
        attempt = result.replies[result.set_aside :]
        if result.status == "fail" and (
            not session.options.force or any(r.cut_off or r.output.is_empty for r in attempt)
        ):
            outcome.refused.append(result)
        elif attempt and (result.change or result.status == "fail"):
            templates = session.results.templates(result.templates_digest)
            approvals.append(Approval(result, golden_of(result, len(attempt)), templates))
        else:
            outcome.unchanged.append(result)
    return approvals
