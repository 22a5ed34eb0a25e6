"""Pools rare faults over a suite: outputs that break with the rest of their case, as a fence or a refusal does.

Which outputs are odd is decided without knowing which are new. So if nothing changed, the odd ones fall among the
stored and the new by pure chance, and the test is exact.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from statistics import median
from typing import NamedTuple

from snapgold.scoring.calibration.reasons import ANY_FORM, STRAY
from snapgold.scoring.calibration.samples import POOLED, Samples
from snapgold.scoring.calibration.tail import Term, upper_tail
from snapgold.scoring.facts.base import SetKind
from snapgold.scoring.facts.distance import GrossLength, VeryFar, length_ratio

FAULT_KINDS = [kind for kind in POOLED if kind.nature != "style"]

_NONE: frozenset[int] = frozenset()


class Fault(NamedTuple):
    """`kind` names a kind of fact, or is `STRAY` or `ANY_FORM`. `odd` has a mark for each output of each case."""

    kind: str
    # It would break a program that reads the output.
    is_of_form: bool
    odd: Sequence[Sequence[bool]]
    terms: Sequence[Term]
    chance: float

    @property
    def least_chance(self) -> float:
        """The chance if every odd output had been a new one."""
        return prod(term.ways[max(term.ways)] / sum(term.ways.values()) for term in self.terms)


def pooled_faults(cases: Sequence[Samples], kinds: Iterable[SetKind]) -> list[Fault]:
    """One for each kind that has odd outputs. Kinds that mark the very same outputs are one fault."""
    by_kind = {kind: tuple([_in_the_minority(case, kind) for case in cases]) for kind in kinds}
    forms = {kind.name: odd for kind, odd in by_kind.items() if kind.is_strict}
    forms[ANY_FORM] = tuple([_NONE.union(*of_case) for of_case in zip(*forms.values(), strict=True)])
    others = {kind.name: odd for kind, odd in by_kind.items() if not kind.is_strict}
    others[STRAY] = tuple([frozenset(_strays(case)) for case in cases])

    faults: dict[object, Fault] = {}
    for name, indexes in (forms | others).items():
        if any(indexes) and indexes not in faults:
            marks = [[at in odd for at in range(len(case.both))] for case, odd in zip(cases, indexes, strict=True)]
            terms = list(map(Samples.term, cases, marks))
            faults[indexes] = Fault(name, name in forms, marks, terms, upper_tail(terms))
    return list(faults.values())


def _in_the_minority(case: Samples, kind: SetKind) -> frozenset[int]:
    """The indexes of the outputs that differ from most others on some fact."""
    facts = case.facts(kind)
    if facts.count(facts[0]) == len(facts):
        return _NONE
    everyone, odd = frozenset(range(len(facts))), _NONE
    for fact in frozenset.union(*facts) - frozenset.intersection(*facts):
        having = frozenset([at for at in everyone if fact in facts[at]])
        if 2 * len(having) != len(everyone):
            odd |= min(having, everyone - having, key=len)
    return odd


def _strays(case: Samples) -> Iterator[int]:
    """Outputs that are far from the others or much shorter, as a refusal is in any words or language."""
    closeness = [sum(row) - 1 for row in case.similarities]
    usual_closeness = median(closeness)
    usual_length = round(median([profile.length for profile in case.both]))
    for at, profile in enumerate(case.both):
        too_short = length_ratio(profile.length, usual_length) <= GrossLength.share
        if too_short or closeness[at] < VeryFar.share * usual_closeness:
            yield at
