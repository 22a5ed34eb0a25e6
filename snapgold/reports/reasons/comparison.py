"""The words for a difference from the golden at a fixed tolerance."""

from typing import Any

from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import Cause
from snapgold.scoring import reasons
from snapgold.scoring.paths import spell
from snapgold.text import shorten, some, to_json


@worded.register
def _too_unlike(reason: reasons.TooUnlike) -> Worded:
    similarity, tolerance, where = reason.similarity, reason.tolerance, reason.where
    # Enough digits that the two figures do not look equal.
    places = next((n for n in range(2, 6) if round(similarity, n) < tolerance), 6)
    lead, path = "", ""
    if isinstance(where, str):
        lead = "text around the JSON: "
    elif where is not None:
        lead, path = f"{spell(where)}: ", spell(where, any_index=True)
    gist = f"{lead}similarity is below {tolerance:g}"
    topic = f"{path}: similarity is below {tolerance:g}" if path else ""
    text = f"{lead}similarity {similarity:.{places}f} is below {tolerance:g}"
    return Worded(text, Cause("wording", path, gist, topic))


@worded.register
def _text_differs(reason: reasons.TextDiffers) -> Worded:
    return Worded(f'differs at line {reason.line}: "{reason.old}" -> "{reason.new}"', Cause("text"))


@worded.register
def _form_changed(reason: reasons.FormChanged) -> Worded:
    gained, lost = reasons.FORMS[reason.trait]
    return Worded(gained if reason.gained else lost, Cause("form"))


@worded.register
def _golden_is_not_json(reason: reasons.GoldenIsNotJson) -> Worded:
    return Worded("the golden is not JSON, so use `compare: auto` or `jaccard`", Cause("form"))


@worded.register
def _other_tools_called(reason: reasons.OtherToolsCalled) -> Worded:
    before, after = (", ".join(names) or "none" for names in (reason.before, reason.after))
    return Worded(f"tool calls: {before} -> {after}", Cause("fact"))


@worded.register
def _value_differs(reason: reasons.ValueDiffers) -> Worded:
    difference = reason.difference
    path, any_item = spell(difference.location), spell(difference.location, any_index=True)
    if difference.kind == "removed":
        cause = Cause("form", any_item, f"{path} is missing", f"{any_item} is missing")
        return Worded(f"{path} is missing (was {show_value(difference.old)})", cause)
    if difference.kind == "added":
        cause = Cause("form", any_item, f"{path} is new", f"{any_item} is new")
        return Worded(f"{path} is new ({show_value(difference.new)})", cause)
    # Without quotes, the text "1" and the number 1 would look the same.
    quote = type(difference.old) is not type(difference.new)
    old, new = show_value(difference.old, quote), show_value(difference.new, quote)
    return Worded(f"{path}: {old} -> {new}", Cause("fact", any_item, topic=f"{any_item} changed", cited=(old, new)))


@worded.register
def _step_text_differs(reason: reasons.StepTextDiffers) -> Worded:
    old, new = shorten(reason.old, 40), shorten(reason.new, 40)
    return Worded(f'step {reason.step} says "{new}", not "{old}"', Cause("text"))


@worded.register
def _call_came_or_went(reason: reasons.CallCameOrWent) -> Worded:
    verb = "now calls" if reason.came else "no longer calls"
    cause = Cause("fact", reason.call.name, topic=f"a step {verb} `{reason.call.name}`")
    return Worded(f"step {reason.step} {verb} {shorten(str(reason.call), 100)}", cause)


@worded.register
def _argument_differs(reason: reasons.ArgumentDiffers) -> Worded:
    text, cause = worded(reason.how)
    how = text.removeprefix("$.tool_calls[0].arguments").lstrip(".")
    return Worded(f"step {reason.step}, {reason.tool}: {how}", Cause(cause.kind, reason.tool, cited=cause.cited))


@worded.register
def _sources_differ(reason: reasons.SourcesDiffer) -> Worded:
    went, came = (some([f'"{shorten(each)}"' for each in sources], 3) for sources in (reason.went, reason.came))
    text = (
        f"now cites {came}, not {went}" if went and came else f"now cites {came}" if came else f"no longer cites {went}"
    )
    return Worded(text, Cause("fact", "citations", cited=(*reason.went, *reason.came)))


@worded.register
def _citation_moved(reason: reasons.CitationMoved) -> Worded:
    text = f'"{shorten(reason.claim)}" now cites "{shorten(reason.after)}", not "{shorten(reason.before)}"'
    return Worded(text, Cause("fact", "citations", cited=(reason.before, reason.after)))


@worded.register
def _in_turn(reason: reasons.InTurn) -> Worded:
    text, cause = worded(reason.how)
    return Worded(f"in turn {reason.turn}, {text}", cause)


@worded.register
def _turns_differ(reason: reasons.TurnsDiffer) -> Worded:
    return Worded(f"the number of replies went from {reason.before} to {reason.after}", Cause("form"))


@worded.register
def _more_differences(reason: reasons.MoreDifferences) -> Worded:
    return Worded(f"and {reason.left_out:,} more differences", Cause())


def show_value(value: Any, quote: bool = False) -> str:
    return shorten(value if isinstance(value, str) and value and not quote else to_json(value))
