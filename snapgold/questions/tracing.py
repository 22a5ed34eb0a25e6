"""Traces the cases that a set of edits changed back to single edits. To `coverage`, a deletion is such an edit."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.planned import PlannedCase
from snapgold.questions.causes import Causes, FoundCause, causes_among
from snapgold.questions.inquiry import Inquiry
from snapgold.questions.search import Probe, Search, follow
from snapgold.questions.sign_reader import in_attempts, is_answered, is_shifted, proven, signs_of
from snapgold.questions.signs import Lead, Signs, Topic
from snapgold.reports.reasons import set_reasons
from snapgold.run import CaseResult

_SHIFT = Lead(Topic("shift"))
_MOST_REASONS = 2


class Editable(Protocol):
    """A prompt with edits that can be applied in any combination."""

    def numbers_for(self, planned: PlannedCase) -> Sequence[int]: ...

    def with_edits(self, chosen: frozenset[int], planned: PlannedCase) -> PlannedCase | None:
        """None where the mixture cannot be sent."""


class Traced(NamedTuple):
    causes: Causes
    # Its suite changed as a whole, and the whole suite was searched.
    with_suite: bool = False


class Tracer:
    def __init__(self, inquiry: Inquiry, prompt_of: Callable[[PlannedCase], Editable]) -> None:
        self._inquiry, self._prompt_of = inquiry, prompt_of

    def trace(self, verdicts: Mapping[PlannedCase, CaseVerdict]) -> Iterator[tuple[PlannedCase, Traced]]:
        """Takes each case's verdict under all edits. A search that could not be finished gives nothing."""
        searches = {
            planned: causes_among(self._prompt_of(planned).numbers_for(planned), self._leads(verdict))
            for planned, verdict in verdicts.items()
            if proven(verdict)
        }
        found = follow(searches, self._try_cases)
        suites: defaultdict[tuple[str, Editable], list[PlannedCase]] = defaultdict(list)
        for planned, verdict in verdicts.items():
            if is_shifted(verdict) and not found.get(planned, Causes()).found:
                suites[planned.case.suite, self._prompt_of(planned)].append(planned)
            elif planned in found:
                yield planned, Traced(found[planned])
        for (_, prompt), cases in suites.items():
            if waiting := [planned for planned in cases if planned in found]:
                self._inquiry.say(f"Searching the suite {cases[0].case.suite} as a whole.")
                self._inquiry.start_afresh()
                for causes in follow(
                    {tuple(cases): _in_suite(prompt.numbers_for(cases[0]))}, self._try_suites
                ).values():
                    yield from ((planned, Traced(causes, with_suite=True)) for planned in waiting)

    def _leads(self, verdict: CaseVerdict) -> list[Lead]:
        """What shows in few of a case's outputs takes fewer calls to follow through its whole suite."""
        return [lead for lead in self._inquiry.reader.leads_of(verdict) if lead.rate > 0.5 or not is_shifted(verdict)]

    def effect(self, planned: PlannedCase, found: FoundCause, under_all: CaseVerdict) -> CaseResult:
        """The case with just the edits that were found, showing an output that has the change. It makes no call."""
        inquiry, version = self._inquiry, self._prompt_of(planned).with_edits(found.edits, planned)
        assert version
        attempts = [
            (each, inquiry.reader.reasons(version, each)) for each in in_attempts(version, inquiry.draws_of(version))
        ]
        draws, own = max(attempts, key=lambda attempt: found.lead.shows_in(signs_of(attempt[1])))
        result, topics = inquiry.session.result_of(inquiry.judge(version, draws)), signs_of(own).keys()
        # The verdict's reasons rest on many outputs, so they are preferred to those of this one.
        shared = [reason for reason in proven(under_all) if signs_of([reason]).keys() <= topics]
        reasons = shared or [reason for reason in own if found.lead.topic in signs_of([reason])]
        set_reasons(result, reasons[:_MOST_REASONS], planned.case.scrubber)
        return result

    def _try_cases(self, asks: dict[PlannedCase, Probe]) -> dict[PlannedCase, Sequence[Signs]]:
        versions = {planned: self._prompt_of(planned).with_edits(ask.chosen, planned) for planned, ask in asks.items()}
        seen = self._inquiry.look({each: asks[planned].outputs for planned, each in versions.items() if each})
        # A mixture of edits that cannot be sent shows nothing, so it counts as no change.
        return {
            planned: seen[each] if each else [{}] * asks[planned].outputs
            for planned, each in versions.items()
            if each is None or each in seen
        }

    def _try_suites(self, asks: dict[tuple[PlannedCase, ...], Probe]) -> dict[tuple[PlannedCase, ...], Sequence[Signs]]:
        """The verdict on a suite rests on many outputs already, so it stands for as many as are asked for."""
        answers: dict[tuple[PlannedCase, ...], Sequence[Signs]] = {}
        for cases, ask in asks.items():
            versions = [self._prompt_of(planned).with_edits(ask.chosen, planned) for planned in cases]
            verdicts = self._inquiry.check(list(filter(None, versions))).verdicts
            if all(map(is_answered, verdicts)):
                answers[cases] = [{_SHIFT.topic: frozenset()} if any(map(is_shifted, verdicts)) else {}] * ask.outputs
        return answers


def _in_suite(edits: Sequence[int]) -> Search[Causes]:
    """Each step takes calls for every case, so a shift that does not even show a second time is not followed."""
    (again,) = yield Probe(frozenset(edits))
    return (yield from causes_among(edits, [_SHIFT])) if again else Causes()
