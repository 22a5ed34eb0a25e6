"""`diff`: each case's last result, as long as its golden is still the same."""

from collections.abc import Sequence

import msgspec

from snapgold.engine.approval.saved import SavedResults
from snapgold.errors import SnapgoldError
from snapgold.run import CaseResult, Run
from snapgold.store.results import Saved
from snapgold.store.runs import last_run
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection
from snapgold.workflows.results import settle


def last_results(project: Project, selectors: Sequence[str] = ()) -> Run:
    """The last run, together with the results of earlier ones that still wait for approval."""
    store = SavedResults(project)
    saved = store.of_all_cases()
    try:
        run = last_run(project)
    except SnapgoldError:
        if not saved:
            raise
        run = Run(saved[-1].run_id, saved[-1].command, started="")

    names = [case.name for case in run.cases]
    # A comparison, or a screen that stopped the run, has nothing to do with the goldens.
    if run.command not in ("compare", "screen"):
        names += [each.result.name for each in saved]
        _bring_up_to_date(run, saved, store)
    chosen = Selection(selectors).choose(names, of_a_run=True)
    run.cases = [case for case in run.cases if case.name in chosen]
    run.flags = msgspec.structs.replace(run.flags, selectors=tuple(selectors), max_drop=None)
    settle(run)
    return run


def _bring_up_to_date(run: Run, saved: Sequence[Saved], store: SavedResults) -> None:
    latest, kept = {case.name: case for case in run.cases}, {each.result.name: each for each in saved}
    shown = {name: case for name in latest | kept if (case := _to_show(latest.get(name), kept.get(name), store))}
    run.cases = list(shown.values())
    # The last run's tags do not cover what earlier ones left, so a command with them would pass over that.
    if any(case.needs_decision for name, case in shown.items() if name not in latest):
        run.flags = msgspec.structs.replace(run.flags, tags=())
    if latest.keys() - shown.keys():
        run.reasons, run.causes, run.pass_rate = [], (), None
    store.add_templates(run)
    # The commands that a report suggests need the flag that the outputs were drawn with.
    asked = {each.flags for each in saved if each.result.change and each.result is shown.get(each.result.name)}
    if len(asked) == 1:
        (flags,) = asked
        run.flags = msgspec.structs.replace(run.flags, provider=flags.provider, model=flags.model)


def _to_show(latest: CaseResult | None, saved: Saved | None, store: SavedResults) -> CaseResult | None:
    if saved and not _is_outdated(saved, latest) and store.still_stands(saved.result):
        saved.result.run_id = saved.run_id
        return saved.result
    # An output that needs a decision and is no longer saved was approved, rejected or replaced.
    if latest and not (latest.replies and latest.needs_decision) and store.still_stands(latest):
        return latest
    return None


def _is_outdated(saved: Saved, latest: CaseResult | None) -> bool:
    """A case that got no reply keeps its earlier result, which must not hide what the last run did find out."""
    if latest is None or latest.replies or saved.command == "update":
        return False
    # A run that did not run the code knows nothing of a captured prompt.
    if saved.result.prompt_hash != latest.prompt_hash and not any(reply.request for reply in saved.result.replies):
        return True
    return not saved.result.needs_decision and latest.status not in ("pass", "known", "skipped")
