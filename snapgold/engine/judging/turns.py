"""Which replies of a conversation a check looks at."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from snapgold.checks import calls, text, tools
from snapgold.checks.base import CheckError
from snapgold.checks.registry import Contract
from snapgold.records import Message, Output, Reply, Request
from snapgold.text import count

_OF_THE_WHOLE = (tools.ToolCalled, calls.MaxCost, calls.MaxLatency)


class CheckedTurn(NamedTuple):
    # How a finding names it. Empty where there is only one.
    name: str
    reply: Reply
    request: Request
    stored: tuple[Output, ...]


def turns_to_test(
    contract: Contract, reply: Reply, request: Request, stored: tuple[Output, ...]
) -> Iterator[CheckedTurn]:
    """What is required is looked for in the last reply. What is forbidden may be in none."""
    outputs = reply.output.replies
    if isinstance(contract.turn, int) and contract.turn > len(outputs):
        raise CheckError(f"it is for turn {contract.turn}, and there is only {count(len(outputs), 'turn')}")
    if len(outputs) == 1 or (contract.turn is None and isinstance(contract.check, _OF_THE_WHOLE)):
        yield CheckedTurn("", reply, request, stored)
        return
    wanted = contract.turn or ("all" if _is_for_every_reply(contract) else len(outputs))
    messages = request.messages
    for at, (output, following) in enumerate(zip(outputs, (*request.turns, ""), strict=False)):
        if wanted in ("all", at + 1):
            before = tuple(sample.replies[at] for sample in stored if at < len(sample.replies))
            so_far = replace(request, messages=messages, turns=())
            yield CheckedTurn(f"in turn {at + 1}, ", replace(reply, output=output), so_far, before)
        messages += (Message("assistant", output.text), Message("user", following))


def _is_for_every_reply(contract: Contract) -> bool:
    forbids = contract.negated != isinstance(contract.check, text.NotContains | text.NotRegex)
    return forbids or contract.check.compares_with_golden or contract.label == "output_schema"
