"""Reads what judging makes of outputs and verdicts as the signs that searches go by."""

from collections.abc import Iterable, Iterator, Sequence

from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields, against_golden
from snapgold.engine.judging.attempts import Attempt
from snapgold.engine.judging.calibrated import parts_of, samples_of
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.planned import PlannedCase
from snapgold.engine.reasons import CheckBroke
from snapgold.engine.trial import Draw
from snapgold.errors import SnapgoldError
from snapgold.evidence.case import Outputs, changes
from snapgold.evidence.protection import is_too_noisy
from snapgold.evidence.reasons import FeatureChanged
from snapgold.evidence.telling import reason_for
from snapgold.questions.signs import Lead, Signs, Topic, Value, leads_in
from snapgold.reasons import Reason
from snapgold.records import Output
from snapgold.reports.reasons.registry import worded
from snapgold.run import CauseKind

_SUBSTANCE: tuple[CauseKind, ...] = ("fact", "form", "text", "check", "flaw")


class SignReader:
    """Every version of one of the `cases` is read as that case is, so that all their signs are comparable."""

    def __init__(self, cases: Iterable[PlannedCase], fields: Fields) -> None:
        self._cases, self._fields = {planned.case.name: planned for planned in cases}, fields
        self._samples: dict[PlannedCase, Outputs] = {}
        self._differences: dict[tuple[str, str], Sequence[Reason]] = {}

    def is_too_noisy(self, planned: PlannedCase) -> bool:
        return planned.calibrated and not planned.case.contracts and is_too_noisy(self._stored(planned))

    def of_each(self, planned: PlannedCase, draws: Sequence[Draw]) -> list[Signs]:
        """Under `passes: k of n`, every n draws count as one output."""
        return [signs_of(self.reasons(planned, each)) for each in in_attempts(planned, draws)]

    def reasons(self, planned: PlannedCase, draws: tuple[Draw, ...]) -> list[Reason]:
        """All that sets one attempt apart from the golden, however little of that a verdict would rest on."""
        attempt = Attempt.of(planned, draws)
        if error := next((draw.checked.error for draw in draws if draw.checked.error), ""):
            raise SnapgoldError(error)
        faults = attempt.faults(attempt.first_choice) if attempt.failing else []
        return [*faults, *(() if attempt.flawed else self._differ(planned, attempt.outputs[attempt.first_choice]))]

    def leads_of(self, verdict: CaseVerdict) -> list[Lead]:
        """For a case that changed: what its verdict names, then the other facts that all of its outputs change."""
        assert verdict.evidence
        named = signs_of(proven(verdict))
        of_substance = any(topic.of_substance for topic in named)
        leads = leads_in(self.of_each(verdict.planned, verdict.evidence.trial.draws))
        return [
            lead
            for lead in sorted(leads, key=lambda lead: lead.topic not in named)
            # Where facts changed, an edit that merely rewords the output is not the cause.
            if lead.topic.of_substance == of_substance and (lead.topic in named or (of_substance and lead.rate == 1))
        ]

    def _differ(self, planned: PlannedCase, output: Output) -> Sequence[Reason]:
        key = planned.case.name, repr(output)
        if key not in self._differences:
            try:
                self._differences[key] = self._compare(self._cases[planned.case.name], output)
            except CANNOT_COMPARE as error:
                raise SnapgoldError(str(error)) from None
        return self._differences[key]

    def _compare(self, planned: PlannedCase, output: Output) -> Sequence[Reason]:
        if planned.calibrated:
            stored, new = self._stored(planned).stored, [parts_of(planned.case, self._fields, output)]
            return [reason_for(change, stored, new, 1) for change in changes(stored, new)]
        if (ruling := against_golden(planned, output, self._fields)).error:
            raise SnapgoldError(ruling.error)
        return ruling.moved

    def _stored(self, planned: PlannedCase) -> Outputs:
        if planned not in self._samples:
            self._samples[planned] = samples_of(planned, self._fields)
        return self._samples[planned]


def in_attempts(planned: PlannedCase, draws: Sequence[Draw]) -> list[tuple[Draw, ...]]:
    size = planned.attempt_size
    return [tuple(draws[at : at + size]) for at in range(0, len(draws) - size + 1, size)]


def signs_of(reasons: Iterable[Reason]) -> Signs:
    signs: dict[Topic, frozenset[Value]] = {}
    for topic, values in (sign for reason in reasons for sign in _sign(reason)):
        signs[topic] = signs.get(topic, frozenset()).union(values)
    return signs


def _sign(reason: Reason) -> Iterator[tuple[Topic, Iterable[Value]]]:
    if isinstance(reason, FeatureChanged):
        change = reason.change
        topic = Topic(change.family.name, change.place[0], change.family.nature != "style")
        yield topic, [Value("went", f"{change.turn}{change.place[1:]}{value}") for value in change.went]
        yield topic, [Value("came", f"{change.turn}{change.place[1:]}{value}") for value in change.came]
    elif not (isinstance(reason, CheckBroke) and reason.known):
        cause = worded(reason).cause
        if cause.kind in (*_SUBSTANCE, "wording"):
            yield (
                Topic(cause.kind, cause.subject, cause.kind != "wording"),
                [Value("came", text) for text in cause.cited],
            )


def is_answered(verdict: CaseVerdict) -> bool:
    """A case that is only unsettled did get its replies. It is in doubt."""
    is_unsettled = bool(verdict.evidence and verdict.evidence.ruling.unsettled) and not verdict.had_errors
    return is_unsettled or verdict.status not in ("error", "skipped")


def proven(verdict: CaseVerdict) -> list[Reason]:
    """Why the case counts as changed. A check counts if it broke on every retry, and not just in one late sample."""
    assert verdict.evidence
    _, attempt, shown, ruling = verdict.evidence
    keeps_failing = attempt.failing and min(attempt.failing) < verdict.planned.attempt_size
    return [*(attempt.faults(shown or 0) if keeps_failing else ()), *ruling.moved]


def is_shifted(verdict: CaseVerdict) -> bool:
    return bool(verdict.evidence and verdict.evidence.ruling.shifted)


def is_in_doubt(verdict: CaseVerdict) -> bool:
    """Some output was off, and that was neither proven nor cleared."""
    assert verdict.evidence
    _, attempt, _, ruling = verdict.evidence
    return not proven(verdict) and bool(ruling.unclear or ruling.shifted or attempt.failing or attempt.retried_for)
