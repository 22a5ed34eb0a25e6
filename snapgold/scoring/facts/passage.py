"""A stretch of text, cut into terms once for all the kinds of fact that read prose."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from functools import cached_property

from snapgold.scoring.tokens import is_number, terms

CLAUSE_ENDS = frozenset(".,;:!?()\n。，、；：！？")
# The "1." of a numbered list is layout, and no quantity.
_LIST_NUMBER = re.compile(r"^([ \t#*]*)\d{1,2}[.)](?=[ *])", re.MULTILINE)
_EDGE = "\n"


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text
        # A line break stands at both ends, so that every word has two neighbours.
        self.terms = [_EDGE, *terms(_LIST_NUMBER.sub(r"\1-", text)), _EDGE]
        self.folded = list(map(str.casefold, self.terms))
        self.vocabulary = frozenset(self.folded)
        self.words = frozenset([term for term in self.vocabulary if term[0].isalpha()])

    @cached_property
    def capitalised(self) -> frozenset[str]:
        """Terms as they are written, so that "Turkey" is lost even where "turkey" stays."""
        return frozenset([term for term in set(self.terms) - self.vocabulary if len(term) > 1 and not term.islower()])

    @cached_property
    def times(self) -> Counter[str]:
        return Counter(self.folded)

    @cached_property
    def number_positions(self) -> list[int]:
        numbers = {term for term in self.vocabulary - self.words if is_number(term) and term != "-"}
        return self.positions(numbers)

    def positions(self, wanted: Set[str], as_written: bool = False) -> list[int]:
        if not wanted:
            return []
        return [at for at, term in enumerate(self.terms if as_written else self.folded) if term in wanted]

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


NO_PASSAGE = Passage("")
