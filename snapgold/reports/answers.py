"""Finds the short answer that a text gives, however it is spelled: `No`, `[No]`, `Answer: **no**.`

Only reports use it, to name a flip that many cases share. No verdict depends on it.
"""

import re
from collections import Counter
from collections.abc import Sequence

_WORDS = r"([^\W_][\w'/-]{0,30}(?: [^\W_][\w'/-]{0,30}){0,2})"
_SIGNS = r"""[\s\[\]()*_`"'“”.!。#>]{0,8}"""
_ALONE = re.compile(rf"{_SIGNS}{_WORDS}{_SIGNS}")
_AFTER_A_TITLE = re.compile(rf"{_SIGNS}\w+(?: \w+){{0,2}}\**:{_SIGNS}{_WORDS}{_SIGNS}")
# A digit in brackets is a citation, and brackets before a parenthesis are a link.
_SET_OFF = re.compile(rf"(?<!\w)\[(?!\d){_WORDS}\](?!\()|\*\*{_WORDS}[.!]?\*\*(?!:)|\\boxed\{{{_WORDS}\}}")
_OPENING = re.compile(rf"{_SIGNS}{_WORDS}(?:[,.:;!]|\s[-–—]|$)")
_WORD = re.compile(r"[\w'/-]+")
_ALWAYS_ANSWERS = frozenset({"yes", "no", "true", "false"})
_FEWEST_USES = 3
_READ_CHARACTERS = 200


def short_answers(texts: Sequence[str]) -> list[str]:
    """Each text's answer, or "". Answers that differ only in capitals get their commonest spelling.

    Any word counts where the text marks it as its answer. At the start or the end of a sentence, it counts only if
    other texts have marked it, since otherwise every greeting would be an answer.
    """
    answers = [_marked(text.strip()) for text in texts]
    uses = Counter(answer.casefold() for answer in answers if answer)
    known = _ALWAYS_ANSWERS | {answer for answer, times in uses.items() if times >= _FEWEST_USES}
    answers = [answer or _unmarked(text.strip(), known) for answer, text in zip(answers, texts, strict=True)]
    spellings: dict[str, str] = {}
    for answer, _ in Counter(answers).most_common():
        spellings.setdefault(answer.casefold(), answer)
    return [spellings[answer.casefold()] for answer in answers]


def _marked(text: str) -> str:
    """The last line goes before the first, since a model that reasons ends with its conclusion."""
    if whole := _ALONE.fullmatch(text):
        return whole[1]
    first, last = text.partition("\n")[0], text.rpartition("\n")[2]
    if titled := _AFTER_A_TITLE.fullmatch(last):
        return titled[1]
    if set_off := _SET_OFF.findall(last[-_READ_CHARACTERS:]):
        return "".join(set_off[-1])
    titled = _AFTER_A_TITLE.fullmatch(first)
    return titled[1] if titled else ""


def _unmarked(text: str, known: frozenset[str]) -> str:
    last = text[-_READ_CHARACTERS:].rpartition("\n")[2]
    words = _WORD.findall(last)
    # The longest ending first, so that "not eligible" is never read as "eligible".
    for length in (3, 2, 1):
        ending, before = " ".join(words[-length:]), words[-length - 1 : -length]
        if ending.casefold() in known and before != ["not"]:
            return ending
    first = text[:_READ_CHARACTERS].partition("\n")[0]
    opening = _ALONE.fullmatch(first) or _OPENING.match(first)
    return opening[1] if opening and opening[1].casefold() in known else ""
