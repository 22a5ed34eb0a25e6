"""Rules on the calibrated cases of a run together, and asks for more outputs only where the evidence is unclear."""

from collections.abc import Sequence
from functools import partial

from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields
from snapgold.engine.judging.attempts import Attempt
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import STOPPED, Ruling
from snapgold.evidence.case import Group, NewOutput, Outputs
from snapgold.evidence.protection import is_too_noisy
from snapgold.evidence.reasons import TooNoisy
from snapgold.evidence.run import Outcome, RunTest
from snapgold.features.parts import Parts
from snapgold.reasons import Reason
from snapgold.records import Output
from snapgold.suites.cases import Case


def parts_of(case: Case, fields: Fields, output: Output, cut_off: bool = False) -> Parts:
    """Takes an output apart as the case's settings say."""
    request, setup = case.request, case.setup
    prompt = "\n".join([request.system, *[message.content for message in request.messages]])
    return Parts(output, setup.rules, fields(case, output) if setup.options.extract else None, prompt, cut_off)


def samples_of(planned: PlannedCase, fields: Fields) -> Outputs:
    assert planned.golden
    return Outputs(Group(planned.case.suite), planned.golden.samples, partial(parts_of, planned.case, fields))


class Calibration:
    """Call `rule` again whenever there are more draws. It remembers what it has worked out from the earlier ones."""

    def __init__(self, policy: Policy, fields: Fields) -> None:
        self._policy, self._fields = policy, fields
        self._cases: dict[PlannedCase, Outputs] = {}
        self._errors: dict[PlannedCase, str] = {}
        self._too_noisy: dict[Outputs, bool] = {}
        self._test: RunTest | None = None

    def most_typical(self, planned: PlannedCase, outputs: Sequence[Output]) -> int:
        parts = [parts_of(planned.case, self._fields, output) for output in outputs]
        return max(range(len(parts)), key=lambda at: round(sum(map(parts[at].similarity, parts)), 9))

    def rule(self, attempts: Sequence[tuple[Attempt, int]]) -> tuple[list[Ruling], list[Reason]]:
        """Takes each attempt with the index of its shown draw. Gives their rulings, and the findings about suites."""
        cases = [self._take_in(attempt) for attempt, _ in attempts]
        tested = [case for case, (attempt, _) in zip(cases, attempts, strict=True) if self._is_tested(attempt)]
        if self._test is None or self._test.cases != tested:
            self._test = RunTest(tested, self._policy.false_alarm_rate, with_suites=self._policy.scope == "suites")
        outcomes, findings = self._test.rule()
        pairs = zip(cases, attempts, strict=True)
        return [self._ruling(case, *attempt, outcomes.get(case)) for case, attempt in pairs], findings

    def _take_in(self, attempt: Attempt) -> Outputs:
        """Adds the outputs that have come since the last round."""
        planned = attempt.planned
        case = self._cases.get(planned)
        # Replies that were set aside as cut off rejoin the attempt once there are too many, and its draws move.
        if case is None or len(_whole(case)) + len(attempt.cut_off) < len(case.drawn):
            assert planned.golden
            group = Group(planned.case.suite, self._policy.awaits_approval(planned))
            case = self._cases[planned] = Outputs(group, planned.golden.samples, partial(self._read, planned))
        whole = len(_whole(case))
        case.drawn += [NewOutput(draw.reply.output, True) for draw in attempt.cut_off[len(case.drawn) - whole :]]
        case.drawn += [NewOutput(draw.reply.output) for draw in attempt.draws[whole:]]
        case.can_draw = attempt.end in (None, STOPPED)
        return case

    def _read(self, planned: PlannedCase, output: Output, cut_off: bool) -> Parts:
        """An output that cannot be compared is its case's error, and must not stop the test of the others."""
        try:
            return parts_of(planned.case, self._fields, output, cut_off)
        except CANNOT_COMPARE as error:
            self._errors.setdefault(planned, str(error))
            return Parts(Output(""), planned.case.setup.rules)

    def _is_tested(self, attempt: Attempt) -> bool:
        planned = attempt.planned
        return not attempt.flawed and planned not in self._errors and not self._policy.replaces_golden(planned)

    def _ruling(self, case: Outputs, attempt: Attempt, shown: int, outcome: Outcome | None) -> Ruling:
        """`outcome` is None for a case that is only described."""
        assert self._test
        for_merge = self._policy.scope == "shard" and outcome is not None and not outcome.moved
        outcome = outcome or Outcome()
        whole = _whole(case)
        if outcome.moved and outcome.shown in whole and whole.index(outcome.shown) in attempt.candidates:
            shown = whole.index(outcome.shown)
        if case not in self._too_noisy:
            self._too_noisy[case] = is_too_noisy(case)
        closeness, too_noisy = case.closeness(whole[shown]), self._too_noisy[case]
        sketch = self._test.sketch(case, 1) if for_merge else None
        self._test.release(case)
        if error := self._errors.get(attempt.planned):
            return Ruling(error=error)
        noisy = (TooNoisy(),) if too_noisy and not attempt.planned.case.contracts else ()
        return Ruling(
            closeness,
            outcome.moved,
            outcome.outputs_wanted and outcome.outputs_wanted - len(case.drawn) + len(attempt.draws),
            notes=(*noisy, *outcome.notes),
            usual_range=case.usual_range,
            too_noisy=too_noisy,
            unclear=outcome.unclear,
            unsettled=outcome.unsettled,
            shifted=outcome.shifted,
            sketch=sketch,
            shown=shown,
        )


def _whole(case: Outputs) -> list[int]:
    """For each draw of the case's attempt, its index among the new outputs, which also have those set aside."""
    return [at for at, each in enumerate(case.drawn) if not each.cut_off]
