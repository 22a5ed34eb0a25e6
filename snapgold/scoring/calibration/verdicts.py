"""The verdicts on all calibrated cases of a run, or else the further outputs that it takes to give them."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.reasons import Reason
from snapgold.scoring.calibration import reasons
from snapgold.scoring.calibration.case import Case, Group
from snapgold.scoring.calibration.shift import Shift
from snapgold.scoring.calibration.single import Finding, SingleCaseTest
from snapgold.scoring.calibration.suites import FINAL_DRAWS, SHIFT_SHARE, SuiteTest

# When more of a suite's cases than this are still suspect, one test of the suite is cheaper than proving each.
_MANY_SUSPECTS = 0.2
# A long wait for proof goes in growing steps, since every round of draws looks at all cases again.
_DRAWS_PER_FURTHER_STEP = 8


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
        self._groups: dict[Group, list[Case]] = {}
        for case in cases if with_suites else ():
            self._groups.setdefault(case.group, []).append(case)
        self._single = SingleCaseTest(cases, false_alarm_rate * (1 - SHIFT_SHARE))
        self._suite = SuiteTest(false_alarm_rate * SHIFT_SHARE / max(1, len(self._groups)))

    def rule(self) -> tuple[dict[Case, Verdict], list[Reason]]:
        """The verdict on each case, and the findings about whole suites."""
        findings = self._single.rule()
        verdicts = {case: _verdict_of(case, finding) for case, finding in findings.items()}
        shifts: list[Reason] = []
        for members in self._groups.values():
            # A case that is already red would pass for a shift of the whole suite.
            unproven = {case: findings[case] for case in members if not findings[case].proven}
            if unproven and _is_time_for_the_suite(unproven):
                shifts += self._rule_on_suite(unproven, verdicts)
        for witness in {case for finding in findings.values() for case in finding.witnesses}:
            verdicts[witness] = _wanting(verdicts[witness], len(witness.new) + 1)
        return verdicts, shifts

    def _rule_on_suite(self, findings: dict[Case, Finding], verdicts: dict[Case, Verdict]) -> list[Reason]:
        """Changes the `verdicts` of a suite that shifted, may have, or needs more outputs to tell."""
        cases = list(findings)
        outputs_wanted, shift, proven = self._suite.rule(cases)
        if outputs_wanted:
            verdicts |= {case: _wanting(verdicts[case], outputs_wanted) for case in cases}
        if shift is None:
            return []
        carriers = {cases[index]: index for index in shift.moved_most()}
        if not proven:
            note = reasons.Unsettled(reasons.SuiteSuspected(shift.sign))
            clear = [case for case in carriers if not verdicts[case].unclear]
            verdicts |= {case: verdicts[case]._replace(unclear=True, notes=(note,)) for case in clear}
            return []
        for case, finding in findings.items():
            carries = case in carriers or finding.changes
            verdicts[case] = _carrier(case, finding, shift, carriers.get(case)) if carries else Verdict(shifted=True)
        suite, stale = cases[0].group
        return [reasons.SuiteShifted(suite, shift.sign, shift.chance, stale)]


def _is_time_for_the_suite(findings: dict[Case, Finding]) -> bool:
    suspects = [case for case, finding in findings.items() if finding.wants_more]
    if any(case.can_draw and len(case.new) < max(FINAL_DRAWS, len(case.stored)) for case in suspects):
        return False
    return not suspects or len(suspects) > max(2, _MANY_SUSPECTS * len(findings))


def _wanting(verdict: Verdict, outputs: int) -> Verdict:
    return verdict._replace(outputs_wanted=max(verdict.outputs_wanted, outputs))


def _verdict_of(case: Case, finding: Finding) -> Verdict:
    if finding.proven:
        return Verdict(finding.changes, shown=finding.shown)
    if finding.changes:
        outputs = len(case.new)
        wanted = outputs + 1 + outputs // _DRAWS_PER_FURTHER_STEP if finding.wants_more else 0
        return Verdict((), (reasons.Unsettled(finding.changes[0]),), True, wanted, shown=finding.shown)
    return Verdict(notes=(reasons.Cleared(),) if finding.cleared else ())


def _carrier(case: Case, finding: Finding, shift: Shift, index: int | None) -> Verdict:
    shown = finding.shown
    if shift.fault and index is not None:
        shown = shift.fault.odd[index][len(case.stored) :].index(True)
    return Verdict((*finding.changes, reasons.MovedMost(shift.sign)), shifted=True, shown=shown)
