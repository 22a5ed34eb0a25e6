"""What the three questions share: many small judgements, paid for once, under one budget and one false-alarm rate."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from snapgold.engine.calls.drawing import Progress
from snapgold.engine.calls.estimate import Estimate
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.loop import Examined, examine
from snapgold.engine.options import RunOptions
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.staging import as_sent, with_stages
from snapgold.engine.trial import NO_MORE, Draw, Trial
from snapgold.errors import SnapgoldError
from snapgold.questions.answers import Answer, LeftOut
from snapgold.questions.sign_reader import SignReader, is_answered
from snapgold.questions.signs import Signs
from snapgold.records import Reply
from snapgold.run import Command
from snapgold.store.results import ResultStore, Saved, drop_old_questions
from snapgold.suites.project import Project
from snapgold.text import canonical_json, count, digest
from snapgold.workflows.dry_run import priced
from snapgold.workflows.results import unjudged
from snapgold.workflows.session import Session


class Inquiry:
    def __init__(
        self, project: Project, options: RunOptions, command: Command, progress: Progress | None, about: Any = None
    ) -> None:
        """Saved replies serve only the very same question: this command, on these cases, and `about` the same."""
        self.project = project
        self.session = Session(project, options, command, progress)
        self.session.drawer.save = self._keep
        self.reader = SignReader((), self.session.fields)
        drop_old_questions(project)
        self._journal = ResultStore(project, digest(canonical_json([command, options.selectors, options.tags, about])))
        self._replies = {saved.run_id: saved.result.replies for saved in self._journal.lines()}
        self._resumable = {key: len(replies) for key, replies in self._replies.items()}
        self._used: set[str] = set()
        self._round = 0
        # By the name of the case: the first error of a call for it.
        self.errors: dict[str, str] = {}

    @property
    def stopped(self) -> bool:
        return self.session.models.stop.is_set()

    def open_for(self, cases: Sequence[PlannedCase]) -> None:
        """Raises for a missing key, file, function or price, before anything is called."""
        self.session.models.open_for(planned.case for planned in cases)
        self.reader = SignReader(cases, self.session.fields)

    def with_prompts(self, cases: Sequence[PlannedCase]) -> list[PlannedCase]:
        """Runs captured code once, and gives each case the stages that it then sent. One that fails is left out."""
        captured = [each for each in cases if each.capture]
        trials = dict(
            zip(captured, with_stages(self._draw([(self._trial(each), 1) for each in captured])), strict=True)
        )
        for trial in trials.values():
            if trial.end and trial.end.kind == "error":
                self.errors.setdefault(trial.planned.case.name, trial.end.message)
        known = (as_sent(trials[each]) if each in trials else each for each in cases)
        return list(filter(None, known))

    def start_afresh(self) -> None:
        """From here on, the replies so far are not used again."""
        self._round += 1

    def say(self, message: str) -> None:
        if not self.stopped:
            self.session.drawer.progress.say(message)

    def priced(self, calls: Mapping[PlannedCase, int]) -> list[Estimate]:
        return priced(self.session, calls)

    def offer(self, planned: PlannedCase, replies: Sequence[Reply]) -> None:
        """Replies to this very request, to be used before any call."""
        if len(replies) > len(self.in_hand(planned)):
            self._replies[self._key(planned)] = tuple(replies)

    def in_hand(self, planned: PlannedCase) -> tuple[Reply, ...]:
        return self._replies.get(self._key(planned), ())

    def look(self, outputs: Mapping[PlannedCase, int]) -> dict[PlannedCase, list[Signs]]:
        """How each of that many outputs differs from the golden. A case that got fewer is left out."""
        wanted = [(self._trial(planned), number * planned.attempt_size) for planned, number in outputs.items()]
        seen = {}
        for planned, trial in zip(outputs, self._draw(wanted), strict=True):
            try:
                if trial.end is None:
                    seen[planned] = self.reader.of_each(planned, trial.draws)
                elif trial.end.kind != "stopped":
                    raise SnapgoldError(trial.end.message)
            except SnapgoldError as error:
                self.errors.setdefault(planned.case.name, str(error))
        return seen

    def check(self, cases: Sequence[PlannedCase], share: float = 1.0) -> Examined:
        """As `check --allow-stale` would, with that share of the false-alarm rate."""
        return self._examine(list(map(self._trial, cases)), self._policy(share))

    def prove(self, cases: Sequence[PlannedCase], share: float, beside: Sequence[PlannedCase]) -> list[CaseVerdict]:
        """Each case by itself. Those `beside` them only show how often the model wavers, and cost no calls."""
        trials = [*map(self._trial, cases), *(self._trial(planned).without_calls() for planned in beside)]
        return self._examine(trials, self._policy(share)._replace(scope="alone")).verdicts[: len(cases)]

    def draws_of(self, planned: PlannedCase) -> tuple[Draw, ...]:
        """All that is in hand for the case, without a call."""
        (trial,) = self._draw([(self._trial(planned), len(self.in_hand(planned)))])
        return trial.draws

    def judge(self, planned: PlannedCase, draws: Sequence[Draw]) -> CaseVerdict:
        """Those draws alone. That they are too few to settle a doubt is no error."""
        trial = Trial(planned).plus(draws, NO_MORE)
        return examine([trial], self._policy(1.0)._replace(scope="alone"), self._draw, self.session.fields).verdicts[0]

    def _policy(self, share: float) -> Policy:
        return Policy(allow_stale=True, false_alarm_rate=self.project.settings.false_alarm_rate * share)

    def _trial(self, planned: PlannedCase) -> Trial:
        return Trial(planned, self.in_hand(planned))

    def _draw(self, wanted: Sequence[tuple[Trial, int]]) -> list[Trial]:
        trials = self.session.drawer.draw(wanted)
        for trial in trials:
            self._used.add(self._key(trial.planned))
            self.offer(trial.planned, [draw.reply for draw in trial.draws])
        return trials

    def _examine(self, trials: Sequence[Trial], policy: Policy) -> Examined:
        examined = examine(trials, policy, self._draw, self.session.fields)
        for verdict in examined.verdicts:
            if verdict.status == "error" and not is_answered(verdict):
                self.errors.setdefault(verdict.planned.case.name, "; ".join(self.session.result_of(verdict).reasons))
        return examined

    def _keep(self, planned: PlannedCase, replies: Sequence[Reply]) -> None:
        with self.session.saving():
            self._journal.append(Saved(self._key(planned), self.session.run.command, unjudged(planned, replies)))

    @contextmanager
    def answering(self, answer: Answer) -> Iterator[None]:
        """Whatever ends the work inside, `answer` keeps what was found and says whether that is all."""
        session = self.session
        with session:
            try:
                yield
            except KeyboardInterrupt:
                session.models.interrupt()
            session.finish()
        if resumed := sum(self._resumable.get(key, 0) for key in self._used):
            answer.run.notes.append(f"resumed with {count(resumed, 'saved reply', 'saved replies')}")
        answer.partial = answer.is_partial(had_errors=bool(self.errors))
        if not answer.partial:
            self._journal.clear()

    def without_reply(self) -> list[LeftOut]:
        return [LeftOut(name, "no reply", error) for name, error in self.errors.items()]

    def _key(self, planned: PlannedCase) -> str:
        case = planned.case
        # A captured prompt is only known once the code has run, so it cannot be a part of what a reply is found by.
        prompt = planned.capture.rewrites if planned.capture else case.fingerprint.prompt_hash
        return digest(canonical_json([case.name, prompt, msgspec.to_builtins(planned.source), self._round]))
