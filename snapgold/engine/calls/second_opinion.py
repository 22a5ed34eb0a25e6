"""Puts the cases whose meaning is unclear to a judge, once it has passed controls from the suite's own samples."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec import structs

from snapgold.checks.base import CheckError
from snapgold.engine.calls.models import CaseServices, Models
from snapgold.engine.judging.against_golden import Fields
from snapgold.engine.judging.meaning import sense_between
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.errors import SnapgoldError
from snapgold.meaning.judge import Question, controls
from snapgold.meaning.reasons import Judged, JudgeNotBelieved, JudgeUnusable, Sense
from snapgold.records import Output
from snapgold.run import Meaning
from snapgold.text import digest, shorten


class SecondOpinion:
    """One for a run, so that each judge takes its controls once a suite."""

    def __init__(self, models: Models, fields: Fields) -> None:
        self._models, self._fields = models, fields
        self._believed: dict[tuple[str, str], bool] = {}

    def settle(
        self, verdicts: Sequence[CaseVerdict], doubtful: Sequence[CaseVerdict]
    ) -> tuple[list[CaseVerdict], list[JudgeNotBelieved]]:
        failures = []
        doubtful = () if self._models.stop.is_set() else doubtful
        for key in dict.fromkeys(map(_suite_and_judge, doubtful)):
            if key not in self._believed:
                failure = self._try_out([each for each in verdicts if each.sense and _suite_and_judge(each) == key])
                self._believed[key] = failure is None
                failures += [failure] if failure else []
        asked = [each for each in doubtful if self._believed[_suite_and_judge(each)]]
        answers = self._ask([(each, Question(each.planned.case.request, each.stored, each.outputs)) for each in asked])
        settled = {id(each): _with_answer(each, answer) for each, answer in zip(asked, answers, strict=True)}
        return [settled.get(id(each), each) for each in verdicts], failures

    def _try_out(self, cases: Sequence[CaseVerdict]) -> JudgeNotBelieved | None:
        def weigh(at: int, approved: Output, new: Output) -> Meaning:
            return sense_between(cases[at].planned.case, [approved], [new], self._fields).meaning

        made = controls([(each.planned.case.request, each.stored) for each in cases], weigh)
        answers = self._ask([(cases[control.case], control.question) for control in made])
        wrong = [
            answer.why if isinstance(answer, JudgeUnusable) else _MISTAKES[control.same]
            for control, answer in zip(made, answers, strict=True)
            if isinstance(answer, JudgeUnusable) or answer.same != control.same
        ]
        return JudgeNotBelieved(*_suite_and_judge(cases[0]), len(wrong), len(made), wrong[0]) if wrong else None

    def _ask(self, questions: Sequence[tuple[CaseVerdict, Question]]) -> list[Judged | JudgeUnusable]:
        if not self._models.may_use_threads:
            return [self._answer(*each) for each in questions]
        pool = ThreadPoolExecutor(self._models.concurrency)
        answers = [pool.submit(self._answer, *each) for each in questions]
        try:
            return [answer.result() for answer in answers]
        except KeyboardInterrupt:
            self._models.interrupt()
            return [each.result() if each.done() else JudgeUnusable("the run was interrupted") for each in answers]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _answer(self, verdict: CaseVerdict, question: Question) -> Judged | JudgeUnusable:
        """The judge's reply is kept with the case's first one, so that `--resume` does not pay for it again."""
        assert verdict.evidence
        case, trial = verdict.planned.case, verdict.evidence.trial
        request = case.scrubber.record(question.for_judge())
        key = f"meaning {digest(case.setup.options.judge + request.messages[0].content)}"
        said = next((each.findings[key] for each in trial.in_hand if each.findings and key in each.findings), None)
        if said is None:
            try:
                reply = CaseServices(self._models, case).ask(None, request)
            except (CheckError, SnapgoldError) as error:
                return JudgeUnusable(shorten(str(error), 200))
            if reply.cut_off:
                return JudgeUnusable(f"its answer was cut off: {reply.cut_off}")
            said = case.scrubber(reply.output.text)
        first = trial.draws[0].reply
        first.findings = (first.findings or {}) | {key: said}
        return question.read(said)


_MISTAKES = {True: "it saw a change between two approved samples", False: "it missed a planted change"}


def _suite_and_judge(verdict: CaseVerdict) -> tuple[str, str]:
    return verdict.planned.case.suite, verdict.planned.case.setup.options.judge


def _with_answer(verdict: CaseVerdict, answer: Judged | JudgeUnusable) -> CaseVerdict:
    sense = verdict.sense
    assert sense
    if isinstance(answer, Judged) and answer.same and sense.firm:
        answer = JudgeUnusable("it finds them the same, but no judge overrules a changed number or form")
    if isinstance(answer, JudgeUnusable):
        return structs.replace(verdict, sense=sense._replace(reasons=(*sense.reasons, answer)))
    return structs.replace(verdict, sense=Sense("same" if answer.same else "changed", (answer,)))
