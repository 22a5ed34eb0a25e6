"""Decides whether a suite changed as a whole, looking at more outputs only while that seems likely."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from snapgold.scoring.calibration.case import Case
from snapgold.scoring.calibration.faults import FAULT_KINDS
from snapgold.scoring.calibration.samples import ReadSamples
from snapgold.scoring.calibration.shift import Shift, fault_shift, measure_shift
from snapgold.scoring.facts.base import Kind, SetKind

# The share of the run's false-alarm rate that goes to whole suites. Single cases get the rest.
SHIFT_SHARE = 0.35
# Outputs a case, and the chance under which it is worth drawing more. These looks can only clear a suite.
_EARLY_LOOKS = ((1, 0.25), (2, 0.06), (3, 0.025))
# The look that can turn a suite red. As the early ones cannot, they add no false alarms.
FINAL_DRAWS = 5
# A fault that is then likely but unproven gets one more look, for which this part of the budget is held back.
_LAST_DRAWS, _LAST_SHARE = 10, 0.1
# A suspicion that has outlasted this many outputs is seldom noise.
_LASTING = 3
# A shift that noise gives no more often than this is worth saying, even if it is not proven.
LIKELY = 0.02


class SuiteFinding(NamedTuple):
    # How many outputs of each case the next look needs.
    outputs_wanted: int = 0
    # A shift that is proven, or else likely.
    shift: Shift | None = None
    proven: bool = False


class SuiteTest:
    def __init__(self, budget: float) -> None:
        self._budget = budget
        self._shifts: dict[object, Shift] = {}

    def rule(self, cases: Sequence[Case]) -> SuiteFinding:
        slipped = Counter(kind for case in cases for kind, _ in _slips(case))
        new_faults = _new_faults(cases)
        suspects = sum(len(case.new) >= _LASTING and bool(case.suspicions()) for case in cases)
        for outputs, chance in _EARLY_LOOKS:
            if _are_short(cases, outputs):
                return SuiteFinding(outputs)
            # Several cases that keep differing, each too little for a proof, may well add up to one.
            if new_faults >= outputs or suspects > outputs:
                continue
            # An early look saves the time of reading the kinds that no new output has broken.
            kinds = [kind for kind in FAULT_KINDS if kind in slipped]
            if self._shift(cases, outputs, kinds).chance > max(chance, self._budget):
                return SuiteFinding()
        if _are_short(cases, FINAL_DRAWS):
            return SuiteFinding(FINAL_DRAWS)
        shift = self._shift(cases, FINAL_DRAWS, FAULT_KINDS)
        if shift.chance <= self._budget * (1 - _LAST_SHARE):
            return SuiteFinding(shift=shift, proven=True)
        if new_faults >= FINAL_DRAWS - 1 or (shift.fault and shift.chance <= LIKELY):
            return self._last_look(cases)
        return SuiteFinding(shift=shift if shift.chance <= LIKELY else None)

    def _last_look(self, cases: Sequence[Case]) -> SuiteFinding:
        if _are_short(cases, _LAST_DRAWS):
            return SuiteFinding(_LAST_DRAWS)
        budget = self._budget * _LAST_SHARE
        shift = fault_shift([ReadSamples(case.stored, case.new[:_LAST_DRAWS]) for case in cases], budget)
        if shift.chance <= budget:
            return SuiteFinding(shift=shift, proven=True)
        return SuiteFinding(shift=shift if shift.fault and shift.fault.chance <= 4 * LIKELY else None)

    def _shift(self, cases: Sequence[Case], outputs: int, kinds: Sequence[SetKind]) -> Shift:
        key = *kinds, *((case, min(outputs, len(case.new))) for case in cases)
        if key not in self._shifts:
            samples = [ReadSamples(case.stored, case.new[:outputs]) for case in cases]
            self._shifts[key] = measure_shift(samples, self._budget, kinds)
        return self._shifts[key]


def _slips(case: Case) -> set[tuple[Kind, int]]:
    """Each kind that a new output breaks, with the index of that output."""
    return {(slip.change.kind, at) for slip in case.slips() for at in slip.outputs}


def _new_faults(cases: Sequence[Case]) -> int:
    """How many new outputs break a kind of form on which the stored samples of no case differ."""
    slips = [(kind, (case, at)) for case in cases for kind, at in _slips(case) if kind.is_strict]
    steady = {kind for kind in dict(slips) if not any(kind.may_differ(case.stored) for case in cases)}
    return len({output for kind, output in slips if kind in steady})


def _are_short(cases: Sequence[Case], outputs: int) -> bool:
    return any(case.can_draw and len(case.new) < outputs for case in cases)
