"""What a golden protects: the facts that all of its samples agree on."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.scoring.calibration.case import Case
from snapgold.scoring.facts.base import Fact, Kind
from snapgold.scoring.facts.registry import KINDS

# They repeat what other kinds say, in terms that mean little to a reader.
_UNLISTED = {"type", "amount", "unit", "negated", "position", "order of names", "fixed string"}
_UNLISTED |= {"argument key", "argument word"}
# Almost any two texts in one language share a few words, or have a negation somewhere.
_COMMON_GROUND = ("word", "negation", "list item")
_FEWEST_WORDS = 5


class Learnt(NamedTuple):
    kind: Kind
    facts: Sequence[Fact]


def learnt_from(case: Case) -> list[Learnt]:
    parts = case.stored[0].parts
    kinds = (kind for kind in KINDS if kind.part in parts and kind.name not in _UNLISTED)
    return [Learnt(kind, facts) for kind in kinds if (facts := sorted(kind.learnt(case.stored)))]


def protects_little(case: Case, learnt: Sequence[Learnt]) -> bool:
    """Whether the samples agree on no content but a few words, so that only a gross change would show."""
    content = [each for each in learnt if each.kind.nature == "fact" or each.kind.name in ("verbatim", "refusal")]
    if any(each.kind.name not in _COMMON_GROUND for each in content):
        return case.too_noisy
    return case.too_noisy or sum(len(each.facts) for each in content if each.kind.name == "word") < _FEWEST_WORDS
