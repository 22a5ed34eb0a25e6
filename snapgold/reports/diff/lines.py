"""Two texts as rows: lines that stayed, went, came, or were edited."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, groupby, zip_longest
from math import ceil
from typing import Literal, NamedTuple

from snapgold.reports.diff.words import Span, matches, pieces, word_diff

# Changed lines are paired within blocks of this many, which keeps the cost linear.
_BLOCK = 30
_SHORT_LINE = 100
_COMPARED_CHARACTERS = 2000
_LEAST_SHARED_WORDS = 0.45
_LEAST_SHARED_LETTERS = 0.75
# Lines that keep this share of their text were edited where they stand.
_SHARED_IN_PLACE = 0.6


class Row(NamedTuple):
    """What every format draws. A `fold` stands for the `hidden` rows, says that the rest is cut, or is a heading."""

    kind: Literal["same", "edited", "removed", "added", "fold"]
    spans: Sequence[Span]
    # The JSON path of a value.
    label: str = ""
    hidden: Sequence["Row"] = ()
    # Some of what changed is left out here.
    is_cut: bool = False

    def side(self, which: Literal["removed", "added"]) -> list[Span]:
        """The spans of the old text, or of the new."""
        return [span for span in self.spans if span.kind in (which, "same", "gap")]

    @property
    def size(self) -> int:
        return len(self.label) + sum([len(text) for _, text in self.spans])


def whole(kind: Literal["same", "removed", "added"], text: str, label: str = "") -> Row:
    return Row(kind, (Span(kind, text),), label)


def text_rows(old: str, new: str) -> Iterator[Row]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if len(before) == len(after) == 1:
        yield from _single_lines(old, new)
        return
    old_end = new_end = 0
    # Empty lines are everywhere, so they must not decide what belongs together.
    for old_at, new_at, size in matches([line or -1 for line in before], [line or -3 for line in after]):
        was, now = before[old_end:old_at], after[new_end:new_at]
        for was_block, now_block in _blocks(was, now):
            yield from _edited_in_place(was_block, now_block) or _changed_rows(was_block, now_block)
        old_end, new_end = old_at + size, new_at + size
        for line in before[old_at:old_end]:
            yield whole("same", line)


def _blocks(before: list[str], after: list[str]) -> list[tuple[list[str], list[str]]]:
    if min(len(before), len(after)) <= _BLOCK:
        return [(before, after)] if before or after else []
    blocks = ceil(max(len(before), len(after)) / _BLOCK)

    def part(lines: list[str], at: int) -> list[str]:
        return lines[len(lines) * at // blocks : len(lines) * (at + 1) // blocks]

    return [(part(before, at), part(after, at)) for at in range(blocks)]


def _edited_in_place(before: list[str], after: list[str]) -> list[Row]:
    """The commonest change, which needs no search for pairs. Empty if some line is too unlike the one opposite."""
    if len(before) != len(after):
        return []
    rows = []
    for old, new in zip(before, after, strict=True):
        rows.append(_paired(old, new))
        if _shared(rows[-1]) < _SHARED_IN_PLACE * max(len(old), len(new)):
            return []
    return rows


def _shared(row: Row) -> int:
    return sum([len(text) for kind, text in row.spans if kind == "same"])


def _single_lines(old: str, new: str) -> list[Row]:
    """A long line that was written anew reads better whole than as an edit."""
    row, longer = _paired(old, new), max(len(old), len(new))
    written_anew = longer > _SHORT_LINE and 5 * _shared(row) < longer
    return [whole("removed", old), whole("added", new)] if written_anew else [row]


def _paired(old: str, new: str) -> Row:
    return whole("same", old) if old == new else Row("edited", word_diff(old, new))


def _changed_rows(before: list[str], after: list[str]) -> Iterator[Row]:
    old = new = 0
    for old_at, new_at in (*_pairs(before, after), (len(before), len(after))):
        yield from (whole("removed", line) for line in before[old:old_at])
        yield from (whole("added", line) for line in after[new:new_at])
        if old_at < len(before):
            yield _paired(before[old_at], after[new_at])
        old, new = old_at + 1, new_at + 1


def _pairs(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """The pairs of like lines, in order, that have the most in common altogether."""
    from rapidfuzz.distance.Indel import normalized_similarity

    def prepared(line: str) -> tuple[str, list[str]]:
        start = line[:_COMPARED_CHARACTERS]
        return start, list(filterfalse(str.isspace, pieces(start)))

    if not (before and after):
        return []
    new_lines = list(map(prepared, after))
    best = [[0.0] * (len(after) + 1)]
    for old_text, old_words in map(prepared, before):
        above, row = best[-1], [0.0]
        for at, (new_text, new_words) in enumerate(new_lines):
            if old_text and new_text:
                likeness = normalized_similarity(
                    old_words, new_words, score_cutoff=_LEAST_SHARED_WORDS
                ) or normalized_similarity(old_text, new_text, score_cutoff=_LEAST_SHARED_LETTERS)
            else:
                likeness = 0.05 if old_text == new_text else 0.0
            row.append(max(row[at], above[at + 1], above[at] + likeness))
        best.append(row)

    pairs, old, new = [], len(before), len(after)
    while old and new:
        if best[old][new] == best[old - 1][new]:
            old -= 1
        elif best[old][new] == best[old][new - 1]:
            new -= 1
        else:
            old, new = old - 1, new - 1
            pairs.append((old, new))
    return pairs[::-1]


def side_by_side(rows: Iterable[Row]) -> Iterator[tuple[Row | None, Row | None]]:
    """The left and the right of each line. Lines that came stand opposite those that went."""
    for one_sided, group in groupby(rows, lambda row: row.kind in ("removed", "added") and not row.label):
        run = list(group)
        if one_sided:
            yield from zip_longest(*([row for row in run if row.kind == kind] for kind in ("removed", "added")))
        else:
            yield from ((None if row.kind == "added" else row, None if row.kind == "removed" else row) for row in run)
