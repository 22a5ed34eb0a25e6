"""Pairs each selected case with its golden and provider. Whatever is wrong is raised here, before any call."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

import msgspec

from snapgold.capture.stages.known import KnownStages
from snapgold.capture.stages.source import ProjectSource
from snapgold.checks.judged import Judge, SameFacts
from snapgold.engine.asking import how_to_ask
from snapgold.engine.conditions import conditions_under
from snapgold.engine.judging.unseen import as_edited
from snapgold.engine.options import RunOptions
from snapgold.engine.planned import Aim, Capture, PlannedCase
from snapgold.errors import Problems, SnapgoldError
from snapgold.providers.registry import read_spec
from snapgold.records import Source
from snapgold.scrubbing.scrubber import scrubbed_golden, scrubber
from snapgold.store.goldens import GoldenStore
from snapgold.suites.cases import Case
from snapgold.suites.loader import load_cases
from snapgold.suites.project import NO_OPTIONS, Layer, Project
from snapgold.suites.readers.text_file import inside
from snapgold.suites.setup import Setup
from snapgold.text import canonical_json, digest

_NOT_IN_A_BATCH = (
    "--batch asks each case once, and `{}` needs a call for every turn. "
    "Run this suite without --batch, or select only other suites."
)


def plan(project: Project, options: RunOptions, forced: Layer = NO_OPTIONS, aim: Aim = "golden") -> list[PlannedCase]:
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
    goldens, source_files = GoldenStore(project), ProjectSource(project.root)

    @cache
    def source_of(setup: Setup) -> tuple[Setup, Source, bool | None, Capture | None]:
        runs_code, capture = None, None
        with problems.at(setup.places.get("provider", setup.place)):
            runs_code = _check_provider(project, setup, options, problems)
            setup, capture = how_to_ask(
                project, setup, options, setup.options.capture if runs_code is None else runs_code
            )
        if options.batch and setup.tool_results:
            problems.add(setup.places["tool_results"], _NOT_IN_A_BATCH.format("tool_results"))
        # Headers can hold credentials, and say nothing of the model.
        params = {key: value for key, value in setup.source.params.items() if key != "extra_headers"}
        source = scrubber(setup.redactions, setup.rules.masks).record(Source(setup.source.provider, params))
        return setup, source, runs_code, capture

    conditions_of = cache(partial(conditions_under, project))
    planned = []
    for case in cases:
        setup, source, runs_code, capture = source_of(case.setup)
        if setup is not case.setup:
            case = msgspec.structs.replace(case, setup=setup)
        if options.batch and case.request.turns:
            problems.add(case.place, _NOT_IN_A_BATCH.format("turns"))
        if runs_code or capture:
            source = msgspec.structs.replace(source, vars_digest=digest(canonical_json(case.vars)))
        try:
            _check_judges(project, case, options)
            golden = None if aim == "checks" else goldens.read(case.suite, case.id)
            golden = golden and as_edited(case, scrubbed_golden(golden, case.scrubber))
            if golden and golden.fingerprint == case.fingerprint and golden.source == source:
                # Sharing the equal records saves a twentieth of a large run's memory.
                golden = msgspec.structs.replace(golden, fingerprint=case.fingerprint, source=source)
            each = PlannedCase(case, golden, source, aim)
            if case.setup.options.capture:
                each = each.watched(capture, known_stages(each, goldens, source_files))
            elif case.setup.answers_only:
                each = each.by_final_answers(known_stages(each, goldens, source_files))
            conditions = None if runs_code is None else conditions_of(setup)(case, each.source)
            planned.append(msgspec.structs.replace(each, conditions=conditions))
        except SnapgoldError as error:
            problems.add_error(case.setup.place, error)
    problems.raise_any()
    return planned


def known_stages(planned: PlannedCase, goldens: GoldenStore, source: ProjectSource) -> KnownStages:
    case, golden = planned.case, planned.golden
    own = list(golden.approvals) if golden else []
    approved = [
        (each.fingerprint, goldens.templates(case.suite, each.templates_digest) or {})
        for each in sorted(own, key=lambda each: -each.edit)
    ]
    return KnownStages(case, golden, approved, source)


def _check_provider(project: Project, setup: Setup, options: RunOptions, problems: Problems) -> bool | None:
    """Whether the provider runs code. None where that cannot be known."""
    if options.offline and (project.settings.plugins or not setup.source.provider):
        # Plugins are not loaded, so the provider may be unknown here.
        with suppress(SnapgoldError):
            return read_spec(setup.source.provider, project).kind.runs_code
        return None
    spec = read_spec(setup.source.provider, project)
    if spec.scheme == "replay" and not setup.places["provider"].file.startswith("--"):
        inside(project.root, spec.target.argument)
    with problems.at(setup.places.get("params", setup.places["provider"])):
        spec.kind.check_params(setup.source.params)
    return spec.kind.runs_code


def judges_of(case: Case) -> list[str]:
    default = case.setup.options.judge
    return [each.check.provider or default for each in case.contracts if isinstance(each.check, (Judge, SameFacts))]


def _check_judges(project: Project, case: Case, options: RunOptions) -> None:
    for judge in judges_of(case):
        if not judge:
            raise SnapgoldError(
                "a `judge` or `same_facts` check needs a model to grade it. Set `judge: PROVIDER` in the suite."
            )
        if not options.offline and (spec := read_spec(judge, project)).scheme == "replay":
            inside(project.root, spec.target.argument)


def in_shard(cases: Sequence[PlannedCase], shard: tuple[int, int]) -> list[PlannedCase]:
    """By a hash of the name, so that adding a case moves no other."""
    index, total = shard
    return [planned for planned in cases if int(digest(planned.case.name), 16) % total == index - 1]


def plan_digest(cases: Sequence[PlannedCase]) -> str:
    return digest("\n".join(f"{t.case.name} {t.case.fingerprint.prompt_hash} {t.source.provider}" for t in cases))
