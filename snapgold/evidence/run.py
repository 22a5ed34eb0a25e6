"""The rulings on all calibrated cases of a run, or else the further outputs that it takes to give them."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.evidence import reasons
from snapgold.evidence.case import Group, Outputs
from snapgold.evidence.rivals import Rivals
from snapgold.evidence.shift import Shift, measure_shift
from snapgold.evidence.single import Finding, SingleCaseTest
from snapgold.evidence.sketch import sketch_of
from snapgold.evidence.telling import reasons_for
from snapgold.reasons import Reason
from snapgold.run import Sketch

# The share of the run's false-alarm rate that goes to whole suites. Single cases get the rest.
SHIFT_SHARE = 0.25
# Rivals and habits are counted in up to this many cases, which keep their parts in memory.
_SURVEYED = 60
# Outputs a case, and the chance under which it is worth drawing more. These looks can only clear a suite.
_EARLY_LOOKS = ((1, 0.25), (2, 0.06), (3, 0.025))
# A larger suite tells more at its first look and costs more to ask again, so its chances are scaled down.
_SMALL_SUITE, _LEAST_SCALE = 30, 0.2
# The look that can turn a suite red. As the early ones cannot, they add no false alarms.
_FINAL_DRAWS = 5
# A shift that noise gives no more often than this is worth saying, even if it is not proven.
_LIKELY = 0.02
# When more of a suite's cases than this are still suspect, one test of the suite is cheaper than proving each.
_MANY_SUSPECTS = 0.2
# A long wait for proof goes in growing steps, since every round of draws looks at all cases again.
_DRAWS_PER_FURTHER_STEP = 8


class Outcome(NamedTuple):
    # Why the case counts as changed. Empty if it does not.
    moved: tuple[Reason, ...] = ()
    notes: tuple[Reason, ...] = ()
    # A suspicion is neither proven nor cleared.
    unclear: bool = False
    # Every new output shows it, and it is unproven only because no more can be had.
    unsettled: bool = False
    # How many new outputs it takes to go on.
    outputs_wanted: int = 0
    # Its suite shifted as a whole.
    shifted: bool = False
    # Which of the new outputs shows the change, if only some do.
    shown: int | None = None


class RunTest:
    """Call `rule` again whenever cases have more outputs, until no outcome wants any."""

    def __init__(self, cases: Sequence[Outputs], false_alarm_rate: float, with_suites: bool = True) -> None:
        self.cases = cases
        self._groups: dict[Group, list[Outputs]] = {}
        for case in cases if with_suites else ():
            self._groups.setdefault(case.group, []).append(case)
        self._surveyed = _spread(cases)
        self._in_full = {case for members in self._groups.values() or [cases] for case in _spread(members)}
        self._rivals = Rivals(list(self._surveyed), len(cases))
        self._single = SingleCaseTest(self._rivals, len(cases), false_alarm_rate * (1 - SHIFT_SHARE))
        self._suite_budget = false_alarm_rate * SHIFT_SHARE / max(1, len(self._groups))
        self._findings: dict[Outputs, Finding] = {}
        self._outcomes: dict[Outputs, Outcome] = {}
        self._sketches: dict[tuple[Outputs, int], Sketch] = {}
        self._outputs_looked_at = 1
        self._outputs_seen: dict[Outputs, int] = {}
        self._shifts: dict[object, Shift] = {}

    def rule(self) -> tuple[dict[Outputs, Outcome], list[Reason]]:
        """The outcome for each case, and the findings about whole suites."""
        self._rivals.take_in_new_outputs()
        for case in self.cases:
            self._rule_on_case(case)
        outcomes = dict(self._outcomes)
        shifts: list[Reason] = []
        for members in self._groups.values():
            # A case that is already red would pass for a shift of the whole suite.
            unproven = [case for case in members if not self._findings[case].proven]
            if unproven and self._is_time_for_the_suite(unproven):
                shifts += self._rule_on_suite(unproven, outcomes)
        for other in {case for finding in self._findings.values() for case in finding.to_ask}:
            outcomes[other] = _wanting(outcomes[other], len(other.drawn) + 1)
        return outcomes, shifts

    def sketch(self, case: Outputs, outputs: int) -> Sketch:
        key = case, min(outputs, len(case.drawn))
        if key not in self._sketches:
            self._sketches[key] = sketch_of(*key, in_full=case in self._in_full)
            self.release(case)
        return self._sketches[key]

    def _rule_on_case(self, case: Outputs) -> None:
        earlier = self._findings.get(case)
        has_news = self._outputs_seen.get(case) != len(case.drawn) or (earlier and earlier.suspicions)
        # A proof stands. The outputs that are drawn after it are only for the next golden.
        if not has_news or (earlier and earlier.proven):
            return
        self._findings[case] = finding = self._single.rule(case, earlier)
        self._outcomes[case], self._outputs_seen[case] = _outcome_of(case, finding), len(case.drawn)
        # Worked out now, while its parts are at hand.
        case.measure()
        self.sketch(case, self._outputs_looked_at)
        self.release(case)

    def release(self, case: Outputs) -> None:
        """Frees the memory that the case's parts take, unless rivals are counted in them."""
        if case not in self._surveyed:
            case.forget()

    def _is_time_for_the_suite(self, cases: Sequence[Outputs]) -> bool:
        suspects = [case for case in cases if self._findings[case].wants_more]
        if any(len(case.drawn) < max(_FINAL_DRAWS, len(case.samples)) for case in suspects):
            return False
        return not suspects or len(suspects) > max(2, _MANY_SUSPECTS * len(cases))

    def _rule_on_suite(self, cases: Sequence[Outputs], outcomes: dict[Outputs, Outcome]) -> list[Reason]:
        """Changes the `outcomes` of a suite that shifted, may have, or needs more outputs to tell."""
        # Several cases that keep differing, each too little for a proof, may well add up to one.
        suspects = sum(max(bool(each.suspicions), each.broken_forms) for each in map(self._findings.__getitem__, cases))
        scale = min(1, max(_LEAST_SCALE, _SMALL_SUITE / len(cases)))
        for outputs, chance in (*_EARLY_LOOKS, (_FINAL_DRAWS, _LIKELY)):
            if any(case.can_draw and len(case.drawn) < outputs for case in cases):
                self._outputs_looked_at = outputs
                outcomes |= {case: _wanting(outcomes[case], outputs) for case in cases}
                return []
            shift = self._shift(cases, outputs)
            are_many = outputs < _FINAL_DRAWS and suspects > outputs * max(1, len(cases) / _SMALL_SUITE)
            if shift.chance > max(chance * scale, self._suite_budget) and not are_many:
                return []
        carriers = {cases[index]: index for index in shift.moved_most()}
        if shift.chance > self._suite_budget:
            notes = (reasons.Unsettled(reasons.SuiteSuspected(shift.sign)),)
            outcomes |= {
                c: outcomes[c]._replace(unclear=True, notes=notes) for c in carriers if not outcomes[c].unclear
            }
            return []
        for case in cases:
            finding = self._findings[case]
            carries = case in carriers or finding.suspicions
            outcomes[case] = _carrier(case, finding, shift, carriers.get(case)) if carries else Outcome(shifted=True)
        suite, stale = cases[0].group
        return [reasons.SuiteShifted(suite, shift.sign, shift.chance, stale)]

    def _shift(self, cases: Sequence[Outputs], outputs: int) -> Shift:
        sketches = [self.sketch(case, outputs) for case in cases]
        key = tuple(map(id, sketches))
        if key not in self._shifts:
            self._shifts[key] = measure_shift(sketches, self._suite_budget)
        return self._shifts[key]


