"""A word-level diff of two texts. Scripts without spaces are compared character by character."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from snapgold.reading.passage import UNSPACED_SCRIPTS

if TYPE_CHECKING:
    from rapidfuzz.distance import Editops

_NUMBER = r"\d+(?:[.,]\d+)+"
_ASCII_PIECE = re.compile(rf"\s+|{_NUMBER}|\w++(?:'\w+)*+|`+|.", re.DOTALL | re.ASCII)
_MARKS = {"removed": "[-{}-]", "added": "{{+{}+}}", "cited": ">>{}<<"}
# Matching is quadratic, so long sequences are matched one window after another.
_WINDOW = 4000


class Span(NamedTuple):
    # A `gap` stands for text that is left out. A `cited` one is what a reason points to.
    kind: Literal["same", "removed", "added", "gap", "cited"]
    text: str


@cache
def _unicode_pieces() -> Callable[[str], list[str]]:
    import regex

    word = rf"[\w--[{UNSPACED_SCRIPTS}]]+"
    return regex.compile(rf"{_NUMBER}|{word}(?:['’]{word})*|\s+|`+|\X", regex.VERSION1).findall


def pieces(text: str) -> list[str]:
    """Words, numbers, runs of space and single signs. Joined, they are the text again."""
    return _ASCII_PIECE.findall(text) if text.isascii() else _unicode_pieces()(text)


def matches(before: Sequence[Hashable], after: Sequence[Hashable]) -> Iterator[tuple[int, int, int]]:
    """Each stretch that both have: its start in one, its start in the other, and its length.

    The last is an empty stretch at the end of both, so that every difference lies before some match.
    """
    matcher = _matcher()
    old = new = 0
    while old < len(before) and new < len(after):
        *blocks, _ = matcher(before[old : old + _WINDOW], after[new : new + _WINDOW]).as_matching_blocks()
        for block in blocks:
            yield old + block.a, new + block.b, block.size
        if len(before) - old <= _WINDOW and len(after) - new <= _WINDOW:
            break
        if blocks:
            last = blocks[-1]
            old, new = old + last.a + last.size, new + last.b + last.size
        else:
            old, new = old + _WINDOW, new + _WINDOW
    yield len(before), len(after), 0


@cache
def _matcher() -> Callable[[Sequence[Hashable], Sequence[Hashable]], "Editops"]:
    from rapidfuzz.distance import Indel

    return Indel.editops


def word_diff(old: str, new: str) -> list[Span]:
    before, after = pieces(old), pieces(new)
    # Each match, after the text that went and the text that came before it.
    steps = []
    old_end = new_end = 0
    for old_at, new_at, size in matches(before, after):
        went, came = "".join(before[old_end:old_at]), "".join(after[new_end:new_at])
        old_end, new_end = old_at + size, new_at + size
        steps.append((went, came, "".join(before[old_at:old_end])))

    spans: list[Span] = []
    removed = added = ""
    for at, (went, came, shared) in enumerate(steps):
        removed += went
        added += came
        if shared and (went or came) and _is_chance(shared, steps[at], steps[at + 1]):
            removed += shared
            added += shared
            continue
        if spans and not (removed or added):
            # One stretch goes on in the next window.
            shared = spans.pop().text + shared
        if removed:
            spans.append(Span("removed", removed))
        if added:
            spans.append(Span("added", added))
        if shared:
            spans.append(Span("same", shared))
        removed = added = ""
    return spans


def _is_chance(shared: str, edit: tuple[str, ...], next_edit: tuple[str, ...]) -> bool:
    """A space or a small word between two edits. Kept, it would break one rewritten phrase into confetti."""
    if shared.isspace():
        return bool(next_edit[0] or next_edit[1])
    least = 2 * len(shared)
    return (len(edit[0]) >= least or len(edit[1]) >= least) and max(len(next_edit[0]), len(next_edit[1])) >= least


def marked(spans: Iterable[Span]) -> str:
    """For where there is no colour: `[-old-]{+new+}`, and `>>cited<<`."""
    return "".join(_MARKS.get(kind, "{}").format(text) for kind, text in spans)
