"""The form of an output: what a program that reads it relies on."""

import re
import unicodedata
from collections.abc import Iterator
from typing import ClassVar

from snapgold.scoring.facts.base import Fact, Moves, SetKind
from snapgold.scoring.facts.reading import Reading, place_of
from snapgold.scoring.shape import is_refusal
from snapgold.scoring.tokens import is_prose

_SENTENCE_ENDS = tuple(".!?。！？।؟")
_CLOSERS = "\"'”’»)]*_ \ufe0f"
_WORDS_OF_A_REFUSAL = 30
_DECLINING = re.compile(
    r"\b(?:(?:i|we) (?:can'?t|cannot|won'?t|will not)(?! (?:help but|wait|believe|thank|agree)\b)"
    r"|(?:i|we)(?:'m| am|'re| are) (?:unable|not (?:able|allowed|permitted|going|comfortable|in a position))"
    r"|(?:i|we)(?:'d| would) (?:rather|prefer) not|(?:i|we)(?:'ll| will)? (?:have|need) to (?:decline|pass)"
    r"|(?:beyond|outside(?: of)?) what (?:i|we))\b",
    re.IGNORECASE,
)
_TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


class FormKind(SetKind):
    nature = "form"
    moves: ClassVar[Moves] = ("loss", "gain")
    firm = True


class Refusal(FormKind):
    name = "refusal"

    def read(self, reading: Reading) -> Iterator[Fact]:
        if not reading.fields_only and (is_refusal(reading.output) or _only_declines(reading)):
            yield Fact("refusal")


def _only_declines(reading: Reading) -> bool:
    """Wider than the `refusal` check can afford to be, since here it only counts where no stored sample did so."""
    text = reading.text
    return bool(text and reading.profile.length <= _WORDS_OF_A_REFUSAL and _DECLINING.search(text.replace("’", "'")))


class Format(FormKind):
    """JSON or text, fenced or bare, and text around the JSON."""

    name = "format"

    def read(self, reading: Reading) -> Iterator[Fact]:
        shape = reading.shape
        traits = {"json": shape.is_json, "fence": shape.fenced, "text before": shape.before, "text after": shape.after}
        return (Fact(trait, about=(trait,)) for trait, present in traits.items() if present)


class Tools(FormKind):
    name = "tool"

    def read(self, reading: Reading) -> Iterator[Fact]:
        if not reading.fields_only:
            yield from (Fact(call.name) for call in reading.output.tool_calls)


class Keys(FormKind):
    name = "key"
    part = "values"

    def read(self, reading: Reading) -> Iterator[Fact]:
        for location in {leaf.path: leaf.location for leaf in reading.leaves}.values():
            for depth, step in enumerate(location):
                if isinstance(step, str):
                    yield Fact(place_of(location[: depth + 1]))


class Types(FormKind):
    name = "type"
    part = "values"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        return (Fact(_TYPE_NAMES.get(type(leaf.value), "null"), leaf.path) for leaf in reading.leaves)


class Ending(SetKind):
    """Prose that ends with a whole sentence or an emoji, as a text that was cut short does not."""

    name = "ending"
    nature = "form"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        if reading.text and is_prose(reading.text):
            end = reading.text.rstrip(_CLOSERS)[-1:]
            is_whole = end in _SENTENCE_ENDS or (not end.isascii() and unicodedata.category(end) == "So")
            yield Fact("whole" if is_whole else "open")
