"""Finds the labels and the ranges that a prompt spells out. It may allow values that no sample happens to have."""

import re
from collections.abc import Iterator, Set

_MOST_WORDS = 3
_QUOTES = " \t\"'`*<>“”‘’"
_EXPLANATION = re.compile(r" \([^(),|/]*\)")
_CLAUSE_END = re.compile(r"[:;!?()\[\]{}]|\.(?!\w)|\n\s*\n|(?<![,|/])(?<!\bor)\n(?!\s*(?:or\b|\|))")
_SEPARATOR = re.compile(r",\s*or\s|\sor\s|[,|/]")
_LEAD_IN = re.compile(r"^.*\b(?:of|as|is|are|be|either|with|into|from|answer|reply|say)\s", re.IGNORECASE | re.DOTALL)
_BULLETS = re.compile(r"(?:^[ \t]*(?:[-*•]|\d+[.)]) .*\n?(?:[ \t]+[^-*•\s].*\n?|[ \t]*\n)*)+", re.MULTILINE)
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)]) (.*?)(?:[:(=]| [-\u2013\u2014] |$)", re.MULTILINE)
_NUMBER = r"(?<![\w.-])(-?\d+(?:\.\d+)?)"
_RANGE = re.compile(
    rf"{_NUMBER}(?: \([^()]*\))?(?: ?[-\u2013] ?| to | and |\.\.)[+]?(-?\d+(?:\.\d+)?)\b"
    r"(?!-\d| (?:short )?(?:words|sentences|characters|lines|items))"
)
_NEAR = 80


def listed_labels(instructions: str, seen: Set[str]) -> list[str] | None:
    """All labels of the lists that have every one of `seen`, in any letter case. None if there is no such list."""
    folded = {label.casefold() for label in seen}
    lists = [
        items
        for items in (*_inline_lists(instructions, folded), *_bulleted_lists(instructions))
        if folded <= {item.casefold() for item in items} and all(len(item.split()) <= _MOST_WORDS for item in items)
    ]
    return list(dict.fromkeys(item for items in lists for item in items)) or None


def _inline_lists(text: str, seen: Set[str]) -> Iterator[list[str]]:
    for clause in _CLAUSE_END.split(_EXPLANATION.sub("", text)):
        # In `"low" | "high", "team"`, the comma ends the list.
        for part in clause.split(",") if "|" in clause else [clause]:
            items = [item for each in _SEPARATOR.split(part) if (item := each.strip(f"{_QUOTES}\n"))]
            if len(items) > 1:
                first = _LEAD_IN.sub("", items[0]).strip(_QUOTES)
                yield [_seen_at(first, seen, -1), *items[1:-1], _seen_at(items[-1], seen, 0)]


def _seen_at(item: str, seen: Set[str], end: int) -> str:
    """The first and the last item run into the sentence around them, as in `low or high by its impact`."""
    word = (item.split() or [""])[end].strip(_QUOTES)
    return word if item.casefold() not in seen and word.casefold() in seen else item


def _bulleted_lists(text: str) -> Iterator[list[str]]:
    for bullets in _BULLETS.findall(text):
        yield [label for item in _BULLET.findall(bullets) if (label := item.strip(f"{_QUOTES}."))]


def stated_range(instructions: str, word: str) -> tuple[float, float] | None:
    """The first range that follows `word` closely. With no word, the only range that there is."""
    if word:
        name = re.escape(word).replace("_", "[ _]")
        after = re.finditer(rf"(?<!\w){name}(?!\w)(?=(.{{0,{_NEAR}}}))", instructions, re.IGNORECASE)
        ranges = {found.groups() for each in after if (found := _RANGE.search(re.split(r'\. |;|, "', each[1])[0]))}
    else:
        ranges = set(_RANGE.findall(instructions))
    if len(ranges) != 1:
        return None
    least, most = map(float, ranges.pop())
    return (least, most) if least < most else None
