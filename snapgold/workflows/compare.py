"""`compare`: two prompt versions or two providers on the same cases."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.judging.against_golden import between
from snapgold.engine.judging.gate import pass_rate
from snapgold.engine.judging.verdict import CaseVerdict, beside_base, verdict
from snapgold.engine.options import RunOptions, provider_from
from snapgold.engine.plan import plan
from snapgold.engine.trial import Trial
from snapgold.errors import Place, Problems, SnapgoldError
from snapgold.reports import shell
from snapgold.run import CaseResult, Run, SecondSide
from snapgold.store.runs import save_last_run
from snapgold.suites.project import Layer, Project, read_layer
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.workflows.results import settle
from snapgold.workflows.session import Session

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
        plan(project, options, _overrides(project, flag, given), aim="checks")
        for flag, given in (("--base", base), ("--candidate", candidate))
    )
    with Session(project, replace(options, record=None), "compare", progress) as session:
        trials = [Trial(planned) for planned in (*before, *after)]
        session.open_providers(trials)
        verdicts = session.examine(trials)
        run = session.run
        run.flags = msgspec.structs.replace(run.flags, base=tuple(base), candidate=tuple(candidate))
        run.cases = [_side_by_side(session, *pair) for pair in zip(verdicts, verdicts[len(before) :], strict=False)]
        run.pass_rate = pass_rate((case.name, case.base.passed, case.meets_checks) for case in run.cases if case.base)
        if unchecked := sum(not planned.case.contracts for planned in after):
            run.notes.append(
                f"{unchecked:,} of the cases have no checks, so only an empty or cut-off reply can fail there"
            )
        session.finish()
        settle(run)
        with session.saving():
            save_last_run(project, run)
        return run


def _overrides(project: Project, flag: str, given: Sequence[str]) -> Layer:
    values: dict[str, Any] = {}
    typed: dict[str, str] = {}
    for override in given:
        key, equals, text = override.partition("=")
        if not equals:
            raise SnapgoldError(f"{flag} takes SETTING=VALUE, such as system=prompts/v1.md or provider=openai:MODEL.")
        if (key := key.strip()) in typed:
            raise SnapgoldError(f"{flag} sets `{key}` twice. {_instead(key, typed[key], text)}")
        typed[key] = text
        setting, dot, inner = key.partition(".")
        value = text if setting in _TEXT_SETTINGS else read_yaml(text, flag)
        values[setting] = {**values.get(setting, {}), inner: value} if dot else value
    if "provider" in values:
        values["provider"] = provider_from(str(values["provider"]), Path.cwd(), project.root)
    problems = Problems()
    layer = read_layer(values, Place(flag), problems)
    problems.raise_any()
    return layer


def _instead(setting: str, first: str, second: str) -> str:
    if setting == "provider":
        return f"To judge several, run: {shell.command('matrix', (), ['--provider', first, '--provider', second])}"
    return "Give one of them to --base and the other to --candidate."


def _side_by_side(session: Session, base: CaseVerdict, candidate: CaseVerdict) -> CaseResult:
    """The candidate's result, with the base where the golden would be."""
    old, evidence = session.result_of(base), candidate.evidence
    if (before := old.shown_output) and evidence and evidence.shown is not None:
        after = evidence.attempt.outputs[evidence.shown]
        # The similarity is only shown here: two prompts may well word an answer differently.
        ruling = between(candidate.planned.case, before, after, session.fields)._replace(moved=())
        candidate = verdict(evidence._replace(ruling=ruling), session.policy)
    result = session.result_of(beside_base(candidate, base))
    result.golden, result.base = before, SecondSide(base.planned.source.provider, old.meets_checks, old.reasons)
    result.flaky = result.flaky or old.flaky
    if old.templates_digest != result.templates_digest:
        result.golden_templates_digest = old.templates_digest
        session.run.templates |= {
            setup.templates_digest: setup.templates for setup in (base.planned.case.setup, candidate.planned.case.setup)
        }
    return result
