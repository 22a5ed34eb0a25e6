"""What a golden protects: the features that all of its samples agree on."""

from collections.abc import Iterator
from typing import NamedTuple

from snapgold.evidence.case import Outputs, by_turn
from snapgold.features.families import FAMILIES
from snapgold.features.family import Family

# Below this, two answers to one prompt share about as many words as any two texts do.
_NOISE_FLOOR = 0.15
# Almost any two texts in one language share this many words, counting the small ones.
_COMMON_WORDS = 10


class Learnt(NamedTuple):
    family: Family
    phrase: str
    features: int


def learnt_from(case: Outputs) -> Iterator[Learnt]:
    for turn, samples in enumerate(by_turn(case.stored), start=1):
        lead = f"in turn {turn}, " if case.stored[0].turns else ""
        for family in FAMILIES:
            for place, values in sorted(family.shared_by(samples).items()):
                if phrase := family.describe(place, values, samples[0]):
                    yield Learnt(family, lead + phrase, len(values))


def is_too_noisy(case: Outputs) -> bool:
    """Nothing pins the content down: the samples share few words, and no label, name or number."""
    return case.typical < _NOISE_FLOOR and not any(each.family.anchors for each in learnt_from(case))


def protects_little(case: Outputs) -> bool:
    """Whether the samples agree on no content but a few words, so that only a gross change would show."""
    facts = [each for each in learnt_from(case) if each.family.nature == "fact"]
    is_pinned = any(each.family.anchors for each in facts) or len(set(case.stored)) == 1
    return not is_pinned and (is_too_noisy(case) or sum(each.features for each in facts) < _COMMON_WORDS)
