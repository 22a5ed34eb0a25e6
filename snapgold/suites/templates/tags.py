"""Reads a template's tags for what MiniJinja does not report: its includes, and some missing variables."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# With the space, Markdown's `{#anchor}` is text and `{# a note #}` is still a comment.
COMMENT_START = "{# "

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
# A raw block, a comment, or a tag.
PIECE = re.compile(
    r"{%[-+]?\s*raw\s*[-+]?%}.*?{%[-+]?\s*endraw\s*[-+]?%}|{\# .*?\#}"
    rf"|(?P<tag>{{{{(?>{_STRING}|.)*?}}}}|{{%(?>{_STRING}|.)*?%}})",
    re.DOTALL,
)
_INCLUDE = re.compile(
    r"{%[-+]?\s*(?:include|import|from|extends)\s+(?P<what>.+?)(?P<optional>\s+ignore\s+missing)?"
    r"(?:\s+(?:with(?:out)?\s+context|as\s|import\s).*?)?\s*[-+]?%}",
    re.DOTALL,
)
# Even in strict mode, these filters treat a missing variable as null or empty instead of failing.
_LENIENT = "xml|regex_escape|tojson|length|count|pprint|e|escape|urlencode|truncate|chain|zip"
_OPERAND = re.compile(rf"{_STRING}|[|.]\s*\w+|(?P<name>[^\W\d][\w.]*+)(?=\s*\|\s*(?:{_LENIENT})\b)|\w+")


class Include(NamedTuple):
    # A file's name, or else the expression that gives one.
    target: str
    literal: bool
    optional: bool
    lines_above: int


def includes_in(source: str) -> Iterator[Include]:
    for piece in PIECE.finditer(source) if "{%" in source else ():
        if found := _INCLUDE.fullmatch(piece["tag"] or ""):
            literal = bool(re.fullmatch(r""""[^"]*"|'[^']*'""", found["what"]))
            target = found["what"][1:-1].replace("\\\\", "\\") if literal else found["what"]
            yield Include(target, literal, bool(found["optional"]), source.count("\n", 0, piece.start()))


def made_strict(source: str) -> str:
    """Rewrites a template so that a misspelt `{{ nmae | xml }}` fails as `{{ nmae }}` does. Line numbers are kept."""

    def guard(word: re.Match[str]) -> str:
        return "({0} if {0} is defined else {0} ~ '')".format(word["name"]) if word["name"] else word[0]

    if "|" not in source:
        return source
    return PIECE.sub(lambda piece: _OPERAND.sub(guard, piece[0]) if piece["tag"] else piece[0], source)


def has_placeholder(value: Any) -> bool:
    if isinstance(value, str):
        return "}}" in value.partition("{{")[2] or "%}" in value.partition("{%")[2]
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(map(has_placeholder, children))
