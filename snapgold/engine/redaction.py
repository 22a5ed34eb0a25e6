"""Takes keys, and the text that a suite's `redact` rules match, out of whatever is stored or shown."""

from collections.abc import Callable, Collection, Sequence

import msgspec

from snapgold.records import Message, Request
from snapgold.scoring.normalise import Mask
from snapgold.scoring.patterns import pattern
from snapgold.suites.setup import REDACTED

Redact = Callable[[str], str]


def redactor(rules: Sequence[Mask], keys: Collection[str] = ()) -> Redact | None:
    """None where there is nothing to take out. A reply may be redacted twice, so stand-ins are left as they are."""
    if not (keys or rules):
        return None
    stand_ins = {REDACTED, *(rule.replacement for rule in rules if rule.replacement)}

    def redact(text: str) -> str:
        for key in keys:
            text = text.replace(key, REDACTED)
        for rule in rules:
            text = pattern(rule.regex).replace(text, rule.replacement, except_within=stand_ins)
        return text

    return redact


def redacted_request(request: Request, redact: Redact | None) -> Request:
    if redact is None:
        return request

    def turn(message: Message) -> Message:
        calls = tuple(call.with_strings(redact) for call in message.tool_calls)
        return msgspec.structs.replace(message, content=redact(message.content), tool_calls=calls)

    return msgspec.structs.replace(request, system=redact(request.system), messages=tuple(map(turn, request.messages)))
