"""promptfoo's assertions, as checks that pass and break on the same replies."""

import csv
import re
from typing import Any

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Unsupported, listed, one_or_all, texts, usable, word_bounds
from snapgold.importers.js_regex import regex_check
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.promptfoo.javascript import as_javascript, printed
from snapgold.importers.promptfoo.providers import read_provider
from snapgold.importers.source_files import as_object
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.templates.tags import has_placeholder
from snapgold.typed import place_of

_CONTAINS = re.compile(r"(i?)contains(-any|-all)?")
_CODE = ("javascript", "python", "ruby")
_OTHERS = ("equals", "starts-with", "regex", "is-json", "contains-json", "word-count", "levenshtein", "llm-rubric")
_LIMITS = ("latency", "cost")
_ONE_TEXT = ("equals", "contains", "icontains", "starts-with", "levenshtein", "llm-rubric")
# Types that are known but not carried over: a CSV cell that starts with one must not be taken for `equals`.
_NOT_CARRIED = re.compile(
    r"similar(?::\w+)?|factuality|g-eval|bleu|gleu|meteor|rouge-\w|perplexity(?:-score)?|classifier|moderation|webhook"
    r"|guardrails|finish-reason|answer-relevance|select-best|max-score|(?:search|agent)-rubric|tool-call-f1|pi"
    r"|(?:model-graded|context|conversation|trace|is-valid)-[\w-]+|(?:is|contains)-(?:xml|sql|html|refusal)"
)
_CELL = re.compile(r"(not-)?([\w-]+)(?:\((\d*\.?\d+)\))?(?::(.*))?", re.DOTALL)
_SHORT_NAMES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}


def from_cell(cell: str) -> dict[str, Any]:
    """An `__expected` cell: `type:value`, `type(threshold):value`, or the text that the reply must equal."""
    if match := _CELL.fullmatch(cell.strip()):
        kind = match[2] if match[4] is None else _SHORT_NAMES.get(match[2], match[2])
        if _is_carried(kind) or kind in _CODE or _NOT_CARRIED.fullmatch(kind):
            value = match[4] and match[4].strip()
            return {
                "type": (match[1] or "") + kind,
                "value": value,
                "threshold": match[3] or (kind in _LIMITS and value) or None,
            }
    return {"type": "equals", "value": cell}


def _is_carried(kind: str) -> bool:
    return kind in (*_OTHERS, *_LIMITS) or bool(_CONTAINS.fullmatch(kind))


def read_checks(config: Config, entries: Any, variables: dict[str, Any], place: Place) -> list[dict[str, Any]]:
    checks = []
    for at, entry in enumerate(entries := listed(entries)):
        where = place_of(entries, at, place)
        kind = entry.get("type") if isinstance(entry, dict) else None
        with config.draft.carrying(where, f"the `{kind}` assertion" if kind else "an assertion"):
            assertion = as_object(config.resolved(entry), where, "an assertion")
            if assertion.get("weight") == 0:
                raise Unsupported("with a `weight` of 0 it could not fail")
            if assertion.get("transform"):
                raise Unsupported("it tests the result of a `transform`, which is never run")
            known = ["type", "value", "metric", "description", "assert", "provider"]
            if str(assertion.get("type")).removeprefix("not-") in ("levenshtein", *_LIMITS):
                known.append("threshold")
            if assertion.get("type") == "assert-set":
                checks += read_checks(config, assertion.get("assert"), variables, where)
            else:
                checks.append(_read_check(config, assertion, variables, where))
            config.draft.drop_other_keys(where, assertion, known)
    return checks


