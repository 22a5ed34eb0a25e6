"""Turns captured calls into the steps of a reply."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from snapgold.capture.exchange import Exchange
from snapgold.records import Message, Output, Step, ToolCall


def in_stable_order(exchanges: Iterable[Exchange]) -> list[Exchange]:
    """As they were made. Calls that were all waiting at once go by their content, since their order is chance."""
    waves: list[list[Exchange]] = []
    for exchange in exchanges:
        if waves and all(other.answered and other.answered > exchange.began for other in waves[-1]):
            waves[-1].append(exchange)
        else:
            waves.append([exchange])
    # By length first, which a changing id or date in a prompt leaves alone.
    return [each for wave in waves for each in sorted(wave, key=lambda each: (len(each.content), each.content))]


def with_steps(returned: Output, exchanges: Sequence[Exchange]) -> Output:
    """What the code returned, with the model turns that led to it."""
    steps = [
        Step(reply.output.text, _with_results(reply.output.tool_calls, exchanges[at + 1 :]))
        for at, exchange in enumerate(exchanges)
        if (reply := exchange.reply)
    ]
    # The last turn is the answer and no step, unless it asks for tools that the output does not show.
    if steps and (not steps[-1].tool_calls or _are_same(steps[-1].tool_calls, returned.tool_calls)):
        steps.pop()
    return replace(returned, steps=tuple(steps))


def _with_results(calls: tuple[ToolCall, ...], later: Sequence[Exchange]) -> tuple[ToolCall, ...]:
    """A tool runs in the user's code, out of sight. Its result shows when a later request hands it to the model."""
    for exchange in later if calls else ():
        asked, results = _last_round(exchange.sent.request.messages)
        # Where the server keeps the conversation, a request has the results without the calls.
        if len(results) == len(calls) and (not asked or _are_same(asked, calls)):
            return tuple(replace(call, result=result) for call, result in zip(calls, results, strict=True))
    return calls


def _last_round(messages: Sequence[Message]) -> tuple[tuple[ToolCall, ...], list[str]]:
    """The calls of the model's last turn in a conversation, and the results that follow them."""
    since = list(takewhile(lambda message: message.role != "assistant", reversed(messages)))
    asked = messages[-len(since) - 1].tool_calls if len(since) < len(messages) else ()
    return asked, [message.content for message in reversed(since) if message.role == "tool"]


def _are_same(first: Sequence[ToolCall], second: Sequence[ToolCall]) -> bool:
    return [(call.name, call.arguments) for call in first] == [(call.name, call.arguments) for call in second]
