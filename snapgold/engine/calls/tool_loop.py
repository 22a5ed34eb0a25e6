"""Goes on with a model until its final answer: answers its calls from `tool_results`, and resumes a paused turn."""

import time
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from snapgold import user_code
from snapgold.errors import ProviderError, nearest
from snapgold.providers.base import Call
from snapgold.providers.caller import as_json_data
from snapgold.records import Message, Output, Reply, Step, ToolCall, Usage, VerbatimTurn
from snapgold.suites.tool_results import ToolResults
from snapgold.text import count, shorten, to_json


class ToolLoop:
    """One run of the model on one case.

    `ask` makes one model call, so each turn is budgeted and retried on its own, and a retry never runs a tool twice.
    """

    def __init__(
        self,
        call: Call,
        tools: ToolResults,
        functions: Mapping[str, Callable[..., Any]],
        ask: Callable[[Call], Reply],
        paused: Reply | None = None,
    ) -> None:
        """`paused` is the reply to the first call, if that has been made."""
        self._paused = paused
        self._call = call
        self._tools = tools
        self._functions = functions
        self._ask = ask
        self._messages = list(call.request.messages)
        self._turns: list[Reply] = []
        self._steps: list[Step] = []
        # Spent in the model and in the tools. Waiting for a free slot or for a retry is no fault of the case.
        self._seconds = 0.0

    def run(self) -> Reply:
        """A loop that cannot go on gives a reply that is cut off, which fails and cannot be approved."""
        while True:
            turn = self._next_turn()
            if turn.paused and turn.verbatim and len(self._turns) < self._tools.max_steps:
                self._steps += [*turn.output.steps, *([Step(turn.output.text)] if turn.output.text.strip() else ())]
                self._messages.append(Message("assistant", verbatim=turn.verbatim))
                continue
            if turn.cut_off or not (turn.output.tool_calls and self._tools.by_name):
                return self._whole_reply(turn.cut_off)
            if obstacle := self._obstacle(turn.output.tool_calls):
                return self._whole_reply(obstacle)
            answered = tuple(replace(call, result=self._result_of(call)) for call in turn.output.tool_calls)
            self._steps += [*turn.output.steps, Step(turn.output.text, answered)]
            self._messages += messages_of(self._steps[-1], turn.verbatim)

    def _next_turn(self) -> Reply:
        request = replace(self._call.request, messages=tuple(self._messages))
        call = self._call._replace(request=request, keep_turn=True, timeout=self._seconds_left())
        try:
            turn = (not self._turns and self._paused) or self._ask(call)
        except ProviderError as error:
            if not self._turns:
                raise
            raise ProviderError(f"in turn {len(self._turns) + 1} of the tool loop: {error}") from None
        self._turns.append(turn)
        self._seconds += turn.latency or 0.0
        return turn

    def _seconds_left(self) -> float:
        left = round(self._call.timeout - self._seconds, 3)
        if left <= 0:
            raise self._out_of_time(f"after {count(len(self._turns), 'turn')}")
        return left

    def _out_of_time(self, when: str) -> ProviderError:
        return ProviderError(f"the tool loop used up its {self._call.timeout:g} s {when}. Raise `timeout`.")

    def _obstacle(self, calls: tuple[ToolCall, ...]) -> str:
        """Why these calls cannot be answered. It is found out before any of them is run."""
        for call in calls:
            name = shorten(call.name)
            if call.name not in self._tools.by_name:
                like = nearest(call.name, self._tools.by_name)
                advice = f"It has one for `{like}`" if like else "Add one, if the call is right"
                return f"the model called `{name}`, and `tool_results` has no result for it. {advice}"
            if call.name in self._functions and not isinstance(call.arguments, dict):
                return f"the model called `{name}` with arguments that are not a JSON object"
        if len(self._turns) >= self._tools.max_steps:
            turns = count(len(self._turns), "turn")
            return f"the model was still calling tools after {turns}. If it needs more, raise `max_steps`"
        return ""

    def _result_of(self, call: ToolCall) -> Any:
        if call.name not in self._functions:
            return self._tools.by_name[call.name]
        started = time.monotonic()
        # A copy, since a function that changed its arguments would change what the model is recorded to have said.
        outcome = user_code.call_within(self._seconds_left(), self._functions[call.name], deepcopy(call.arguments))
        self._seconds += time.monotonic() - started
        if not outcome.done():
            raise self._out_of_time(f"in the tool `{call.name}`")
        if error := outcome.exception():
            raise ProviderError(f"the tool `{call.name}` raised {type(error).__name__}: {error}")
        return as_json_data(outcome.result(), f"the result of `{call.name}`")

    def _whole_reply(self, cut_off: str) -> Reply:
        last = self._turns[-1].output
        output = replace(last, steps=(*self._steps, *last.steps))
        return replace(as_one_reply(self._turns, output), cut_off=cut_off, latency=round(self._seconds, 3))


def as_one_reply(replies: Sequence[Reply], output: Output) -> Reply:
    """The last of several calls, with the tokens, time and cost of all."""
    usages = [reply.usage for reply in replies if reply.usage]
    costs = [reply.cost for reply in replies if reply.cost is not None]
    return replace(
        replies[-1],
        output=output,
        usage=Usage.total(usages) if usages else None,
        latency=round(sum(reply.latency or 0.0 for reply in replies), 3),
        cost=sum(costs) if len(costs) == len(replies) else None,
        redacted=any(reply.redacted for reply in replies),
        verbatim=None,
    )


def messages_of(step: Step, verbatim: VerbatimTurn | None = None) -> list[Message]:
    """A step whose calls have their results, as the model is told of it."""
    asked = tuple(ToolCall(call.name, call.arguments) for call in step.tool_calls)
    results = (Message("tool", _as_text(call.result)) for call in step.tool_calls)
    return [Message("assistant", step.text, asked, verbatim=verbatim), *results]


def _as_text(result: Any) -> str:
    return result if isinstance(result, str) else to_json(result)
