"""`import` of another tool's suite."""

from pathlib import Path
from typing import NamedTuple

from snapgold.engine.approval.writer import Approval, write
from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.importers import writing
from snapgold.importers.draft import Ask, Draft
from snapgold.importers.formats import read_source
from snapgold.importers.layout import lay_out
from snapgold.records import Golden, Output
from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import shown
from snapgold.text import count, one_line, to_json, well_formed


class Imported(NamedTuple):
    written: list[str]
    suites: list[str]
    cases: int
    # How many cases cannot pass before `update` has recorded their goldens.
    without_golden: int
    notes: list[str]
    dropped: list[str]


def import_source(source: Path, given: dict[str, str], ask: Ask, keep_personal_data: bool) -> Imported:
    project, draft = writing.start_import(given, ask, keep_personal_data)
    read_source(draft, source.resolve())
    if not draft.suites or not all(suite.cases for suite in draft.suites):
        raise SnapgoldError("\n".join([*draft.dropped, "no case could be imported, so nothing was written."]))
    texts = lay_out(draft, project, one_line(source.resolve().name))
    files = writing.missing_settings(project) | {name: well_formed(text).encode() for name, text in texts.items()}
    names = [suite.name for suite in draft.suites]
    if len(set(names)) < len(names):
        raise SnapgoldError("two suites would get one name. Give their prompts or providers different names.")
    is_the_finished_one = files.keys() <= set(draft.finished) and all(
        (project.root / name).read_bytes() == content for name, content in files.items()
    )
    if not is_the_finished_one and (existing := writing.in_the_way(project, list(files), names)):
        raise writing.would_overwrite(existing)
    with writing.written(project, files, names) as cases:
        goldens = _write_goldens(project, draft, cases)
    outputs = {suite.name: suite.goldens for suite in draft.suites}
    waiting = sum(planned.compares and planned.case.id not in outputs[planned.case.suite] for planned in cases)
    notes = [*draft.replaced_in(to_json([texts, outputs])), *draft.scrubbed(list(draft.notes))]
    return Imported([*files, *goldens], names, len(cases), waiting, notes, draft.scrubbed(list(draft.dropped)))


def _write_goldens(project: Project, draft: Draft, cases: list[PlannedCase]) -> list[str]:
    suites = {suite.name: suite for suite in draft.suites if suite.goldens}
    if not suites:
        return []
    store = GoldenStore(project)
    with store.writing():
        for planned in cases:
            case = planned.case
            suite = suites.get(case.suite)
            if suite and not planned.golden and (text := suite.goldens.get(case.unscrubbed_id or case.id)):
                golden = Golden(case.id, Output(text), case.fingerprint, planned.source, suite.model)
                write(store, [Approval(case.suite, golden, case.setup.templates, case.setup.redactions)])
    folder = shown(project.goldens, project.root)
    return [f"{folder}/{name}/ ({count(len(suite.goldens), 'golden')})" for name, suite in suites.items()]
