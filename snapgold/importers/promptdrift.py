"""promptdrift.json."""

from typing import Any

from snapgold.importers.draft import Draft, DraftSuite, Unsupported, listed, literal, new_case, texts, usable
from snapgold.importers.js_regex import regex_check
from snapgold.importers.source_files import as_object, required, required_id
from snapgold.scoring.shape import parse_json
from snapgold.typed import as_text


def convert(draft: Draft, config: dict[str, Any], file: str) -> None:
    draft.drop_other_keys(file, config, ("provider", "model", "threshold", "cases", "$schema"))
    api, model = str(config.get("provider")).strip().lower(), str(config.get("model") or "").strip()
    settings = {"provider": draft.provider(f"{api}:{model}" if model and api in ("anthropic", "openai") else None)}
    if config.get("threshold") is not None:
        gate = f"snapgold check --max-drop {as_text(config['threshold'])}"
        settings["description"] = f"To gate on the pass rate, run: {gate}"
        draft.note(f"`threshold` is a flag here. Record a baseline with `snapgold update --force`, then run `{gate}`")
    cases = [_case(draft, item, f"{file}: case {number}") for number, item in enumerate(listed(config["cases"]), 1)]
    draft.suites.append(DraftSuite(draft.name("promptdrift"), settings, cases))


def _case(draft: Draft, item: Any, where: str) -> dict[str, Any]:
    item = as_object(item, where, "a case")
    name = required_id(item, "name", where)
    where = f"{where} ({name})"
    draft.drop_other_keys(where, item, ("name", "prompt", "system", "check"))
    checks = []
    for entry in listed(item.get("check")):
        check = entry if isinstance(entry, dict) else {"type": "contains", "value": entry}
        draft.drop_other_keys(where, check, ("type", "value"))
        with draft.carrying(where, f"the `{check.get('type')}` check"):
            checks.append(usable(_check(check.get("type"), check.get("value"))))
    case = new_case(name, {"input": required(item, "prompt", where)}, checks)
    return {**case, "options": {"system_text": literal(as_text(item["system"]))}} if item.get("system") else case


def _check(kind: Any, value: Any) -> dict[str, Any]:
    if kind == "json-schema":
        try:
            return {"json_schema": parse_json(value) if isinstance(value, str) else value, "bare": True}
        except ValueError:
            raise Unsupported("its value is not JSON") from None
    if kind not in ("contains", "not-contains", "regex", "equals"):
        raise Unsupported("its type is unknown")
    (text,) = texts([value])
    if kind == "regex":
        return regex_check(text)
    return {"equals": text, "trim": False} if kind == "equals" else {kind.replace("-", "_"): text}
