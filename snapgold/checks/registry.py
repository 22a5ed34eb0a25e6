"""Lists the checks by name, and reads the entries of a suite's `checks` list."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from snapgold.checks import calls, delegated, formats, judged, patch, text, tools
from snapgold.checks.base import Check
from snapgold.errors import SnapgoldError, suggest
from snapgold.text import digest, shorten, to_json
from snapgold.typed import convert, plain

WhichTurn = Annotated[int, Meta(ge=1)] | Literal["all"]
MODIFIERS: dict[str, Any] = {"field": str | None, "name": str | None, "negate": bool | None, "turn": WhichTurn | None}
_LONGEST_LABEL = 90
_UNLABELLED = ("ignore_case", "trim")


class Contract(NamedTuple):
    """A check as a suite uses it: with its label, the field that it looks at, and whether it is negated.

    The label names the check in reports, and in a golden's known failures.
    """

    label: str
    check: Check
    field: str | None = None
    negated: bool = False
    # In a conversation: the reply that it looks at, counted from 1.
    turn: WhichTurn | None = None


def register_check(name: str, check: type[Check]) -> None:
    """Makes `name` usable in `checks` lists."""
    CHECKS[name] = check


CHECKS: dict[str, type[Check]] = {
    "equals": text.Equals,
    "contains": text.Contains,
    "contains_any": text.ContainsAny,
    "not_contains": text.NotContains,
    "starts_with": text.StartsWith,
    "edit_distance": text.EditDistance,
    "regex": text.Regex,
    "not_regex": text.NotRegex,
    "one_of": text.OneOf,
    "min": text.Min,
    "max": text.Max,
    "min_words": text.MinWords,
    "max_words": text.MaxWords,
    "count": text.Count,
    "json": formats.Json,
    "json_schema": formats.JsonSchema,
    "contains_json": formats.ContainsJson,
    "fenced_blocks": formats.FencedBlocks,
    "patch": patch.Patch,
    "tool_called": tools.ToolCalled,
    "refusal": text.Refusal,
    "max_latency": calls.MaxLatency,
    "max_cost": calls.MaxCost,
    "python": delegated.Python,
    "judge": judged.Judge,
    "same_facts": judged.SameFacts,
}


def read_contracts(entry: Any) -> list[Contract]:
    """Reads one item of a `checks` list. It may hold several checks, their settings and some `MODIFIERS`."""
    if not isinstance(entry, Mapping):
        raise SnapgoldError(f"a check is a name and a value, such as `contains: refund`, not `{shorten(str(entry))}`.")
    # Some keys can be either a check or a setting. In an entry with `count`, for example, `max` is the bound on that
    # count.
    settings = {
        setting for key in entry if key in CHECKS for setting in CHECKS[key].__struct_fields__[1:] if setting != key
    }
    names = [key for key in entry if key in CHECKS and key not in settings]
    for key in entry:
        if key not in names and key not in settings and key not in MODIFIERS:
            raise SnapgoldError(_unknown_key(key, names, settings))
    if not names:
        raise SnapgoldError(f"this entry checks nothing. Add one of: {', '.join(CHECKS)}.")

    field, title, negated, turn = (convert(entry.get(key), kind, key) for key, kind in MODIFIERS.items())
    if negated and len(names) > 1:
        raise SnapgoldError(f"`negate` goes with one check. Give `{names[0]}` and `{names[1]}` an entry each.")
    contracts = []
    for name in names:
        if CHECKS[name].compares_with_golden and (field or negated):
            raise SnapgoldError(f"`{name}` compares whole outputs, so it takes no `field` or `negate`. Remove that.")
        given = _given_settings(name, entry)
        if title:
            label = f"{title} ({name})" if len(names) > 1 else title
        else:
            label = _label(name, [turn and f"turn {turn}", field, "not" if negated else None], given)
        contracts.append(Contract(label, convert(given, CHECKS[name], name), field, bool(negated), turn))
    return contracts


def _unknown_key(key: str, names: list[str], settings: set[str]) -> str:
    owners = [name for name, check in CHECKS.items() if key in check.__struct_fields__[1:]]
    if owners and names:
        return f"`{names[0]}` has no `{key}`. Remove it."
    if owners:
        return f"`{key}` is a setting of a check, such as `{owners[0]}`. Remove the dash before it."
    if key.startswith("not_") and key.removeprefix("not_") in CHECKS:
        return f"unknown check `{key}`. Write `{key.removeprefix('not_')}`, with `negate: true` beside it."
    return f"unknown check `{key}`. {suggest(key, {*CHECKS, *settings, *MODIFIERS})}"


def _given_settings(name: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    check = CHECKS[name]
    if not check.__struct_fields__:
        return {}
    if entry[name] is None and name != "equals":
        raise SnapgoldError(f"`{name}` has no value. Write one after the colon, in quotes if it starts with #.")
    return {**check.read_value(entry[name]), **{key: entry[key] for key in check.__struct_fields__[1:] if key in entry}}


def _label(name: str, lead: list[str | None], given: dict[str, Any]) -> str:
    main = next(iter(CHECKS[name].__struct_fields__), None)
    shown = [f"{key}={_show(value)}" for key, value in sorted(given.items()) if key not in (main, *_UNLABELLED)]
    if given.get(main or "", True) is not True:
        shown.insert(0, _show(given[main or ""]))
    label = " ".join([*filter(None, lead), name, *shown])
    # A long label is shortened. The hash at its end keeps two long labels with the same start apart.
    return label if len(label) <= _LONGEST_LABEL else f"{shorten(label, 40)} [{digest(label)[:6]}]"


def _show(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else to_json(plain(value))
