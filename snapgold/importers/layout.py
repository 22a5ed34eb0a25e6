"""Drafted suites into the text of a project's files, saying each thing once."""

from pathlib import Path
from typing import Any

from snapgold.importers.draft import Draft, DraftPrompt, DraftSuite, numbered_apart
from snapgold.scrubbing.stand_ins import StandIns
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import read_text, shown
from snapgold.suites.yaml_writer import to_yaml
from snapgold.text import canonical_json

_FIRST_KEYS = ("description", "system", "system_text", "prompt", "prompt_text", "provider", "params")


def lay_out(draft: Draft, project: Project, source: str) -> dict[str, str]:
    """By path from the root."""
    files: dict[str, str] = {}
    fixtures = shown(project.fixtures, project.root)
    if draft.stand_ins:
        _scrub(draft, draft.stand_ins)
    documents = {suite.name: _document(suite) for suite in draft.suites}
    all_cases = [document["cases"] for document in documents.values()]
    for name, document in documents.items():
        for key, value in document.items():
            if isinstance(value, DraftPrompt):
                document[key] = _prompt_file(value, project, files)
        if all_cases.count(cases := document["cases"]) > 1:
            first = list(documents)[all_cases.index(cases)]
            document["cases"] = f"{fixtures}/cases/{first}.yaml"
            files[document["cases"]] = to_yaml(cases)
        files[f"{fixtures}/{name}.yaml"] = f"# Imported from {source}\n{to_yaml(document)}"
    return files


def _scrub(draft: Draft, stand_ins: StandIns) -> None:
    for value in (value for suite in draft.suites for value in suite.settings.values()):
        if isinstance(value, DraftPrompt) and _is_in_place(value, draft.root):
            stand_ins.keep_values_of(value.text)

    def scrubbed(key: str, value: Any) -> Any:
        if key in ("provider", "judge") or (isinstance(value, DraftPrompt) and _is_in_place(value, draft.root)):
            return value
        if key == "checks":
            value = [_with_scrubbed_regex(check, stand_ins) for check in value]
        return stand_ins.record(value)

    for suite in draft.suites:
        suite.settings = {key: scrubbed(key, value) for key, value in suite.settings.items()}
        suite.cases = [{key: scrubbed(key, value) for key, value in case.items()} for case in suite.cases]
        suite.goldens = stand_ins.record(suite.goldens)


def _with_scrubbed_regex(check: dict[str, Any], stand_ins: StandIns) -> dict[str, Any]:
    return {key: stand_ins.in_regex(value) if key.endswith("regex") else value for key, value in check.items()}


def _is_in_place(prompt: DraftPrompt, root: Path) -> bool:
    if not (prompt.original and prompt.original.resolve().is_relative_to(root)):
        return False
    return read_text(prompt.original, root).strip() == prompt.text.strip()


def _prompt_file(prompt: DraftPrompt, project: Project, files: dict[str, str]) -> str:
    original, root = prompt.original, project.root
    if original and _is_in_place(prompt, root):
        return shown(original, root)
    name = f"{project.settings.prompts_dir}/{prompt.name}"
    # The source's own prompt can have that name.
    if root / name == original:
        name = f"{name.removesuffix('.md')}-imported.md"
    files[name] = prompt.text.removesuffix("\n") + "\n"
    return name


def _document(suite: DraftSuite) -> dict[str, Any]:
    ids = numbered_apart([case["id"] for case in suite.cases])
    cases = [{**case, "id": case_id} for case, case_id in zip(suite.cases, ids, strict=True)]
    settings = dict(suite.settings)
    for key, value in cases[0].get("options", {}).items():
        if all(case.get("options", {}).get(key) == value for case in cases):
            settings[key] = value
    options = [{key: value for key, value in case.get("options", {}).items() if key not in settings} for case in cases]

    # The source judged by its assertions alone. A case without any can only be held to a golden.
    by_checks = ["checks" in case and "compare" not in case.get("options", {}) for case in cases]
    if not suite.goldens and any(by_checks):
        settings["compare"] = "none"
        options = [own if alone else {**own, "compare": "auto"} for alone, own in zip(by_checks, options, strict=True)]

    # By their JSON, since to Python `equals: [1]` and `equals: [true]` are one check.
    checks = [{canonical_json(check): check for check in case.get("checks", ())} for case in cases]
    common = {key: check for key, check in checks[0].items() if len(cases) > 1 and all(key in own for own in checks)}
    for case, own_checks, own_options in zip(cases, checks, options, strict=True):
        case |= {"checks": [check for key, check in own_checks.items() if key not in common], "options": own_options}
        for key in ("checks", "options"):
            if not case[key]:
                del case[key]
    first = {key: settings[key] for key in _FIRST_KEYS if key in settings}
    return {**first, **settings, **({"checks": list(common.values())} if common else {}), "cases": cases}
