"""Takes up outputs that were already shown, so that approval stores those and asks for no others."""

from collections.abc import Sequence
from itertools import groupby

from snapgold.engine.judging.against_golden import compare_with_golden
from snapgold.engine.judging.assess import finding_key
from snapgold.engine.options import RunOptions
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.errors import SnapgoldError
from snapgold.run import CaseResult, Run
from snapgold.scoring.rules import Comparison
from snapgold.store.results import Saved
from snapgold.text import count


def from_last_results(session: Session, trials: Sequence[Trial]) -> list[Trial]:
    """The trials that adopted their last result. Others may be left with replies that were never judged."""
    options = session.options
    seen, other_providers = [], set()
    for suite, group in groupby(trials, lambda trial: trial.case.suite):
        entries = session.results.read(suite)
        for trial in group:
            saved = entries.get(trial.case.id)
            if saved is None:
                continue
            if not _may_take(saved, trial, options):
                if saved.result.change and saved.provider_flag and saved.provider_flag != options.provider:
                    other_providers.add(saved.provider_flag)
            elif saved.result.status == "skipped" or options.fresh:
                trial.carried = saved.result.replies
            else:
                _adopt(trial, saved.result, saved.tolerance_flag is not None)
                seen.append(trial)
    for spec in sorted(other_providers):
        session.run.notes.append(f"the last check's outputs of {spec} were not taken; that needs --provider {spec}")
    return seen


def _may_take(saved: Saved, trial: Trial, options: RunOptions) -> bool:
    result = saved.result
    if not (result.replies and trial.asked_the_same(result) and trial.has_golden_of(result)):
        return False
    if options.fresh:
        return options.resume and saved.resumable
    # An output that an update refused was shown so that --force can take it. Without that flag, try for a better one.
    return saved.command == "check" or result.status != "fail" or options.force or options.resume


def from_report(session: Session, trials: Sequence[Trial], report: Run) -> tuple[list[Trial], list[CaseResult]]:
    """The trials that adopted a result of the report, and the changes in it that cannot be taken.

    The report is untrusted. It only ever supplies replies: names, paths and hashes come from the project.
    """
    if report.command != "check":
        raise SnapgoldError(
            f"that report is of a `{report.command}` run, whose outputs are never approved. Use one of `check`."
        )
    results = {(result.suite, result.id): result for result in report.cases}
    seen, rejected = [], []
    for trial in trials:
        result = results.pop((trial.case.suite, trial.case.id), None)
        if result is None or not (result.needs_decision or trial.golden is None):
            continue
        if obstacle := _obstacle(trial, result):
            # Approving one report twice is no failure.
            if not (trial.golden and trial.golden.output == result.shown_output and not trial.staleness):
                result.reasons, result.broken = [obstacle], ()
                rejected.append(result)
        else:
            trial.only_carried = True
            _distrust_findings(trial, result)
            _adopt(trial, result, report.flags.tolerance is not None)
            seen.append(trial)
    if results and not (session.options.selectors or session.options.tags):
        session.run.notes.append(f"left out: {count(len(results), 'case')} of the report that no suite here declares")
    return seen, rejected


def _distrust_findings(trial: Trial, result: CaseResult) -> None:
    """Keeps only the results that cannot be had again here: a judge's, and those on text that the suite redacts."""
    case = trial.case
    judged = {finding_key(case, contract) for contract in case.contracts if contract.check.needs == "model"}
    for reply in result.replies:
        if reply.findings and not (reply.redacted and case.setup.redactions):
            reply.findings = {key: found for key, found in reply.findings.items() if key in judged}


def _obstacle(trial: Trial, result: CaseResult) -> str:
    if result.shown_output is None:
        return "the report has no output for it"
    if result.output != result.shown_output.text:
        return "its `output` is not the reply that the report holds, so the file was edited"
    if result.prompt_hash != trial.case.fingerprint.prompt_hash:
        return "its prompt here is not the one that the report answers. Check out the commit that was run"
    if result.source and result.source.provider != trial.source.provider:
        return f"it was answered by another provider; to take it, add --provider {result.source.provider}"
    if result.source != trial.source:
        return "its params or variables here are not the ones that the report answers"
    return "" if trial.has_golden_of(result) else "its golden has changed since the report was made"


def _adopt(trial: Trial, result: CaseResult, had_tolerance_flag: bool) -> None:
    trial.carried, trial.shown = result.replies[result.set_aside :], result.shown - result.set_aside
    trial.shifted, trial.usual_range, trial.too_noisy = result.shifted, result.usual_range, result.too_noisy
    # A calibrated verdict rests on the whole run, and a flag's tolerance is gone, so neither can be had again.
    if result.similarity is not None and (trial.calibrated or had_tolerance_flag):
        reasons = tuple(result.reasons or ["it drifted"]) if result.change == "drift" else ()
        trial.comparison = Comparison(result.similarity, reasons)


def look_again(session: Session, trials: Sequence[Trial]) -> None:
    """Runs today's checks and comparison on adopted outputs."""
    session.drawer.draw([(trial, len(trial.carried)) for trial in trials])
    for trial in trials:
        if len(trial.draws) < len(trial.carried):
            trial.shown = None
        elif trial.comparison is None and not trial.calibrated:
            compare_with_golden(trial, session.models)
