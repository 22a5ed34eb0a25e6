"""Numbers in prose, with their units and their order, and dates."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from snapgold.scoring.facts.base import Fact, SetKind
from snapgold.scoring.facts.passage import CLAUSE_ENDS, Passage
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.facts.values import order_of
from snapgold.scoring.normalise import READY_MADE

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER_WORDS = frozenset([*_VALUES, *_SCALES])
_GROUPED = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_DATE = re.compile(READY_MADE["date"])


class Quantity(NamedTuple):
    number: str
    # Where its terms start and end in the passage.
    start: int
    end: int


class Numbers(SetKind):
    """In digits, or in English words. Other languages' number words are watched as any word is."""

    name = "number"

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            yield from (Fact(each.number, place) for each in quantities(passage))


class Units(SetKind):
    """The currency before a number, and the sign or word after it."""

    name = "unit"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        return (Fact(unit, place, (number,)) for place, number, unit in _amounts(reading))


class Amounts(SetKind):
    """The number that goes with a unit, which can change while the same number stays elsewhere in the text."""

    name = "amount"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        return (Fact(number, place, (unit,)) for place, number, unit in _amounts(reading))


class QuantityOrder(SetKind):
    """Which of two neighbouring numbers comes first: from 50 to 20."""

    name = "order of numbers"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            for first, second in pairwise(quantities(passage)):
                if first.number != second.number:
                    yield order_of(first.number, second.number, place)


class Dates(SetKind):
    name = "date"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            if passage.number_positions:
                yield from (Fact(date, place) for date in _DATE.findall(passage.text))


@lru_cache(maxsize=16)
def quantities(passage: Passage) -> list[Quantity]:
    """In the order of the text. Several kinds ask for them in turn."""
    found = [Quantity(_plain(passage.folded[at]), at, at + 1) for at in passage.number_positions]
    for start, end in passage.runs(_NUMBER_WORDS & passage.tokens):
        words = passage.folded[start:end]
        # On its own, "one" is mostly a pronoun, and "million" the unit of a number in digits.
        if words != ["one"] and not (words[0] in _SCALES and passage.folded[start - 1][-1].isdecimal()):
            found.append(Quantity(str(_value_of(words)), start, end))
    return sorted(found, key=lambda quantity: quantity.start)


def is_quantity(term: str) -> bool:
    return term in _NUMBER_WORDS or term[-1].isdecimal()


def _plain(number: str) -> str:
    return number.replace(",", "") if "," in number and _GROUPED.fullmatch(number) else number


def _value_of(words: list[str]) -> int:
    total = group = 0
    for word in words[:20]:
        if word in _VALUES:
            group += _VALUES[word]
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group


def _amounts(reading: Reading) -> Iterator[tuple[str, str, str]]:
    for place, passage in reading.passages.items():
        for number, start, end in quantities(passage):
            before, after = passage.terms[start - 1], passage.terms[end]
            is_currency_code = len(before) == 3 and before.isupper()
            if is_currency_code or unicodedata.category(before[0]) == "Sc":
                yield place, number, before
            if after not in CLAUSE_ENDS and not after[0].isdecimal():
                yield place, number, after
