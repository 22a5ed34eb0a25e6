"""The rows of a diff as terminal lines, in one column or two."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from click import style, unstyle

from snapgold.reports.diff.folding import PROMPT_ROOM, Room, fold
from snapgold.reports.diff.lines import Row, side_by_side
from snapgold.reports.diff.words import Span, marked
from snapgold.text import one_line

_ROOM = Room(rows=60, characters=8000, context=160)
_SIGNS = {"same": " ", "fold": " ", "edited": "~", "removed": "-", "added": "+"}
_COLOURS = {"edited": "yellow", "removed": "red", "added": "green"}
# Foreground and background are both set, so that they read on light and on dark terminals.
_HIGHLIGHTS = {"removed": (224, 88), "added": (194, 22)}
_GUTTER = 6
_PIPED_WIDTH = 160
_WIDEST_LABEL = 28


class View(NamedTuple):
    """How diffs are drawn. The default suits a log."""

    # 0 leaves long lines unwrapped.
    width: int = 0
    colour: bool = False
    # Whether the terminal can show box-drawing characters.
    boxes: bool = False
    side_by_side: bool = False
    # Nothing is folded or cut.
    full: bool = False

    def fit(self, rows: Iterable[Row], of_prompt: bool = False) -> list[Row]:
        if self.full:
            return [each for row in rows for each in row.hidden or [row]]
        return fold(rows, PROMPT_ROOM if of_prompt else _ROOM)


def wrapped(text: str, width: int) -> list[str]:
    """Styled text as lines of at most `width` cells."""
    if width <= 0 or (text.isascii() and len(unstyle(text)) <= width):
        return [text]
    import wcwidth

    return wcwidth.wrap(text, width) or [""]


def rule(title: str, view: View) -> str:
    dash = "─" if view.boxes else "-"
    rest = dash * max(2, (view.width or 80) - _cells(title) - 4)
    return f"{style(dash * 2, dim=True)} {title} {style(rest, dim=True)}"


def _cells(text: str) -> int:
    if text.isascii():
        return len(unstyle(text))
    import wcwidth

    return wcwidth.width(text)


def row_lines(rows: Sequence[Row], view: View, titles: tuple[str, str]) -> Iterator[str]:
    label_width = min(_WIDEST_LABEL, max((len(row.label) for row in rows), default=0))
    if not (view.side_by_side and any(row.kind in ("same", "edited", "removed") for row in rows)):
        for row in rows:
            yield from _cell(row, row.spans, row.kind, view, view.width, label_width)
        return
    half = (view.width or _PIPED_WIDTH) // 2
    left_title, right_title = (" " * _GUTTER + style(one_line(title), dim=True, underline=True) for title in titles)
    yield _beside(left_title, right_title, half)
    for pair in side_by_side(rows):
        sides: tuple[Literal["removed", "added"], ...] = ("removed", "added")
        columns = [
            _cell(row, row.side(side), side if row.kind == "edited" else row.kind, view, half, label_width)
            if row
            else []
            for row, side in zip(pair, sides, strict=True)
        ]
        for left, right in zip_longest(*columns, fillvalue=_gutter("same", view)):
            yield _beside(left, right, half)


def text_lines(spans: Iterable[Span], view: View) -> Iterator[str]:
    """A whole text in one column, without signs."""
    lines: list[list[Span]] = [[]]
    for span in spans:
        first, *others = span.text.split("\n")
        lines[-1].append(span._replace(text=first))
        lines += [[span._replace(text=other)] for other in others]
    for line in lines:
        yield from _cell(Row("same", line), line, "same", view, view.width, 0)


def _beside(left: str, right: str, half: int) -> str:
    return f"{left}{' ' * (half - _cells(left))}{right}".rstrip()


def _gutter(kind: str, view: View) -> str:
    return f"  {style(_SIGNS[kind], fg=_COLOURS.get(kind), bold=True)} {style('│' if view.boxes else '|', dim=True)} "


def _cell(row: Row, spans: Sequence[Span], kind: str, view: View, width: int, label_width: int) -> list[str]:
    text = "".join(_painted(span, row, view) for span in spans)
    label = f"{style(one_line(row.label).ljust(label_width), fg='cyan')}  " if row.label else ""
    room = max(width - _GUTTER, 10) if width else 0
    # Values wrap under their own start, if that leaves them enough room.
    hang = _cells(label) if _cells(label) * 2 <= room else 0
    first, *rest = wrapped(text if hang else label + text, room - hang)
    return [
        _gutter(kind, view) + (label if hang else "") + first,
        *(_gutter("same", view) + " " * hang + line for line in rest),
    ]


def _painted(span: Span, row: Row, view: View) -> str:
    text = one_line(span.text).replace("\t", "    ")
    if span.kind == "gap":
        return style(f"... {text}" if row.kind == "fold" else text, dim=True, italic=True)
    if span.kind == "same":
        return style(f"-- {text}", bold=True) if row.kind == "fold" else text
    if span.kind == "cited":
        return style(text, fg=16, bg=220) if view.colour else marked([span._replace(text=text)])
    if row.kind != "edited":
        return style(text, fg=_COLOURS[span.kind])
    # Wrapping drops the spaces at a line's end, so a change of spaces alone needs its marks.
    if not view.colour or text.isspace():
        text = marked([span._replace(text=text)])
    foreground, background = _HIGHLIGHTS[span.kind]
    struck = span.kind == "removed" and not view.side_by_side
    return style(text, fg=foreground, bg=background, strikethrough=struck or None)
