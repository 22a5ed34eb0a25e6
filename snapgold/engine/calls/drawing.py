"""Draws outputs for many cases at once, and saves each as it arrives."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Protocol

from snapgold.engine.calls.models import CaseServices, Models, call_for
from snapgold.engine.judging.assess import assess
from snapgold.engine.trial import Draw, Trial
from snapgold.errors import OutOfReplies, ProviderError, SnapgoldError
from snapgold.providers.caller import Stopped
from snapgold.records import Reply

# After Ctrl-C, calls under way get this long to arrive. They are paid for either way.
_GRACE_SECONDS = 5.0


class Progress(Protocol):
    def update(self, done: int, total: int) -> None: ...

    def say(self, message: str) -> None: ...


class Quiet:
    def update(self, done: int, total: int) -> None:
        pass

    def say(self, message: str) -> None:
        pass


class Drawer:
    def __init__(self, models: Models, progress: Progress, save: Callable[[Trial, list[Reply]], None]) -> None:
        self.models = models
        self.progress = progress
        self._save = save
        self._done = self._total = 0
        self._lock = threading.Lock()

    def draw(self, wanted: Iterable[tuple[Trial, int]], optional: bool = False) -> None:
        """Brings each trial's attempt up to its number of draws. An `optional` draw may find a recording at its end."""
        jobs: deque[tuple[Trial, int]] = deque()
        arrived: dict[Trial, dict[int, Draw]] = {}
        try:
            for trial, total in wanted:
                for index in range(len(trial.draws), trial.set_aside + total):
                    if trial.exhausted or trial.error:
                        break
                    if self._is_instant(trial, index):
                        if draw := self._draw_one(trial, index, optional):
                            trial.draws.append(draw)
                    else:
                        jobs.append((trial, index))
                        arrived.setdefault(trial, {})
            if jobs:
                self._draw_in_threads(jobs, arrived, optional)
        except KeyboardInterrupt:
            self.models.interrupt()
        with self._lock:
            # In the order asked for and not of arrival: short replies come first, which would bias calibration.
            for trial, draws in arrived.items():
                trial.draws += [draws[index] for index in sorted(draws)]
            arrived.clear()

    def _is_instant(self, trial: Trial, index: int) -> bool:
        if any(contract.check.needs in ("model", "code") for contract in trial.case.contracts):
            return False
        return (
            index < len(trial.carried)
            or trial.only_carried
            or not self.models.caller(trial.source.provider).provider.live
        )

    def _draw_one(self, trial: Trial, index: int, optional: bool) -> Draw | None:
        case, models = trial.case, self.models
        try:
            if index < len(trial.carried):
                reply = trial.carried[index]
            elif models.stop.is_set():
                raise Stopped
            elif trial.only_carried:
                raise ProviderError(trial.missing) if trial.missing else OutOfReplies("no more outputs were drawn")
            else:
                reply = models.reply(trial.source.provider, call_for(case, index))
            return assess(case, reply, CaseServices(models, case, index), models.redactor(case.setup), trial.screening)
        except Stopped:
            trial.exhausted, trial.skipped = True, "the run stopped early"
        except OutOfReplies as error:
            trial.exhausted, trial.error = True, trial.error if optional else str(error)
        except (ProviderError, SnapgoldError) as error:
            trial.error = str(error)
        return None

    def _draw_in_threads(
        self, jobs: deque[tuple[Trial, int]], arrived: dict[Trial, dict[int, Draw]], optional: bool
    ) -> None:
        self._total += len(jobs)
        crashes: list[BaseException] = []
        finished = threading.Semaphore(0)

        def work() -> None:
            try:
                while job := _next(jobs):
                    trial, index = job
                    draw = None if trial.error else self._draw_one(trial, index, optional)
                    with self._lock:
                        self._done += 1
                        if draw and (draws := arrived.get(trial)) is not None:
                            draws[index] = draw
                            self._save(
                                trial, [each.reply for each in (*trial.draws, *map(draws.get, sorted(draws))) if each]
                            )
            except BaseException as error:
                crashes.append(error)
                self.models.halt("it hit an error")
            finally:
                finished.release()

        running = min(len(jobs), self.models.concurrency)
        # Daemons, so that a call which hangs cannot keep the process alive.
        for _ in range(running):
            threading.Thread(target=work, daemon=True).start()
        try:
            self.models.load_prices()
            while running:
                self.progress.update(self._done, self._total)
                running -= finished.acquire(timeout=0.1)
        except KeyboardInterrupt:
            self.models.interrupt()
            self.progress.say("Stopping. Waiting a moment for the replies under way; press Ctrl-C again to quit now.")
            deadline = time.monotonic() + _GRACE_SECONDS
            with suppress(KeyboardInterrupt):
                while running and time.monotonic() < deadline:
                    running -= finished.acquire(timeout=0.1)
        if crashes:
            raise crashes[0]


def _next(jobs: deque[tuple[Trial, int]]) -> tuple[Trial, int] | None:
    try:
        return jobs.popleft()
    except IndexError:
        return None
