"""Runs the user's code once, and makes a reply of what it returned and the model calls that it made."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from snapgold.capture import hooks
from snapgold.capture.exchange import Exchange
from snapgold.capture.prompt import request_of
from snapgold.capture.recorder import Recorder
from snapgold.capture.servers import configured_servers
from snapgold.capture.trajectory import Trajectory, in_stable_order
from snapgold.errors import ProviderError
from snapgold.providers.base import Call, Provider
from snapgold.records import Reply, Usage
from snapgold.scrubbing.scrubber import scrub
from snapgold.text import shorten, well_formed

if TYPE_CHECKING:
    from snapgold.capture.forwarder import Forwarder

# A thread that has handed over its result may need a moment to end.
_THREAD_GRACE_SECONDS = 0.5
_ONE_AT_A_TIME = "run with --concurrency 1, or use a ThreadPoolExecutor"


class Watcher:
    """One for a run. `alone` says that the run makes one call at a time."""

    def __init__(self, alone: bool) -> None:
        self._alone = alone
        self._forwarder: Forwarder | None = None
        self._opening = threading.Lock()

    def prepare(self, provider: Provider) -> None:
        """Raises `SnapgoldError` for what is wrong with the environment, before any code runs."""
        if provider.runs_program:
            self._open_forwarder()

    def reply(self, run: Callable[[Call], Reply], call: Call, recorder: Recorder, is_program: bool) -> Reply:
        """`run` runs the code."""
        deadline = time.monotonic() + call.timeout
        try:
            if is_program:
                with self._open_forwarder().serving(recorder, call.timeout) as variables:
                    returned = run(call._replace(environment=variables))
            else:
                with hooks.watching(recorder, self._alone):
                    returned = run(call)
            self._check_calls(recorder, is_program)
            return _captured_reply(returned, list(recorder.exchanges), call)
        except ProviderError:
            if recorder.refusal:
                # That is the cause, whatever error the code made of it.
                raise ProviderError(recorder.refusal) from None
            if time.monotonic() >= deadline:
                # A function that timed out runs on, and must not go on spending.
                recorder.refusal = "its case has timed out"
            raise

    def _check_calls(self, recorder: Recorder, is_program: bool) -> None:
        if recorder.refusal:
            raise ProviderError(recorder.refusal)
        if not recorder.exchanges:
            raise ProviderError("no model call was captured.", advice=self._why_none(is_program))
        for thread in list(recorder.threads):
            thread.join(_THREAD_GRACE_SECONDS)
            if thread.is_alive():
                raise ProviderError(
                    f"the thread `{thread.name}` called a model and outlives its case, so it may serve other cases "
                    f"too. To keep them apart, {_ONE_AT_A_TIME}."
                )

    def _why_none(self, is_program: bool) -> str:
        if not is_program:
            shared = "" if self._alone else f" If a thread that cases share makes the calls, {_ONE_AT_A_TIME}."
            return (
                "The code may have answered from a cache, called from another process, or used a library or an API "
                f"that is not watched (see docs/capture.md).{shared}"
            )
        if variables := list(self._open_forwarder().servers):
            return (
                f"The program must take its base URL from {' or '.join(variables)}, and not from its code or a file. "
                "For another vendor, set its base URL variable (see docs/capture.md)."
            )
        return (
            "The environment names no model server. Set the key or the base URL that the program's client reads, "
            "such as ANTHROPIC_API_KEY or OPENAI_BASE_URL."
        )

    def _open_forwarder(self) -> "Forwarder":
        from snapgold.capture.forwarder import Forwarder

        with self._opening:
            self._forwarder = self._forwarder or Forwarder(configured_servers(os.environ), os.environ)
            return self._forwarder

    def close(self) -> None:
        if self._forwarder:
            self._forwarder.close()
            self._forwarder = None


def _captured_reply(returned: Reply, made: Sequence[Exchange], call: Call) -> Reply:
    # A call that went wrong and was made again, perhaps with another model or limit, is left out.
    exchanges = in_stable_order(each for at, each in enumerate(made) if not _was_made_good(each, made[at + 1 :]))
    for exchange in exchanges:
        # Code often turns an outage into a polite sentence or a default, which must be neither drift nor a golden.
        if isinstance(failure := exchange.outcome, ProviderError):
            raise ProviderError(f"{_named(exchange, made)} failed: {failure.message}")
    trajectory = Trajectory(exchanges, has_history=call.turn > 0)
    output, prompts, answer = trajectory.told(returned.output)
    cut = next((each for each in exchanges if each.cut_off and not trajectory.is_continued(each)), None)
    cut_off = "" if cut is None else cut.cut_off if len(made) == 1 else f"in {_named(cut, made)}, {cut.cut_off}"
    usages = [each.reply.usage for each in made if each.reply and each.reply.usage]
    first = request_of(exchanges[0].sent)
    if any(turn.tool_calls for turn in first.messages):
        first = first.with_strings(well_formed)
    is_plain = len(prompts) == 1 and prompts[0].request == first and not prompts[0].given
    main = answer or exchanges[0]
    return replace(
        returned,
        output=output,
        model=(main.reply and main.reply.model) or main.model,
        cut_off=returned.cut_off or cut_off,
        usage=Usage.total(usages) if usages else None,
        request=first,
        prompts=() if is_plain else prompts,
    )


def _was_made_good(exchange: Exchange, later: Sequence[Exchange]) -> bool:
    if exchange.reply and not exchange.cut_off:
        return False
    after_it = (each for each in later if each.began >= (exchange.answered or exchange.began))
    return any(each.reply and each.sent.request == exchange.sent.request for each in after_it)


def _named(exchange: Exchange, made: Sequence[Exchange]) -> str:
    request = exchange.sent.request
    if all(each.sent.request == request for each in made):
        return "the code's model call"
    opening = request.system or next((each.content for each in request.messages), "")
    return f'the code\'s model call "{shorten(scrub(opening), 50)}"'
