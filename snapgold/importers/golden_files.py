"""Plain files: prompts/WORKFLOW_vN.md, fixtures/WORKFLOW_CASE.json and goldens/WORKFLOW_CASE.EXT."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Draft, DraftPrompt, DraftSuite, literal, new_case
from snapgold.importers.source_files import read_document
from snapgold.suites.readers.text_file import read_text, shown
from snapgold.suites.templates.rendering import Renderer
from snapgold.text import nfc, slug

_PROMPT = re.compile(r"(.+)_v(\d+)\.(?:md|txt)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"{{\s*(\w+)(?:\.\w+)*\s*}}|(?<![{$]){(\w+)}(?!})")


def newest_prompts(folder: Path) -> dict[str, Path]:
    """By workflow."""
    found = [(match, path) for path in _files(folder / "prompts") if (match := _PROMPT.fullmatch(path.name))]
    return {match[1]: path for match, path in sorted(found, key=lambda each: int(each[0][2]))}


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_file())


def convert(draft: Draft, folder: Path) -> None:
    prompts = newest_prompts(folder)
    fixtures = [path for path in _files(folder / "fixtures") if path.suffix.lower() == ".json"]
    goldens = _files(folder / "goldens")
    by_stem = {path.stem.casefold(): path for path in reversed(goldens)}
    used = set()
    # The longest name first, since a fixture of `triage_eu` also starts with `triage_`.
    for workflow in sorted(prompts, key=lambda name: (-len(name), name)):
        own = [path for path in fixtures if path not in used and path.name.lower().startswith(f"{workflow}_".lower())]
        if not own:
            draft.drop(shown(prompts[workflow], draft.root), "this prompt is left out: it has no fixtures")
            continue
        paths = {nfc(path.stem[len(workflow) + 1 :].strip()): path for path in own}
        suite = _suite(draft, workflow, prompts[workflow], paths)
        used.update(own)
        for case_id, path in paths.items():
            if (golden := by_stem.get(path.stem.casefold())) and (output := read_text(golden, draft.root)).strip():
                suite.goldens[case_id] = output.removesuffix("\n")
                used.add(golden)
        draft.suites.append(suite)
    for paths_left, reason in (
        (fixtures, "no prompt has its name"),
        (goldens, "it is empty, or no case is left for it"),
    ):
        for path in paths_left:
            if path not in used and path.stem.lower() != "readme":
                draft.drop(shown(path, draft.root), f"this file is left out: {reason}")


def _suite(draft: Draft, workflow: str, prompt: Path, fixtures: dict[str, Path]) -> DraftSuite:
    data = {case_id: read_document(path, draft.root) for case_id, path in fixtures.items()}
    names = {name for each in data.values() if isinstance(each, dict) for name in each}
    text, file = read_text(prompt, draft.root), shown(prompt, draft.root)
    template = _with_placeholders(text, names, draft.root)
    if template is None:
        draft.note(f"{file} names no key of its fixtures, so it is the system prompt and each fixture is the user turn")
        data = {case_id: _whole(each, fixtures[case_id], draft.root) for case_id, each in data.items()}
    else:
        draft.note(f"{file} is the user turn, with the keys of each fixture filled in")
    name = slug("-".join(filter(None, [draft.given.get("name"), workflow])))
    written = DraftPrompt(f"{name}.md", template or literal(text), prompt)
    settings = {"prompt" if template else "system": written, "provider": draft.provider()}
    cases = [new_case(key, each if isinstance(each, dict) else {"input": each}, []) for key, each in data.items()]
    return DraftSuite(name, settings, cases)


def _whole(fixture: Any, path: Path, root: Path) -> Any:
    if isinstance(fixture, str) or (isinstance(fixture, dict) and fixture.keys() == {"input"}):
        return fixture
    return read_text(path, root).strip()


def _with_placeholders(text: str, names: set[str], root: Path) -> str | None:
    """`{{ key }}` or, in a prompt without those, `{key}` is filled in. All else stays text."""
    with suppress(SnapgoldError):
        # A whole template of the fixtures' keys keeps its filters and loops.
        if set() < Renderer(root, ".").from_text(text, Place("")).variables <= names:
            return text
    for style in (1, 2):
        if found := [match for match in _PLACEHOLDER.finditer(text) if match[style] in names]:
            parts, position = [], 0
            for match in found:
                before = text[position : match.start()]
                parts += [literal(before), match[0] if style == 1 else f"{{{{ {match[2]} }}}}"]
                position = match.end()
            return "".join(parts) + literal(text[position:])
    return None
