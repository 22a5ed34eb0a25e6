"""Finds a small shift across a whole suite, by permuting stored and new outputs within each case."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import combinations
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from snapgold.run import Profile
from snapgold.scoring.calibration import reasons
from snapgold.scoring.calibration.faults import Fault, pooled_faults
from snapgold.scoring.calibration.samples import Samples
from snapgold.scoring.calibration.tail import Term, two_tails, upper_tail
from snapgold.scoring.calibration.traits import POOLED, Trait
from snapgold.scoring.facts.base import Fact

# How a suite's budget is shared among the five statistics.
_SIMILARITY_SHARE, FAULT_SHARE, _STYLE_SHARE, _LENGTH_SHARE, _WORDING_SHARE = 0.4, 0.35, 0.1, 0.075, 0.075
_STEPS_PER_DEVIATION = 4
_FEWEST_CASES_FOR_A_HABIT = 3
_NO_EVIDENCE = Term(0, {0: 1})

_Habit = TypeVar("_Habit", str, Trait)


class Shift(NamedTuple):
    """`chance` is a p-value over all the statistics. `terms` holds each case's part in the strongest."""

    chance: float
    sign: reasons.Sign = reasons.LessAlike()
    terms: Sequence[Term] = ()
    # The likeliest fault of form, whether or not it is the strongest statistic.
    lead: Fault | None = None
    # Set if the strongest statistic is a fault.
    fault: Fault | None = None

    def moved_most(self) -> list[int]:
        """Indexes of the cases that carry the shift: those two deviations out, and at least the top three."""
        scores = [term.deviations for term in self.terms]
        ranked = sorted(range(len(scores)), key=lambda index: -scores[index])
        # Every case that shows a fault is worth a look, however rarely it shows.
        top = len(scores) if self.fault else 3
        return [index for rank, index in enumerate(ranked) if scores[index] >= 2 or (rank < top and scores[index] > 0)]


def measure_shift(cases: Sequence[Samples], budget: float) -> Shift:
    if all(case.all_alike for case in cases):
        return Shift(1.0)
    fault = fault_shift(cases, budget)
    shifts = (_similarity_shift(cases), _style_shift(cases), _length_shift(cases), _wording_shift(cases), fault)
    strongest = min(shifts, key=lambda shift: shift.chance)
    # Where a fault or a habit is enough to show the shift, it says more than "less alike" does.
    telling = [shift for shift in (fault, shifts[1], shifts[3], shifts[2]) if shift.chance <= budget]
    return min(telling, key=lambda shift: shift.chance, default=strongest)._replace(lead=fault.lead)


def fault_shift(cases: Sequence[Samples], budget: float) -> Shift:
    faults = pooled_faults(cases)
    if not faults:
        return Shift(1.0)
    # A fault that is too rare to be proven cannot raise a false alarm, so it takes none of the budget.
    provable = sum(fault.least_chance <= budget * FAULT_SHARE for fault in faults)
    fault = min(faults, key=lambda fault: fault.chance)
    lead = min((each for each in faults if each.is_of_form), key=lambda each: each.chance, default=None)
    sign = reasons.OddOutputs(fault.kind, _tally(cases, fault.odd))
    return Shift(fault.chance * max(1, provable) / FAULT_SHARE, sign, fault.terms, lead, fault)


def _similarity_shift(cases: Sequence[Samples]) -> Shift:
    terms = [_discrepancy(case) for case in cases]
    return Shift(upper_tail(terms) / _SIMILARITY_SHARE, reasons.LessAlike(), terms)


def _discrepancy(case: Samples) -> Term:
    """The kernel two-sample statistic (MMD), in units of its own spread so that every case counts alike."""
    if case.all_alike:
        return _NO_EVIDENCE
    matrix = case.similarities
    if len(case.new) == 1:
        # For one new output the statistic comes down to its distance from the rest.
        scores = [-sum(row) for row in matrix]
    else:
        contrasts = _contrasts(len(case.stored), len(case.new))
        scores = ((contrasts @ matrix) * contrasts).sum(axis=1).tolist()
    mean = fmean(scores)
    deviation = sqrt(fmean([(score - mean) ** 2 for score in scores]))
    if deviation < 1e-9:
        return _NO_EVIDENCE
    steps = [round((score - mean) / deviation * _STEPS_PER_DEVIATION + 1e-6) for score in scores]
    return Term(steps[-1], Counter(steps))


