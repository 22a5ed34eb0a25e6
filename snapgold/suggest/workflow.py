"""`suggest`: proposes checks and settings for each suite, and writes them into it on request."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.store.files import write_atomically
from snapgold.suggest.proposing import Suggestion, proposals_for
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import inside, read_text, shown
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.yaml_editor import Addition, as_list, with_additions


def suggest(project: Project, selectors: tuple[str, ...]) -> list[Suggestion]:
    options = RunOptions(selectors=selectors, offline=True)
    cases = plan(project, options)
    if not options.covers_whole_suites:
        # A proposal goes into the suite, so it must hold for the cases that were not selected too.
        suites = {planned.case.suite for planned in cases}
        cases = [planned for planned in plan(project, RunOptions(offline=True)) if planned.case.suite in suites]
    files = suite_files(project)
    by_suite = groupby(cases, lambda planned: planned.case.suite)
    return [_suggestion(project, files[suite], list(own)) for suite, own in by_suite]


def _suggestion(project: Project, path: Path, cases: list[PlannedCase]) -> Suggestion:
    document, goldens = _document(project, path), [planned.golden for planned in cases if planned.golden]
    return Suggestion(
        suite=cases[0].case.suite,
        file=shown(path, project.root),
        # A case with masks of its own does not get the suite's, and would have them proposed again and again.
        proposals=[each for each in proposals_for(cases) if each.item not in as_list(document.get(each.key))],
        outputs=sum(len(golden.samples) for golden in goldens),
        cases=len(goldens),
        without_golden=len(cases) - len(goldens),
        stale=sum(bool(planned.staleness) for planned in cases),
    )


def apply(project: Project, suggestions: Sequence[Suggestion]) -> None:
    """Every edit is worked out before any file is written."""
    edited = {
        path: with_additions(path, project.root, _additions(project, path, suggestion))
        for suggestion in suggestions
        if suggestion.proposals and (path := inside(project.root, suggestion.file))
    }
    for path, content in edited.items():
        write_atomically(path.resolve(), content)


def _additions(project: Project, path: Path, suggestion: Suggestion) -> list[Addition]:
    document, items = _document(project, path), dict[str, list[Any]]()
    for proposal in suggestion.proposals:
        # A suite's list takes the place of the one in the settings file, so a new one starts as a copy of that.
        inherited = () if document.get(proposal.key) is not None else project.defaults.values.get(proposal.key, ())
        items.setdefault(proposal.key, list(map(_as_written, inherited))).append(proposal.item)
    return [Addition(key, each) for key, each in items.items()]


def _as_written(setting: Any) -> Any:
    data = msgspec.to_builtins(setting)
    return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def _document(project: Project, path: Path) -> dict[str, Any]:
    document: dict[str, Any] = read_yaml(read_text(path, project.root), shown(path, project.root))
    return document