def _read_check(config: Config, assertion: dict[str, Any], variables: dict[str, Any], where: Place) -> dict[str, Any]:
    name = str(assertion.get("type"))
    kind, negated = name.removeprefix("not-"), name.startswith("not-")
    if not _is_carried(kind):
        raise Unsupported("it is code, which is never run" if kind in _CODE else "no check has the same meaning")

    def filled(value: Any) -> Any:
        if isinstance(value, str) and value.startswith("file://"):
            return config.resolved(value)
        is_template = isinstance(value, str) and has_placeholder(value)
        return config.render_as_promptfoo(value, variables) if is_template else value

    source = assertion.get("value")
    value = list(map(filled, source)) if isinstance(source, list) else filled(source)
    check = usable(_check(kind, negated, value, assertion.get("threshold")))
    # A placeholder stays one where snapgold would fill it with the same text.
    if kind in _ONE_TEXT and isinstance(source, str) and _fills_alike(config, source, variables):
        check[next(iter(check))] = source
    if kind == "llm-rubric" and assertion.get("provider"):
        with config.draft.carrying(where, "the grader"):
            check["provider"] = read_provider(config, assertion["provider"], where).spec
    return check


def _fills_alike(config: Config, source: str, variables: dict[str, Any]) -> bool:
    if not has_placeholder(source):
        return False
    if not all(isinstance(variables.get(name), str) for name in config.variables_in(source)):
        return False
    try:
        return config.render(source, dict(variables)) == config.render_as_promptfoo(source, variables)
    except Unsupported:
        return False


def _check(kind: str, negated: bool, value: Any, threshold: Any) -> dict[str, Any]:
    if match := _CONTAINS.fullmatch(kind):
        check = _contains(match[2], negated, value)
        return {**check, "ignore_case": True} if match[1] else check
    if kind == "regex":
        return regex_check(_text(value), negated)
    if kind in ("is-json", "contains-json") and value in (None, ""):
        return {"json" if kind == "is-json" else "contains_json": not negated}
    check = _positive(kind, value, threshold)
    if negated and "name" in check:
        check["name"] = f"not {check['name']}"
    return {**check, "negate": True} if negated else check


def _contains(form: str | None, negated: bool, value: Any) -> dict[str, Any]:
    if form and isinstance(value, str):
        value = [item.strip() for row in csv.reader(value.splitlines(), skipinitialspace=True) for item in row]
    phrases = one_or_all([_text(item) for item in listed(value)]) if form else _text(value)
    if not negated:
        return {"contains_any" if form == "-any" else "contains": phrases}
    return {"contains": phrases, "negate": True} if form == "-all" else {"not_contains": phrases}


def _positive(kind: str, value: Any, threshold: Any) -> dict[str, Any]:
    match kind:
        case "equals":
            return {"equals": value if isinstance(value, list | dict) else _text(value), "trim": False}
        case "starts-with":
            return {"starts_with": _text(value), "trim": False}
        case "is-json":
            return {"json_schema": _schema(value), "bare": True}
        case "contains-json":
            return {"contains_json": _schema(value)}
        case "word-count" if isinstance(value, dict):
            return word_bounds(value.get("min"), value.get("max"))
        case "word-count":
            return word_bounds(_number(value), _number(value))
        case "levenshtein":
            most = 5 if threshold is None else int(_number(threshold))
            return {"edit_distance": _text(value), "max": most, "trim": False}
        case "latency":
            return {"max_latency": as_javascript(_number(threshold) / 1000)}
        case "cost":
            return {"max_cost": _number(threshold)}
    return {"judge": printed(value) if isinstance(value, list | dict) else _text(value)}


def _text(value: Any) -> str:
    return texts([as_javascript(value)])[0]


def _number(value: Any) -> Any:
    if not re.fullmatch(r"\d*\.?\d+(?:e-?\d\d?)?", printed(value).strip()):
        raise Unsupported("it needs a number")
    return as_javascript(float(value))


def _schema(value: Any) -> Any:
    try:
        schema = read_yaml(value, "") if isinstance(value, str) else value
    except SnapgoldError:
        schema = None
    if not isinstance(schema, dict):
        raise Unsupported("its value is not a JSON Schema")
    return schema
