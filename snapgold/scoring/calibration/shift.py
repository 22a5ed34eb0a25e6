"""Finds a small shift across a whole suite, by permuting stored and new outputs within each case."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence, Set
from functools import cache
from itertools import combinations
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from snapgold.scoring.calibration import reasons
from snapgold.scoring.calibration.faults import FAULT_KINDS, Fault, pooled_faults
from snapgold.scoring.calibration.samples import POOLED, Samples
from snapgold.scoring.calibration.tail import Term, two_tails, upper_tail
from snapgold.scoring.facts.base import Fact, SetKind

# Each statistic's claim on the suite's budget. One that the outputs give no occasion for leaves its part to the rest.
# Faults of form are so rare that they seldom make their claim.
_WEIGHTS = {"form": 30, "similarity": 6, "fault": 1, "style": 1, "wording": 1, "length": 1}
_STEPS_PER_DEVIATION = 4
_FEWEST_CASES_FOR_A_HABIT = 3
# A habit has to show in a quarter of the cases, so in a large suite this many are enough to rule one out.
_CASES_TO_RULE_OUT_A_HABIT, _HABIT_RULED_OUT = 100, 0.25
_STYLE_KINDS = [kind for kind in POOLED if kind.nature == "style"]
_NO_EVIDENCE = Term(0, {0: 1})

_Habit = TypeVar("_Habit", bound=Hashable)


class Shift(NamedTuple):
    """`chance` is a p-value. `terms` holds each case's part in the statistic that `sign` tells of."""

    chance: float
    sign: reasons.Sign = reasons.LessAlike()
    terms: Sequence[Term] = ()
    fault: Fault | None = None

    def moved_most(self) -> list[int]:
        """Indexes of the cases that carry the shift: those two deviations out, and at least the top three."""
        scores = [term.deviations for term in self.terms]
        ranked = sorted(range(len(scores)), key=lambda index: -scores[index])
        # Every case that shows a fault is worth a look, however rarely it shows.
        top = len(scores) if self.fault else 3
        return [index for rank, index in enumerate(ranked) if scores[index] >= 2 or (rank < top and scores[index] > 0)]


def measure_shift(cases: Sequence[Samples], budget: float, fault_kinds: Sequence[SetKind] = FAULT_KINDS) -> Shift:
    shifts = _fault_shifts(cases, budget, fault_kinds) | {
        "style": _habit_shift(cases, _habits_of_style, lambda habit, tally: reasons.HabitMoved(*habit, tally)),
        "wording": _habit_shift(cases, lambda case: [profile.features for profile in case.both], reasons.WordMoved),
        "length": _length_shift(cases),
    }
    similarity, *others = _weighed({"similarity": _similarity_shift(cases)} | shifts)
    # Where a fault or a habit is enough to show the shift, it says more than "less alike" does.
    telling = [shift for shift in others if shift.chance <= budget / 2]
    return min(telling or [similarity, *others], key=lambda shift: shift.chance)


def fault_shift(cases: Sequence[Samples], budget: float) -> Shift:
    return min(_weighed(_fault_shifts(cases, budget, FAULT_KINDS)), key=lambda shift: shift.chance, default=Shift(1.0))


def _weighed(shifts: dict[str, Shift | None]) -> list[Shift]:
    """Bonferroni's correction, by weight. Which statistics take part never depends on which outputs are new."""
    present = {name: shift for name, shift in shifts.items() if shift}
    total = sum(_WEIGHTS[name] for name in present)
    return [shift._replace(chance=shift.chance * total / _WEIGHTS[name]) for name, shift in present.items()]


def _fault_shifts(cases: Sequence[Samples], budget: float, kinds: Sequence[SetKind]) -> dict[str, Shift | None]:
    """A fault that is too rare to be proven cannot raise a false alarm, so it takes none of the budget."""
    faults = pooled_faults(cases, kinds)
    forms = [fault for fault in faults if fault.is_of_form and fault.least_chance <= budget]
    others = [fault for fault in faults if not any(fault is form for form in forms)]
    return {"form": _likeliest(forms, cases, budget), "fault": _likeliest(others, cases, budget)}


