"""Rules on the calibrated cases of a run together, and asks for more outputs only where the evidence is unclear."""

from collections.abc import Sequence
from itertools import groupby

from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields
from snapgold.engine.judging.attempts import Attempt
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import STOPPED, Ruling
from snapgold.reasons import Reason, Recalled
from snapgold.records import Output
from snapgold.run import Cause, CauseKind
from snapgold.scoring.calibration.baseline import Baseline
from snapgold.scoring.calibration.observe import Observation, observe, similarity_matrix
from snapgold.scoring.calibration.shift import (
    EARLY_LOOKS,
    FINAL_DRAWS,
    MOVED_MOST,
    SHIFT_SHARE,
    Samples,
    Shift,
    measure_shift,
)
from snapgold.scoring.calibration.single import MOST_DRAWS, SingleCaseTest

_TOO_NOISY = "its samples have too little in common for a change to show. Add a check for what must hold"
_CLEARED = "the first output was unusual, but a further one was like the stored samples"


class _Case:
    """What has been worked out about one case. Its draws only grow, so none of this goes out of date."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.new: list[Observation] = []
        # What its own test concluded, and after how many outputs.
        self.settled: tuple[Ruling, int] | None = None

    def samples(self, outputs: int) -> Samples:
        return Samples([each.profile for each in self.baseline.stored], [each.profile for each in self.new[:outputs]])


class Calibration:
    """`rule` is a pure function of the attempts: it goes through the draws in their order, as if each had just come."""

    def __init__(self, policy: Policy, fields: Fields) -> None:
        self._policy, self._fields = policy, fields
        self._cases: dict[PlannedCase, _Case] = {}
        self._test: SingleCaseTest | None = None
        self._shifts: dict[tuple[tuple[PlannedCase, int], ...], Shift] = {}

    def most_typical(self, planned: PlannedCase, outputs: Sequence[Output]) -> int:
        matrix = similarity_matrix([self._observe(planned, output).profile for output in outputs])
        return max(range(len(matrix)), key=lambda row: round(sum(matrix[row]), 9))

    def rule(self, cases: Sequence[tuple[Attempt, int]]) -> tuple[list[Ruling], list[Reason]]:
        """Takes each attempt with the index of its shown draw. Gives their rulings, and the findings about suites."""
        rulings = {attempt.planned: self._describe(attempt, shown) for attempt, shown in cases}
        tested = [attempt for attempt, _ in cases if not rulings[attempt.planned].error and self._is_tested(attempt)]
        for attempt in tested:
            rulings[attempt.planned] = self._test_case(attempt, rulings[attempt.planned], tested)
        still_open = any(ruling.outputs_wanted for ruling in rulings.values())
        findings = [] if still_open else self._test_suites(tested, rulings)
        return list(rulings.values()), findings

    def _observe(self, planned: PlannedCase, output: Output) -> Observation:
        case = planned.case
        return observe(output, case.setup.rules, self._fields(case, output) if case.setup.options.extract else None)

    def _describe(self, attempt: Attempt, shown: int) -> Ruling:
        """The figures of a case, before any test."""
        planned = attempt.planned
        assert planned.golden
        try:
            if planned not in self._cases:
                self._cases[planned] = _Case(Baseline([self._observe(planned, o) for o in planned.golden.samples]))
            case = self._cases[planned]
            case.new += [self._observe(planned, output) for output in attempt.outputs[len(case.new) :]]
        except CANNOT_COMPARE as error:
            return Ruling(error=str(error))
        baseline = case.baseline
        return Ruling(
            baseline.closeness(case.new[shown]),
            notes=(_said(_TOO_NOISY),) if baseline.too_noisy and not planned.case.contracts else (),
            usual_range=baseline.usual_range,
            too_noisy=baseline.too_noisy,
        )

    def _is_tested(self, attempt: Attempt) -> bool:
        first_are_sound = not any(at < attempt.planned.attempt_size for at in attempt.flawed)
        return first_are_sound and not self._policy.awaits_approval(attempt.planned)

    def _test_case(self, attempt: Attempt, described: Ruling, tested: Sequence[Attempt]) -> Ruling:
        case, first = self._cases[attempt.planned], min(attempt.planned.attempt_size, len(attempt.draws))
        if self._test is None:
            baselines = [self._cases[each.planned].baseline for each in tested]
            self._test = SingleCaseTest(baselines, self._policy.false_alarm_rate * (1 - SHIFT_SHARE))
        for seen in () if case.settled else range(first, len(attempt.draws) + 1):
            can_draw = seen < MOST_DRAWS and (seen < len(attempt.draws) or attempt.end in (None, STOPPED))
            outcome = self._test.rule(case.baseline, case.new[:seen], can_draw)
            if outcome.reasons:
                case.settled = Ruling(moved=tuple(_said(text, "fact") for text in outcome.reasons)), seen
            elif not outcome.open_question:
                case.settled = Ruling(notes=(_said(_CLEARED),) if seen > first else ()), seen
            elif not can_draw:
                note = _said(f"unproven, as no more outputs could be had: {outcome.open_question}")
                case.settled = Ruling(notes=(note,), unclear=True), seen
            if case.settled:
                break
        if case.settled is None:
            return described._replace(outputs_wanted=len(attempt.draws) + 1, unclear=True)
        own = case.settled[0]
        return described._replace(moved=own.moved, notes=(*described.notes, *own.notes), unclear=own.unclear)

    def _test_suites(self, tested: Sequence[Attempt], rulings: dict[PlannedCase, Ruling]) -> list[Reason]:
        """Changes the `rulings` of the cases whose suite shifted, or needs more outputs to tell."""
        suites = [list(group) for _, group in groupby(tested, lambda attempt: attempt.planned.case.suite)]
        # A case that is already red would pass for a shift of the whole suite.
        steady = [[attempt for attempt in suite if not rulings[attempt.planned].moved] for suite in suites]
        if self._policy.scope == "shard":
            for planned in (attempt.planned for suite in steady for attempt in suite):
                rulings[planned] = rulings[planned]._replace(profiles=tuple(self._cases[planned].samples(1).both))
        if self._policy.scope != "suites":
            return []
        budget = self._policy.false_alarm_rate * SHIFT_SHARE / max(1, len(suites))
        return [finding for suite in steady if suite and (finding := self._test_suite(suite, budget, rulings))]

    def _test_suite(self, suite: Sequence[Attempt], budget: float, rulings: dict[PlannedCase, Ruling]) -> Reason | None:
        for outputs, threshold in (*EARLY_LOOKS, (FINAL_DRAWS, budget)):
            if short := [each for each in suite if len(each.draws) < outputs and each.end in (None, STOPPED)]:
                for attempt in short:
                    rulings[attempt.planned] = rulings[attempt.planned]._replace(outputs_wanted=outputs)
                return None
            shift = self._shift(suite, outputs)
            if shift.chance > max(threshold, budget):
                return None
        moved_most = set(shift.moved_most())
        for index, attempt in enumerate(suite):
            moved = (_said(MOVED_MOST, "shift"),) if index in moved_most else ()
            rulings[attempt.planned] = rulings[attempt.planned]._replace(shifted=True, moved=moved)
        name = suite[0].planned.case.suite
        return Recalled(shift.finding(name), Cause("shift", name))

    def _shift(self, suite: Sequence[Attempt], outputs: int) -> Shift:
        """An early look also uses the outputs that were drawn for the tests of single cases."""
        cases = {attempt.planned: self._cases[attempt.planned] for attempt in suite}
        used = tuple(
            (planned, min(max(outputs, case.settled[1] if case.settled else 0), FINAL_DRAWS, len(case.new)))
            for planned, case in cases.items()
        )
        if used not in self._shifts:
            self._shifts[used] = measure_shift([cases[planned].samples(number) for planned, number in used])
        return self._shifts[used]


def _said(text: str, kind: CauseKind = "other") -> Reason:
    return Recalled(text, Cause(kind))
