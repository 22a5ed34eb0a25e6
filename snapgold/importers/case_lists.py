"""Home-made lists of cases, which name no prompt or provider."""

import re
from pathlib import Path
from typing import Any

from snapgold.errors import Place, SnapgoldError, nearest
from snapgold.importers.draft import (
    Draft,
    DraftPrompt,
    DraftSuite,
    Unsupported,
    literal_data,
    new_case,
    one_or_all,
    texts,
    usable,
    word_bounds,
)
from snapgold.importers.source_files import as_object, required_id
from snapgold.suites.readers.text_file import read_text, shown
from snapgold.suites.templates.rendering import Renderer

_RULE_KEYS = ("checks", "assert")
_FIELD_RULE = re.compile(r"(\w.*)_(in|equals)")
_PATTERN_RULES = {"mustMatch": "regex", "mustNotMatch": "not_regex"}


def convert(draft: Draft, items: list[Any], path: Path) -> None:
    name, file = draft.name(path.stem), shown(path, draft.root)
    extractors: dict[str, Any] = {}
    cases = [_case(draft, item, f"{file}: case {number}", extractors) for number, item in enumerate(items, 1)]
    settings = {**_prompts(draft, name, cases), "provider": draft.provider()}
    draft.suites.append(DraftSuite(name, {**settings, "extract": extractors} if extractors else settings, cases))


def _prompts(draft: Draft, suite: str, cases: list[dict[str, Any]]) -> dict[str, DraftPrompt]:
    given = {key: draft.given[key] for key in ("system", "prompt") if key in draft.given}
    prompts: dict[str, DraftPrompt] = {}
    if not given and all("messages" in case for case in cases):
        return prompts
    for key, name in (given or {"prompt": draft.ask("prompt", "Which file holds the prompt?")}).items():
        path = Path(name).resolve()
        text, file = read_text(path, draft.root), shown(path, draft.root)
        if key == "prompt" and not Renderer(draft.root, ".").from_text(text, Place(file, 1)).variables:
            if "system" in given or not all(case.keys() & {"input", "messages"} for case in cases):
                raise SnapgoldError(f"{file} uses no variable, so every case would be the same. Write {{{{ name }}}}.")
            draft.note(f"{file} uses no variable, so it is the system prompt and each `input` is the user turn")
            key = "system"
        prompts[key] = DraftPrompt(f"{suite}-system.md" if key == "system" else f"{suite}.md", text, path)
    return prompts


def _case(draft: Draft, item: Any, where: str, extractors: dict[str, Any]) -> dict[str, Any]:
    item = as_object(item, where, "a case")
    case_id = required_id(item, "id", where)
    where = f"{where} ({case_id})"
    variables = {key: value for key, value in item.items() if key not in ("id", *_RULE_KEYS)}
    for key, value in variables.items():
        if key in (*_PATTERN_RULES, "mustInclude", "maxWords") or (
            isinstance(value, dict) and nearest(key, _RULE_KEYS)
        ):
            draft.drop(where, f"`{key}` became a variable: rules are read only under `checks` or `assert`")
    checks = []
    for group in _RULE_KEYS:
        for rule, value in as_object(item.get(group), where, f"`{group}`").items():
            with draft.carrying(where, f"`{rule}`"):
                checks += [usable(check) for check in _checks(rule, value, extractors)]
    match variables:
        case {"input": [{"role": _}, *_] as turns, **others}:
            return {"id": case_id, "messages": literal_data(turns), **new_case(case_id, others, checks)}
    return new_case(case_id, variables, checks)


def _checks(rule: str, value: Any, extractors: dict[str, Any]) -> list[dict[str, Any]]:
    if value is None or (value == [] and rule.startswith("must")) or (rule, value) == ("min_questions", 0):
        return []
    if rule == "mustInclude":
        return [{"contains": one_or_all(texts(value))}]
    if rule in _PATTERN_RULES:
        return [{_PATTERN_RULES[rule]: each, "ignore_case": True, "trim": False} for each in texts(value)]
    if rule == "maxWords":
        return [word_bounds(None, value)]
    if rule in ("min_questions", "max_questions"):
        return [{"name": f"{rule} {value}", "count": r"\?", rule[:3]: value}]
    if not (match := _FIELD_RULE.fullmatch(rule)):
        raise Unsupported("no such rule is known")
    field = match[1].lower()
    check = {"one_of": texts(value)} if match[2] == "in" else {"equals": texts([value])[0]}
    extractors[field] = {"regex": rf"\b{re.escape(field)}:\s*(\w+(?:-\w+)*)", "ignore_case": True}
    return [{"field": field, **check, "ignore_case": True}]
