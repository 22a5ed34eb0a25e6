"""Draws outputs for many cases at once. Each is checked, redacted and saved as it arrives."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from snapgold.engine.calls.models import CaseServices, Models
from snapgold.engine.judging.assess import assess
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import STOPPED, Draw, End, Trial
from snapgold.errors import OutOfReplies, ProviderError, SnapgoldError
from snapgold.providers.caller import Stopped
from snapgold.records import Reply

# After Ctrl-C, calls under way get this long to arrive. They are paid for either way.
_GRACE_SECONDS = 5.0

# Keeps all the replies that a case has so far.
SaveReplies = Callable[[PlannedCase, Sequence[Reply]], None]


class Progress(Protocol):
    def update(self, done: int, total: int) -> None: ...

    def say(self, message: str) -> None: ...


class Quiet:
    def update(self, done: int, total: int) -> None:
        pass

    def say(self, message: str) -> None:
        pass


class _Order:
    """The draws that one trial wants in this round, by their index, and what has come of each."""

    __slots__ = ("arrived", "end", "indexes", "trial")

    def __init__(self, trial: Trial, more: int) -> None:
        self.trial = trial
        self.indexes = range(len(trial.draws), len(trial.draws) + more)
        self.arrived: dict[int, Draw] = {}
        self.end: End | None = None

    def take(self, index: int, outcome: Draw | End) -> None:
        if isinstance(outcome, Draw):
            self.arrived[index] = outcome
        elif self.end is None or outcome.kind == "error":
            self.end = outcome

    def filled(self) -> Trial:
        # In the order asked for and not of arrival: short replies come first, which would bias calibration.
        draws = [*filter(None, map(self.arrived.get, self.indexes))]
        return self.trial.plus(draws, self.end or (STOPPED if len(draws) < len(self.indexes) else None))


class Drawer:
    def __init__(self, models: Models, progress: Progress, save: SaveReplies) -> None:
        self.models = models
        self.progress = progress
        self.save = save
        self._done = self._total = 0
        self._lock = threading.Lock()
        # While the price table loads, calls go on without it, and their replies are priced afterwards.
        self._prices_are_loading = False
        self._unpriced: deque[tuple[str, Reply]] = deque()

    def draw(self, wanted: Sequence[tuple[Trial, int]]) -> list[Trial]:
        """Each trial with that many more draws, or with an end that says why it has fewer."""
        orders = [_Order(trial, more) for trial, more in wanted]
        try:
            if slow := deque(self._fill_what_is_instant(orders)):
                self._draw_in_threads(slow)
        except KeyboardInterrupt:
            self.models.interrupt()
        self._add_prices()
        with self._lock:
            return [order.filled() for order in orders]

    def _add_prices(self) -> None:
        while self._unpriced:
            self.models.add_price(*self._unpriced.popleft())

    def _fill_what_is_instant(self, orders: Sequence[_Order]) -> Iterator[tuple[_Order, int]]:
        """Yields the draws that are left, as they wait for a model or for the user's code."""
        for order in orders:
            for index in order.indexes:
                if order.end:
                    break
                if self.models.may_use_threads and self._is_slow(order.trial, index):
                    yield order, index
                else:
                    order.take(index, self._draw_one(order.trial, index))

    def _is_slow(self, trial: Trial, index: int) -> bool:
        for contract in trial.planned.case.contracts:
            if contract.check.needs in ("model", "code"):
                return True
        needs_call = index >= len(trial.in_hand) and trial.then is None
        return needs_call and self.models.caller(trial.planned.case.setup.source.provider).provider.live

    def _draw_one(self, trial: Trial, index: int) -> Draw | End:
        planned, case, models = trial.planned, trial.planned.case, self.models
        price_later = False
        try:
            if index < len(trial.in_hand):
                reply = trial.in_hand[index]
            elif models.stop.is_set():
                return STOPPED
            elif trial.then:
                return trial.then
            else:
                price_later = self._prices_are_loading and models.price_can_wait(planned)
                reply = models.answer(planned, index, priced=not price_later)
            draw = assess(planned, reply, CaseServices(models, case, index))
            if price_later:
                self._unpriced.append((planned.case.setup.source.provider, draw.reply))
            return draw
        except Stopped:
            return STOPPED
        except OutOfReplies as error:
            return End("ran out", str(error))
        except (ProviderError, SnapgoldError) as error:
            return End("error", str(error))

    def _draw_and_save(self, order: _Order, index: int) -> None:
        trial, in_error = order.trial, order.end and order.end.kind == "error"
        outcome = None if in_error else self._draw_one(trial, index)
        with self._lock:
            self._done += 1
            if outcome:
                order.take(index, outcome)
            if isinstance(outcome, Draw) and len((filled := order.filled()).draws) > len(trial.in_hand):
                self.save(filled.planned, [draw.reply for draw in filled.draws])

    def _draw_in_threads(self, jobs: deque[tuple[_Order, int]]) -> None:
        self._total += len(jobs)
        crashes: list[BaseException] = []
        finished = threading.Semaphore(0)

        def work() -> None:
            try:
                while job := _next(jobs):
                    self._draw_and_save(*job)
            except BaseException as error:
                crashes.append(error)
                self.models.halt("it hit an error")
            finally:
                finished.release()

        running = min(len(jobs), self.models.concurrency)
        self._prices_are_loading = True
        # Daemons, so that a call which hangs cannot keep the process alive.
        for _ in range(running):
            threading.Thread(target=work, daemon=True).start()
        try:
            self.models.load_prices()
            self._prices_are_loading = False
            while running:
                self._add_prices()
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


def _next(jobs: deque[tuple[_Order, int]]) -> tuple[_Order, int] | None:
    try:
        return jobs.popleft()
    except IndexError:
        return None
