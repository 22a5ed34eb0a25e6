"""Fits Markdown into one of GitHub's size limits, by leaving out the whole blocks that matter least."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from snapgold.reports.github.actions_log import defuse
from snapgold.text import count

_CUT = "_Cut to fit the size limit. `snapgold report --html report.html` shows everything._"


class Need(IntEnum):
    """What is kept first."""

    FRAME = 0
    OVERVIEW = 1
    DIFF = 2
    SAMPLES = 3
    FOLDED_DIFF = 4
    FOLDED_SAMPLES = 5


@dataclass(eq=False)
class MarkdownBlock:
    text: str
    need: Need
    # Its place in its own list. Lists take turns, so that a long one does not push out a short one.
    turn: int = 0
    # The number of cases whose diff it is.
    diffs: int = 0
    # What stands between `text` and `end`. None of it may be more needed than the block itself.
    inside: Sequence["MarkdownBlock"] = ()
    end: str = ""


def fitted(blocks: Sequence[MarkdownBlock], closing: Sequence[str], diffs: int, limit: int) -> str:
    """At most `limit` bytes of UTF-8. `diffs` is how many the reader expects, and `closing` is never left out."""
    room = limit - sum(map(_size, [_CUT, _not_shown(diffs), *closing]))
    if _size(blocks[0].text) > room:
        return f"{blocks[0].text}\n\n{_CUT}\n".encode()[: max(0, limit)].decode(errors="ignore")
    placed = sorted(_with_parents(blocks, None), key=lambda each: (each[0].need, each[0].turn))
    kept: set[MarkdownBlock | None] = {None}
    for block, parent in placed:
        if parent in kept and (size := _size(block.text) + _size(block.end)) <= room:
            kept.add(block)
            room -= size
            diffs -= block.diffs
    remarks = [_not_shown(diffs) if diffs else "", _CUT if diffs or len(kept) <= len(placed) else ""]
    return defuse("\n\n".join(filter(None, [*_texts(blocks, kept), *remarks, *closing]))) + "\n"


def _with_parents(
    blocks: Iterable[MarkdownBlock], parent: MarkdownBlock | None
) -> Iterator[tuple[MarkdownBlock, MarkdownBlock | None]]:
    for block in blocks:
        yield block, parent
        yield from _with_parents(block.inside, block)


def _texts(blocks: Iterable[MarkdownBlock], kept: set[MarkdownBlock | None]) -> Iterator[str]:
    for block in blocks:
        if block in kept:
            yield from (block.text, *_texts(block.inside, kept), block.end)


def _size(text: str) -> int:
    return len(defuse(text).encode()) + 2 if text else 0


def _not_shown(cases: int) -> str:
    return f"_Not shown: the diffs of {count(cases, 'case')}._"