def _spread(cases: Sequence[Outputs]) -> dict[Outputs, None]:
    """Up to `_SURVEYED` of them. Multiples of the golden ratio fall in step with no pattern in their order."""
    return dict.fromkeys(
        cases[at] for at in sorted(range(len(cases)), key=lambda at: at * 0.618033988749895 % 1)[:_SURVEYED]
    )


def _wanting(outcome: Outcome, outputs: int) -> Outcome:
    return outcome._replace(outputs_wanted=max(outcome.outputs_wanted, outputs))


def _told(case: Outputs, finding: Finding) -> tuple[tuple[reasons.FeatureChanged, ...], int | None]:
    """The reasons for a finding, and the output to show with them if only some have the change."""
    outputs = max((each.outputs for each in finding.suspicions), key=len)
    told = reasons_for(case, outputs, [each.change for each in finding.suspicions])
    return told, outputs[0] if len(outputs) < len(case.drawn) else None


def _outcome_of(case: Outputs, finding: Finding) -> Outcome:
    if not finding.suspicions:
        return Outcome(notes=(reasons.Cleared(),) if finding.cleared else ())
    if finding.wants_more:
        outputs = len(case.drawn)
        return Outcome(unclear=True, outputs_wanted=outputs + 1 + outputs // _DRAWS_PER_FURTHER_STEP)
    told, shown = _told(case, finding)
    if finding.proven:
        return Outcome(told, shown=shown)
    return Outcome((), (reasons.Unsettled(told[0]),), True, finding.unsettled, shown=shown)


def _carrier(case: Outputs, finding: Finding, shift: Shift, index: int | None) -> Outcome:
    told, shown = _told(case, finding) if finding.suspicions else ((), None)
    if shift.odd and index is not None:
        shown = next(at for at in range(_FINAL_DRAWS) if shift.odd[index] >> (len(case.samples) + at) & 1)
    return Outcome((*told, reasons.MovedMost(shift.sign)), shifted=True, shown=shown)
