"""Words and names in prose. They are known by their place and their capitals, with no list, so in any language."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise, product
from typing import ClassVar

from snapgold.scoring.facts.base import Change, Fact, Kind, Move, Moves, SetKind, Side, only_in
from snapgold.scoring.facts.passage import NO_PASSAGE, Passage
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.facts.values import order_of
from snapgold.scoring.tokens import is_prose

# Two words hold the same place if they share this many of their two neighbours, on average over the outputs.
_SHARED_NEIGHBOURS = 0.5
# In Latin letters, shorter words are mostly grammar, and words that share this many first letters are one word.
STEM = 4
_WORDS_AFTER_A_NAME = 3


class WordKind(Kind):
    """Finds the words that went and came at each place. A subclass says which of them count."""

    as_written: ClassVar[bool] = False

    def counts(self, word: str, side: Side, place: str) -> bool:
        return True

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        for place in before[0].passages:
            went = frozenset() if move == "gain" else self._only_in(before, after, place)
            if move != "gain" and not went:
                continue
            came = frozenset() if move == "loss" else self._only_in(after, before, place)
            # Where the text is a mere label, `Labels` watches it.
            if not (went or came) or not any(is_prose(each.text) for each in passages_at(before, place)):
                continue
            if move == "swap" and came:
                yield from self._swap(went, came, passages_at(before, place), passages_at(after, place), place)
            elif move != "swap":
                yield Change(self, move, _in_order(went, before, place), _in_order(came, after, place), place)

    def learnt(self, stored: Side) -> Iterator[Fact]:
        for place in stored[0].passages:
            if not any(is_prose(each.text) for each in passages_at(stored, place)):
                continue
            constant = frozenset.intersection(*(_vocabulary(each, place, self.as_written) for each in stored))
            yield from (
                Fact(word, place) for word in constant if word[0].isalpha() and self.counts(word, stored, place)
            )

    def may_differ(self, readings: Side) -> bool:
        return any(each.texts != readings[0].texts for each in readings)

    def _only_in(self, having: Side, lacking: Side, place: str) -> frozenset[str]:
        found = words_only_in(tuple(having), tuple(lacking), place, self.as_written)
        return frozenset([word for word in found if self.counts(word, having, place)])

    def _swap(
        self,
        went: frozenset[str],
        came: frozenset[str],
        before: Sequence[Passage],
        after: Sequence[Passage],
        place: str,
    ) -> Iterator[Change]:
        old = [_neighbours(went, each, self.as_written) for each in before]
        new = [_neighbours(came, each, self.as_written) for each in after]
        pairs: Counter[tuple[str, str]] = Counter()
        shared = 0
        for was, now in product(old, new):
            matches = [(was[key], now[key]) for key in was if key in now]
            swaps = [pair for pair in dict.fromkeys(matches) if self.is_swap(*pair)]
            shared += bool(swaps)
            for pair in swaps:
                pairs[pair] += matches.count(pair)
        if shared >= _SHARED_NEIGHBOURS * len(old) * len(new):
            was_phrase, now_phrase = max(pairs, key=pairs.__getitem__)
            yield Change(self, "swap", (was_phrase,), (now_phrase,), place)

    def is_swap(self, was: str, now: str) -> bool:
        return True


class Names(WordKind):
    name = "name"
    moves: ClassVar[Moves] = ("swap", "loss")
    as_written = True

    def counts(self, word: str, side: Side, place: str) -> bool:
        return any(each.is_name(each.terms.index(word)) for each in passages_at(side, place))


class GivenNames(Names):
    """A name that the prompt supplies is hardly ever swapped by chance for one that it does not."""

    name = "given name"

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        prompt = before[0].prompt
        for change in super().changes(move, before, after) if prompt else ():
            if any(name in prompt for name in change.went) and not any(name in prompt for name in change.came):
                yield change

    def learnt(self, stored: Side) -> Iterator[Fact]:
        yield from ()


class ContentWords(WordKind):
    """A word that all outputs keep in one place, and another that takes it: approved, then denied."""

    name = "word"
    moves = ("swap",)

    def is_swap(self, was: str, now: str) -> bool:
        if (was + now).isascii() and max(map(len, f"{was} {now}".split())) < STEM:
            return False
        stem = max(STEM, min(len(was), len(now)) - 2)
        return was[:stem].casefold() != now[:stem].casefold()

    def learnt(self, stored: Side) -> Iterator[Fact]:
        return (fact for fact in super().learnt(stored) if len(fact.value) >= STEM or not fact.value.isascii())


class NamedWords(ContentWords):
    """A name that takes the place of a word."""

    name = "named word"

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        names = {
            name.casefold()
            for place in before[0].passages
            for name in words_only_in(tuple(after), tuple(before), place, True)
        }
        changes = super().changes(move, before, after) if names else ()
        return (change for change in changes if names.intersection(change.came[0].split()))

    def learnt(self, stored: Side) -> Iterator[Fact]:
        yield from ()


class Insertions(Kind):
    """A word that comes between two that always stood together, or goes from there. Most languages negate so."""

    name = "insertion"
    moves = ("swap",)

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        for place in before[0].passages:
            if phrases := _inserted(after, before, place):
                yield Change(self, move, phrases[:1], phrases[1:], place)
            elif phrases := _inserted(before, after, place):
                yield Change(self, move, phrases[1:], phrases[:1], place)

    def may_differ(self, readings: Side) -> bool:
        return any(each.texts != readings[0].texts for each in readings)


class Wording(WordKind):
    """Any word that went or came, wherever it stood."""

    name = "wording"
    nature = "wording"
    moves = ("loss", "gain")

    def learnt(self, stored: Side) -> Iterator[Fact]:
        yield from ()


class NameOrder(SetKind):
    """Which of two neighbouring names comes first, as in a ranking or in who pays whom."""

    name = "order of names"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            names = dict.fromkeys([term for term in passage.terms if term in passage.capitalised])
            yield from (order_of(first, second, place) for first, second in pairwise(names))


class Pairings(SetKind):
    """What is said right after each name. It shows two names that trade their verdicts, although no word goes."""

    name = "pairing"
    moves = ("swap",)

    def read(self, reading: Reading) -> Iterator[Fact]:
        for place, passage in reading.passages.items():
            for at in passage.positions(passage.capitalised, as_written=True):
                about = (passage.terms[at],)
                yield from (Fact(word, place, about) for word in passage.following(at, _WORDS_AFTER_A_NAME))

    def changes(self, move: Move, before: Side, after: Side) -> Iterator[Change]:
        swaps = list(super().changes(move, before, after))
        seen = {(each.place, went, came) for each in swaps for went, came in product(each.went, each.came)}
        for each in swaps:
            for went, came in product(each.went, each.came):
                if (each.place, came, went) in seen:
                    yield Change(self, move, (went,), (came,), each.place, each.about)

    def learnt(self, stored: Side) -> Iterable[Fact]:
        return ()


def passages_at(side: Side, place: str) -> list[Passage]:
    return [reading.passages.get(place, NO_PASSAGE) for reading in side]


def _vocabulary(reading: Reading, place: str, as_written: bool) -> frozenset[str]:
    passage = reading.passages.get(place, NO_PASSAGE)
    return passage.capitalised if as_written else passage.tokens


# Several kinds ask the same of these two in turn.
@lru_cache(maxsize=64)
def words_only_in(having: Side, lacking: Side, place: str, as_written: bool) -> Set[str]:
    found = only_in(having, lacking, lambda reading: _vocabulary(reading, place, as_written))
    return {term for term in found if term[0].isalpha()}


@lru_cache(maxsize=64)
def _neighbours(words: frozenset[str], passage: Passage, as_written: bool) -> dict[tuple[str, str], str]:
    """The stretches of `words`, by what stands to their left, to their right, and on both sides."""
    found = {}
    for start, end in passage.runs(words, as_written):
        phrase = " ".join((passage.terms if as_written else passage.folded)[start:end])
        left, right = passage.folded[start - 1], passage.folded[end]
        found["both", f"{left} {right}"] = phrase
        found["left", " ".join(passage.folded[max(0, start - 2) : start])] = phrase
        found["right", " ".join(passage.folded[end : end + 2])] = phrase
        # A neighbour that stands all over the text, such as "the", does not name a place on its own.
        for side, term in (("left", left), ("right", right)):
            if passage.times(term) <= 2:
                found[side, term] = phrase
    return found


def _in_order(words: Set[str], side: Side, place: str) -> tuple[str, ...]:
    if not words:
        return ()
    passage = side[0].passages[place]
    terms = passage.folded if words <= passage.tokens else passage.terms
    return tuple(dict.fromkeys(filter(words.__contains__, terms)))


def _inserted(having: Side, lacking: Side, place: str) -> tuple[str, ...]:
    """Two neighbours without the word and with it, or nothing."""
    words = words_only_in(tuple(having), tuple(lacking), place, False)
    if not words:
        return ()
    longer, shorter = passages_at(having, place), passages_at(lacking, place)
    found = None
    for passage in longer:
        triples = [tuple(passage.folded[at - 1 : at + 2]) for at in passage.positions(words)]
        found = [each for each in triples if found is None or each in found]
    for left, word, right in found or ():
        if left[0].isalnum() and right[0].isalnum() and all((left, right) in pairwise(each.folded) for each in shorter):
            return f"{left} {right}", f"{left} {word} {right}"
    return ()
