"""The numbers of a passage, each in one spelling and with its unit."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import filterfalse
from typing import NamedTuple

from snapgold.reading.passage import Passage, is_mark, runs_of

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "千": 10**3, "万": 10**4, "億": 10**8}
_NUMBER_WORDS = frozenset(filter(str.isascii, [*_VALUES, *_SCALES]))
_GROUPED = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL = re.compile(r"-?\d{1,18}(?:\.\d{1,9})?")
_SIGNS_AFTER = frozenset("%°‰")
_MOST_WORDS = 20


class Quantity(NamedTuple):
    # In digits, without the commas of thousands. An ISO date or a time stays as it is written.
    number: str
    # The currency before it, or else the sign or word after it. It may be empty.
    unit: str
    # The terms of the number itself, and of the number together with its unit.
    start: int
    end: int
    whole: tuple[int, int]


def quantities(passage: Passage) -> list[Quantity]:
    """In the order of the text. Words are read as numbers in English only."""
    in_digits = {term for term in filterfalse(str.isalpha, passage.vocabulary) if is_number(term)}
    found = [_in_digits(passage, at) for at in passage.positions(in_digits)]
    if in_words := _NUMBER_WORDS & passage.vocabulary:
        taken = {at for each in found for at in range(each.start, each.end)}
        found = sorted([*found, *_in_words(passage, set(passage.positions(in_words)) - taken)], key=lambda q: q.start)
    return found


def is_number(term: str) -> bool:
    return term[0].isdecimal() or (term[0] == "-" and term[-1].isdecimal())


def _in_digits(passage: Passage, at: int) -> Quantity:
    term, end = passage.folded[at], at + 1
    sign = term[1] if term[0] == "-" and _is_currency(term[1]) else ""
    number = term.replace(sign, "")
    if "," in number and _GROUPED.fullmatch(number):
        number = number.replace(",", "")
    if passage.folded[end] in _SCALES and _DECIMAL.fullmatch(number):
        number, end = f"{(Decimal(number) * _SCALES[passage.folded[end]]).normalize():f}", end + 1
    # Version 3.10 is not 3.1, so a last zero only goes from a price or a whole number.
    if "." in number and _DECIMAL.fullmatch(number):
        shorter = number.rstrip("0").rstrip(".")
        number = shorter if "." not in shorter or sign or _is_currency(passage.folded[at - 1]) else number
    return Quantity(number, sign, at, end, (at, end)) if sign else _with_unit(passage, number, at, end)


def _in_words(passage: Passage, positions: set[int]) -> Iterator[Quantity]:
    terms = passage.folded
    joints = {at + 1 for at in positions if terms[at] in _SCALES and terms[at + 1] == "and" and at + 2 in positions}
    for start, end in runs_of(sorted(positions | joints)):
        words = [word for word in terms[start:end] if word != "and"]
        # On its own, "one" is mostly a pronoun.
        if words != ["one"]:
            yield _with_unit(passage, "".join(map(str, _values_of(words[:_MOST_WORDS]))), start, end)


def _values_of(words: Sequence[str]) -> Iterator[int]:
    """One value, or several where digits are read out: "nineteen eighty four" gives 19 and 84."""
    total = group = 0
    # The next word must be worth less than this to belong to the same number.
    room = 100
    for word in words:
        if word in _VALUES:
            if _VALUES[word] >= room or (not _VALUES[word] and room < 100):
                yield total + group
                total = group = 0
            group, room = group + _VALUES[word], 10 if _VALUES[word] >= 20 else 0
        elif word == "hundred":
            group, room = (group or 1) * 100, 100
        else:
            total, group, room = total + (group or 1) * _SCALES[word], 0, 100
    yield total + group


def _with_unit(passage: Passage, number: str, start: int, end: int) -> Quantity:
    before, after = passage.folded[start - 1], passage.folded[end]
    is_currency_code = len(before) == 3 and before.isalpha() and f"{before.upper()} " in passage.text
    if _is_currency(before) or is_currency_code:
        return Quantity(number, before, start, end, (start - 1, end))
    if after in _SIGNS_AFTER or _is_currency(after) or not (is_mark(after) or is_number(after)):
        return Quantity(number, after, start, end, (start, end + 1))
    return Quantity(number, "", start, end, (start, end))


def _is_currency(term: str) -> bool:
    return len(term) == 1 and unicodedata.category(term) == "Sc"
