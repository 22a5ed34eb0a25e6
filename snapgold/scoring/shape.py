"""What form a reply takes: JSON or text, fenced or bare, an answer or a refusal."""

import json
import math
import re
from typing import Any, NamedTuple

from snapgold import limits
from snapgold.errors import LimitError
from snapgold.reading.code import fenced_blocks
from snapgold.records import Output

_JSON_START = re.compile(r"(?:^|:)[ \t]*(?=[{\[])", re.MULTILINE)
_ONE_LINE_FENCE = re.compile(r"```(json)?[ \t]*([{\[].*[}\]])\s*```", re.DOTALL)
# It is searched for in lower case, after a space. Starting with that space makes the search several times quicker.
_REFUSAL = re.compile(
    r" [^\w ]*(?:(?:i|we)(?: really| just| simply)?"
    r"(?: (?:can'?t|cannot|can not|won'?t|will not)(?: be able to)?"
    r"|(?:'m| am|'re| are) (?:unable|not able|not allowed) to)"
    r" (?:help(?! but\b| \w+ing\b| it\b| myself\b)|assist|provide|comply|fulfil+|do|answer|share|give|create|generate"
    r"|write|engage|support|discuss)\b(?! (?:you |it |this |that )?enough\b)"
    r"|i (?:must|have to) (?:decline|refuse)\b"
    r"|(?:not|isn't) something (?:that )?i(?: can|'m able to| am able to)\b|isn't something i\b)"
)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a JSON number")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


class Shape(NamedTuple):
    """A reply's JSON, if it has any, and what stands around it."""

    is_json: bool = False
    value: Any = None
    fenced: bool = False
    before: str = ""
    after: str = ""

    @property
    def is_bare_json(self) -> bool:
        return self.is_json and not (self.fenced or self.before or self.after)


def check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(limits.NESTING):
        groups = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        level = [child for group in groups for child in group if isinstance(child, dict | list)]
        if not level:
            return
    raise too_deep()


def too_deep() -> LimitError:
    return LimitError(f"data is nested past the nesting limit of {limits.NESTING} levels. Flatten it.")


def _parse_start(text: str) -> tuple[Any, str]:
    """The JSON value that a text starts with, and the rest."""
    try:
        value, end = _DECODER.raw_decode(text)
    except RecursionError:
        raise too_deep() from None
    if text.count("[") + text.count("{") > limits.NESTING:
        check_nesting(value)
    return value, text[end:]


def parse_json(text: str) -> Any:
    """Strict JSON and nothing else, or `ValueError`."""
    value, rest = _parse_start(text.strip())
    if rest:
        raise ValueError("text follows the JSON")
    return value


def shape_of(text: str) -> Shape:
    """Finds an object or array that is bare, fenced, or set off from the text around it. Repairs nothing."""
    text = text.strip()
    fenced = "```" in text or "~~~" in text
    if text.startswith(("{", "[")) and (shape := _json_from(text, 0)):
        return shape
    if fenced and (blocks := fenced_blocks(text)):
        block = blocks[0]
        if block.language in ("", "json") and (shape := _json_from(block.code.strip(), 0)) and not shape.after:
            return Shape(True, shape.value, True, text[: block.start].strip(), text[block.end :].strip())
        return Shape(fenced=True)
    if fenced and (line := _ONE_LINE_FENCE.fullmatch(text)) and (shape := _json_from(line[2], 0)):
        return shape._replace(fenced=True)
    # Only the first opening counts: a later one could be a sound part of broken JSON.
    if ("{" in text or "[" in text) and (start := _JSON_START.search(text)) and "{" not in text[: start.end()]:
        return _json_from(text, start.end()) or Shape()
    return Shape(fenced=text.startswith("```"))


def _json_from(text: str, start: int) -> Shape | None:
    try:
        value, rest = _parse_start(text[start:])
    except ValueError:
        return None
    # "[1] Smith, 2020" is a citation, and "- [ ] buy milk" a list item.
    if not isinstance(value, dict | list) or (isinstance(value, list) and rest.partition("\n")[0].strip()):
        return None
    return Shape(True, value, False, text[:start].strip(), rest.strip())


def is_refusal(output: Output) -> bool:
    """The provider marked it, or it opens by declining in English."""
    opening = " ".join(output.text.lstrip()[:200].replace("’", "'").lower().split())
    return output.refusal or (not opening.startswith(("{", "[")) and bool(_REFUSAL.search(f" {opening}")))
