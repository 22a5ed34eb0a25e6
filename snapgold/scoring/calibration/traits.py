"""The facts of an output that are counted over a whole suite: its firm facts, and its style."""

from snapgold.scoring.facts.base import SetKind
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.facts.registry import KINDS

# The name of a kind, then a fact's value, place and `about`. Shards hand these on in their reports.
Trait = tuple[str, ...]

POOLED = {
    kind.name: kind for kind in KINDS if isinstance(kind, SetKind) and (kind.firm or kind.nature in ("form", "style"))
}


def traits_of(reading: Reading) -> frozenset[Trait]:
    facts = ((name, fact) for name, kind in POOLED.items() for fact in kind.facts(reading))
    return frozenset([(name, fact.value, fact.place, *fact.about) for name, fact in facts])
