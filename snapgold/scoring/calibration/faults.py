"""Pools rare faults over a suite: outputs that break with the rest of their case, as a fence or a refusal does.

Which outputs are odd is decided without knowing which are new. So if nothing changed, the odd ones fall among the
stored and the new by pure chance, and the test is exact.
"""

from collections.abc import Iterator, Sequence
from math import prod
from statistics import median
from typing import NamedTuple

from snapgold.scoring.calibration.samples import Samples
from snapgold.scoring.calibration.tail import Term, upper_tail
from snapgold.scoring.calibration.traits import POOLED
from snapgold.scoring.facts.distance import GrossLength, VeryFar, length_ratio

# An output that is far from its case or of a very different length, as a refusal in any words or language is.
STRAY = "stray"
# Faults of several kinds of form together.
ANY_FORM = "any form"


class Fault(NamedTuple):
    """`kind` names a kind of fact, or is one of the two above. `odd` has a mark for each output of each case."""

    kind: str
    odd: Sequence[Sequence[bool]]
    terms: Sequence[Term]
    chance: float

    @property
    def is_of_form(self) -> bool:
        return self.kind not in POOLED or POOLED[self.kind].nature == "form"

    @property
    def least_chance(self) -> float:
        """The chance if every odd output had been a new one."""
        return prod(term.ways[max(term.ways)] / sum(term.ways.values()) for term in self.terms)


def pooled_faults(cases: Sequence[Samples]) -> list[Fault]:
    """One for each kind that has odd outputs. Kinds that mark the very same outputs are one fault."""
    by_case = [_odd_outputs(case) for case in cases]
    kinds = [kind for kind in (*POOLED, STRAY, ANY_FORM) if any(kind in odd for odd in by_case)]
    faults: dict[object, Fault] = {}
    for kind in kinds:
        indexes = tuple(odd.get(kind, frozenset()) for odd in by_case)
        if indexes not in faults:
            marks = [[at in odd for at in range(len(case.both))] for case, odd in zip(cases, indexes, strict=True)]
            terms = list(map(Samples.term, cases, marks))
            faults[indexes] = Fault(kind, marks, terms, upper_tail(terms))
    return list(faults.values())


def _odd_outputs(case: Samples) -> dict[str, frozenset[int]]:
    """By kind, the outputs that are in the minority on some fact."""
    if case.all_alike:
        return {}
    odd: dict[str, frozenset[int]] = {}
    traits = [profile.traits for profile in case.both]
    everyone = frozenset(range(len(traits)))
    for trait in frozenset.union(*traits) - frozenset.intersection(*traits):
        kind = POOLED.get(trait[0])
        having = frozenset([at for at in everyone if trait in traits[at]])
        if kind and kind.nature != "style" and 2 * len(having) != len(everyone):
            minority = min(having, everyone - having, key=len)
            for name in (kind.name, ANY_FORM) if kind.nature == "form" and kind.firm else (kind.name,):
                odd[name] = odd.get(name, minority) | minority
    if strays := frozenset(_strays(case)):
        odd[STRAY] = strays
    return odd


def _strays(case: Samples) -> Iterator[int]:
    closeness = [sum(row) - 1 for row in case.similarities]
    usual_closeness = median(closeness)
    usual_length = round(median([profile.length for profile in case.both]))
    for at, profile in enumerate(case.both):
        too_short = length_ratio(profile.length, usual_length) <= GrossLength.share
        if too_short or closeness[at] < VeryFar.share * usual_closeness:
            yield at
