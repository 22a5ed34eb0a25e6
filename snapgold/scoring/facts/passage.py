"""A stretch of text, cut into terms once for all the kinds of fact that read prose."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Set
from functools import cached_property, lru_cache
from itertools import chain, compress, count, filterfalse

from snapgold.scoring.tokens import is_number, terms

CLAUSE_ENDS = frozenset(".,;:!?()\n。，、；：！？")
# The "1." of a numbered list is layout, and no quantity.
_LIST_NUMBER = re.compile(r"\n([ \t#*]*)\d{1,2}[.)](?=[ *])")
# Words recur, so each stretch between spaces is cut up once a run. That also lets all outputs share its strings.
_CHUNKS_REMEMBERED = 2**16


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text
        # In lower case, with the punctuation. A line break stands at both ends, so every word has two neighbours.
        self.folded = self._cut(_folded_terms_of)
        vocabulary = set(self.folded)
        self._marks = _ASCII_MARKS if text.isascii() else set(filter(_is_mark, vocabulary))
        # Words, numbers and emoji.
        self.tokens = frozenset(vocabulary - self._marks)
        self.length = len(self.folded) - sum(map(self._marks.__contains__, self.folded))

    @cached_property
    def terms(self) -> list[str]:
        """The same as `folded`, as it is written."""
        return self._cut(_terms_of)

    @property
    def edges(self) -> tuple[str, str]:
        """The first token and the last."""
        first, last = (filterfalse(self._marks.__contains__, each) for each in (self.folded, reversed(self.folded)))
        return next(first, ""), next(last, "")

    @cached_property
    def capitalised(self) -> frozenset[str]:
        """Terms as they are written, so that "Turkey" is lost even where "turkey" stays."""
        candidates = filterfalse(str.islower, self.terms)
        return frozenset([term for term in candidates if len(term) > 1 and term not in self.tokens])

    @cached_property
    def number_positions(self) -> list[int]:
        return self.positions(set(filter(is_number, filterfalse(str.isalpha, self.tokens))))

    def times(self, term: str) -> int:
        return self.folded.count(term)

    def positions(self, wanted: Set[str], as_written: bool = False) -> list[int]:
        if not wanted:
            return []
        return list(compress(count(), map(wanted.__contains__, self.terms if as_written else self.folded)))

    def runs(self, wanted: Set[str], as_written: bool = False) -> Iterator[tuple[int, int]]:
        """The start and end of each unbroken stretch of the wanted terms."""
        positions = self.positions(wanted, as_written)
        start = 0
        for index, at in enumerate(positions):
            if index + 1 == len(positions) or positions[index + 1] != at + 1:
                yield positions[start], at + 1
                start = index + 1

    def following(self, position: int, most: int) -> list[str]:
        """The next terms of the same clause."""
        found = []
        for term in self.folded[position + 1 : position + 1 + most]:
            if term in CLAUSE_ENDS:
                break
            found.append(term)
        return found

    def is_name(self, position: int) -> bool:
        """Whether the capital of this term is more than the start of a sentence."""
        before = self.terms[position - 1]
        return before[0].isalnum() or before in ",(" or not self.terms[position][1:].islower()

    def _cut(self, cut_chunk: Callable[[str], tuple[str, ...]]) -> list[str]:
        text = _LIST_NUMBER.sub(r"\n\1-", f"\n{self.text}\n")
        return list(chain.from_iterable(map(cut_chunk, text.replace("\n", " \n ").split(" "))))


@lru_cache(_CHUNKS_REMEMBERED)
def _terms_of(chunk: str) -> tuple[str, ...]:
    return tuple(terms(f"{chunk} "))


@lru_cache(_CHUNKS_REMEMBERED)
def _folded_terms_of(chunk: str) -> tuple[str, ...]:
    return tuple(map(str.casefold, _terms_of(chunk)))


def _is_mark(term: str) -> bool:
    return len(term) == 1 and not term.isalnum() and unicodedata.category(term) != "So"


_ASCII_MARKS = set(filter(_is_mark, map(chr, range(128))))
NO_PASSAGE = Passage("")
