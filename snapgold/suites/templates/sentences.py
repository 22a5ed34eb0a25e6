"""Splits a template into sentences, without cutting through a tag or a code block."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from snapgold.suites.templates.tags import PIECE

# `logic` is a tag such as {% if %}, without which the template breaks or loses an include. `frame` is what only gives
# the prompt its shape: a heading, an XML tag, a comment, or a variable that stands alone or after a label.
PieceKind = Literal["sentence", "logic", "frame"]

_FENCED = r"^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ \t]*(?P=fence)|\Z)"
_BARE_JSON = r"^(?P<indent>[ \t]*)[{\[][ \t]*\n.*?^(?P=indent)[}\]]"
_CODE_BLOCK = re.compile(f"{_FENCED}|{_BARE_JSON}", re.MULTILINE | re.DOTALL)
_INLINE_CODE = re.compile(r"`[^`\n]+`|\{\s*\"[^\n]*\}")
_SENTENCE_END = re.compile(r"[.!?؟।][\"'”’)\]*_]*(?=[ \t])|[。！？][」』”）]*")
_NO_END = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|approx|incl|mrs?|ms|dr|prof|st|z\.b|[a-z]\.[a-z])|\.\.|^[ \t]*\w{1,2})\.\Z",
    re.IGNORECASE,
)
_STARTS_ITS_OWN_LINE = re.compile(r"\s*(?:[-*+•#>|<\0]|\w{1,2}[.)]\s|[^\W\d][\w ]{0,20}:\s)")
_ENDS_ITS_LINE = re.compile(r"^\s*#|[.!?:>|\0。！？][\"'”’)\]*_]*\s*$")
# A line that is at least this long was probably wrapped by an editor. It takes more before a capital letter.
_WRAPPED_AT, _WRAPPED_BEFORE_A_CAPITAL_AT = 40, 70
_HEADING = re.compile(r"#{1,6} [^\n]*[^.!?\n]")
_LABELLED_VARIABLE = re.compile(r"(?:[\w']+ ){0,2}\w+: *\W?{{[^{}]*}}\W?")
_XML_TAG = re.compile(r"</?[\w-]+(?: [^<>]*)?>")
# Jinja's, with its name, or the like in a Dotprompt file.
_STATEMENT = re.compile(r"{%[-+]?\s*(\w+)|{{~?\s*(?:[#/>^]|else\b|role [\"']|history}|media url=)")
# Starts a turn in a Prompty file.
_ROLE_LINE = re.compile(r"^#? ?(?:system|user|assistant):[ \t]*$", re.IGNORECASE | re.MULTILINE)
_BLOCKS = ("if", "for", "filter", "with")


class Piece(NamedTuple):
    # The white space before it. A template is its pieces' gaps and texts, joined.
    gap: str
    text: str
    kind: PieceKind
    lines_above: int


def split(source: str) -> list[Piece]:
    """White space at the very end is the gap of a last piece that has no text."""
    pieces: list[Piece] = []
    done = lines = 0
    for start, end, kind in _spans(source):
        gap, text = source[done:start], source[start:end]
        pieces.append(Piece(gap, text, kind, lines + gap.count("\n")))
        done, lines = end, lines + source.count("\n", done, end)
    return [*pieces, Piece(source[done:], "", "frame", lines)] if source[done:] else pieces


def without(pieces: list[Piece], deleted: set[int]) -> str:
    """The template as a person would leave it after deleting the pieces with those indexes."""
    parts: list[str] = []
    left_over: str | None = None
    for index, piece in enumerate(pieces):
        # Of the gaps around a deleted piece the widest stays, so that paragraphs do not run together.
        gap = piece.gap if left_over is None else max(piece.gap, left_over, key=lambda gap: gap.count("\n"))
        if index in deleted:
            left_over = gap
        else:
            parts += ["" if left_over is not None and not parts else gap, piece.text]
            left_over = None
    return "".join(parts)


def _spans(source: str) -> Iterator[tuple[int, int, PieceKind]]:
    for start, end in pairwise(sorted({0, *_cuts(_masked(source)), len(source)})):
        statements = [tag for tag in PIECE.finditer(source, start, end) if _STATEMENT.match(tag["tag"] or "")]
        around = [] if _is_whole([tag[0] for tag in statements]) else statements
        edges = [start, *(edge for tag in around for edge in tag.span()), end]
        for number, (left, right) in enumerate(pairwise(edges)):
            if text := source[left:right].strip():
                at = source.index(text, left)
                yield at, at + len(text), "logic" if number % 2 else _kind_of(text)


def _masked(source: str) -> str:
    """The same length, with all that must stay whole blanked out. NUL marks what stands on lines of its own."""
    masked = PIECE.sub(lambda tag: ("x" if _is_value(tag[0]) else "\0") * len(tag[0]), source)
    masked = _ROLE_LINE.sub(lambda line: "\0" * len(line[0]), masked)
    masked = _CODE_BLOCK.sub(lambda block: "\0" * len(block[0]), masked)
    return _INLINE_CODE.sub(lambda code: "x" * len(code[0]), masked)


def _is_value(tag: str) -> bool:
    return tag.startswith("{{") and not _STATEMENT.match(tag)


def _cuts(masked: str) -> Iterator[int]:
    lines, start = masked.split("\n"), 0
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        for end in _SENTENCE_END.finditer(line):
            if not _NO_END.search(line, max(0, end.end() - 12), end.end()):
                yield start + end.end()
        start += len(line) + 1
        if not _runs_on(line, below):
            yield start - 1


def _runs_on(line: str, below: str) -> bool:
    if not below.strip() or _ENDS_ITS_LINE.search(line) or _STARTS_ITS_OWN_LINE.match(below):
        return False
    return len(line) >= (_WRAPPED_AT if below.lstrip()[0].islower() else _WRAPPED_BEFORE_A_CAPITAL_AT)


def _is_whole(statements: list[str]) -> bool:
    """Whether each block that these tags open is closed by them, and they define nothing for later."""
    depth = 0
    for name in (found[1] or "" for statement in statements if (found := _STATEMENT.match(statement))):
        if name in _BLOCKS:
            depth += 1
        elif depth and name.removeprefix("end") in _BLOCKS:
            depth -= 1
        elif not depth or name not in ("else", "elif"):
            return False
    return not depth


def _kind_of(text: str) -> PieceKind:
    own_words = _XML_TAG.sub("", PIECE.sub(lambda tag: tag[0] if _is_raw(tag) else "", text))
    is_frame = any(frame.fullmatch(text) for frame in (_HEADING, _LABELLED_VARIABLE, _ROLE_LINE))
    return "frame" if is_frame or not any(map(str.isalpha, own_words)) else "sentence"


def _is_raw(tag: re.Match[str]) -> bool:
    return not tag["tag"] and tag[0].startswith("{%")
