"""A stretch of text, cut into terms: words, numbers, marks, and single characters of scripts without spaces."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Set
from functools import cache, cached_property, reduce
from itertools import chain, compress, count, filterfalse, pairwise
from operator import iadd

CLAUSE_ENDS = frozenset(".,;:!?()\n。，、；：！？")
SENTENCE_ENDS = frozenset(".!?\n。！？।؟")
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"

# The first and the past-the-end position of some neighbouring terms.
Run = tuple[int, int]

_MOMENT = r"\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?|\d\d?:\d\d(?::\d\d)?"
# A sign belongs to a number only where it does not join two things, as the hyphen of a range does.
_NUMBER = r"(?:(?<![\w)\]-])[-−][$€£¥]?)?\d+(?:[.,]\d+)*"
# Emphasis, quotation marks and hyphens come and go around a word, and would hide its real neighbours.
_MARK = r"""[<>!=]=|<>|[-=]>|[^\s\w*"'’`“”„‘«»-]|\n|^[-*]$"""
_ASCII_TERM = re.compile(rf"[A-Za-z_]\w*(?:'(?!s\b)\w+)*|{_MOMENT}|{_NUMBER}|{_MARK}", re.ASCII)
# The "1." of a numbered list is layout, and no quantity.
_LIST_NUMBER = re.compile(r"(\n[ \t#*]*)\d{1,2}[.)](?=[ *])")
_SAME_SIGNS = str.maketrans({"’": "'", "−": "-", "≥": ">=", "≤": "<=", "≠": "!="})
_LONGEST_CHUNK_KEPT, _MOST_CHUNKS_KEPT = 24, 2**16


class Passage:
    """A line break stands at both ends of its terms, so that every word has two neighbours."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Each term in lower case and in one spelling.
        self.folded = self._fold()
        self.vocabulary = frozenset(self.folded)

    @cached_property
    def terms(self) -> list[str]:
        """The same as `folded`, as it is written."""
        return _cut(self.text, _AS_WRITTEN)

    @cached_property
    def words(self) -> frozenset[str]:
        """Without the marks. In a script without spaces, each two neighbouring characters stand for a word."""
        words = self.vocabulary - _MARKS_SEEN
        if not (single := words & _UNSPACED_SEEN):
            return words
        pairs = [first + second for first, second in pairwise(self.folded) if first in single and second in single]
        return (words - single).union(pairs) if pairs else words

    @cached_property
    def capitalised(self) -> set[str]:
        """The terms that start with a capital, as they are written."""
        return set(chain.from_iterable(map(_CAPITALISED.__getitem__, filterfalse(str.islower, self.text.split()))))

    @cached_property
    def is_spaced(self) -> bool:
        return _UNSPACED_SEEN.isdisjoint(self.vocabulary)

    @cached_property
    def length(self) -> int:
        return len(self.folded) - sum(map(self.folded.count, self.vocabulary & _MARKS_SEEN))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each term starts and ends in the text."""
        text, spans, end = _without_list_numbers(self.text), [], 0
        for term in self.terms:
            start = text.index(term, end)
            end = start + len(term)
            spans.append((max(0, start - 1), min(end - 1, len(self.text))))
        return spans

    def quote(self, start: int, end: int) -> str:
        """The terms from `start` up to `end`, as the text spells them."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]].strip()

    def positions(self, wanted: Set[str]) -> list[int]:
        return list(compress(count(), map(wanted.__contains__, self.folded))) if wanted else []

    def runs(self, words: Set[str], as_written: bool = False) -> list[Run]:
        """Each unbroken stretch of these words."""
        positions: Iterable[int] = compress(count(), map(words.__contains__, self.terms if as_written else self.folded))
        if not (self.text.isascii() or self.is_spaced):
            pairs = (at for at, (first, second) in enumerate(pairwise(self.folded)) if first + second in words)
            positions = sorted(set(positions).union(*((at, at + 1) for at in pairs if is_unspaced(self.folded[at]))))
        return runs_of(positions)

    def clause_around(self, start: int, end: int, most: int) -> Run:
        """The run widened by up to `most` terms on each side, within its clause."""
        first, last = start, end
        while first > max(1, start - most) and self.folded[first - 1] not in CLAUSE_ENDS:
            first -= 1
        while last < min(len(self.folded) - 1, end + most) and self.folded[last] not in CLAUSE_ENDS:
            last += 1
        return first, last

    def is_name(self, position: int) -> bool:
        """Whether the term has a capital that is more than the start of a sentence."""
        term, before = self.terms[position], self.terms[position - 1]
        if term == term.lower() or not term[0].isalpha() or self.folded[position].partition("'")[0] == "i":
            return False
        return before[0].isalnum() or before in ",(" or term[1:] != term[1:].lower()

    def _fold(self) -> list[str]:
        return _cut(self.text, _FOLDED)


def runs_of(ascending: Iterable[int]) -> list[Run]:
    runs: list[Run] = []
    end = -1
    for at in ascending:
        runs.append((runs.pop()[0] if at == end else at, end := at + 1))
    return runs


def fold(term: str) -> str:
    return term.lower() if term.isascii() else unicodedata.normalize("NFKC", term).casefold().translate(_SAME_SIGNS)


def is_mark(term: str) -> bool:
    return not any(character.isalnum() or unicodedata.category(character) == "So" for character in term)


@cache
def is_unspaced(term: str) -> bool:
    """Whether it is one character of a script that puts no spaces between words."""
    return not term.isascii() and bool(_unicode_patterns()[1](term))


class _Chunks(dict[str, tuple[str, ...]]):
    """Words recur, so each stretch between spaces is cut up once. That also lets all outputs share its strings."""

    def __init__(self, spell: Callable[[list[str]], Iterable[str]]) -> None:
        self._spell = spell

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        terms = tuple(self._spell(_ASCII_TERM.findall(chunk) if chunk.isascii() else _unicode_patterns()[0](chunk)))
        if len(self) >= _MOST_CHUNKS_KEPT:
            self.clear()
        if len(chunk) <= _LONGEST_CHUNK_KEPT:
            self[chunk] = terms
        return terms


def _folded(terms: list[str]) -> list[str]:
    """It also notes which are marks and which are of a script without spaces, so that sets can pick those out."""
    terms = [fold(term).strip(" ") or term for term in terms]
    _MARKS_SEEN.update(filter(is_mark, filterfalse(str.isalnum, terms)))
    _UNSPACED_SEEN.update(filter(is_unspaced, filterfalse(str.isascii, terms)))
    return terms


def _cut(text: str, chunks: _Chunks) -> list[str]:
    spaced = _without_list_numbers(text).replace("\n", " \n ")
    return reduce(iadd, map(chunks.__getitem__, spaced.split(" ")), [])


def _without_list_numbers(text: str) -> str:
    """With a line break at both ends. Every other character keeps its place."""
    return _LIST_NUMBER.sub(lambda found: f"{found[1]}-".ljust(len(found[0])), f"\n{text}\n")


@cache
def _unicode_patterns() -> tuple[Callable[[str], list[str]], Callable[[str], object]]:
    """What finds the terms of a text, and what matches a character of a script without spaces."""
    import regex

    letter = rf"[[\p{{L}}\p{{Nl}}\p{{No}}_]--[{UNSPACED_SCRIPTS}ー]]"
    inner = rf"(?:{letter}|[\p{{M}}\d\u200c\u200d])"
    word = rf"{letter}{inner}*(?:['’](?!s\b){inner}+)*"
    # A foreign word in Japanese is one run of katakana.
    foreign = r"\p{Katakana}[\p{Katakana}ー]+"
    unspaced = rf"(?=[[{UNSPACED_SCRIPTS}ー]&&\p{{L}}])\X"
    emoji = r"(?=\p{Extended_Pictographic}|\p{Regional_Indicator})\X"
    terms = "|".join([word, _MOMENT, _NUMBER, foreign, unspaced, emoji, _MARK])
    return regex.compile(terms, regex.VERSION1).findall, regex.compile(unspaced, regex.VERSION1).fullmatch


_FOLDED, _AS_WRITTEN = _Chunks(_folded), _Chunks(list)
_CAPITALISED = _Chunks(lambda terms: (term for term in terms if term[0].isupper()))
_MARKS_SEEN: set[str] = set()
_UNSPACED_SEEN: set[str] = set()
NO_PASSAGE = Passage("")
