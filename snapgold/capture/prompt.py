"""The prompt that lives in a user's code: its first request, without the model and the params."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from snapgold.records import Message, Request, Templates
from snapgold.scoring.normalise import READY_MADE, Mask, apply_masks, unify_line_ends
from snapgold.suites.setup import tool_data
from snapgold.text import canonical_json, digest, to_json
from snapgold.wire.turns import Sent

# In a system prompt a shorter value is more likely to be one of the prompt's own words.
_SHORTEST_IN_SYSTEM = 20


def request_of(sent: Sent) -> Request:
    """What a `Request` cannot hold, such as audio or a prompt that the vendor stores, still counts by its digest."""
    messages = [_without_links(message) for message in sent.request.messages]
    if others := [*sent.unread, *filter(None, [sent.params.get("prompt")])]:
        messages.append(Message("user", f"[other content: {digest(canonical_json(others))}]"))
    return replace(sent.request, messages=tuple(messages))


def _without_links(message: Message) -> Message:
    """A signed link is a credential. Its hash stays."""
    return replace(message, attachments=tuple(replace(each, url="") for each in message.attachments))


def masked(request: Request, masks: Sequence[Mask]) -> Request:
    return request.with_strings(lambda text: _masked(text, masks))


def _masked(text: str, masks: Sequence[Mask]) -> str:
    return apply_masks(unify_line_ends(text), masks)


def templates_of(request: Request, variables: Mapping[str, Any], masks: Sequence[Mask]) -> Templates:
    """A masked request as `diff` shows it, with the case's own values put back to `{{ name }}`.

    Cases then share one text, so an edit is stored once and shown once.
    """
    names = {_masked(value, masks).strip(): name for name, value in variables.items() if isinstance(value, str)}
    long_names = {value: name for value, name in names.items() if len(value) >= _SHORTEST_IN_SYSTEM}
    texts = {
        "system": _with_placeholders(request.system, long_names),
        "prompt": _conversation(request.messages, names),
        "tools": to_json([tool_data(tool) for tool in request.tools], indent=2) if request.tools else "",
        "output_schema": to_json(request.output_schema, indent=2) if request.output_schema else "",
    }
    return {name: text for name, text in texts.items() if text}


def masks_that_hide(before: Templates, now: Templates) -> list[str]:
    """The ready-made masks under which two prompts are the same. Empty if all of them together are not enough."""

    def differ(names: Iterable[str]) -> bool:
        masks = [Mask(READY_MADE[name], name) for name in names]
        return any(
            apply_masks(before.get(part, ""), masks) != apply_masks(now.get(part, ""), masks)
            for part in {*before, *now}
        )

    return (
        []
        if differ(READY_MADE)
        else [name for name in READY_MADE if differ(each for each in READY_MADE if each != name)]
    )


def _conversation(messages: Sequence[Message], names: Mapping[str, str]) -> str:
    turns = []
    for message in messages:
        files = (f"[{attachment.media_type}]" for attachment in message.attachments)
        lines = [*files, _with_placeholders(message.content, names), *map(str, message.tool_calls)]
        text = "\n".join(filter(None, lines))
        turns.append(f"{message.role}: {text}" if len(messages) > 1 else text)
    return "\n\n".join(turns)


def _with_placeholders(text: str, names: Mapping[str, str]) -> str:
    values = sorted((value for value in names if value and value in text), key=len, reverse=True)
    if not values:
        return text
    any_value = "|".join(map(re.escape, values))
    return re.sub(rf"(?<!\w)(?:{any_value})(?!\w)", lambda match: f"{{{{ {names[match[0]]} }}}}", text)