@cache
def _contrasts(stored: int, new: int) -> Any:
    """A row for each way to call `new` of the outputs new. The last row is the true one."""
    import numpy as np

    chosen = np.array(list(combinations(range(stored + new), new)))
    rows = np.full((len(chosen), stored + new), -1 / stored)
    np.put_along_axis(rows, chosen, 1 / new, axis=1)
    return rows


def _length_shift(cases: Sequence[Samples]) -> Shift:
    terms = []
    for case in cases:
        lengths = [profile.length for profile in case.both]
        ranks = [sum((length > other) - (length < other) for other in lengths) for length in lengths]
        terms.append(Term(sum(ranks[len(case.stored) :]), _rank_sums(tuple(sorted(ranks)), len(case.new))))
    before = fmean([fmean([profile.length for profile in case.stored]) for case in cases])
    after = fmean([fmean([profile.length for profile in case.new]) for case in cases])
    chance, terms = two_tails(terms)
    return Shift(chance / _LENGTH_SHARE, reasons.LengthMoved(before, after), terms)


@cache
def _rank_sums(ranks: tuple[int, ...], new: int) -> Counter[int]:
    return Counter(map(sum, combinations(ranks, new)))


def _wording_shift(cases: Sequence[Samples]) -> Shift:
    """One word that comes or goes in many cases at once, which is the mark of an edit to a shared prompt."""
    return _habit_shift(cases, lambda profile: profile.features, reasons.WordMoved, _WORDING_SHARE)


def _style_shift(cases: Sequence[Samples]) -> Shift:
    """The same for a habit of style or form, such as bullets, an exclamation mark or a greeting."""

    def sign(trait: Trait, tally: reasons.Tally) -> reasons.Sign:
        kind, value, place, *about = trait
        return reasons.HabitMoved(POOLED[kind], Fact(value, place, tuple(about)), tally)

    return _habit_shift(cases, lambda profile: profile.traits, sign, _STYLE_SHARE)


def _habit_shift(
    cases: Sequence[Samples],
    habits_of: Callable[[Profile], frozenset[_Habit]],
    sign: Callable[[_Habit, reasons.Tally], reasons.Sign],
    share: float,
) -> Shift:
    by_case = [list(map(habits_of, case.both)) for case in cases]
    varying = [frozenset.union(*sets) - frozenset.intersection(*sets) for sets in by_case]
    spread: Counter[Hashable] = Counter()
    for habits in varying:
        spread.update(habits)
    # Chosen without regard to which outputs are new, so the choice does not bias the test.
    fewest = max(_FEWEST_CASES_FOR_A_HABIT, len(cases) / 4)
    candidates = {habit for habits in varying for habit in habits if spread[habit] >= fewest}
    if not candidates:
        return Shift(1.0)

    excess, variance = dict.fromkeys(candidates, 0.0), dict.fromkeys(candidates, 0.0)
    for case, sets, habits in zip(cases, by_case, varying, strict=True):
        size, new = len(sets), len(case.new)
        for habit in habits & candidates:
            marks = [habit in each for each in sets]
            rate = sum(marks) / size
            excess[habit] += sum(marks[size - new :]) - new * rate
            variance[habit] += new * rate * (1 - rate) * (size - new) / (size - 1)
    habit = max(sorted(candidates), key=lambda habit: excess[habit] ** 2 / variance[habit])

    having = [[habit in each for each in sets] for sets in by_case]
    chance, terms = two_tails(list(map(Samples.term, cases, having)))
    return Shift(chance * len(candidates) / share, sign(habit, _tally(cases, having)), terms)


def _tally(cases: Sequence[Samples], marks: Sequence[Sequence[bool]]) -> reasons.Tally:
    stored = [mark for case, row in zip(cases, marks, strict=True) for mark in row[: len(case.stored)]]
    new = [mark for case, row in zip(cases, marks, strict=True) for mark in row[len(case.stored) :]]
    return reasons.Tally(sum(stored), len(stored), sum(new), len(new))
