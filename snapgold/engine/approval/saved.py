"""The one owner of the results that wait in `.snapgold/`: which are kept, and which may be used again."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from snapgold.engine.approval.seen import NotTaken, as_seen, obstacle_to_taking
from snapgold.engine.options import RunOptions
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Trial
from snapgold.records import Templates
from snapgold.run import PYTEST_SUITE, CaseResult, Run
from snapgold.store.files import locked
from snapgold.store.goldens import GoldenStore
from snapgold.store.results import ResultStore, Saved
from snapgold.suites.project import Project


class Reuse(NamedTuple):
    """A case's trial, with whatever its saved result could give it."""

    trial: Trial
    saved: Saved | None = None
    # What kept that result from being taken, if anything did.
    obstacle: NotTaken | None = None


class SavedResults:
    """Each case has at most one: its last result with a reply. A reply was paid for, so it is kept until replaced."""

    def __init__(self, project: Project) -> None:
        self._state = project.state
        self._store, self._goldens = ResultStore(project), GoldenStore(project)

    # What may be used again.

    def for_resume(self, cases: Iterable[PlannedCase]) -> Iterator[Reuse]:
        """The replies of a run that was stopped or had errors. They are judged anew, so the golden may have changed."""
        for planned, saved in self._paired(cases):
            obstacle = obstacle_to_taking(planned, saved.result) if saved else None
            if saved and saved.resumable and (obstacle is None or obstacle.obstacle == "golden"):
                yield Reuse(Trial(planned, saved.result.replies), saved)
            else:
                yield Reuse(Trial(planned))

    def for_explaining(self, cases: Iterable[PlannedCase]) -> Iterator[tuple[PlannedCase, CaseResult]]:
        """The results that `check` last showed for today's requests, for `blame` to find the causes of."""
        for planned, saved in self._paired(cases):
            if saved and saved.command == "check" and not obstacle_to_taking(planned, saved.result):
                yield planned, saved.result

    def for_approval(self, cases: Iterable[PlannedCase], options: RunOptions) -> Iterator[Reuse]:
        paired = list(self._paired(cases))
        # With nothing to approve, `update` is meant for an edit since the check. Only running the code can show that.
        run_again = not (options.runs or any(saved and _was_shown_to_decide(saved.result) for _, saved in paired))
        for planned, saved in paired:
            may_be_outdated = run_again and planned.capture and not (saved and saved.resumable)
            if saved is None or may_be_outdated or not _is_offered(saved, options):
                yield Reuse(Trial(planned))
            elif obstacle := obstacle_to_taking(planned, saved.result):
                yield Reuse(Trial(planned), saved, obstacle)
            elif _has_no_verdict(saved.result) or options.fresh:
                yield Reuse(Trial(planned, saved.result.replies), saved)
            else:
                yield Reuse(as_seen(planned, saved.result, saved.tolerance_flag is not None), saved)

    def of_tests(self) -> list[Saved]:
        return list(self._store.read(PYTEST_SUITE).values())

    def of_all_cases(self) -> list[Saved]:
        return self._store.read_all()

    def still_stands(self, result: CaseResult) -> bool:
        """Whether the golden that it was judged against is still the stored one."""
        golden = self._goldens.read(result.suite, result.id)
        return result.golden_digest == (golden.digest if golden else "")

    def templates(self, suite: str, digest: str) -> Templates | None:
        return self._store.templates(digest) or self._goldens.templates(suite, digest)

    def add_templates(self, run: Run) -> None:
        """Gives the run both versions of each prompt that changed."""
        for suite, *versions in {(c.suite, c.golden_templates_digest, c.templates_digest) for c in run.cases}:
            for digest in versions if all(versions) and len(set(versions)) > 1 else ():
                if digest not in run.templates and (templates := self.templates(suite, digest)):
                    run.templates[digest] = templates

    def _paired(self, cases: Iterable[PlannedCase]) -> Iterator[tuple[PlannedCase, Saved | None]]:
        for suite, of_suite in groupby(cases, lambda planned: planned.case.suite):
            entries = self._store.read(suite)
            yield from ((planned, entries.get(planned.case.id)) for planned in of_suite)

    # What is kept.

    def keep_on_arrival(self, saved: Saved) -> None:
        """Safe from a crash at once, and cheap enough to do for every reply."""
        self._store.append(saved)

    def keep_from_test(self, saved: Saved, templates: dict[str, Templates]) -> None:
        # Under xdist, several processes write at once.
        with locked(self._state, "results"):
            self._store.keep_templates(templates)
            self._store.append(saved)

    def keep_after_check(self, results: Sequence[Saved], templates: dict[str, Templates], whole_suites: bool) -> None:
        """A case that got no reply keeps its earlier result. One that its suite no longer has is dropped."""
        for suite, group in groupby(results, lambda saved: saved.result.suite):
            of_suite = list(group)
            answered = [saved for saved in of_suite if saved.result.replies]
            if whole_suites and len(answered) == len(of_suite):
                self._store.replace(suite, answered)
            elif answered:
                self._store.merge(suite, answered)
        self._store.keep_templates(templates)

    def keep_after_update(
        self, run: Run, waiting: Sequence[Saved], approved: Collection[str], unchanged: Collection[str]
    ) -> None:
        """Keeps the replies that still wait for approval, and forgets those that the update is done with."""

        def is_done(saved: Saved) -> bool:
            return saved.result.name in approved or (saved.command == "update" and saved.result.name in unchanged)

        for suite in {result.suite for result in run.cases}:
            self._store.merge(suite, [saved for saved in waiting if saved.result.suite == suite], drop=is_done)
        self._store.keep_templates(run.templates)

    def keep_after_tests(self, gone: Collection[str]) -> None:
        """Forgets the results that passed, were recorded, or whose assertion is `gone`."""

        def is_settled(saved: Saved) -> bool:
            result = saved.result
            return result.id in gone or result.status in ("pass", "known") or not self.still_stands(result)

        self._store.merge(PYTEST_SUITE, drop=is_settled)

    def forget(self, results: Sequence[CaseResult]) -> list[Saved]:
        """Returns what was forgotten, for `put_back`."""
        names = {result.name for result in results}
        return [
            saved
            for suite in {result.suite for result in results}
            for saved in self._store.merge(suite, drop=lambda saved: saved.result.name in names)
        ]

    def put_back(self, forgotten: Sequence[Saved]) -> None:
        for suite in {saved.result.suite for saved in forgotten}:
            self._store.merge(suite, [saved for saved in forgotten if saved.result.suite == suite])


def _has_no_verdict(result: CaseResult) -> bool:
    """An outage may have ended a suspicion half way, so its replies are judged anew and never taken for a pass."""
    return result.status == "skipped" or (result.status == "error" and not _was_shown_to_decide(result))


def _was_shown_to_decide(result: CaseResult) -> bool:
    return result.needs_decision or result.is_unsettled


def _is_offered(saved: Saved, options: RunOptions) -> bool:
    if options.fresh:
        return options.resume and saved.resumable
    # An output that an update refused was shown so that --force can take it. Without that flag, try for a better one.
    return (
        saved.command == "check" or not saved.result.is_faulty or options.force or options.resume or bool(options.runs)
    )
