"""The verdicts on all calibrated cases of a run, or else the further outputs that it takes to give them."""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from snapgold.reasons import Reason
from snapgold.scoring.calibration import reasons
from snapgold.scoring.calibration.case import Case
from snapgold.scoring.calibration.samples import Samples
from snapgold.scoring.calibration.shift import Shift, fault_shift, measure_shift
from snapgold.scoring.calibration.single import Finding, SingleCaseTest

# The share of the run's false-alarm rate that goes to whole suites. Single cases get the rest.
SHIFT_SHARE = 0.4
# The one look that can turn a suite red, which is why looking again adds no false alarms.
FINAL_DRAWS = 5


class Look(NamedTuple):
    """An early look at a suite, which can only clear it. Under either chance it is worth drawing more."""

    outputs: int
    chance: float
    # For one kind of fault alone. One odd output among a case's first six is just under the first figure.
    fault_chance: float


_EARLY_LOOKS = (Look(1, 0.25, 0.17), Look(2, 0.06, 0.085), Look(3, 0.025, 0.055))
# A fault that is likely and unproven after the final look gets one more, with this part of the faults' budget.
_FAULT_LOOK, _FAULT_LOOK_SHARE = Look(10, 0, 0.02), 0.1
# When more of a suite's cases than this are still suspect, one test of the suite is cheaper than proving each.
_MANY_SUSPECTS = 0.2


class Verdict(NamedTuple):
    # Why the case counts as changed. Empty if it does not.
    moved: tuple[Reason, ...] = ()
    notes: tuple[Reason, ...] = ()
    # A suspicion is not settled.
    unclear: bool = False
    # How many new outputs it takes to go on.
    outputs_wanted: int = 0
    # Its suite shifted as a whole.
    shifted: bool = False
    # Which of the new outputs shows the change, if only some do.
    shown: int | None = None


