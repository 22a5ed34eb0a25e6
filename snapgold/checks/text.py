"""Checks on words and values."""

import math
from typing import Annotated, Any

from msgspec import Meta

from snapgold.checks.base import Check, Subject, Whole, out_of_bounds, quote, refuse_crossed_bounds
from snapgold.scoring.normalise import normalise, unify_line_ends
from snapgold.scoring.patterns import pattern
from snapgold.scoring.shape import is_refusal, parse_json
from snapgold.scoring.tokens import word_count
from snapgold.text import as_typed, count, map_strings, nfc


def same_value(found: Any, expected: Any, ignore_case: bool = False, trim: bool = True) -> bool:
    """Compares two values, treating the text "5" as equal to the number 5, and likewise for other JSON.

    This is needed because regex fields and CSV cells are always text.
    """

    def tidy(text: str) -> str:
        text = normalise(text) if trim else text
        return text.casefold() if ignore_case else text

    if isinstance(found, str) != isinstance(expected, str):
        try:
            found, expected = (parse_json(tidy(each)) if isinstance(each, str) else each for each in (found, expected))
        except ValueError:
            return False
    return _equal(map_strings(found, tidy), map_strings(expected, tidy))


def _equal(first: Any, second: Any) -> bool:
    """Python's ==, except that true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_equal(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_equal, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


class Equals(Check, frozen=True):
    value: Any
    ignore_case: bool = False
    trim: bool = True

    def test(self, subject: Subject) -> str | None:
        if same_value(subject.value, self.value, self.ignore_case, self.trim):
            return None
        only_spacing = same_value(map_strings(subject.value, as_typed), self.value, self.ignore_case)
        return f"{subject.found}, with other spaces or line ends" if only_spacing else subject.found


class EditDistance(Check, frozen=True):
    text: str
    max: Whole
    trim: bool = True

    def test(self, subject: Subject) -> str | None:
        from rapidfuzz.distance import Levenshtein

        texts = (subject.text, normalise(self.text)) if self.trim else (subject.raw_text, self.text)
        distance = Levenshtein.distance(*texts)
        return f"{subject.found}, {count(distance, 'edit')} away" if distance > self.max else None


class OneOf(Check, frozen=True):
    values: Annotated[list[Any], Meta(min_length=1)]
    ignore_case: bool = False

    def test(self, subject: Subject) -> str | None:
        return None if any(same_value(subject.value, each, self.ignore_case) for each in self.values) else subject.found


class _Phrases(Check, frozen=True):
    phrases: str | list[str]
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if not self._each or not all(self._each):
            raise ValueError("an empty text is found in anything, so it checks nothing")

    @property
    def _each(self) -> list[str]:
        return [self.phrases] if isinstance(self.phrases, str) else self.phrases

    def _fold(self, text: str) -> str:
        text = unify_line_ends(nfc(text))
        return text.casefold() if self.ignore_case else text

    def _present(self, subject: Subject, by_item: bool = True) -> list[str]:
        if by_item and isinstance(subject.value, list):
            return [p for p in self._each if any(same_value(item, p, self.ignore_case) for item in subject.value)]
        text = self._fold(subject.raw_text)
        # The text as it is counts too, so that a phrase can look for an unusual character itself.
        versions = {text, as_typed(text)}
        return [phrase for phrase in self._each if any(self._fold(phrase) in each for each in versions)]


class Contains(_Phrases, frozen=True):
    def test(self, subject: Subject) -> str | None:
        present = self._present(subject)
        missing = [phrase for phrase in self._each if phrase not in present]
        return f"{', '.join(map(quote, missing))} not in {quote(subject.value)}" if missing else None


class ContainsAny(_Phrases, frozen=True):
    def test(self, subject: Subject) -> str | None:
        return None if self._present(subject) else f"none in {quote(subject.value)}"


class NotContains(_Phrases, frozen=True):
    def test(self, subject: Subject) -> str | None:
        present = self._present(subject, by_item=False)
        return f"found {', '.join(map(quote, present))}" if present else None


class StartsWith(_Phrases, frozen=True):
    trim: bool = True

    def test(self, subject: Subject) -> str | None:
        text, openings = self._fold(subject.raw_text), tuple(map(self._fold, self._each))
        if (text.lstrip() if self.trim else text).startswith(openings):
            return None
        return f"{subject.found}, after a space or an empty line" if text[:1].isspace() else subject.found


class _Search(Check, frozen=True):
    pattern: Annotated[str, Meta(min_length=1)]
    ignore_case: bool = False
    trim: bool = True

    def __post_init__(self) -> None:
        pattern(self.pattern, self.ignore_case)

    def _text(self, subject: Subject) -> str:
        return subject.text if self.trim else subject.raw_text


class Regex(_Search, frozen=True):
    def test(self, subject: Subject) -> str | None:
        matched = pattern(self.pattern, self.ignore_case).first(self._text(subject)) is not None
        return None if matched else f"no match in {quote(subject.value)}"


class NotRegex(_Search, frozen=True):
    def test(self, subject: Subject) -> str | None:
        banned, text = pattern(self.pattern, self.ignore_case), self._text(subject)
        match = banned.first(text)
        if match is None and not text.isascii():
            match = banned.first(as_typed(text))
        return None if match is None else f"found {quote(match)}"


class Count(_Search, frozen=True):
    min: Whole | None = None
    max: Whole | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.min and self.max is None:
            raise ValueError("give it a `min` above 0, a `max` or both")
        refuse_crossed_bounds(self.min, self.max)

    def test(self, subject: Subject) -> str | None:
        matches = len(pattern(self.pattern, self.ignore_case).captures(self._text(subject)))
        return f"found {matches}" if out_of_bounds(matches, self.min, self.max) else None


def _number(value: Any) -> float | None:
    try:
        # Models and spreadsheets sometimes write the Unicode minus sign instead of a hyphen.
        number = float(value.replace("\N{MINUS SIGN}", "-") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


class Min(Check, frozen=True):
    bound: float

    def test(self, subject: Subject) -> str | None:
        if (number := _number(subject.value)) is None:
            return f"{subject.found}, which is not a number"
        return None if self._holds(number) else subject.found

    def _holds(self, number: float) -> bool:
        return number >= self.bound


class Max(Min, frozen=True):
    def _holds(self, number: float) -> bool:
        return number <= self.bound


class MinWords(Check, frozen=True):
    words: Annotated[int, Meta(ge=1)]

    def test(self, subject: Subject) -> str | None:
        words = word_count(subject.text)
        return f"found {count(words, 'word')}" if words < self.words else None


class MaxWords(Check, frozen=True):
    words: Whole

    def test(self, subject: Subject) -> str | None:
        words = word_count(subject.text)
        return f"found {count(words, 'word')}" if words > self.words else None


class Refusal(Check, frozen=True):
    expected: bool

    def test(self, subject: Subject) -> str | None:
        if is_refusal(subject.reply.output) == self.expected:
            return None
        return f"found {'an answer' if self.expected else 'a refusal'}: {quote(subject.value)}"
