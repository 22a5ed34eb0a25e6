"""Rules on the calibrated cases of a run together, and asks for more outputs only where the evidence is unclear."""

from collections.abc import Sequence

from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields
from snapgold.engine.judging.attempts import Attempt
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import STOPPED, Ruling
from snapgold.reasons import Reason
from snapgold.records import Output
from snapgold.scoring.calibration.case import Case, Group
from snapgold.scoring.calibration.reasons import TooNoisy
from snapgold.scoring.calibration.samples import similarity_matrix, whole_profile
from snapgold.scoring.calibration.verdicts import RunTest, Verdict
from snapgold.scoring.facts.reading import Reading
from snapgold.suites.cases import Case as SuiteCase


def readings_of(case: SuiteCase, outputs: Sequence[Output], fields: Fields) -> list[Reading]:
    """Takes outputs apart as the case's settings say. Equal outputs share one reading."""
    request, setup = case.request, case.setup
    prompt = "\n".join([request.system, *(message.content for message in request.messages)])
    readings: list[Reading] = []
    for output in outputs:
        known = next((each for each in readings if each.output == output), None)
        readings.append(
            known or Reading(output, setup.rules, fields(case, output) if setup.options.extract else None, prompt)
        )
    return readings


class Calibration:
    """Call `rule` again whenever there are more draws. It remembers what it has worked out from the earlier ones."""

    def __init__(self, policy: Policy, fields: Fields) -> None:
        self._policy, self._fields = policy, fields
        self._cases: dict[PlannedCase, Case] = {}
        self._test: RunTest | None = None

    def most_typical(self, planned: PlannedCase, outputs: Sequence[Output]) -> int:
        matrix = similarity_matrix([each.profile for each in readings_of(planned.case, outputs, self._fields)])
        return max(range(len(matrix)), key=lambda row: round(sum(matrix[row]), 9))

    def rule(self, attempts: Sequence[tuple[Attempt, int]]) -> tuple[list[Ruling], list[Reason]]:
        """Takes each attempt with the index of its shown draw. Gives their rulings, and the findings about suites."""
        errors = {attempt.planned: error for attempt, _ in attempts if (error := self._take_in(attempt))}
        tested = [self._cases[each.planned] for each, _ in attempts if self._is_tested(each, errors)]
        if self._test is None or self._test.cases != tested:
            self._test = RunTest(tested, self._policy.false_alarm_rate, with_suites=self._policy.scope == "suites")
        verdicts, findings = self._test.rule()
        rulings = [
            Ruling(error=errors[attempt.planned])
            if attempt.planned in errors
            else self._ruling(attempt, shown, verdicts.get(self._cases[attempt.planned]))
            for attempt, shown in attempts
        ]
        return rulings, findings

    def _take_in(self, attempt: Attempt) -> str:
        """Reads the outputs that have come since the last round. Gives the error, if they cannot be compared."""
        planned = attempt.planned
        assert planned.golden
        try:
            if planned not in self._cases:
                group = Group(planned.case.suite, self._policy.awaits_approval(planned))
                self._cases[planned] = Case(group, readings_of(planned.case, planned.golden.samples, self._fields))
            case = self._cases[planned]
            if len(attempt.draws) > len(case.new):
                case.add(readings_of(planned.case, attempt.outputs[len(case.new) :], self._fields))
        except CANNOT_COMPARE as error:
            return str(error)
        case.can_draw = attempt.end in (None, STOPPED)
        return ""

    def _is_tested(self, attempt: Attempt, errors: dict[PlannedCase, str]) -> bool:
        planned = attempt.planned
        first_are_sound = not any(at < planned.attempt_size for at in attempt.flawed)
        return first_are_sound and planned not in errors and not self._policy.replaces_golden(planned)

    def _ruling(self, attempt: Attempt, shown: int, verdict: Verdict | None) -> Ruling:
        """`verdict` is None for a case that is only described."""
        case = self._cases[attempt.planned]
        for_merge = self._policy.scope == "shard" and verdict is not None and not verdict.moved
        verdict = verdict or Verdict()
        if verdict.shown is not None and verdict.moved and verdict.shown in attempt.candidates:
            shown = verdict.shown
        noisy = (TooNoisy(),) if case.too_noisy and not attempt.planned.case.contracts else ()
        return Ruling(
            case.closeness(case.new[shown]),
            verdict.moved,
            verdict.outputs_wanted,
            notes=(*noisy, *verdict.notes),
            usual_range=case.usual_range,
            too_noisy=case.too_noisy,
            unclear=verdict.unclear,
            shifted=verdict.shifted,
            profiles=tuple(map(whole_profile, [*case.stored, case.new[0]])) if for_merge else (),
            shown=shown,
        )
