"""`turns`: sends each turn of a case after the reply to the one before."""

import os
from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from snapgold.capture.stages.known import sole_prompt
from snapgold.engine.calls.tool_loop import as_one_reply, messages_of
from snapgold.errors import ProviderError
from snapgold.providers.base import Call
from snapgold.records import Message, Output, Reply
from snapgold.text import shorten


def converse(first: Call, ask: Callable[[Call], Reply], tools: Collection[str]) -> Reply:
    """`tools` are those that snapgold answers. A reply that cannot be followed ends the conversation early."""
    call = first._replace(request=replace(first.request, turns=()), keep_turn=True, conversation=os.urandom(8).hex())
    replies = [_reply(call, ask)]
    for text, given in zip(first.request.turns, first.vars["turns"][1:], strict=True):
        last = replies[-1]
        if last.output.tool_calls and not last.cut_off:
            name = shorten(last.output.tool_calls[0].name)
            last.cut_off = f"the model called `{name}`, and the next turn needs its result. Add it to `tool_results`"
        if last.cut_off or not last.output.text.strip():
            break
        messages = (*call.request.messages, *_as_history(last, tools), Message("user", text))
        request = replace(call.request, messages=messages)
        call = call._replace(request=request, vars={**call.vars, "input": given}, turn=call.turn + 1)
        replies.append(_reply(call, ask))
    prompts = (
        replace(prompt, turn=turn)
        for turn, reply in enumerate(replies)
        if reply.request
        for prompt in reply.prompts or (sole_prompt(reply),)
    )
    whole = as_one_reply(replies, Output.of_replies([reply.output for reply in replies]))
    cut_off = whole.cut_off and f"in turn {len(replies)}, {whole.cut_off}"
    return replace(whole, cut_off=cut_off, request=replies[0].request, prompts=tuple(prompts))


def _reply(call: Call, ask: Callable[[Call], Reply]) -> Reply:
    try:
        return ask(call)
    except ProviderError as error:
        raise ProviderError(f"in turn {call.turn + 1}: {error}") from None


def _as_history(reply: Reply, tools: Collection[str]) -> Iterator[Message]:
    for step in reply.output.steps:
        if step.tool_calls and all(call.name in tools for call in step.tool_calls):
            yield from messages_of(step)
    yield Message("assistant", reply.output.text, verbatim=reply.verbatim)
