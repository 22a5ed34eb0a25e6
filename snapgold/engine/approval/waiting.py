"""What `diff` shows: each case's last result, as long as its golden is still the same."""

from collections.abc import Sequence

import msgspec

from snapgold.engine.judging.gate import settle
from snapgold.errors import SnapgoldError
from snapgold.run import CaseResult, Run
from snapgold.store.goldens import GoldenStore
from snapgold.store.results import ResultStore, Saved
from snapgold.store.runs import last_run
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection


def last_results(project: Project, selectors: Sequence[str] = ()) -> Run:
    """The last run, together with the results of earlier ones that still wait for approval."""
    store, goldens = ResultStore(project), GoldenStore(project)
    saved = store.read_all()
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
        _bring_up_to_date(run, saved, store, goldens)
    chosen = Selection(selectors).choose(names)
    run.cases = [case for case in run.cases if case.name in chosen]
    run.flags = msgspec.structs.replace(run.flags, selectors=tuple(selectors), max_drop=None)
    settle(run)
    return run


def _bring_up_to_date(run: Run, saved: Sequence[Saved], store: ResultStore, goldens: GoldenStore) -> None:
    latest, kept = {case.name: case for case in run.cases}, {each.result.name: each for each in saved}
    shown = {name: case for name in latest | kept if (case := _to_show(latest.get(name), kept.get(name), goldens))}
    run.cases = list(shown.values())
    if latest.keys() - shown.keys():
        run.reasons, run.pass_rate = [], None
    add_templates(run, run.cases, store, goldens)
    # The commands that a report suggests need the flag that the outputs were drawn with.
    providers = {
        each.provider_flag for each in saved if each.result.change and each.result is shown.get(each.result.name)
    }
    if len(providers) == 1:
        run.flags = msgspec.structs.replace(run.flags, provider=providers.pop())


def _to_show(latest: CaseResult | None, saved: Saved | None, goldens: GoldenStore) -> CaseResult | None:
    if saved and not _is_outdated(saved, latest) and still_stands(saved.result, goldens):
        return saved.result
    # An output that needs a decision and is no longer saved was approved, rejected or replaced.
    if latest and not (latest.replies and latest.needs_decision) and still_stands(latest, goldens):
        return latest
    return None


def _is_outdated(saved: Saved, latest: CaseResult | None) -> bool:
    """A case that got no reply keeps its earlier result, which must not hide what the last run did find out."""
    if latest is None or latest.replies or saved.command == "update":
        return False
    if saved.result.prompt_hash != latest.prompt_hash:
        return True
    return not saved.result.needs_decision and latest.status not in ("pass", "known", "skipped")


def add_templates(run: Run, cases: Sequence[CaseResult], store: ResultStore, goldens: GoldenStore) -> None:
    """Both versions of each prompt that changed."""
    for suite, *versions in {(case.suite, case.golden_templates_digest, case.templates_digest) for case in cases}:
        for name in versions if all(versions) and len(set(versions)) > 1 else ():
            if name not in run.templates and (templates := store.templates(name) or goldens.templates(suite, name)):
                run.templates[name] = templates


def still_stands(case: CaseResult, goldens: GoldenStore) -> bool:
    golden = goldens.read(case.suite, case.id)
    return case.golden_digest == (golden.digest if golden else "")
