"""The output items of OpenAI's Responses API: text with its citations, and the calls of every kind of tool."""

import re
from collections.abc import Iterator
from typing import Any

from snapgold.records import Citation, ToolCall
from snapgold.wire import turns
from snapgold.wire.turns import Wire
from snapgold.wire.vendor_tools import Transcript, without_bookkeeping

OWN_CALLS = ("function_call", "custom_tool_call")
# The caller runs these, unless the response has their output too.
_MAY_BE_THE_CALLERS = ("shell_call", "local_shell_call", "apply_patch_call", "computer_call", "tool_search_call")
# They say how the model thought or what it was offered, not what it did.
_NO_ACTIONS = ("reasoning", "reasoning_deadline", "current_time_reminder", "compaction", "additional_tools")
_RESULT_KEYS = ("output", "outputs", "results", "result")
_SENTENCE_START = re.compile(r"(?<=[.!?。])\s+|\n")


class Annotation(Wire):
    url: str | None = None
    filename: str | None = None
    file_id: str | None = None
    index: int | None = None
    start_index: int | None = None
    end_index: int | None = None
    # Chat completions nests the same fields under this key.
    url_citation: "Annotation | None" = None


def citations_in(text: str, annotations: Any) -> Iterator[Citation]:
    """An annotation marks a link or a point in the text. Its claim is the sentence that leads up to that."""
    for given in turns.if_shaped(annotations, list[Annotation]) or ():
        each = given.url_citation or given
        if source := each.url or each.filename or each.file_id:
            start = each.index if each.start_index is None else each.start_index
            marked = text[start : each.end_index].strip() if each.end_index else ""
            is_prose = " " in marked and not marked.startswith(("(", "[", "【"))
            yield Citation(marked if is_prose else _SENTENCE_START.split(text[:start].rstrip())[-1], source)


def take_action(item: dict[str, Any], later: list[dict[str, Any]], transcript: Transcript) -> ToolCall | None:
    """For an item that is no message. Gives the call if it is left for the caller to run."""
    kind, call_id = str(item.get("type")), item.get("call_id") or item.get("id")
    if kind in _NO_ACTIONS or (kind == "mcp_list_tools" and not item.get("error")):
        return None
    if kind.endswith("_output"):
        transcript.returned(call_id, _result(item), _failure(item))
    elif kind in (*OWN_CALLS, *_MAY_BE_THE_CALLERS, "mcp_approval_request"):
        if not any(each.get("call_id") == call_id and str(each.get("type")).endswith("_output") for each in later):
            return call_of(item)
        transcript.called(call_id, call_of(item))
    elif kind.endswith("_call") or kind in ("program", "mcp_list_tools"):
        transcript.called(call_id, call_of(item))
        if "call_id" not in item:
            transcript.returned(call_id, _result(item), _failure(item))
    else:
        transcript.unknown(kind, item)
    return None


def is_callers(item: dict[str, Any]) -> bool:
    return str(item.get("type")).removesuffix("_output") in _MAY_BE_THE_CALLERS


def call_of(item: dict[str, Any]) -> ToolCall:
    """A built-in tool is named as a request names it: `shell` for a `shell_call`."""
    name = str(item.get("name") or str(item.get("type")).removesuffix("_call"))
    for key in ("arguments", "input", "action", "operation"):
        if isinstance(asked := item.get(key), dict) and key in ("action", "operation"):
            # A search lists the pages that it found in its action.
            return turns.decode_call(name, {k: v for k, v in asked.items() if v is not None and k != "sources"})
        if asked is not None and key != "action":
            return turns.decode_call(name, asked)
    return turns.decode_call(name, without_bookkeeping(turns.without(item, "name", "error", *_RESULT_KEYS)))


def _result(item: dict[str, Any]) -> Any:
    if item.get("type") == "image_generation_call":
        return None
    return next((item[key] for key in _RESULT_KEYS if item.get(key)), None)


def _failure(item: dict[str, Any]) -> Any:
    return item.get("error") or (item.get("status") in ("failed", "incomplete") and item["status"]) or None
