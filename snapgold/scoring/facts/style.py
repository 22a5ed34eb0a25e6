"""How an output is written: what a prompt's instructions on tone and layout control, and what tokens leave out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from snapgold.scoring.facts.base import Fact, Moves, SetKind
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.patterns import pattern
from snapgold.scoring.tokens import is_prose, tokens

# Each is searched for in the text with a line break before it.
_LAYOUTS = {
    "lines": re.compile(r"[^\n]\n"),
    "paragraphs": re.compile(r"\n\n"),
    "bullets": re.compile(r"\n[ \t]*[-*•+] "),
    "numbered list": re.compile(r"\n[ \t]*\d{1,2}[.)] "),
    "headings": re.compile(r"\n#{1,6} "),
    "table": re.compile(r"\n\|[-:| ]{3}"),
    "quote": re.compile(r"\n> "),
    "bold": re.compile(r"\*\*\S"),
    "code": re.compile(r"`"),
    "link": re.compile(r"://"),
    "sentences": re.compile(r"[.!?。！？](?:\s+\S|(?<=[。！？]).)"),
}
_MARKS = frozenset('!?;:,("—–…“«！？')
_EMOJI = r"\p{Emoji_Presentation}|\uFE0F"
_LETTERS_FOR_SCRIPT = 60
_EDGE = 80


class StyleKind(SetKind):
    nature = "style"
    moves: ClassVar[Moves] = ("loss", "gain")


class Layout(StyleKind):
    name = "layout"

    def read(self, reading: Reading) -> Iterator[Fact]:
        text = f"\n{reading.prose}"
        return (Fact(name, about=(name,)) for name, sign in _LAYOUTS.items() if sign.search(text))


class Punctuation(StyleKind):
    name = "punctuation"

    def read(self, reading: Reading) -> Iterator[Fact]:
        return (Fact(mark, about=(mark,)) for mark in _MARKS if mark in reading.prose)


class Lettering(StyleKind):
    """Emoji, and text that is all in capitals or has none."""

    name = "lettering"

    def read(self, reading: Reading) -> Iterator[Fact]:
        text = reading.prose
        if not text.isascii() and pattern(_EMOJI).first(text):
            yield Fact("emoji", about=("emoji",))
        if text.isupper() or text.islower():
            yield Fact("upper case" if text.isupper() else "lower case", about=("case",))


class Script(StyleKind):
    """The alphabet of most letters. Another language in the same alphabet shows as a far output."""

    name = "script"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        text = reading.prose
        if text.isascii():
            yield from [Fact("latin")] if text else []
            return
        letters = [letter for letter in text[:: 1 + len(text) // _LETTERS_FOR_SCRIPT] if letter.isalpha()]
        scripts = Counter(unicodedata.name(letter, "other").split()[0].lower() for letter in letters)
        yield from (Fact(script) for script, _ in scripts.most_common(1))


class Edges(StyleKind):
    """The first word, the last word and the last sign: a greeting, a sign-off, a closing question."""

    name = "edge"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        text = reading.prose
        if not is_prose(text):
            return
        yield from (Fact(word, about=("opening",)) for word in tokens(text[:_EDGE])[:1])
        yield from (Fact(word, about=("closing",)) for word in tokens(text[-_EDGE:])[-1:])
        if not text[-1].isalnum():
            yield Fact(text[-1], about=("sign",))
