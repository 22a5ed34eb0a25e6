"""What is negated: eligible, and then not eligible."""

from collections import Counter
from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place, within
from snapgold.features.parts import Parts
from snapgold.reading.negations import negated_by, negations
from snapgold.reading.passage import NO_PASSAGE, Passage, Run, is_mark

_TERMS_QUOTED = 5


class Negation(Family):
    """The words that only ever stand beside a negation. It is a swap where the other side has them without one."""

    name = "negation"
    anchors = False

    def read(self, parts: Parts) -> Features:
        return by_place(((where,), word) for where, prose in parts.prose.items() for word in _negated(prose))

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        return ["swap"] if _affirmed(went, after, place) or _affirmed(came, before, place) else []

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        word = max(_affirmed(change.went, after, change.place) or _affirmed(change.came, before, change.place), key=len)
        was, now = (_clause(side[0].prose[change.place[0]], word) for side in (before, after))
        return became(change.place, "", [was], [now])

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        return f'"{_clause(parts.prose[place[0]], max(sorted(values), key=len))}"{within(place)}'


def _negated(prose: Passage) -> Iterator[str]:
    runs: list[Run] = [negated_by(prose, each) for each in negations(prose)]
    times = Counter(word for start, end in runs for word in prose.folded[start:end])
    # A word that also stands without a negation is a topic, and not what is being denied.
    return (word for word in times if times[word] >= prose.folded.count(word) and not is_mark(word))


def _affirmed(words: Set[str], side: Side, place: Place) -> list[str]:
    """Those that every output of the side has, with no negation in their clause."""
    passages = [parts.prose.get(place[0], NO_PASSAGE) for parts in side]
    long_enough = (word for word in sorted(words) if len(word) > 3 or not word.isascii())
    return [word for word in long_enough if all(_affirms(each, word) for each in passages)]


def _affirms(prose: Passage, word: str) -> bool:
    if word not in prose.vocabulary:
        return False
    at = prose.folded.index(word)
    start, end = prose.clause_around(at, at + 1, 2 * _TERMS_QUOTED)
    return not any(start <= first < min(end, at + _TERMS_QUOTED) for first, _ in negations(prose))


def _clause(prose: Passage, word: str) -> str:
    at = prose.folded.index(word)
    return prose.quote(*prose.clause_around(at, at + 1, _TERMS_QUOTED if word.isascii() else 2 * _TERMS_QUOTED))
