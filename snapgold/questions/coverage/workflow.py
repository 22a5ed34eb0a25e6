"""`coverage`: which sentences of the prompt could be deleted with no case noticing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, log2
from statistics import fmean

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.calls.estimate import Estimate
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.questions.answers import LeftOut
from snapgold.questions.coverage.answer import Coverage, Sentence, State
from snapgold.questions.coverage.deletions import Deletions
from snapgold.questions.coverage.prompt_text import PromptText, Shortening
from snapgold.questions.inquiry import Inquiry
from snapgold.questions.obstacles import nothing_to_ask, obstacle_to_editing
from snapgold.questions.search import Probe, follow
from snapgold.questions.sign_reader import is_answered, is_in_doubt, proven
from snapgold.questions.signs import Lead, Signs, Topic
from snapgold.questions.tracing import Tracer
from snapgold.records import Usage
from snapgold.suites.project import Project
from snapgold.text import count, digest

# A broken check, or a drift at a fixed tolerance, rests on one output. Over many deletions noise would give some of
# those, so it is a proof only if it happens on every retry.
_RETRIES = 4
# A sentence that this many cases could not prove to matter is left unclear.
_MOST_WITNESSES = 3
# Half of the false-alarm rate is for single sentences, and half for deleting all the unnoticed ones at once.
_HALF = 0.5
# For the estimate: one sentence in ten matters, and takes this many calls to find and to prove.
_USUALLY_MATTER, _CALLS_A_SENTENCE = 0.1, 16
_NOTHING_TO_SEND = Topic("nothing to send")


class CoverageInquiry:
    def __init__(self, project: Project, options: RunOptions, progress: Progress | None = None) -> None:
        options = replace(options, retries=_RETRIES)
        self._inquiry = Inquiry(project, options, "coverage", progress)
        obstacles = {planned: obstacle_to_editing(project, planned) for planned in plan(project, options)}
        self._text = PromptText(self._inquiry.session, [each for each, obstacle in obstacles.items() if not obstacle])
        for planned, obstacle in obstacles.items():
            obstacles[planned] = obstacle or (
                None if planned.capture or self._text.numbers_for(planned) else "no prompt"
            )
        self._cases = [planned for planned, obstacle in obstacles.items() if not obstacle]
        self._left_out = [LeftOut(planned.case.name, obstacle) for planned, obstacle in obstacles.items() if obstacle]
        if not self._cases:
            raise nothing_to_ask("coverage", self._left_out)
        # By sentence: the cases that seem to notice it, each with what seems to change.
        self._suspects: defaultdict[int, dict[PlannedCase, Lead]] = defaultdict(dict)
        # The cases that were searched to the end, and do not differ from their goldens anyway.
        self._steady: list[PlannedCase] = []
        # By case: the deletions that it was called for, in their order.
        self._tried: defaultdict[PlannedCase, dict[frozenset[int], PlannedCase]] = defaultdict(dict)

    def estimate(self) -> list[Estimate]:
        sizes = {planned: len(self._text.numbers_for(planned)) for planned in self._cases}
        audiences = Counter(planned.case.suite for planned in self._cases)
        calls = {}
        for planned, size in sizes.items():
            matter = max(1, size * _USUALLY_MATTER)
            own = 3 + min(size, log2(size or 1) + matter) + matter * _CALLS_A_SENTENCE / audiences[planned.case.suite]
            calls[planned] = ceil(own) * planned.attempt_size
        return self._inquiry.priced(calls)

    def answer(self) -> Coverage:
        inquiry = self._inquiry
        answer = Coverage(inquiry.session.run, list(self._left_out), documents=self._text.documents)
        inquiry.open_for(self._cases)
        with inquiry.answering(answer):
            if any(planned.capture for planned in self._cases):
                self._cases = inquiry.with_prompts(self._cases)
                self._text = PromptText(inquiry.session, self._cases)
                answer.documents = self._text.documents
                answer.left_out += [
                    LeftOut(e.case.name, "no prompt") for e in self._cases if not self._text.numbers_for(e)
                ]
                self._cases = list(filter(self._text.numbers_for, self._cases))
            self._search(answer)
            answer.judged = len(self._steady)
            answer.noisy = [each.case.name for each in self._steady if inquiry.reader.is_too_noisy(each)]
            self._prove()
            if not (inquiry.stopped or inquiry.errors):
                self._mark_the_rest(answer.noisy)
                self._delete_all_unnoticed(answer)
        answer.left_out += inquiry.without_reply()
        answer.dollars_per_1000 = self._price(answer.unnoticed_tokens)
        if not (answer.judged or answer.partial):
            raise nothing_to_ask("coverage", answer.left_out)
        return answer

    def _search(self, answer: Coverage) -> None:
        """In growing waves, so that later cases need not find again the sentences that earlier ones did."""
        self._inquiry.say(f"Deleting from {count(len(self._text.sentences), 'sentence')}, in groups first.")
        # Neighbours in a suite tend to be alike, so the order is shuffled, in the same way every time.
        waiting = sorted(self._cases, key=lambda planned: digest(planned.case.name))
        deletions = Deletions()
        while waiting and not self._inquiry.stopped:
            size = max(1, len(self._cases) - len(waiting))
            wave, waiting = waiting[:size], waiting[size:]
            searches = {planned: deletions.suspects_among(self._text.numbers_for(planned)) for planned in wave}
            for planned, (leads, differs_anyway) in follow(searches, self._try_out).items():
                if differs_anyway:
                    answer.left_out.append(LeftOut(planned.case.name, "not passing"))
                else:
                    self._steady.append(planned)
                for number, lead in leads.items():
                    self._suspects[number][planned] = lead
        self._steady.sort(key={planned: at for at, planned in enumerate(self._cases)}.__getitem__)

    def _try_out(self, asks: dict[PlannedCase, Probe]) -> dict[PlannedCase, Sequence[Signs]]:
        answers: dict[PlannedCase, Sequence[Signs]] = {}
        versions = {}
        for planned, (deleted, outputs) in asks.items():
            version = self._text.deleting(deleted, planned)
            if version is None:
                answers[planned] = [{_NOTHING_TO_SEND: frozenset()}] * outputs
            else:
                versions[planned] = self._tried[planned][deleted] = version
        seen = self._inquiry.look({version: asks[planned].outputs for planned, version in versions.items()})
        return answers | {planned: seen[version] for planned, version in versions.items() if version in seen}

    def _prove(self) -> None:
        """A sentence is noticed once one case has proven it. The others that kept changing are then believed."""
        witnesses = {}
        for number, leads in self._suspects.items():
            self._text.sentences[number].state = "unclear"
            self._text.sentences[number].suspected_by = [each.case.name for each in self._steady if each in leads]
            called = [planned for planned, lead in leads.items() if lead.topic != _NOTHING_TO_SEND]
            witnesses[number] = sorted(called, key=lambda each: not leads[each].topic.of_substance)[:_MOST_WITNESSES]
            if not called:
                self._notice(number, ["nothing else is left to send"])
        if witnesses := {number: cases for number, cases in witnesses.items() if cases}:
            self._inquiry.say(f"Confirming {count(len(witnesses), 'sentence')}.")
        while witnesses and not self._inquiry.stopped:
            turn = {number: cases.pop(0) for number, cases in witnesses.items()}
            for number, verdict in zip(turn, self._proofs(turn), strict=True):
                if proven(verdict):
                    self._notice(number, self._inquiry.session.result_of(verdict).reasons, turn[number])
                    witnesses[number] = []
                elif is_answered(verdict) and not is_in_doubt(verdict):
                    self._clear(number, turn[number])
            witnesses = {number: cases for number, cases in witnesses.items() if cases}

    def _proofs(self, turn: dict[int, PlannedCase]) -> list[CaseVerdict]:
        # Every sentence that was deleted by itself gave each case one more chance of a false alarm.
        chances = fmean(sum(len(deleted) == 1 for deleted in self._tried[planned]) for planned in self._steady)
        others = [each for each in self._steady if each not in turn.values() and self._tried[each]]
        versions = [self._tried[planned][frozenset([number])] for number, planned in turn.items()]
        beside = [next(iter(self._tried[planned].values())) for planned in others]
        return self._inquiry.prove(versions, _HALF / max(1, chances), beside)

    def _notice(self, number: int, reasons: Sequence[str], witness: PlannedCase | None = None) -> None:
        sentence = self._text.sentences[number]
        sentence.state, sentence.noticed_by, sentence.suspected_by = "noticed", sentence.suspected_by, []
        sentence.reasons, sentence.witness = list(reasons), witness.case.name if witness else ""

    def _clear(self, number: int, planned: PlannedCase) -> None:
        sentence = self._text.sentences[number]
        sentence.suspected_by.remove(planned.case.name)
        if not sentence.suspected_by:
            sentence.state = "untested"

    def _mark_the_rest(self, noisy: Sequence[str]) -> None:
        audiences: defaultdict[int, list[PlannedCase]] = defaultdict(list)
        for planned in self._steady:
            for number in self._text.numbers_for(planned):
                audiences[number].append(planned)
        for number, cases in audiences.items():
            if self._text.sentences[number].state == "untested":
                self._text.sentences[number].state = self._state_without_suspects(number, cases, noisy)

    def _state_without_suspects(self, number: int, cases: Sequence[PlannedCase], noisy: Sequence[str]) -> State:
        if not any(self._text.is_sent(number, planned) for planned in cases):
            return "unsent"
        return "unclear" if all(planned.case.name in noisy for planned in cases) else "unnoticed"

    def _delete_all_unnoticed(self, answer: Coverage) -> None:
        """The test of what the report suggests. It also finds what no single deletion shows in a few outputs."""
        inquiry, sentences = self._inquiry, self._text.sentences
        numbers = frozenset(at for at, sentence in enumerate(sentences) if sentence.state == "unnoticed")
        versions = {planned: each for planned in self._steady if (each := self._text.deleting(numbers, planned))}
        if not (numbers and versions):
            return
        inquiry.say(f"Deleting all {count(len(numbers), 'unnoticed sentence')} at once.")
        # The search may have seen one output of this very version, and that one may have missed the change.
        inquiry.start_afresh()
        verdicts = dict(zip(versions, inquiry.check(list(versions.values()), _HALF).verdicts, strict=True))
        if not all(map(is_answered, verdicts.values())):
            return
        answer.changed_without_all = [planned.case.name for planned, each in verdicts.items() if proven(each)]
        shortening = Shortening(self._text, numbers)
        tracer = Tracer(inquiry, lambda planned: shortening)
        for planned, (causes, _) in tracer.trace(verdicts):
            for found in (each for each in causes.found if each.edits):
                reasons = tracer.effect(planned, found, verdicts[planned]).reasons
                self._mark_cause([sentences[number] for number in sorted(found.edits)], planned.case.name, reasons)
            if causes.found and not causes.more:
                answer.changed_without_all.remove(planned.case.name)

    def _mark_cause(self, together: Sequence[Sentence], name: str, reasons: list[str]) -> None:
        for sentence in together:
            if len(together) == 1:
                sentence.noticed_by.append(name)
            if sentence.state == "unnoticed" or (len(together) == 1 and sentence.state == "redundant"):
                sentence.state = "noticed" if len(together) == 1 else "redundant"
                sentence.witness, sentence.reasons = name, reasons
                sentence.partners = [other.place for other in together if other is not sentence]

    def _price(self, tokens: int) -> float | None:
        provider, *others = {planned.source.provider for planned in self._cases} or {""}
        cost = (
            None if others or not provider else self._inquiry.session.models.cost(provider, Usage(input_tokens=tokens))
        )
        return cost and cost * 1000
