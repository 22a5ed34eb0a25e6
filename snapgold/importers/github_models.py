"""A `.prompt.yml` of GitHub Models: its `testData` become cases, and the suite reads its prompt in place."""

from pathlib import Path
from typing import Any

import regex

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Draft, DraftPrompt, DraftSuite, Unsupported, listed, new_case, usable
from snapgold.importers.source_files import as_object
from snapgold.suites.case_ids import content_id
from snapgold.suites.prompt_files import github_models
from snapgold.suites.prompt_files.loading import GITHUB_ENDINGS
from snapgold.suites.readers.text_file import read_text, shown
from snapgold.typed import as_text, place_of, plain


def convert(draft: Draft, document: dict[str, Any], path: Path) -> None:
    file, text = shown(path, draft.root), read_text(path, draft.root)
    prompt = github_models.read(text, file)
    if not (rows := listed(document.get("testData"))):
        raise SnapgoldError(f"{file} has no `testData` to import. Write a suite with `prompt: {file}`, and its cases.")
    evaluators = listed(document.get("evaluators"))
    cases = []
    for at, row in enumerate(rows):
        values = plain(as_object(row, place_of(rows, at, Place(file)), "each item of `testData`"), as_typed=True)
        checks = []
        for number, evaluator in enumerate(evaluators):
            where = place_of(evaluators, number, Place(file))
            evaluator = as_object(evaluator, where, "an evaluator")
            with draft.carrying(where, f"the evaluator `{evaluator.get('name', number + 1)}`"):
                checks.append(usable(_check(evaluator, values)))
        # An expected answer is no part of the question, so a new one keeps the case's id.
        asked = {name: value for name, value in values.items() if name in prompt.template.variables}
        cases.append(new_case(content_id(draft.scrubbed(asked)), values, checks))
    name = draft.name(path.name.partition(".")[0])
    # Only with its usual ending is the file known for what it is.
    original = path if path.name.lower().endswith(GITHUB_ENDINGS) else None
    settings: dict[str, Any] = {"prompt": DraftPrompt(f"{name}.prompt.yml", text, original)}
    if "provider" in draft.given or "provider" not in prompt.settings:
        settings["provider"] = draft.provider()
    else:
        draft.note(f"the file's model is asked as {prompt.settings['provider']}, unless you set another `provider`")
    draft.suites.append(DraftSuite(name, settings, cases))


def _check(evaluator: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """GitHub applies the first rule that a `string` evaluator has, and only `equals` minds letter case."""
    if not isinstance(rules := evaluator.get("string"), dict):
        raise Unsupported("it has a model pick a score, which no check does. Write a `judge` check with its rubric")
    kind = next((key for key in ("equals", "contains", "startsWith", "endsWith") if rules.get(key) is not None), None)
    if kind is None:
        raise Unsupported("it has none of equals, contains, startsWith and endsWith")
    template = as_text(rules[kind])
    if missing := [name for name in github_models.PLACEHOLDER.findall(template) if values.get(name) is None]:
        raise Unsupported(f"an item of `testData` has no `{missing[0]}`")
    wanted = github_models.PLACEHOLDER.sub(lambda placeholder: as_text(values[placeholder[1]]), template)
    if kind == "equals":
        return {"equals": wanted}
    if kind == "endsWith":
        return {"regex": rf"{regex.escape(wanted, literal_spaces=True)}\s*\Z", "ignore_case": True}
    return {"contains" if kind == "contains" else "starts_with": wanted, "ignore_case": True}
