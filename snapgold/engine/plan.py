"""Pairs each selected case with its golden and provider. Whatever is wrong is raised here, before any call."""

from collections.abc import Sequence
from functools import cache

import msgspec

from snapgold.checks.delegated import Judge
from snapgold.engine.options import RunOptions
from snapgold.engine.trial import Trial
from snapgold.errors import Problems, SnapgoldError
from snapgold.providers.registry import read_spec
from snapgold.records import Source
from snapgold.store.goldens import GoldenStore
from snapgold.suites.cases import Case
from snapgold.suites.loader import load_cases
from snapgold.suites.project import NO_OPTIONS, Layer, Project
from snapgold.suites.readers.text_file import inside
from snapgold.suites.setup import Setup
from snapgold.text import canonical_json, digest


def plan(project: Project, options: RunOptions, forced: Layer = NO_OPTIONS, with_goldens: bool = True) -> list[Trial]:
    problems = Problems()
    cases = load_cases(
        project,
        options.selectors,
        options.tags,
        flags=options.layer(),
        forced=forced,
        run_code=not options.offline,
        problems=problems,
    )
    goldens = GoldenStore(project)

    @cache
    def source_of(setup: Setup) -> tuple[Source, bool]:
        runs_code = False
        with problems.at(setup.places.get("provider", setup.place)):
            runs_code = _check_provider(project, setup, options, problems)
        # Headers can hold credentials, and say nothing of the model.
        params = {key: value for key, value in setup.source.params.items() if key != "extra_headers"}
        return Source(setup.source.provider, params), runs_code

    trials = []
    for case in cases:
        source, runs_code = source_of(case.setup)
        if runs_code:
            source = msgspec.structs.replace(source, vars_digest=digest(canonical_json(case.vars)))
        try:
            _check_judges(project, case, options)
            trials.append(Trial(case, goldens.read(case.suite, case.id) if with_goldens else None, source))
        except SnapgoldError as error:
            problems.add_error(case.setup.place, error)
    problems.raise_any()
    return trials


def _check_provider(project: Project, setup: Setup, options: RunOptions, problems: Problems) -> bool:
    """Whether the provider runs code."""
    if options.offline and (project.settings.plugins or not setup.source.provider):
        return False
    spec = read_spec(setup.source.provider, project)
    if spec.scheme == "replay" and not setup.places["provider"].file.startswith("--"):
        inside(project.root, spec.target.argument)
    with problems.at(setup.places.get("params", setup.places["provider"])):
        spec.kind.check_params(setup.source.params)
    return spec.kind.runs_code


def judges_of(case: Case) -> list[str]:
    checks = (contract.check for contract in case.contracts)
    return [check.provider or case.setup.options.judge for check in checks if isinstance(check, Judge)]


def _check_judges(project: Project, case: Case, options: RunOptions) -> None:
    for judge in judges_of(case):
        if not judge:
            raise SnapgoldError("a `judge` check needs a model to grade it. Set `judge: PROVIDER` in the suite.")
        if not options.offline and (spec := read_spec(judge, project)).scheme == "replay":
            inside(project.root, spec.target.argument)


def in_shard(trials: Sequence[Trial], shard: tuple[int, int]) -> list[Trial]:
    """By a hash of the name, so that adding a case moves no other."""
    index, total = shard
    return [trial for trial in trials if int(digest(trial.case.name), 16) % total == index - 1]


def plan_digest(trials: Sequence[Trial]) -> str:
    return digest("\n".join(f"{t.case.name} {t.case.fingerprint.prompt_hash} {t.source.provider}" for t in trials))


def needs_call_when_changed(trial: Trial) -> bool:
    golden = trial.golden
    untracked_code = bool(trial.source.vars_digest) and not trial.case.setup.dependencies
    return golden is None or bool(trial.staleness) or golden.source != trial.source or untracked_code