def _likeliest(faults: Sequence[Fault], cases: Sequence[Samples], budget: float) -> Shift | None:
    if not faults:
        return None
    provable = sum(fault.least_chance <= budget for fault in faults)
    fault = min(faults, key=lambda fault: fault.chance)
    sign = reasons.OddOutputs(fault.kind, _tally(cases, fault.odd))
    return Shift(fault.chance * max(1, provable), sign, fault.terms, fault)


def _similarity_shift(cases: Sequence[Samples]) -> Shift:
    terms = [_discrepancy(case) for case in cases]
    return Shift(upper_tail(terms), reasons.LessAlike(), terms)


def _discrepancy(case: Samples) -> Term:
    """The kernel two-sample statistic (MMD), in units of its own spread so that every case counts alike."""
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
    return Shift(chance, reasons.LengthMoved(before, after), terms)


@cache
def _rank_sums(ranks: tuple[int, ...], new: int) -> Counter[int]:
    return Counter(map(sum, combinations(ranks, new)))


def _habits_of_style(case: Samples) -> list[set[tuple[SetKind, Fact]]]:
    by_output: list[set[tuple[SetKind, Fact]]] = [set() for _ in case.both]
    for kind in _STYLE_KINDS:
        for habits, facts in zip(by_output, case.facts(kind), strict=True):
            habits.update([(kind, fact) for fact in facts])
    return by_output


def _habit_shift(
    cases: Sequence[Samples],
    habits_of: Callable[[Samples], Sequence[Set[_Habit]]],
    sign: Callable[[_Habit, reasons.Tally], reasons.Sign],
) -> Shift | None:
    """One word or habit of style that comes or goes in many cases at once: the mark of an edit to a shared prompt."""
    if stride := len(cases) // (2 * _CASES_TO_RULE_OUT_A_HABIT):
        among_some = _habit_shift(cases[:: 2 * stride], habits_of, sign)
        if among_some is None or among_some.chance > _HABIT_RULED_OUT:
            return among_some
    by_case = list(map(habits_of, cases))
    varying = [set().union(*sets) - set(sets[0]).intersection(*sets) for sets in by_case]
    spread = Counter(habit for habits in varying for habit in habits)
    # Chosen without regard to which outputs are new, so the choice does not bias the test.
    fewest = max(_FEWEST_CASES_FOR_A_HABIT, len(cases) / 4)
    candidates = {habit for habit, times in spread.items() if times >= fewest}
    if not candidates:
        return None

    excess, variance = dict.fromkeys(candidates, 0.0), dict.fromkeys(candidates, 0.0)
    for case, sets, habits in zip(cases, by_case, varying, strict=True):
        size, new = len(sets), len(case.new)
        for habit in habits & candidates:
            marks = [habit in each for each in sets]
            rate = sum(marks) / size
            excess[habit] += sum(marks[size - new :]) - new * rate
            variance[habit] += new * rate * (1 - rate) * (size - new) / (size - 1)
    habit = max(sorted(candidates, key=repr), key=lambda habit: excess[habit] ** 2 / variance[habit])

    having = [[habit in each for each in sets] for sets in by_case]
    chance, terms = two_tails(list(map(Samples.term, cases, having)))
    return Shift(chance * len(candidates), sign(habit, _tally(cases, having)), terms)


def _tally(cases: Sequence[Samples], marks: Sequence[Sequence[bool]]) -> reasons.Tally:
    stored = [mark for case, row in zip(cases, marks, strict=True) for mark in row[: len(case.stored)]]
    new = [mark for case, row in zip(cases, marks, strict=True) for mark in row[len(case.stored) :]]
    return reasons.Tally(sum(stored), len(stored), sum(new), len(new))
