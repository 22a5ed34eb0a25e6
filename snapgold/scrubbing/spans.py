"""Finds and replaces stretches of a text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

from snapgold.scrubbing.secrets import Found, SecretKind


def occurrences(text: str, values: Iterable[str]) -> list[Found]:
    present = [value for value in values if value in text]
    return [Found(*match.span(), "key") for value in present for match in re.finditer(re.escape(value), text)]


def outside(found: Iterable[Found], spared: Sequence[tuple[int, int]]) -> list[Found]:
    """`spared` is in order, and without overlaps."""

    def is_spared(each: Found) -> bool:
        at = bisect_right(spared, each.start, key=lambda span: span[0])
        return at > 0 and each.end <= spared[at - 1][1]

    return [each for each in found if not is_spared(each)]


def replaced(text: str, found: Iterable[Found], stand_in: Callable[[str, SecretKind], str]) -> str:
    pieces, position, quotes = [], 0, 0
    may_be_json = "{" in text or "[" in text
    for start, end, kind in _joined(found):
        before, new = text[position:start], stand_in(text[start:end], kind)
        quotes += before.count('"') - before.count('\\"')
        if may_be_json and quotes % 2 == 0 and _is_json_number(text, start, end, new):
            new = f'"{new}"'
        pieces += [before, new]
        position = end
    scrubbed = "".join([*pieces, text[position:]])
    return text if scrubbed == text else scrubbed


def _joined(found: Iterable[Found]) -> list[Found]:
    """In order. Finds that overlap become one, of the kind of the first and longest."""
    joined: list[Found] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if joined and each.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(each.end, joined[-1].end))
        else:
            joined.append(each)
    return joined


def _is_json_number(text: str, start: int, end: int, new: str) -> bool:
    """A placeholder without quotes would break the JSON that the number stands in."""
    is_value = re.search(r'(?:":|[,\[])\s*$', text[max(0, start - 80) : start]) and re.match(
        r"\s*[,}\]]", text[end : end + 80]
    )
    return bool(is_value and text[start:end].isdigit() and new.startswith("[REDACTED:"))
