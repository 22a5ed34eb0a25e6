"""`blame`: which edits of the prompt changed which cases."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil, log2

from snapgold.capture.stages.origin import Staged
from snapgold.engine.calls.drawing import Progress
from snapgold.engine.calls.estimate import Estimate
from snapgold.engine.calls.models import CaseServices
from snapgold.engine.judging.assess import assess_golden
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.questions.blame.answer import Blame, BlamedCase, Culprit, Origin
from snapgold.questions.blame.edited import EditedPrompt, edited_prompts
from snapgold.questions.blame.in_code import EditedStages
from snapgold.questions.inquiry import Inquiry
from snapgold.questions.obstacles import nothing_to_ask
from snapgold.questions.sign_reader import is_answered, is_in_doubt, proven
from snapgold.questions.tracing import Traced, Tracer
from snapgold.suites.project import Project
from snapgold.text import count

# A broken check, or a drift at a fixed tolerance, rests on one output. It is only worth a search if it happens again.
_RETRIES = 2
# Besides the halving: the approved prompt, the cause by itself, and all edits but the cause.
_OTHER_CALLS = 7


class BlameInquiry:
    def __init__(self, project: Project, options: RunOptions, progress: Progress | None = None) -> None:
        options = replace(options, retries=_RETRIES)
        self._inquiry = inquiry = Inquiry(project, options, "blame", progress)
        cases = plan(project, options)
        prompts, self._left_out = edited_prompts(inquiry.session, cases)
        self._prompts: dict[PlannedCase, EditedPrompt | EditedStages] = {**prompts}
        self._captured = [planned for planned in cases if planned.capture and planned.golden]
        if not (self._prompts or self._captured):
            raise nothing_to_ask("blame", self._left_out)
        self._tracer = Tracer(inquiry, self._prompts.__getitem__)
        # The outputs that `check` showed are the ones to explain, and they are paid for.
        self._last_results = dict(inquiry.session.saved.for_explaining(self._prompts))
        for planned, result in self._last_results.items():
            inquiry.offer(planned, result.replies)

    def estimate(self) -> list[Estimate]:
        """Where `check` has not said which cases changed, every case whose prompt did is counted."""
        # Captured code has to run to show its edits, so it is expected to have a few.
        calls = {each: each.samples_wanted + (2 + _OTHER_CALLS) * each.attempt_size for each in self._captured}
        for planned, prompt in self._prompts.items():
            search = (ceil(log2(len(prompt.edits))) + _OTHER_CALLS) * planned.attempt_size if prompt.edits else 0
            if result := self._last_results.get(planned):
                calls[planned] = search * (result.status in ("fail", "drift") or result.behaviour == "changed")
            else:
                calls[planned] = search + (
                    max(planned.samples_wanted, 1 + _RETRIES) if search else planned.attempt_size
                )
        return self._inquiry.priced(calls)

    def answer(self) -> Blame:
        inquiry, session = self._inquiry, self._inquiry.session
        answer, cases = Blame(session.run, list(self._left_out)), [*self._prompts, *self._captured]
        inquiry.open_for(cases)
        changed: dict[PlannedCase, BlamedCase] = {}
        with inquiry.answering(answer):
            # This one judgement spends the whole rate of false alarms, and only what it proves is searched.
            today = {each.planned: each for each in inquiry.check(cases).verdicts if is_answered(each)}
            self._add_captured(today)
            edits = {edit for prompt in self._prompts.values() for edit in prompt.edits}
            answer.judged, answer.edits = len(today), len(edits)
            answer.unclear = [planned.case.name for planned, verdict in today.items() if is_in_doubt(verdict)]
            changed |= {p: BlamedCase(session.result_of(v), "unfinished") for p, v in today.items() if proven(v)}
            if changed and edits:
                inquiry.say(f"{count(len(changed), 'case')} changed. Searching {count(len(edits), 'edit')}.")
            for planned, traced in self._tracer.trace(today):
                changed[planned] = self._blamed(changed[planned], today[planned], traced)
        answer.changed = list(changed.values())
        answer.left_out += inquiry.without_reply()
        return answer

    def _add_captured(self, cases: Iterable[PlannedCase]) -> None:
        shared: dict[tuple[str, str], EditedStages] = {}
        for planned in (each for each in cases if each.capture):
            key = planned.approved_templates_digest, planned.templates_digest
            self._prompts[planned] = shared[key] = shared.get(key) or EditedStages(planned)

    def _blamed(self, case: BlamedCase, today: CaseVerdict, traced: Traced) -> BlamedCase:
        planned, (found, more) = today.planned, traced.causes
        culprits = tuple(
            Culprit(self._prompts[planned].placed(each.edits), self._tracer.effect(planned, each, today))
            for each in found
            if each.edits
        )
        origin: Origin = "edits" if culprits else "unclear"
        if len(culprits) < len(found):
            origin = self._origin_without_edits(today)
        return BlamedCase(case.today, origin, culprits, more, traced.with_suite)

    def _origin_without_edits(self, today: CaseVerdict) -> Origin:
        """The approved prompt gives the new behaviour too, so something else has changed."""
        planned = today.planned
        golden, approved = planned.golden, self._prompts[planned].with_edits(frozenset(), planned)
        assert golden
        assert approved
        services = CaseServices(self._inquiry.session.models, planned.case)
        if assess_golden(planned.case, golden, services).broken.keys() - planned.known_failures:
            return "checks"
        if today.evidence and (staged := today.evidence.trial.staged):
            return _origin_in_code(planned, staged)
        fingerprint = approved.case.fingerprint
        if fingerprint != golden.approved_prompt(fingerprint.prompt_hash).fingerprint:
            return "input"
        if approved.source != golden.source:
            return "input" if approved.source.provider == golden.source.provider else "provider"
        tools = planned.case.setup.tool_results
        return "code" if planned.source.vars_digest or (tools and tools.references) else "model"


def _origin_in_code(planned: PlannedCase, staged: Staged) -> Origin:
    assert planned.golden
    now = planned.case.fingerprint
    before = planned.golden.approved_prompt(now.prompt_hash).fingerprint
    if any(before.parts.get(part, now.parts.get(part)) != now.parts.get(part) for part in ("case", "depends_on")):
        return "input"
    if (began := staged.began()) and began.models:
        return "model"
    return "given" if staged.given_changes else "code"
