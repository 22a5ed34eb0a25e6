"""`--batch`: one round of outputs through a vendor's batch API."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from snapgold.engine.calls.drawing import Drawer
from snapgold.engine.calls.models import CaseServices, call_for
from snapgold.engine.judging.assess import assess
from snapgold.engine.trial import NO_MORE, End, Trial
from snapgold.errors import LimitError, ProviderError
from snapgold.providers.batches import Batches, batches_of
from snapgold.providers.headers import extra_headers
from snapgold.providers.prices import BATCH_DISCOUNT
from snapgold.records import Reply
from snapgold.store.batches import BatchStore, Ticket
from snapgold.text import canonical_json, count, sha256

_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.5, 60.0
_MOST_FAILED_POLLS = 10
# What wraps each body in the request or the uploaded file.
_ENVELOPE_BYTES = 200
_CLOCK_SKEW_SECONDS = 120
# The vendors keep results for about this long.
_TICKET_SECONDS = 29 * 86_400


class _Job(NamedTuple):
    trial: Trial
    body: dict[str, Any]
    worst_cost: float


def draw_by_batch(drawer: Drawer, trials: Mapping[Trial, int]) -> list[Trial]:
    """Each trial with that many replies in hand, and no calls to follow."""
    models = drawer.models
    groups: dict[tuple[str, str], dict[Trial, int]] = defaultdict(dict)
    for trial, outputs in trials.items():
        groups[_group_of(trial)][trial] = outputs
    rounds = {group: _Round(drawer, of_group) for group, of_group in groups.items()}
    budget = models.ledger.budget
    try:
        if budget is not None and (worst := sum(each.worst_cost for each in rounds.values())) > budget:
            models.halt(f"the batch could cost ${worst:.4f}, which is past the budget of ${budget:g}")
        else:
            for step in (_Round.send, _Round.collect):
                for each in rounds.values():
                    each.guarded(step)
    except KeyboardInterrupt:
        models.interrupt()
    return [rounds[_group_of(trial)].with_replies(trial) for trial in trials]


def _group_of(trial: Trial) -> tuple[str, str]:
    """Headers go with a whole batch, so cases with other headers need a batch of their own."""
    return trial.planned.case.setup.source.provider, canonical_json(
        extra_headers(trial.planned.case.setup.source.params)
    )


def split(sizes: dict[str, int], most_requests: int, most_bytes: int) -> Iterator[list[str]]:
    part: list[str] = []
    total = 0
    for name, size in sizes.items():
        if part and (len(part) == most_requests or total + size > most_bytes):
            yield part
            part, total = [], 0
        part.append(name)
        total += size
    if part:
        yield part


class _Round:
    """The batches of cases that share a provider and headers."""

    def __init__(self, drawer: Drawer, trials: Mapping[Trial, int]) -> None:
        first = next(iter(trials)).planned
        spec, params = first.case.setup.source.provider, first.case.setup.source.params
        self._drawer, self._spec, self._params = drawer, spec, params
        self._replies = {trial: list(trial.in_hand) for trial in trials}
        # Why a case is short of replies.
        self._errors: dict[Trial, str] = {}
        self._caller = drawer.models.caller(spec)
        self._api: Batches = batches_of(self._caller.provider, spec, extra_headers(params))
        self._store = BatchStore(drawer.models.project)
        self._jobs = dict(job for trial, outputs in trials.items() for job in self._jobs_of(trial, outputs))
        self._tickets = [ticket for ticket in self._store.tickets() if self._is_ours(ticket)]

    def with_replies(self, trial: Trial) -> Trial:
        then = End("error", self._errors[trial]) if trial in self._errors else NO_MORE
        return structs.replace(trial, in_hand=tuple(self._replies[trial]), then=then)

    def _jobs_of(self, trial: Trial, outputs: int) -> Iterator[tuple[str, _Job]]:
        models, call = self._drawer.models, call_for(trial.planned.case)
        body = self._api.body(call)
        worst = models.worst_cost(self._spec, call) * BATCH_DISCOUNT if models.ledger.budget is not None else 0.0
        for index in range(len(trial.in_hand), outputs):
            # The id covers the request, so a result can only ever answer the request that it was made for.
            yield sha256(canonical_json([trial.planned.case.name, index, body]))[:48], _Job(trial, body, worst)

    def _is_ours(self, ticket: Ticket) -> bool:
        if ticket.sent < time.time() - _TICKET_SECONDS:
            self._store.remove(ticket)
            return False
        return ticket.provider == self._spec and not self._jobs.keys().isdisjoint(ticket.custom_ids)

    def _unsent(self) -> dict[str, _Job]:
        sent = {name for ticket in self._tickets for name in ticket.custom_ids}
        return {name: job for name, job in self._jobs.items() if name not in sent}

    @property
    def worst_cost(self) -> float:
        return sum(job.worst_cost for job in self._unsent().values())

    def guarded(self, step: Callable[["_Round"], None]) -> None:
        """A failure becomes the error of the cases that are still waiting."""
        try:
            step(self)
        except (ProviderError, KeyError, TypeError, AttributeError, ValueError) as error:
            known = error if isinstance(error, ProviderError) else ProviderError(f"unreadable answer: {error!r}")
            message = f"the batch API failed: {self._caller.explained(known, self._params)}"
            for job in self._jobs.values():
                self._errors.setdefault(job.trial, message)

    def send(self) -> None:
        for ticket in [ticket for ticket in self._tickets if not ticket.batch_id]:
            found = self._api.find(ticket.tag, len(ticket.custom_ids), ticket.sent - _CLOCK_SKEW_SECONDS)
            taken = {other.batch_id for other in self._store.tickets()}
            ticket.batch_id = next((batch_id for batch_id in found if batch_id not in taken), "")
            if ticket.batch_id:
                self._store.save(ticket)
            else:
                self._tickets.remove(ticket)
                self._store.remove(ticket)
        for ticket in self._tickets:
            self._drawer.progress.say(f"Attached to batch {ticket.batch_id}.")

        sizes = {name: len(json.dumps(job.body)) + _ENVELOPE_BYTES for name, job in self._unsent().items()}
        for names in split(sizes, self._api.most_requests, self._api.most_bytes):
            ticket = Ticket(os.urandom(8).hex(), self._spec, names, time.time())
            self._store.save(ticket)
            # Never retried: a second attempt could make, and charge for, a second batch.
            ticket.batch_id = self._api.create({name: self._jobs[name].body for name in names}, ticket.tag)
            self._store.save(ticket)
            self._tickets.append(ticket)
            self._drawer.progress.say(
                f"Sent batch {ticket.batch_id} with {count(len(names), 'request')}. Most end within an hour; "
                "it is safe to stop and come back with --resume."
            )

    def collect(self) -> None:
        for ticket in [ticket for ticket in self._tickets if ticket.batch_id]:
            try:
                self._wait_for(ticket)
                outcomes = dict(self._api.outcomes(ticket.batch_id))
            except ProviderError as error:
                if error.gone:
                    self._store.remove(ticket)
                raise
            # In the order asked for, however they came.
            answered = [self._take(name, outcomes.get(name)) for name in ticket.custom_ids if name in self._jobs]
            for trial in dict.fromkeys(answered):
                self._drawer.save(trial.planned, self._replies[trial])
            if len(answered) == len(ticket.custom_ids):
                self._store.remove(ticket)
            else:
                # The rest belongs to cases outside this selection, and can be collected later.
                ticket.custom_ids = [name for name in ticket.custom_ids if name not in self._jobs]
                self._store.save(ticket)

    def _wait_for(self, ticket: Ticket) -> None:
        pause, failures = _FIRST_POLL_SECONDS, 0
        while True:
            try:
                if self._api.has_ended(ticket.batch_id):
                    return
                failures = 0
            except ProviderError as error:
                failures += 1
                if not error.retry or failures == _MOST_FAILED_POLLS:
                    raise
            time.sleep(pause)
            pause = min(_LONGEST_POLL_SECONDS, pause * 1.5)

    def _take(self, name: str, outcome: Reply | ProviderError | None) -> Trial:
        trial, models = self._jobs[name].trial, self._drawer.models
        try:
            if not isinstance(outcome, Reply):
                raise outcome or ProviderError("the batch ended without a result for it")
            reply = self._caller.finished(outcome, self._params)
            if (
                reply.usage
                and reply.cost is None
                and (cost := models.cost(self._spec, reply.usage, reply.model)) is not None
            ):
                reply.cost = cost * BATCH_DISCOUNT
            models.ledger.record(reply)
            # Assessed now, because only a redacted reply may be saved.
            case, replies = trial.planned.case, self._replies[trial]
            services = CaseServices(models, case, len(replies))
            replies.append(assess(trial.planned, reply, services).reply)
        except (ProviderError, LimitError) as error:
            known = error if isinstance(error, ProviderError) else ProviderError(str(error))
            models.ledger.record_failure(known, None)
            self._errors[trial] = self._caller.worded(known, self._params)
        return trial
