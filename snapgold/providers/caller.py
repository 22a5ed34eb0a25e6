"""Calls one provider with bounded retries, and tidies what comes back."""

import operator
import random
import threading
import time
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from snapgold import limits
from snapgold.errors import LimitError, ProviderError, SnapgoldError
from snapgold.providers.base import Call, Provider
from snapgold.providers.http import too_large
from snapgold.providers.throttle import Throttle
from snapgold.records import Reply
from snapgold.scoring.shape import check_nesting
from snapgold.scrubbing.known import remember
from snapgold.scrubbing.scrubber import scrub
from snapgold.text import map_strings, shorten, well_formed
from snapgold.wire.reasoning import answer_of, without_reasoning
from snapgold.wire.replies import held_to

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 8.0
# While other calls get through, being rate limited is queueing and not failing.
_MOST_FREE_ATTEMPTS = 20
# Cases in a row that used up their retries. By then it is an outage, and waiting for the rest helps nobody.
_OUTAGE = 20
# Is given each attempt to make, so that it can count what the attempt cost.
Meter = Callable[[Callable[[Call], Reply], Call], Reply]


class Stopped(Exception):
    """The call was not made, because the run or this provider has stopped."""


def tidy(reply: Reply) -> Reply:
    """Makes the reply safe to store. What a model said between its calls loses its reasoning."""
    output = reply.output
    if len(output.text) > limits.REPLY_BYTES:
        raise too_large()
    if output.steps:
        steps = tuple(replace(step, text=without_reasoning(step.text)) for step in output.steps)
        output = replace(output, steps=as_json_data(steps, "the steps"))
    for call in output.tool_calls:
        check_nesting(call.arguments)
    if output.tool_calls or not output.text.isascii():
        output = output.with_strings(well_formed)
    reply.output, reply.model = output, well_formed(reply.model)
    return reply


def as_json_data(value: Any, what: str) -> Any:
    """The user's tools may take and return any object, and only JSON data can be sent, redacted and stored."""

    def fallback(item: Any) -> Any:
        return item.model_dump(mode="json") if hasattr(item, "model_dump") else str(item)

    try:
        data = map_strings(msgspec.to_builtins(value, enc_hook=fallback, str_keys=True), well_formed)
        check_nesting(data)
        # JSON has no NaN, and the encoder writes null for it.
        return msgspec.json.decode(msgspec.json.encode(data))
    except (TypeError, ValueError, RecursionError, LimitError) as error:
        raise ProviderError(f"{what} cannot be stored as JSON: {shorten(str(error), 120)}") from None


class Caller:
    def __init__(self, provider: Provider, attempts: int, concurrency: int, stop: threading.Event) -> None:
        self.provider = provider
        # Why no more calls are made, once that is so.
        self.given_up = ""
        self._attempts = attempts
        self._throttle = Throttle(concurrency)
        self._stop = stop
        self._successes = self._failures_in_a_row = 0

    def reply(self, call: Call, meter: Meter = operator.call) -> Reply:
        try:
            if not self.provider.live:
                return tidy(meter(self.provider.reply, call))
            return self.finished(self._with_retries(call, meter), call.params)
        except SnapgoldError as error:
            raise ProviderError(str(error)) from None
        except ProviderError as error:
            raise self.explained(error, call.params) from None

    def finished(self, reply: Reply, params: dict[str, Any]) -> Reply:
        """A live reply, tidied. Reasoning is taken only from a model: from an application, its user would see it."""
        self._remember_credentials(params)
        if not self.provider.runs_code:
            reply = answer_of(held_to(self.provider.most_output_tokens(params), reply))
        return tidy(reply)

    def worded(self, error: ProviderError, params: dict[str, Any]) -> str:
        # Servers echo keys and headers, so the message is cut only after they are out of it.
        self._remember_credentials(params)
        message = scrub(error.message, *self.provider.header_values(params, secrets_only=False))
        return f"{shorten(message, 400)} {error.advice}".strip()

    def _remember_credentials(self, params: dict[str, Any]) -> None:
        remember(*self.provider.secrets, *self.provider.header_values(params, secrets_only=True))

    def explained(self, error: ProviderError, params: dict[str, Any]) -> ProviderError:
        message = self.worded(error, params)
        self._failures_in_a_row += error.retry
        if error.fatal or self._failures_in_a_row >= _OUTAGE:
            self.given_up = self.given_up or message
        return type(error)(message)

    def _with_retries(self, call: Call, meter: Meter) -> Reply:
        counted = free = 0
        while True:
            successes_before = self._successes
            try:
                return meter(self._attempt, call)
            except ProviderError as error:
                if not error.retry:
                    raise
                if error.retry_after and error.retry_after > limits.RETRY_AFTER_SECONDS:
                    wait = f"The server asks to wait {error.retry_after:,.0f} s. Try again later with --resume."
                    raise ProviderError(error.message, advice=wait, fatal=True) from None
                backoff = min(_LONGEST_WAIT, _FIRST_WAIT * 2**counted) * random.uniform(0.75, 1)
                if counted + 1 >= self._attempts and not (error.throttled and self._successes > successes_before):
                    raise
                if self._stop.wait(backoff if error.retry_after is None else error.retry_after):
                    raise
                if error.throttled and self._successes > successes_before and free < _MOST_FREE_ATTEMPTS:
                    free += 1
                elif (counted := counted + 1) >= self._attempts:
                    raise

    def _attempt(self, call: Call) -> Reply:
        entered = None if self.given_up else self._throttle.enter(self._stop)
        if entered is None:
            raise Stopped
        pushed_back, pause = False, 0.0
        try:
            reply = self.provider.reply(call)
        except ProviderError as error:
            pushed_back = error.throttled
            pause = error.retry_after if error.retry_after and error.retry_after <= limits.RETRY_AFTER_SECONDS else 0.0
            raise
        finally:
            self._throttle.leave(entered, pushed_back, pause)
        reply.latency = round(time.monotonic() - entered, 3)
        self._successes, self._failures_in_a_row = self._successes + 1, 0
        return reply
