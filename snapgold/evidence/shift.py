"""Finds a shift of a whole suite. If nothing changed, it makes no difference which outputs are called new."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import combinations
from math import comb, prod, sqrt
from typing import Any, NamedTuple

from snapgold.evidence import reasons
from snapgold.evidence.chance import chance_of_rare
from snapgold.evidence.tail import Term, two_tails, upper_tail
from snapgold.run import Sketch

# Each statistic's claim on the suite's budget. One that the outputs give no occasion for leaves its part to the rest.
_FORM, _SIMILARITY, _OTHERS = 30, 6, 1
_STEPS_PER_DEVIATION = 4
# A habit must vary in this share of the cases, and in at least this many.
_SHARE_FOR_A_HABIT, _CASES_FOR_A_HABIT = 0.25, 3


class Shift(NamedTuple):
    """`chance` is a p-value. `terms` holds each case's part in the statistic that `sign` tells of."""

    chance: float
    sign: reasons.Sign
    terms: Sequence[Term]
    # Where it is a fault that only some outputs have: a mask of those, for each case.
    odd: Sequence[int] = ()

    def moved_most(self) -> list[int]:
        """Indexes of the cases that carry the shift: those two deviations out, and at least the top three."""
        scores = [term.deviations for term in self.terms]
        ranked = sorted(range(len(scores)), key=lambda index: -scores[index])
        # Every case that shows a fault is worth a look, however rarely it shows.
        top = len(scores) if self.odd else 3
        return [index for rank, index in enumerate(ranked) if scores[index] >= 2 or (rank < top and scores[index] > 0)]


def measure_shift(cases: Sequence[Sketch], budget: float) -> Shift:
    """Bonferroni's correction, by weight. Which statistics take part never depends on which outputs are new."""
    form = _fault(cases, lambda case: case.forms)
    # A fault that is too rare to be proven can raise no false alarm, so it claims little.
    is_provable = form is not None and min(form.chance, _least_chance(form.terms)) <= budget
    others = [
        _fault(cases, lambda case: case.facts),
        _habit(cases, lambda case: case.habits),
        _habit(cases, lambda case: case.words),
        _length(cases),
    ]
    claims = [
        (_similarity(cases), _SIMILARITY),
        (form, _FORM if is_provable else _SIMILARITY),
        *((s, _OTHERS) for s in others),
    ]
    total = sum(weight for shift, weight in claims if shift)
    weighed = [shift._replace(chance=shift.chance * total / weight) for shift, weight in claims if shift]
    # Where a fault or a habit is enough to show the shift, it says more than "less alike" does.
    telling = [shift for shift in weighed[1:] if shift.chance <= budget / 2]
    return min(telling or weighed, key=lambda shift: shift.chance)


def _least_chance(terms: Sequence[Term]) -> float:
    return prod(term.ways[max(term.ways)] / sum(term.ways.values()) for term in terms)


def _similarity(cases: Sequence[Sketch]) -> Shift:
    terms = list(map(_discrepancy, cases))
    return Shift(upper_tail(terms), reasons.LessAlike(), terms)


def _discrepancy(case: Sketch) -> Term:
    """The kernel two-sample statistic (MMD), in units of its own spread so that every case counts alike."""
    pairs = [similarity for row in case.similarities for similarity in row]
    scores = _contrasts(case.stored, case.new) @ pairs
    scores -= scores.sum() / len(scores)
    deviation = sqrt(scores @ scores / len(scores))
    if deviation < 1e-9:
        return Term(0, {0: 1})
    steps = (scores * (_STEPS_PER_DEVIATION / deviation) + 1e-6).round().astype(int).tolist()
    return Term(steps[-1], Counter(steps))


@cache
def _contrasts(stored: int, new: int) -> Any:
    """A row for each way to call `new` of the outputs new, the true one last, and a column for each pair of them."""
    import numpy as np

    chosen = np.array(list(combinations(range(stored + new), new)))
    rows = np.full((len(chosen), stored + new), -1 / stored)
    np.put_along_axis(rows, chosen, 1 / new, axis=1)
    later, earlier = np.tril_indices(stored + new, -1)
    return rows[:, later] * rows[:, earlier]


