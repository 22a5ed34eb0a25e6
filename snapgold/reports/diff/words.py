"""A word-level diff of two texts. Scripts without spaces are compared character by character."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from snapgold.scoring.tokens import UNSPACED_SCRIPTS

_NUMBER = r"\d+(?:[.,]\d+)+"
_ASCII_PIECE = re.compile(rf"{_NUMBER}|\w+(?:'\w+)*|\s+|`+|.", re.DOTALL)
_MARKS = {"removed": "[-{}-]", "added": "{{+{}+}}"}
# Matching is quadratic, so long sequences are matched one window after another.
_WINDOW = 4000


class Span(NamedTuple):
    # A `gap` stands for text that is left out.
    kind: Literal["same", "removed", "added", "gap"]
    text: str


class Stretch(NamedTuple):
    """A part of each of two sequences."""

    equal: bool
    old: slice
    new: slice


@cache
def _unicode_pieces() -> Callable[[str], list[str]]:
    import regex

    word = rf"[\w--[{UNSPACED_SCRIPTS}]]+"
    return regex.compile(rf"{_NUMBER}|{word}(?:['’]{word})*|\s+|`+|\X", regex.VERSION1).findall


def pieces(text: str) -> list[str]:
    """Words, numbers, runs of space and single signs. Joined, they are the text again."""
    return _ASCII_PIECE.findall(text) if text.isascii() else _unicode_pieces()(text)


def stretches(before: Sequence[Hashable], after: Sequence[Hashable]) -> Iterator[Stretch]:
    """Both sequences from start to end, cut where they begin or cease to agree."""
    from rapidfuzz.distance import Indel

    old = new = 0
    while old < len(before) or new < len(after):
        old_start, new_start = old, new
        window = Indel.opcodes(before[old : old + _WINDOW], after[new : new + _WINDOW])
        for block in window.as_matching_blocks()[:-1]:
            old_match, new_match = old_start + block.a, new_start + block.b
            if (old, new) != (old_match, new_match):
                yield Stretch(False, slice(old, old_match), slice(new, new_match))
            old, new = old_match + block.size, new_match + block.size
            yield Stretch(True, slice(old_match, old), slice(new_match, new))
        if old == old_start:
            old, new = min(old + _WINDOW, len(before)), min(new + _WINDOW, len(after))
            yield Stretch(False, slice(old_start, old), slice(new_start, new))


def word_diff(old: str, new: str) -> list[Span]:
    before, after = pieces(old), pieces(new)
    parts = [(each.equal, "".join(before[each.old]), "".join(after[each.new])) for each in stretches(before, after)]
    spans: list[Span] = []
    removed: list[str] = []
    added: list[str] = []

    def close_edit() -> None:
        spans.extend(span for span in (Span("removed", "".join(removed)), Span("added", "".join(added))) if span.text)
        removed.clear()
        added.clear()

    for at, (equal, was, now) in enumerate(parts):
        if not equal or (0 < at < len(parts) - 1 and _is_chance(was, parts[at - 1], parts[at + 1])):
            removed.append(was)
            added.append(now)
        elif not removed and spans:
            spans[-1] = Span("same", spans[-1].text + was)
        else:
            close_edit()
            spans.append(Span("same", was))
    close_edit()
    return spans


def _is_chance(shared: str, *neighbours: tuple[bool, str, str]) -> bool:
    """A space or a small word between two edits. Kept, it would break one rewritten phrase into confetti."""
    if any(equal for equal, _, _ in neighbours):
        return False
    return shared.isspace() or 2 * len(shared) <= min(max(len(was), len(now)) for _, was, now in neighbours)


def marked(spans: Iterable[Span]) -> str:
    """For where there is no colour: `[-old-]{+new+}`."""
    return "".join(_MARKS.get(kind, "{}").format(text) for kind, text in spans)
