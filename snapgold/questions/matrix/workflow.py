"""`matrix`: which of several models behaves most like the goldens, and at what price."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from statistics import fmean

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.calls.estimate import Estimate
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.errors import Place
from snapgold.questions.answers import LeftOut
from snapgold.questions.inquiry import Inquiry
from snapgold.questions.matrix.answer import Candidate, Matrix, MatrixCell
from snapgold.questions.obstacles import lacks_golden, nothing_to_ask
from snapgold.questions.sign_reader import is_answered
from snapgold.reports.reasons import sentences
from snapgold.suites.loader import load_cases
from snapgold.suites.project import Project
from snapgold.text import count

# `--provider` or `--model`, with its value.
Flag = tuple[str, str]


class MatrixInquiry:
    def __init__(
        self, project: Project, options: RunOptions, flags: Sequence[Flag], progress: Progress | None = None
    ) -> None:
        self._inquiry, self._options = Inquiry(project, options, "matrix", progress, sorted(flags)), options
        plans = {flag: plan(project, _asking(options, flag)) for flag in flags}
        # Two flags can name one candidate.
        distinct = {_name(flag, cases): flag for flag, cases in plans.items()}.values()
        self._plans = {flag: [each for each in plans[flag] if not lacks_golden(each)] for flag in distinct}
        self._left_out = [LeftOut(each.case.name, "no golden") for each in plans[flags[0]] if lacks_golden(each)]
        self._cases = next(iter(self._plans.values()))
        if not self._cases:
            raise nothing_to_ask("matrix", self._left_out)

    def estimate(self) -> list[Estimate]:
        """Another model usually differs, and that takes a full set of samples to prove."""
        calls = {
            planned: max(0, max(planned.samples_wanted, planned.attempt_size) - len(self._inquiry.in_hand(planned)))
            for cases in self._plans.values()
            for planned in cases
        }
        return self._inquiry.priced(calls)

    def answer(self) -> Matrix:
        inquiry = self._inquiry
        answer = Matrix(
            inquiry.session.run, self._left_out, asked=len(self._plans), provider_places=self._provider_places()
        )
        answer.captured = any(planned.capture for planned in self._cases)
        answer.approved = list(dict.fromkeys(each.golden.source.provider for each in self._cases if each.golden))
        answer.run.notes += self._notes()
        inquiry.open_for([planned for cases in self._plans.values() for planned in cases])
        with inquiry.answering(answer):
            # One after another, so that a spent budget leaves whole rows and no candidate slows another down.
            for flag, cases in self._plans.items():
                inquiry.say(f"Asking {_name(flag, cases)}.")
                verdicts, findings = inquiry.check(cases, share=1 / len(self._plans))
                verdicts, remarks = inquiry.session.with_meaning(verdicts)
                answer.candidates.append(self._candidate(flag, verdicts, list(sentences([*findings, *remarks]))))
        answer.candidates.sort(key=lambda candidate: candidate.rank)
        return answer

    def _notes(self) -> list[str]:
        stale = sum(bool(planned.staleness) for planned in self._cases)
        notes = []
        if stale:
            goldens = count(stale, "golden is", "goldens are")
            notes.append(f"{goldens} stale, so a change may be the prompt's and not the model's")
        return notes

    def _candidate(self, flag: Flag, verdicts: Sequence[CaseVerdict], findings: list[str]) -> Candidate:
        cells = list(map(self._cell, verdicts))
        answered = [cell.result.replies for cell in cells if cell.result.replies]
        latencies = sorted(reply.latency for replies in answered for reply in replies if reply.latency is not None)
        costs = [[reply.cost for reply in replies if reply.cost is not None] for replies in answered]
        # Case by case, or the cases that were called most would weigh most.
        price = 1000 * fmean(map(fmean, costs)) if costs and all(costs) else None
        name = _name(flag, self._plans[flag])
        return Candidate(name, flag, cells, findings, _percentile(latencies, 50), _percentile(latencies, 95), price)

    def _cell(self, verdict: CaseVerdict) -> MatrixCell:
        assert verdict.evidence
        result, ruling = self._inquiry.session.result_of(verdict), verdict.evidence.ruling
        if verdict.status == "fail":
            return MatrixCell("failed", result)
        if not is_answered(verdict):
            return MatrixCell("error" if verdict.status == "error" else "skipped", result)
        if result.meaning in ("same", "changed"):
            return MatrixCell("reworded" if result.meaning == "same" else "changed", result)
        in_doubt = bool(result.meaning or ruling.unclear)
        return MatrixCell("unclear" if in_doubt or ruling.too_noisy else "same", result, in_doubt)

    def _provider_places(self) -> list[Place]:
        cases = load_cases(self._inquiry.project, self._options.selectors, self._options.tags)
        return list(dict.fromkeys(place for case in cases if (place := case.setup.places.get("provider"))))


def _asking(options: RunOptions, flag: Flag) -> RunOptions:
    name, value = flag
    return replace(options, model=value) if name == "--model" else replace(options, provider=value)


def _name(flag: Flag, cases: Sequence[PlannedCase]) -> str:
    """A model is named with its provider, unless that is the user's code or differs from suite to suite."""
    providers = {planned.source.provider for planned in cases}
    return flag[1] if len(providers) != 1 or any(planned.capture for planned in cases) else providers.pop()


def _percentile(ordered: Sequence[float], percent: int) -> float | None:
    return ordered[ceil(len(ordered) * percent / 100) - 1] if ordered else None