class RunTest:
    """Call `rule` again whenever cases have more outputs, until no verdict wants any."""

    def __init__(self, cases: Sequence[Case], false_alarm_rate: float, with_suites: bool = True) -> None:
        self.cases = cases
        by_group = attrgetter("group")
        self._suites = [list(group) for _, group in groupby(sorted(cases, key=by_group), by_group)]
        self._with_suites = with_suites
        self._suite_budget = false_alarm_rate * SHIFT_SHARE / max(1, len(self._suites))
        self._single = SingleCaseTest(cases, false_alarm_rate * (1 - SHIFT_SHARE))
        self._findings: dict[Case, tuple[tuple[int, bool], Finding]] = {}
        self._shifts: dict[object, Shift] = {}

    def rule(self) -> tuple[dict[Case, Verdict], list[Reason]]:
        """The verdict on each case, and the findings about whole suites."""
        self._single.rivals.forget_witnesses()
        verdicts: dict[Case, Verdict] = {}
        shifts: list[Reason] = []
        for suite in self._suites:
            findings = {case: self._finding(case) for case in suite}
            verdicts |= {case: _verdict_of(case, finding) for case, finding in findings.items()}
            if self._with_suites and _is_time_for_the_suite(findings):
                shifts += self._rule_on_suite(findings, verdicts)
        for witness in {case for _, finding in self._findings.values() for case in finding.witnesses}:
            wanted = max(verdicts[witness].outputs_wanted, len(witness.new) + 1)
            verdicts[witness] = verdicts[witness]._replace(outputs_wanted=wanted)
        return verdicts, shifts

    def _finding(self, case: Case) -> Finding:
        state = len(case.new), case.can_draw
        known_state, finding = self._findings.get(case, (None, Finding()))
        # A proof stands, and the outputs that are drawn after it are only for the next golden.
        if not finding.proven and (state != known_state or finding.changes):
            finding = self._single.rule(case)
            self._findings[case] = state, finding
        return finding

    def _rule_on_suite(self, findings: dict[Case, Finding], verdicts: dict[Case, Verdict]) -> list[Reason]:
        """Changes the `verdicts` of a suite that shifted, or that needs more outputs to tell."""
        # A case that is already red would pass for a shift of the whole suite.
        cases = [case for case, finding in findings.items() if not finding.proven]
        outputs, shift = self._look_at(cases) if cases else (0, None)
        if outputs:
            for case in cases:
                verdicts[case] = verdicts[case]._replace(outputs_wanted=outputs)
        elif shift and shift.chance <= self._suite_budget:
            verdicts |= {case: Verdict(shifted=True) for case in cases}
            carriers = {cases[index]: index for index in shift.moved_most()}
            for case in cases:
                if case in carriers or findings[case].changes:
                    verdicts[case] = _carrier(case, findings[case], shift, carriers.get(case))
            return [reasons.SuiteShifted(cases[0].group.suite, shift.sign, shift.chance, cases[0].group.stale)]
        elif shift:
            note = reasons.Unsettled(reasons.SuiteSuspected(shift.sign))
            for case in (cases[index] for index in shift.moved_most()):
                verdicts[case] = verdicts[case]._replace(unclear=True, notes=(note,))
        return []

    def _look_at(self, cases: Sequence[Case]) -> tuple[int, Shift | None]:
        """How many outputs a case the next look needs. Else the shift, if there is one or a fault is likely."""
        budget = self._suite_budget * (1 - _FAULT_LOOK_SHARE * 0.35)
        for look in (*_EARLY_LOOKS, _FAULT_LOOK._replace(outputs=FINAL_DRAWS)):
            if _are_short(cases, look.outputs):
                return look.outputs, None
            shift = self._shift(cases, look.outputs, measure_shift)
            lead = shift.lead
            was_seen = lead and any(any(row[: len(case.stored)]) for row, case in zip(lead.odd, cases, strict=True))
            fault_is_likely = lead and lead.chance <= look.fault_chance * (0.1 if was_seen else 1)
            if shift.chance > max(look.chance, budget) and not fault_is_likely:
                return 0, None
        if shift.chance <= budget:
            return 0, shift
        if _are_short(cases, _FAULT_LOOK.outputs):
            return _FAULT_LOOK.outputs, None
        shift = self._shift(cases, _FAULT_LOOK.outputs, fault_shift)
        if not (shift.lead and shift.lead.chance <= _FAULT_LOOK.fault_chance):
            return 0, None
        return 0, shift._replace(chance=shift.chance / _FAULT_LOOK_SHARE)

    def _shift(
        self, cases: Sequence[Case], outputs: int, measure: Callable[[Sequence[Samples], float], Shift]
    ) -> Shift:
        key = outputs, *((case, min(outputs, len(case.new))) for case in cases)
        if key not in self._shifts:
            self._shifts[key] = measure([case.samples(outputs) for case in cases], self._suite_budget)
        return self._shifts[key]


def _are_short(cases: Sequence[Case], outputs: int) -> bool:
    return any(case.can_draw and len(case.new) < outputs for case in cases)


def _is_time_for_the_suite(findings: dict[Case, Finding]) -> bool:
    suspects = [case for case, finding in findings.items() if finding.wants_more or finding.witnesses]
    if any(case.can_draw and len(case.new) < max(FINAL_DRAWS, len(case.stored)) for case in suspects):
        return False
    return not suspects or len(suspects) > max(2, _MANY_SUSPECTS * len(findings))


def _verdict_of(case: Case, finding: Finding) -> Verdict:
    if finding.proven:
        return Verdict(finding.changes, shown=finding.shown)
    if finding.changes:
        wanted = len(case.new) + 1 if finding.wants_more else 0
        return Verdict((), (reasons.Unsettled(finding.changes[0]),), True, wanted, shown=finding.shown)
    return Verdict(notes=(reasons.Cleared(),) if finding.cleared else ())


def _carrier(case: Case, finding: Finding, shift: Shift, index: int | None) -> Verdict:
    shown = finding.shown
    if shift.fault and index is not None:
        shown = shift.fault.odd[index][len(case.stored) :].index(True)
    return Verdict((*finding.changes, reasons.MovedMost(shift.sign)), shifted=True, shown=shown)
