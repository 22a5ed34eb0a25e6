"""Reads a passage into terms, each in one spelling and with the kind of fact that it is, if any."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from snapgold.reading.code import Code
from snapgold.reading.negations import negations
from snapgold.reading.numbers import quantities
from snapgold.reading.passage import CLAUSE_ENDS, SENTENCE_ENDS, Passage, is_mark
from snapgold.scoring.swaps import vocabulary as words
from snapgold.scoring.tokens import is_prose

NOT = "not"
# An address, a file's name and the placeholder of a secret are each one name.
_WHOLE_NAME = re.compile(r"\[REDACTED[:\w]*]|(?<![\w.+-])[\w.+-]*\w(?:://|@|\.(?=[a-z]{2,4}\b))[\w./@?=&%#+-]*\w", re.A)
_HEADING = re.compile(r"^(?:#+ .*|\*\*[^*\n]+(?:\*\*:|:\*\*|\*\*$))", re.MULTILINE)
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class SwapTerm(NamedTuple):
    key: str
    # "number", "unit", "date", "name", "negation", a family of operators, "opener" for a word that has a capital only
    # because it starts a sentence, or "" for any other word.
    kind: str
    # Whether it counts when it merely comes or goes. Otherwise another of its kind has to take its place.
    is_firm: bool
    # Where it is in the text.
    start: int
    end: int
    # How many ends of sentences, and of clauses, come before it.
    sentence: int = 0
    clause: int = 0


def prose_terms(text: str) -> list[SwapTerm]:
    """Without the punctuation."""
    passage = Passage(text)
    spans, joined = passage.spans, _terms_of_several(passage)
    headings = {at for match in _HEADING.finditer(text) if _is_title(match[0]) for at in range(*match.span())}
    terms: list[SwapTerm] = []
    at = sentence = clause = 0
    while at < len(spans):
        word = passage.folded[at]
        end, read = joined.get(at) or (at + 1, [_read(passage, at, terms, spans[at][0] in headings)])
        terms += [SwapTerm(*each, spans[at][0], spans[end - 1][1], sentence, clause) for each in read if each[0]]
        sentence += word in SENTENCE_ENDS
        clause += word in CLAUSE_ENDS or word == "|"
        at = end
    return terms


def _is_title(heading: str) -> bool:
    """Whether every long word has a capital, which then marks no name."""
    return not re.search(r"\b[a-z]{5}", heading)


# A term's key, kind and firmness. An empty key leaves it out.
_Read = tuple[str, str, bool]


def _terms_of_several(passage: Passage) -> dict[int, tuple[int, list[_Read]]]:
    """By where each starts in the passage: where it ends, and what it stands for."""
    folded, found = passage.folded, dict[int, tuple[int, list[_Read]]]()
    for number, unit, start, end, _ in quantities(passage):
        currency = [(words.UNITS.get(unit, unit), "unit", True)] if unit and unit in folded[start][:2] else []
        is_ordinal = folded[end] in _ORDINAL_ENDINGS and passage.spans[end][0] == passage.spans[end - 1][1]
        found[start] = end + is_ordinal, [*currency, (number, "number", True)]
    for first, last in negations(passage):
        word = folded[first]
        verb = words.CONTRACTED.get(word) or (word.removesuffix("n't") if word.endswith("n't") else "")
        if not (folded[last] in words.IDIOMS or (word == "no" and re.match(r"\. ?\d", _after(passage, first)))):
            found[first] = last, [(verb, "", False), (NOT, "negation", True)]
    if names := list(_WHOLE_NAME.finditer(passage.text)):
        starts, ends = ({span[side]: at for at, span in enumerate(passage.spans[:-1])} for side in (0, 1))
        for name in names:
            if name.start() in starts and name.end() in ends:
                found[max(1, starts[name.start()])] = ends[name.end()] + 1, [(name[0].lower(), "name", True)]
    return found


def _after(passage: Passage, at: int) -> str:
    return passage.text[passage.spans[at][1] :][:3]


def _read(passage: Passage, at: int, earlier: list[SwapTerm], in_heading: bool) -> _Read:
    word, written = passage.folded[at], passage.terms[at]
    if word == "\n":
        return "", "", False
    before, after = passage.folded[at - 1], passage.folded[at + 1]
    follows_number = bool(earlier) and earlier[-1].kind in ("number", "unit") and earlier[-1].is_firm
    follows_number = follows_number and before not in CLAUSE_ENDS
    beside_number = follows_number or after[-1].isdecimal()
    if word in words.LOOSE_NUMBERS and not follows_number:
        return words.LOOSE_NUMBERS[word], "number", False
    if unit := words.UNITS.get(word) or (len(word) > 2 and words.UNITS.get(word.removesuffix("s"))):
        # Away from a number, a single letter is more likely the "s" of "it's" or the name of an option.
        is_firm = follows_number or (is_mark(word) and beside_number)
        if is_firm or len(word) > 2:
            return unit, "unit", is_firm and word not in words.LOOSE
    if word in words.DATES and (word not in words.ALSO_WORDS or passage.is_name(at)):
        return words.DATES[word], "date", word not in words.LOOSE
    for family, spellings in words.OPERATORS.items():
        # At the start of a line, a sign is a bullet or a quotation's mark.
        if word in spellings and not (before == "\n" and is_mark(word)):
            return spellings[word], family, beside_number and is_mark(word) and word not in "-/&*"
    if is_mark(word):
        return "", "", False
    if (passage.is_name(at) and not in_heading) or (word.isascii() and not word.replace("'", "").isalpha()):
        return word, "name", True
    return word, "opener" if written != written.lower() and not in_heading else "", False


def code_terms(code: Code, other: Code) -> list[SwapTerm]:
    """`other` is the code that it will be compared with. It tells a variable that was renamed."""
    return list(_code_terms(code, _renamed(code, other)))


def _renamed(code: Code, other: Code) -> set[str]:
    """The names that the code gives out itself, by their use, and that the other code does not have."""
    if code.is_sql:
        return set()
    terms = code.folded
    borrowed = {word for before, word in pairwise(terms) if before == "."}
    borrowed |= {word for word, after in pairwise(terms) if after == "("}
    uses = Counter(piece.folded for piece in code.pieces if piece.role == "name")
    return {name for name, times in uses.items() if times > 1} - borrowed - other.vocabulary


def _code_terms(code: Code, renamed: set[str]) -> Iterator[SwapTerm]:
    line = end_before = 0
    for role, word, start, end in code.pieces[1:-1]:
        line += code.text.count("\n", end_before, start)
        end_before = start
        if role == "string" and is_prose(word):
            inside = prose_terms(code.text[start:end])
            yield from (SwapTerm(*term[:3], start + term.start, start + term.end, line, line) for term in inside)
            continue
        read: _Read
        if word in (NOT, "!"):
            read = NOT, "negation", True
        elif word in words.CODE_OPERATORS or (word == "=" and code.is_sql):
            read = word, "sign", True
        elif role == "mark":
            read = word, "sign" if word == "=" else "", False
        elif word in renamed:
            read = "variable", "", False
        else:
            read = word, "number" if role == "number" else "name", role in ("number", "string")
        yield SwapTerm(*read, start, end, line, line)
