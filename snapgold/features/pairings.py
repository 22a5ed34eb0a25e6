"""What is said right after each name. It shows two people who trade their verdicts, although no word goes."""

from collections.abc import Iterator
from itertools import product

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place
from snapgold.features.parts import Parts

_WORDS_AFTER_A_NAME = 3


class Pairings(Family):
    name = "pairings"
    moves = ("swap",)

    def read(self, parts: Parts) -> Features:
        return by_place((place, word) for place, word, _ in _pairings(parts))

    def changes(self, before: Side, after: Side) -> Iterator[Change]:
        """Only a trade counts: the word that one name loses is the one that another gains, and the reverse."""
        swaps = list(super().changes(before, after))
        seen = {(each.place[0], *pair) for each in swaps for pair in product(each.went, each.came)}
        for each in swaps:
            for went, came in sorted(product(each.went, each.came)):
                if (each.place[0], came, went) in seen:
                    yield Change(self, each.place, frozenset([went]), frozenset([came]), self.moves)

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = (
            [
                parts.prose[place[0]].quote(*run)
                for place, word, run in _pairings(parts)
                if place == change.place and word in words
            ]
            for parts, words in ((before[0], change.went), (after[0], change.came))
        )
        return became(change.place, "", went[:1], came[:1])


def _pairings(parts: Parts) -> Iterator[tuple[Place, str, tuple[int, int]]]:
    """Each with the terms from the name up to the word."""
    for where, prose in parts.prose.items():
        # A capital that only opens a sentence makes no name of a word that the text also has without it.
        names = {
            name.casefold() for name in prose.capitalised if len(name) > 2 and f" {name.lower()} " not in prose.text
        }
        for at in prose.positions(names) if len(names) > 1 else ():
            _, end = prose.clause_around(at, at + 1, _WORDS_AFTER_A_NAME)
            yield from (((where, prose.folded[at]), prose.folded[word], (at, word + 1)) for word in range(at + 1, end))
