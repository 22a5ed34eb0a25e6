"""What follows the same two words. It sees a change that takes no word out of the text, in any language."""

from collections.abc import Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became
from snapgold.features.parts import Parts
from snapgold.reading.passage import CLAUSE_ENDS, SENTENCE_ENDS

_TERMS_QUOTED = 3


class Phrases(Family):
    """Two people who trade their verdicts, an item that drops out of a list, a negation in a language not listed."""

    name = "phrases"
    nature = "style"
    moves = ("swap",)
    telling = ()

    def read(self, parts: Parts) -> Features:
        found: dict[Place, set[str]] = {}
        for where, prose in parts.prose.items():
            terms = prose.folded
            for first, second, third in zip(terms, terms[1:], terms[2:], strict=False):
                if second not in SENTENCE_ENDS:
                    found.setdefault((where, first, second), set()).add(third)
        return found

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = _quoted(before[0], change.place, change.went), _quoted(after[0], change.place, change.came)
        return became(change.place, "", [went], [came])


def _quoted(parts: Parts, place: Place, values: Set[str]) -> str:
    prose = parts.prose[place[0]]
    at = next(at for at in prose.positions(values) if tuple(prose.folded[at - 2 : at]) == place[1:])
    _, end = prose.clause_around(at, at + 1, 0 if prose.folded[at] in CLAUSE_ENDS else _TERMS_QUOTED - 1)
    return prose.quote(at - 2, end)
