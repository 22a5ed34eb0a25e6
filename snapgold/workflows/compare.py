"""`compare`: two prompt versions or two providers on the same cases."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.judging.against_golden import compare_outputs, undecided_as_error
from snapgold.engine.judging.gate import pass_rate, settle
from snapgold.engine.options import RunOptions, provider_from
from snapgold.engine.plan import plan
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.errors import Place, Problems, SnapgoldError
from snapgold.run import CaseResult, Run, Side
from snapgold.store.runs import save_last_run
from snapgold.suites.project import Layer, Project, read_layer
from snapgold.suites.readers.yaml_file import read_yaml

_TEXT_SETTINGS = ("system", "system_text", "prompt", "prompt_text", "provider")


def compare(
    project: Project,
    options: RunOptions,
    base: Sequence[str],
    candidate: Sequence[str],
    progress: Progress | None = None,
) -> Run:
    """`base` and `candidate` are overrides such as `system=prompts/v1.md`. Goldens play no part."""
    if list(base) == list(candidate):
        raise SnapgoldError("both sides are the same. Set one apart, as in: --base system=prompts/v1.md")
    before, after = (
        plan(project, options, _overrides(project, flag, given), with_goldens=False)
        for flag, given in (("--base", base), ("--candidate", candidate))
    )
    with Session(project, replace(options, record=None), "compare", progress) as session:
        for trial in (*before, *after):
            trial.contracts_only = True
        session.start([*before, *after])
        session.examine([*before, *after])
        run = session.run
        run.flags = msgspec.structs.replace(run.flags, base=tuple(base), candidate=tuple(candidate))
        run.cases = [_side_by_side(session, *pair) for pair in zip(before, after, strict=True)]
        run.pass_rate = pass_rate((case.name, case.base.passed, case.meets_checks) for case in run.cases if case.base)
        if unchecked := sum(not trial.case.contracts for trial in after):
            run.notes.append(
                f"{unchecked:,} of the cases have no checks, so only an empty or cut-off reply can fail there"
            )
        session.finish()
        settle(run)
        session.try_saving(save_last_run, project, run)
        return run


def _overrides(project: Project, flag: str, given: Sequence[str]) -> Layer:
    values: dict[str, Any] = {}
    for override in given:
        key, equals, text = override.partition("=")
        if not equals:
            raise SnapgoldError(f"{flag} takes SETTING=VALUE, such as system=prompts/v1.md or provider=openai:MODEL.")
        setting, dot, inner = key.strip().partition(".")
        value = text if setting in _TEXT_SETTINGS else read_yaml(text, flag)
        values[setting] = {**values.get(setting, {}), inner: value} if dot else value
    if "provider" in values:
        values["provider"] = provider_from(str(values["provider"]), Path.cwd(), project.root)
    problems = Problems()
    layer = read_layer(values, Place(flag), problems)
    problems.raise_any()
    return layer


def _side_by_side(session: Session, base: Trial, candidate: Trial) -> CaseResult:
    """The candidate's result, with the base where the golden would be. Only a regression is `fail`."""
    old = session.judge(base)
    if (before := old.shown_output) and candidate.shown is not None:
        with undecided_as_error(candidate):
            moved = compare_outputs(candidate, before, candidate.draws[candidate.shown].reply.output, session.models)
            candidate.comparison = moved._replace(reasons=())
    result = session.judge(candidate)
    result.golden, result.base = before, Side(base.source.provider, old.meets_checks, old.reasons)
    result.flaky = result.flaky or old.flaky
    if old.meets_checks is None:
        result.status = "skipped" if old.status == "skipped" else "error"
        result.reasons = [f"base: {reason}" for reason in old.reasons] + result.reasons
    elif result.status == "fail" and not old.meets_checks:
        result.status = "known"
    if old.templates_digest != result.templates_digest:
        result.golden_templates_digest = old.templates_digest
        session.run.templates |= {
            trial.case.setup.templates_digest: trial.case.setup.templates for trial in (base, candidate)
        }
    return result