def _length(cases: Sequence[Sketch]) -> Shift:
    terms = []
    for case in cases:
        ascending = sorted(case.lengths)
        ranks = [2 * ascending.index(length) + ascending.count(length) for length in case.lengths]
        terms.append(Term(sum(ranks[case.stored :]), _rank_sums(tuple(sorted(ranks)), case.new)))
    before = sum(sum(case.lengths[: case.stored]) / case.stored for case in cases) / len(cases)
    after = sum(sum(case.lengths[case.stored :]) / case.new for case in cases) / len(cases)
    chance, terms = two_tails(terms)
    return Shift(chance, reasons.LengthMoved(before, after), terms)


@cache
def _rank_sums(ranks: tuple[int, ...], new: int) -> Counter[int]:
    return Counter(map(sum, combinations(ranks, new)))


def _fault(cases: Sequence[Sketch], features: Callable[[Sketch], Mapping[str, int]]) -> Shift | None:
    """Outputs that break with most others of their case, as a stray fence or refusal does."""
    odd, names = [], Counter[tuple[str, bool]]()
    for case in cases:
        size, marks = len(case.lengths), 0
        for name, mask in features(case).items():
            if 2 * mask.bit_count() != size:
                is_had = 2 * mask.bit_count() < size
                minority = mask if is_had else mask ^ ((1 << size) - 1)
                marks |= minority
                names[name, is_had] += (minority >> case.stored).bit_count()
        odd.append(marks)
    if not names:
        return None
    terms, tally = list(map(_term, cases, odd)), _tally(cases, odd)
    chance = upper_tail(terms) if tally.in_stored else chance_of_rare(tally.stored / tally.new, tally.in_new)
    return Shift(chance, reasons.OddOutputs(*names.most_common(1)[0][0], tally), terms, odd)


def _habit(cases: Sequence[Sketch], counted: Callable[[Sketch], Mapping[str, int] | None]) -> Shift | None:
    """One word or habit of style that comes or goes in many cases at once: the mark of an edit to a shared prompt."""
    surveyed = [(case, habits) for case in cases if (habits := counted(case)) is not None]
    spread = Counter(habit for _, habits in surveyed for habit in habits)
    fewest = max(_CASES_FOR_A_HABIT, _SHARE_FOR_A_HABIT * len(surveyed))
    candidates = sorted(habit for habit, times in spread.items() if times >= fewest)
    if not candidates:
        return None

    def strength(habit: str) -> float:
        excess = variance = 0.0
        for case, habits in surveyed:
            if mask := habits.get(habit):
                size = len(case.lengths)
                rate = mask.bit_count() / size
                excess += (mask >> case.stored).bit_count() - case.new * rate
                variance += case.new * rate * (1 - rate) * case.stored / (size - 1)
        return excess**2 / variance

    habit = max(candidates, key=strength)
    having = [(counted(case) or {}).get(habit, 0) for case in cases]
    chance, terms = two_tails(list(map(_term, cases, having)))
    tally = _tally([case for case, habits in surveyed if habit in habits], list(filter(None, having)))
    return Shift(chance * len(candidates), reasons.HabitMoved(habit, tally), terms)


def _term(case: Sketch, marks: int) -> Term:
    """How many new outputs are marked, and how many would be under each relabelling."""
    return Term((marks >> case.stored).bit_count(), _ways(marks.bit_count(), len(case.lengths), case.new))


@cache
def _ways(marked: int, outputs: int, new: int) -> dict[int, int]:
    counts = range(max(0, new + marked - outputs), min(new, marked) + 1)
    return {count: comb(marked, count) * comb(outputs - marked, new - count) for count in counts}


def _tally(cases: Sequence[Sketch], marks: Sequence[int]) -> reasons.Tally:
    in_new = sum((mask >> case.stored).bit_count() for case, mask in zip(cases, marks, strict=True))
    in_stored = sum(mask.bit_count() for mask in marks) - in_new
    return reasons.Tally(in_stored, sum(case.stored for case in cases), in_new, sum(case.new for case in cases))
