"""Keeps a diff short: unchanged stretches are folded, and what is past the room is cut, saying so."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from snapgold.reports.diff.lines import Row
from snapgold.reports.diff.words import Span
from snapgold.text import count

_CONTEXT_ROWS = 2
_SHORTEST_FOLD = 3


class Room(NamedTuple):
    """How much one diff may show."""

    rows: int
    characters: int
    # Of unchanged text within a line, beside each edit.
    context: int = 120
    # Of removed lines in a row. More would push the lines that replace them out of sight.
    removed: int = 14


# A prompt is shown once, and every line that left it may be the cause.
PROMPT_ROOM = Room(rows=150, characters=15_000, context=400, removed=50)


def fold(rows: Iterable[Row], room: Room) -> list[Row]:
    kept: list[Row] = []
    left = room.characters
    for row in _without_long_runs(rows, room):
        if len(kept) >= room.rows or left <= 0:
            return [*kept, _fold_row("the rest of this diff is cut")]
        size = row.size
        if size > 2 * room.context:
            row = _shortened(row, room)
            size = row.size
        kept.append(row)
        left -= size
    return kept


def _fold_row(text: str, hidden: Sequence[Row] = ()) -> Row:
    is_cut = not hidden or hidden[0].kind != "same"
    return Row("fold", (Span("gap", text),), hidden=tuple(hidden), is_cut=is_cut)


def _without_long_runs(rows: Iterable[Row], room: Room) -> Iterator[Row]:
    unchanged: list[Row] = []
    head, longest = 0, room.removed
    for kind, group in groupby(rows, lambda row: row.kind):
        # Only so much of an edited run is ever shown, and working out the rest would take long.
        run = list(islice(group, room.rows + 1 if kind == "edited" else None))
        if kind == "same":
            unchanged = run
            continue
        yield from _folded(unchanged, head, _CONTEXT_ROWS)
        unchanged, head = [], _CONTEXT_ROWS
        if kind == "removed" and not run[0].label and len(run) >= longest + _SHORTEST_FOLD:
            yield from run[: longest - _CONTEXT_ROWS]
            yield _fold_row(f"{len(run) - longest:,} more removed lines", run[longest - _CONTEXT_ROWS : -_CONTEXT_ROWS])
            yield from run[-_CONTEXT_ROWS:]
        else:
            yield from run
    yield from _folded(unchanged, head or 2 * _CONTEXT_ROWS, 0)


def _folded(unchanged: list[Row], head: int, tail: int) -> list[Row]:
    end = len(unchanged) - tail
    if end - head < _SHORTEST_FOLD:
        return unchanged
    hidden = unchanged[head:end]
    noun = "unchanged value" if hidden[0].label.startswith("$") else "unchanged line"
    return [*unchanged[:head], _fold_row(count(len(hidden), noun), hidden), *unchanged[end:]]


def _shortened(row: Row, room: Room) -> Row:
    """No one line takes more than half of the room."""
    spans: list[Span] = []
    left, is_cut = room.characters // 2, False
    for span in row.spans:
        if left <= 0:
            spans.append(Span("gap", " ... the rest of this line is cut"))
            is_cut = True
            break
        edge = room.context if span.kind == "same" else room.characters // 5
        if (omitted := len(span.text) - 2 * edge) > 60:
            gap = Span("gap", f" ... {omitted:,} {'unchanged' if span.kind == 'same' else span.kind} characters ... ")
            spans += [span._replace(text=span.text[:edge]), gap, span._replace(text=span.text[-edge:])]
            is_cut |= span.kind != "same"
        else:
            spans.append(span)
        left -= min(len(span.text), 2 * edge)
    return row._replace(spans=spans, label=row.label[: room.characters // 8], is_cut=is_cut)
