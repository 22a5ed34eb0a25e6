"""Finds the template behind several texts: the pieces that they all share, and the slots between those."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from msgspec import Struct

from snapgold.importers.draft import literal, numbered_apart
from snapgold.suites.case_files import CASE_KEYS

# An address, a date or a decimal is one token, so that no slot starts in the middle of it.
_TOKEN = re.compile(r"\n|[^\S\n]+|[\w+]+(?:[-.:/@'][\w+]+)*|.")
# Between two slots, shared text that is shorter than this is taken for chance, unless it is a label.
_SHORTEST_PIECE = 12
_LABEL = re.compile(r"""(?:([^\W\d]\w*)["']?:\s*["']?|<(\w+)>\s*)\Z""", re.ASCII)
_UP_TO_A_BREAK = re.compile(r""".*(?:\n|: +"?|<\w+>)""", re.DOTALL)
_FROM_A_BREAK = re.compile(r"""(?:\n|</|"[,}]).*""", re.DOTALL)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")
_RESERVED = {*CASE_KEYS, "and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "self", "loop"}
_FEWEST_TEXTS = 3


class Pattern(Struct, frozen=True):
    """There is a slot between each two pieces. The first and the last piece may be empty."""

    pieces: tuple[str, ...]
    slots: tuple[str, ...] = ()

    def values(self, text: str) -> dict[str, str] | None:
        """What fills the slots to give `text`, if anything does."""
        found = _between(self.pieces, text)
        return None if found is None else dict(zip(self.slots, found, strict=True))

    def template(self) -> str:
        pieces = list(map(_as_text, self.pieces))
        slots = [f"{{{{ {name} }}}}" for name in self.slots]
        text = "".join(piece + slot for piece, slot in zip(pieces, [*slots, ""], strict=True))
        # Prompt files are read without their last line breaks.
        return (
            f"{text}{{# The logged prompt ends with a line break. #}}" if "\n" in text[len(text.rstrip()) :] else text
        )


JUST_THE_INPUT = Pattern(("", ""), ("input",))


def _as_text(piece: str) -> str:
    """Braces at the end of a piece would join those of the slot after it."""
    start = piece.rstrip("{")
    return literal(start) + "{{ '{' }}" * (len(piece) - len(start))


def system_pattern(texts: Sequence[str]) -> Pattern:
    pieces = _shared(texts, _without_chance)
    return Pattern(pieces, _slot_names(pieces, texts[0], ()))


def user_pattern(texts: Sequence[str], taken: Container[str]) -> Pattern:
    """People often write alike, so only whole lines, labels and tags count as shared. One slot is named `input`."""
    distinct = sorted(set(texts))
    pieces = _shared(distinct, _only_structure) if len(distinct) >= _FEWEST_TEXTS else ("",)
    if len(pieces) == 1 or sum(map(str.isalpha, "".join(pieces))) < 4:
        return JUST_THE_INPUT
    names = list(_slot_names(pieces, distinct[0], taken))
    filled = zip(*(_between(pieces, text) or () for text in distinct), strict=True)
    variety = [(len(set(values)), at) for at, values in enumerate(filled)]
    names[max(variety)[1]] = "input"
    return Pattern(pieces, tuple(names))


def _between(pieces: Sequence[str], text: str) -> list[str] | None:
    if len(pieces) == 1:
        return [] if text == pieces[0] else None
    first, *inner, last = pieces
    position, end = len(first), len(text) - len(last)
    if position > end or not (text.startswith(first) and text.endswith(last)):
        return None
    values = []
    for piece in inner:
        if (at := text.find(piece, position, end)) < 0:
            return None
        values.append(text[position:at])
        position = at + len(piece)
    return [*values, text[position:end]]


def _shared(texts: Sequence[str], tidy: Callable[[list[str]], list[str]]) -> tuple[str, ...]:
    pieces = [texts[0]]
    for text in texts:
        if _between(pieces, text) is None:
            pieces = tidy(_narrowed(pieces, text))
    return tuple(pieces)


def _narrowed(pieces: list[str], text: str) -> list[str]:
    """The parts of `pieces` that `text` has too, in the same order."""
    ours: list[str | None] = [token for piece in pieces for token in (None, *_TOKEN.findall(piece))][1:]
    theirs: list[str | None] = list(_TOKEN.findall(text))
    start = _same_start(ours, theirs)
    end = _same_start(ours[start:][::-1], theirs[start:][::-1])
    matcher = SequenceMatcher(None, ours[start : len(ours) - end], theirs[start : len(theirs) - end])
    kept = ours[:start]
    for tag, begin, stop, _, _ in matcher.get_opcodes():
        kept += ours[start + begin : start + stop] if tag == "equal" else [None]
    kept = ["", *kept, *ours[len(ours) - end :], ""]
    return ["".join(map(str, run)) for is_slot, run in groupby(kept, lambda token: token is None) if not is_slot]


def _same_start(ours: Iterable[str | None], theirs: Iterable[str | None]) -> int:
    same = [one == other for one, other in zip(ours, theirs, strict=False)]
    return same.index(False) if False in same else len(same)


def _without_chance(pieces: list[str]) -> list[str]:
    first, *inner, last = pieces
    return [first, *(piece for piece in inner if len(piece.strip()) >= _SHORTEST_PIECE or _LABEL.search(piece)), last]


def _only_structure(pieces: list[str]) -> list[str]:
    first, *inner, last = pieces
    inner = [_part(_UP_TO_A_BREAK, _part(_FROM_A_BREAK, piece)) for piece in inner]
    return _without_chance([_part(_UP_TO_A_BREAK, first), *inner, _part(_FROM_A_BREAK, last)])


def _part(pattern: re.Pattern[str], text: str) -> str:
    return found[0] if (found := pattern.search(text)) else ""


def _slot_names(pieces: Sequence[str], text: str, taken: Container[str]) -> tuple[str, ...]:
    names = []
    for before, value in zip(pieces, _between(pieces, text) or (), strict=False):
        label = _LABEL.search(before[-60:])
        name = (label[1] or label[2]).lower() if label else "date" if _DATE.match(value) else "detail"
        while name in _RESERVED or name in taken or not name.isidentifier():
            name = f"the_{name}"
        names.append(name)
    return tuple(name.replace("-", "__") for name in numbered_apart(names))
