"""Tokens, and the Jaccard similarity of their sets."""

import re
from collections.abc import Callable, Set
from functools import cache
from itertools import filterfalse

from snapgold.reading.passage import UNSPACED_SCRIPTS
from snapgold.scoring.patterns import pattern

# A sign belongs to a number only where it does not join two things, as the hyphens of a date do.
_NUMBER = r"(?:(?<![\w-])-[$€£¥]?)?\d+(?:[.,]\d+)*"
_ASCII_TOKEN = re.compile(rf"[a-z_][a-z0-9_]*(?:'[a-z0-9_]+)*|{_NUMBER}", re.ASCII)
_SAME_SIGNS = str.maketrans("’−", "'-")


@cache
def _unicode_tokens() -> Callable[[str], list[str]]:
    import regex

    letter = rf"[[\p{{L}}\p{{Nl}}\p{{No}}_]--[{UNSPACED_SCRIPTS}]]"
    inner = rf"(?:{letter}|[\p{{M}}\d\u200c\u200d])"
    word = rf"{letter}{inner}*(?:'{inner}+)*"
    single = rf"(?=[[{UNSPACED_SCRIPTS}]&&\p{{L}}]|\p{{Extended_Pictographic}}|\p{{Regional_Indicator}})\X"
    return regex.compile("|".join([word, _NUMBER, single]), regex.VERSION1).findall


def tokens(text: str) -> list[str]:
    """Case-folded words, signed numbers, emoji, and single characters of scripts without spaces."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    return _unicode_tokens()(text.casefold().translate(_SAME_SIGNS))


def token_set(text: str) -> set[str]:
    if not text.isascii():
        return set(tokens(text))
    # Most stretches between spaces are a plain word already, and splitting is much quicker than the regex.
    chunks = set(text.lower().split())
    mixed = list(filterfalse(str.isalpha, chunks))
    chunks.difference_update(mixed)
    chunks.update(_ASCII_TOKEN.findall(" ".join(mixed)))
    return chunks


def jaccard(first: Set[str], second: Set[str]) -> float:
    shared = len(first & second)
    total = len(first) + len(second) - shared
    return shared / total if total else 1.0


def text_similarity(first: str, second: str) -> float:
    """Texts with no tokens compare exactly."""
    first_tokens, second_tokens = token_set(first), token_set(second)
    return jaccard(first_tokens, second_tokens) if first_tokens or second_tokens else float(first == second)


def is_prose(text: str) -> bool:
    """Whether a string is long enough to be reworded; a shorter one is a label or an id."""
    return len(text.split(maxsplit=4)) > 4 or (not text.isascii() and len(tokens(text)) >= 10)


def word_count(text: str) -> int:
    """Stretches between spaces that hold a token; in scripts without spaces, characters."""
    return sum(bool(tokens(chunk)) if chunk.isascii() else _words_in(chunk) for chunk in text.split())


def _words_in(chunk: str) -> int:
    found = tokens(chunk)
    return len(found) if pattern(f"[{UNSPACED_SCRIPTS}]").first(chunk) else bool(found)
