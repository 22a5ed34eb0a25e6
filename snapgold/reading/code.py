"""Code and SQL as terms, so that layout, comments, letter case and SQL's aliases make no difference."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from snapgold.reading.passage import Passage

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Role = Literal["keyword", "name", "string", "number", "mark"]

_FENCE_OPENING = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([^`\n]*)$", re.MULTILINE)
_SQL = re.compile(
    r"\s*(?:--.*\s+)*(?:(?:SELECT|select)\s[\s\S]*?\s(?:FROM|from)\s|(?i:with\s+(?:recursive\s+)?\w+\s+as\s*\("
    r"|insert\s+into\s+\S+\s*(?:\(|values|select)|update\s+\S+\s+(?:\w+\s+)?set\s+\S+\s*=|(?:create|alter)\s+table\s)"
    r"|(?:DELETE FROM|delete from)\s)"
)
_PYTHON = re.compile(r"(?:async def \w+\(|def \w+\(|class \w+[(:]|from [\w.]+ import |import [\w.]+(?: as \w+)?\n)")
_BRACES = re.compile(r"[^\n]*[)\w>] ?\{\n[\s\S]*\};?\s*\Z")
_NO_CODE = frozenset(["text", "txt", "plaintext", "plain", "markdown", "md", "output", "console"])
# Lexers disagree on how they cut operators and numbers, so those are cut here, alike for all languages.
_PIECE = re.compile(r"[^\W\d]\w*|\d[\w.]*|[=!]==|[<>!=+*/-]=|<>|&&|\|\||[-=|]>|::|\*\*|//|<<|>>|\S")
_SQL_SPELLINGS = {"<>": "!=", "==": "="}
# Words that say what SQL does anyway.
_SQL_IMPLIED = frozenset(["inner", "outer", ";"])
_JOINS = frozenset(["left", "right", "full", "cross"])
_AFTER_A_TABLE = "join natural lateral on using where group having window order limit offset fetch for union except"
_SQL_CLAUSES = _JOINS.union(f"{_AFTER_A_TABLE} intersect returning and or select".split())


class Block(NamedTuple):
    language: str
    code: str
    start: int
    end: int


class Piece(NamedTuple):
    role: Role
    folded: str
    start: int
    end: int


class Code(Passage):
    def __init__(self, text: str, language: str) -> None:
        self.is_sql = "sql" in language or language in ("postgres", "bigquery", "snowflake")
        pieces = list(_pieces(text, "sql" if self.is_sql else language))
        pieces = list(_plain_sql(pieces)) if self.is_sql else pieces
        self.pieces = [Piece("mark", "\n", 0, 0), *pieces, Piece("mark", "\n", len(text), len(text))]
        super().__init__(text)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [(piece.start, piece.end) for piece in self.pieces]

    @cached_property
    def terms(self) -> list[str]:
        return [self.text[start:end] or "\n" for start, end in self.spans]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset([piece.folded for piece in self.pieces if piece.role != "mark"])

    def _fold(self) -> list[str]:
        return [piece.folded for piece in self.pieces]


def split_code(text: str) -> tuple[str, list[Code]]:
    """The text without its code, and the code: fenced blocks, or a whole text that is plainly SQL or a program."""
    blocks = [block for block in fenced_blocks(text) if block.language not in _NO_CODE]
    if not blocks:
        language = _language_of(text)
        return ("", [Code(text, language)]) if language else (text, [])
    starts, ends = [0, *(block.end for block in blocks)], [*(block.start for block in blocks), len(text)]
    prose = "".join(text[start:end] for start, end in zip(starts, ends, strict=True)).strip()
    return prose, [Code(block.code, block.language or _language_of(block.code)) for block in blocks]


def fenced_blocks(text: str) -> list[Block]:
    """Markdown code blocks. One that is never closed is not a block."""
    blocks: list[Block] = []
    position = 0
    while ("```" in text or "~~~" in text) and (opening := _FENCE_OPENING.search(text, position)):
        # Models also close a fence at the end of the last line of code.
        closing = re.compile(rf"(?:^[ \t]*)?(?<![`~]){opening[1]}[`~]*[ \t]*$", re.MULTILINE).search(
            text, opening.end()
        )
        if not closing:
            break
        language = next(iter(opening[2].lower().split()), "")
        blocks.append(Block(language, text[opening.end() + 1 : closing.start()], opening.start(), closing.end()))
        position = closing.end()
    return blocks


def _language_of(text: str) -> str:
    if _SQL.match(text):
        return "sql"
    if _PYTHON.match(text):
        return "python"
    return "javascript" if text.endswith(("}", "};")) and _BRACES.search(text[:4000] + text[4000:][-4:]) else ""


@cache
def _lexer(language: str) -> "Lexer":
    from pygments import lexers, util

    try:
        return lexers.get_lexer_by_name(language)
    except util.ClassNotFound:
        return lexers.get_lexer_by_name("text")


def _pieces(text: str, language: str) -> Iterator[Piece]:
    # The text with comments and strings blanked, so that what is left can be cut in one pass.
    bare: list[str] = []
    strings: list[Piece] = []
    keywords = set()
    for start, token_type, value in _lexer(language).get_tokens_unprocessed(f"{text}\n"):
        kind = tuple(token_type)
        is_comment = "Comment" in kind or "Doc" in kind
        is_string = "String" in kind and not is_comment and "Symbol" not in kind
        bare.append(" " * len(value) if is_comment or is_string else value)
        if is_string:
            first = strings.pop().start if strings and strings[-1].end == start else start
            strings.append(Piece("string", "", first, start + len(value)))
        elif "Keyword" in kind or "Word" in kind:
            keywords.update(value.lower().split())
    pieces = [each._replace(folded=_string(text[each.start : each.end], language)) for each in strings]
    for found in _PIECE.finditer("".join(bare)[: len(text)]):
        term = found[0].lower()
        role: Role = "number" if term[0].isdecimal() else "name" if term[0].isalpha() or term[0] == "_" else "mark"
        pieces.append(Piece("keyword" if term in keywords else role, term, *found.span()))
    yield from sorted(pieces, key=lambda piece: piece.start)


def _string(literal: str, language: str) -> str:
    """Whichever marks quote it. In SQL, double quotes hold a name."""
    if language == "sql" and literal.startswith('"'):
        return literal.strip('"').lower() or literal
    return "'" + literal.strip("\"'`") + "'"


def _plain_sql(pieces: list[Piece]) -> Iterator[Piece]:
    """Without aliases, qualifiers and the words that are implied."""
    pieces = [piece for piece in pieces if piece.folded not in _SQL_IMPLIED]
    terms = ["", "", *(piece.folded for piece in pieces), "", ""]
    for at, piece in enumerate(pieces):
        earlier, before, term, after = terms[at : at + 4]
        # The lexer takes words such as `c` and `value` for keywords, so an alias is known by its place.
        may_name = (term.isidentifier() or piece.role == "name") and term not in _SQL_CLAUSES
        names_a_table = earlier in ("from", "join") and before.isidentifier() and before not in _SQL_CLAUSES
        is_a_type = piece.role == "keyword" and after in ("(", ")")
        is_alias = (may_name and names_a_table) or (before == "as" and term not in ("(", "select") and not is_a_type)
        if is_alias or "." in (term, after) or term == "as" or (term in _JOINS and after == "join"):
            continue
        if term == "join" and before in _JOINS:
            yield piece._replace(folded=f"{before} join", start=pieces[at - 1].start)
        else:
            yield piece._replace(folded=_SQL_SPELLINGS.get(term, term))
