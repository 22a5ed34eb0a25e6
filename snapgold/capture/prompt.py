"""The prompt that lives in a user's code: a request without the model and the params."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from snapgold.records import Message, Request, Templates, Tool
from snapgold.scoring.normalise import READY_MADE, Mask, apply_masks
from snapgold.text import canonical_json, digest
from snapgold.wire.turns import Sent, decode_content, without

# Params that name a prompt or a part of one.
_KEPT_BY_THE_VENDOR = ("prompt", "cached_content", "cachedContent")
# Credentials, and what is made anew for each run.
_NO_PART_OF_A_TOOL = ("authorization", "headers", "container", "cache_control")

# In a system prompt a shorter value is more likely to be one of the prompt's own words.
_SHORTEST_IN_SYSTEM = 20


def request_of(sent: Sent) -> Request:
    """What a `Request` cannot hold, such as audio or a prompt that the vendor stores, still counts by its digest."""
    messages = [_without_links(message) for message in sent.request.messages]
    if others := [*sent.unread, *filter(None, [sent.params.get("prompt")])]:
        messages.append(Message("user", f"[other content: {digest(canonical_json(others))}]"))
    return replace(sent.request, messages=tuple(messages))


def prompt_of(sent: Sent, messages: Sequence[Message], is_first: bool) -> Request:
    """The prompt of one stage: its own `messages`, and all else in the request that instructs the model.

    Past the first request of a conversation, the content that no record holds is the model's own, sent back.
    """
    request, turns = sent.request, [_without_links(each) if each.attachments else each for each in messages]
    unread = [part for part in sent.unread if is_first and not _is_document(part)]
    if others := [*unread, *filter(None, map(sent.params.get, _KEPT_BY_THE_VENDOR))]:
        turns.append(Message("user", f"[other content: {digest(canonical_json(others))}]"))
    built_in = tuple(_as_tool(entry) for entry in sent.params.get("tools") or () if isinstance(entry, dict))
    return Request(tuple(turns), request.system, request.tools + built_in, request.output_schema)


def documents_in(sent: Sent) -> Iterator[str]:
    """The texts that a request hands over as documents or search results, in blocks of their own."""
    for part in filter(_is_document, sent.unread):
        source = part["source"] if isinstance(part.get("source"), dict) else part
        content = decode_content(source.get("data") or source.get("content") or source.get("file_id"), lambda _: None)
        yield "\n".join(filter(None, [str(part.get("title") or ""), content.text]))


def _is_document(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in ("document", "search_result")


def _as_tool(entry: dict[str, Any]) -> Tool:
    """One of the vendor's own kinds of tool, such as a namespace or a remote MCP server."""
    name = entry.get("name") or entry.get("server_label") or entry.get("type") or next(iter(entry), "")
    return Tool(
        str(name), without(entry, "name", "description", *_NO_PART_OF_A_TOOL), str(entry.get("description") or "")
    )


def _without_links(message: Message) -> Message:
    """A signed link is a credential. Its hash stays."""
    return replace(message, attachments=tuple(replace(each, url="") for each in message.attachments))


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
