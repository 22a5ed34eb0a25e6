"""`import` of logs: makes a suite of each prompt, or adds to the one that an earlier import made."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from snapgold.errors import SnapgoldError
from snapgold.importers import writing
from snapgold.importers.draft import Ask
from snapgold.importers.logs.layout import Layout, SuiteImport
from snapgold.importers.logs.memory import read_memories
from snapgold.importers.logs.prompts import find_prompts, pick
from snapgold.importers.logs.scanning import Scan, ScanProgress, log_files, scan
from snapgold.text import count, to_json


class LogImport(NamedTuple):
    scan: Scan
    suites: list[SuiteImport]
    written: list[str]
    notes: list[str]


def import_logs(
    sources: Sequence[Path],
    given: dict[str, str],
    ask: Ask,
    sample: int,
    keep_personal_data: bool,
    progress: ScanProgress,
) -> LogImport:
    project, draft = writing.start_import(given, ask, keep_personal_data)
    found = scan(log_files([path.resolve() for path in sources]), project.root, given.get("format"), sample, progress)
    if not found.examples:
        raise SnapgoldError(
            "\n".join([*found.skipped_lines(), "the log holds no call to import, so nothing was written."])
        )
    examples = draft.scrubbed(found.examples)
    memories = read_memories(project)
    if "name" in given:
        memories = {suite: memory for suite, memory in memories.items() if f"{suite}-".startswith(f"{draft.name('')}-")}
    prompts = find_prompts(examples, memories)
    pick(prompts, sample)
    if left_out := sum(not (prompt.picked or prompt.suite) for prompt in prompts):
        draft.note(f"{count(left_out, 'more prompt')} got no case. A larger --sample takes them in")

    with_cases = [prompt for prompt in prompts if prompt.picked]
    if not with_cases:
        return LogImport(found, [], [], [])
    layout = Layout(project, draft, has_one_prompt=len(with_cases) == 1)
    for prompt in with_cases:
        layout.add(prompt)
    notes = draft.replaced_in(to_json(layout.added)) or ["found no e-mail address, phone, card or key"]
    if not keep_personal_data:
        notes.append("names, street addresses and the like cannot be found. Read the files before you commit them")
    with writing.written(project, layout.files, [suite.name for suite in layout.suites]):
        return LogImport(found, layout.suites, list(layout.files), [*notes, *draft.notes])
