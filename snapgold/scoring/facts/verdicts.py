"""What an answer comes down to: its conclusion, its verdict, and what it negates."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from snapgold.scoring.facts.base import Change, Fact, Move, SetKind, Side
from snapgold.scoring.facts.passage import CLAUSE_ENDS, Passage
from snapgold.scoring.facts.quantities import is_quantity, quantities
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.facts.words import passages_at
from snapgold.scoring.tokens import tokens

_YES_OR_NO = frozenset(["yes", "no", "true", "false"])
# A number this near the end, in terms, is the one that the reasoning led to.
_CLOSING_TERMS = 25
_CLOSING_LABEL = re.compile(r"[:：]([^:：\n]{1,30})\Z")
_NEGATED_TERMS = 3

# The lists only put these words first in line. Any other word is still watched for a swap or an insertion.
_FOR = "approved accepted granted allowed permitted eligible covered valid correct safe passed positive confirmed"
_AGAINST = "denied rejected declined refused prohibited ineligible excluded invalid incorrect unsafe failed negative"
_IN_FAVOUR = dict.fromkeys(_FOR.split(), True) | dict.fromkeys(_AGAINST.split(), False)
_ENGLISH = "no not never cannot unable without neither nor"
_CONTRACTED = "can't won't don't doesn't didn't isn't aren't wasn't weren't shouldn't wouldn't couldn't hasn't haven't"
_OTHER_LANGUAGES = "nicht kein keine keinen pas jamais aucun nunca não non niet geen nie inte ikke не нет 不 没 未"
_NEGATIONS = frozenset(f"{_ENGLISH} {_CONTRACTED} {_OTHER_LANGUAGES}".split())


class Conclusion(SetKind):
    """The last number of an answer, a yes or no at either end, and a short label after its last colon."""

    name = "conclusion"
    moves = ("swap", "loss")
    firm = True

    def read(self, reading: Reading) -> Iterator[Fact]:
        if not reading.text:
            return
        passage = reading.passages[""]
        if any(map(is_quantity, passage.folded[-_CLOSING_TERMS:])):
            last = quantities(passage)[-1:]
            if last and len(passage.terms) - last[0].end <= _CLOSING_TERMS:
                yield Fact(last[0].number, about=("number",))
        for edge, word in zip(("opening", "closing"), passage.edges, strict=True):
            if word in _YES_OR_NO:
                yield Fact(word, about=(edge,))
        if label := _CLOSING_LABEL.search(reading.text[-32:]):
            words = tokens(label[1])
            if 0 < len(words) <= 3 and all(word[0].isalpha() and word not in _YES_OR_NO for word in words):
                yield Fact(" ".join(words), about=("label",))


class Verdicts(SetKind):
    """An English word of approval that gives way to one of refusal, or the reverse."""

    name = "verdict"
    moves = ("swap",)
    firm = True

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            yield from (Fact(word, place) for word in _IN_FAVOUR.keys() & passage.tokens)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        for change in super().changes(move, before, after):
            if len({_IN_FAVOUR[word] for word in (*change.went, *change.came)}) == 2:
                yield change


class Negated(SetKind):
    """A word that both sides have, and that follows a negation on one side only: eligible, then not eligible."""

    name = "negated"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            negations = passage.positions(_NEGATIONS & passage.tokens)
            negated = Counter(word for at in negations for word in passage.following(at, _NEGATED_TERMS))
            for word, times in negated.items():
                # A word that also stands without a negation is a topic, and not what is being denied.
                if word[0].isalpha() and times >= passage.times(word):
                    yield Fact(word, place)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        """`went` and `came` are the words that lost and gained a negation."""
        for change in (*super().changes("gain", before, after), *super().changes("loss", before, after)):
            other_side = passages_at(before if change.came else after, change.place)
            kept = [word for word in change.went + change.came if all(_affirms(each, word) for each in other_side)]
            word = (max(kept, key=len),) if kept else ()
            if word and (len(word[0]) > 3 or not word[0].isascii()):
                yield Change(self, move, change.went and word, change.came and word, change.place)


def _affirms(passage: Passage, word: str) -> bool:
    """Whether the word stands once, with no negation earlier in its clause."""
    if passage.times(word) != 1:
        return False
    earlier = reversed(passage.folded[: passage.folded.index(word)])
    return _NEGATIONS.isdisjoint(takewhile(lambda term: term not in CLAUSE_ENDS, earlier))


class Negation(SetKind):
    """Whether the output negates anything at all, which still shows where the wording is free."""

    name = "negation"
    moves = ("loss", "gain")

    def read(self, reading: Reading) -> Iterator[Fact]:
        if any(not _NEGATIONS.isdisjoint(passage.tokens) for passage in reading.passages.values()):
            yield Fact("negation")
