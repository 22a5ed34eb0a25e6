"""Pieces of GitHub-flavoured Markdown. Whatever a user or a model wrote stands in code, where nothing is live."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from snapgold.reports.diff.lines import Row
from snapgold.reports.diff.samples import Shown
from snapgold.reports.diff.words import marked
from snapgold.text import and_more, one_line, shorten

MOST_LISTED = 10
END_OF_DETAILS = "</details>"
# GitHub does not wrap code blocks.
_WIDTH = 100


def code(text: str, width: int = 200) -> str:
    text = one_line(shorten(text, width))
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def fenced(language: str, lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def tag(text: str) -> str:
    """Code within a `<summary>`, where Markdown is not read."""
    return f"<code>{html.escape(one_line(shorten(text, 200)))}</code>"


def details(summary: str, *blocks: str, opened: bool = False) -> str:
    return f"{start_of_details(summary, *blocks, opened=opened)}\n\n{END_OF_DETAILS}"


def start_of_details(summary: str, *blocks: str, opened: bool = False) -> str:
    return "\n\n".join([f"<details{' open' if opened else ''}><summary>{summary}</summary>", *filter(None, blocks)])


def bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in (*items[:MOST_LISTED], *and_more(len(items) - MOST_LISTED)))


def table(titles: Sequence[str], rule: str, rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (titles, *rows)]
    return "\n".join(f"| {line} |" for line in (lines[0], rule, *lines[1:]))


def diff_text(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        if row.kind == "fold":
            yield f"@@ {row.spans[0].text} @@"
            continue
        if row.kind == "edited":
            lines = [("-", marked(row.side("removed"))), ("+", marked(row.side("added")))]
        else:
            lines = [({"same": " ", "removed": "-", "added": "+"}[row.kind], "".join(span.text for span in row.spans))]
        for sign, text in lines:
            yield from _wrapped(sign, f"{row.label}: {text}" if row.label else text)


def sample_text(sample: Shown) -> Iterator[str]:
    yield sample.title
    for line in marked(sample.spans).split("\n"):
        yield from _wrapped("  |", line)


def _wrapped(sign: str, line: str) -> Iterator[str]:
    return (f"{sign} {part}" for part in textwrap.wrap(one_line(line), _WIDTH, break_on_hyphens=False) or [""])
