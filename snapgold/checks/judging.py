"""What a judge is shown, and how its answer is read."""

import re
from collections.abc import Sequence
from html import escape, unescape
from typing import Any

from snapgold.records import Message, Output, Request, ToolCall
from snapgold.scoring.shape import shape_of
from snapgold.text import to_json


def judge_request(instructions: str, request: Request, parts: Sequence[tuple[str, str]]) -> Request:
    """Shows the judge the conversation, and then each of `parts` inside its tag."""
    conversation = "\n".join(f"{turn.role}: {turn.content}" for turn in request.messages)
    tagged = (f"<{tag}>\n{escape(text, quote=False)}\n</{tag}>" for tag, text in (("input", conversation), *parts))
    files = tuple(file for turn in request.messages for file in turn.attachments)
    return Request((Message("user", "\n".join(tagged), attachments=files),), instructions)


def transcript(output: Output, text: str | None = None) -> str:
    """With every call and its result, since a reply can only be right about what its tools returned."""
    earlier = [f"earlier reply: {turn.text.strip()}" for turn in output.turns]
    return "\n".join([*earlier, output.text.strip() if text is None else text, *map(_with_result, output.all_calls)])


def _with_result(call: ToolCall) -> str:
    return f"{call} returned {to_json(call.result)}" if call.has_result else str(call)


def read_grade(text: str, verdict: str) -> dict[str, Any] | None:
    """None unless the text is exactly one JSON object, in which that key stands once and is true or false.

    This is strict because any further text or key could be a quote from the output that is being graded.
    """
    shape, keys = shape_of(text), re.findall(rf'(?<!\\)"{verdict}"\s*:', text)
    if shape.before or shape.after or not isinstance(shape.value, dict) or len(keys) != 1:
        return None
    return shape.value if isinstance(shape.value.get(verdict), bool) else None


def quoted(words: Any, texts: Sequence[str]) -> str:
    """A judge's quote, but only if one of the texts really has it."""
    words = unescape(words).strip() if isinstance(words, str) else ""
    return words if _plain(words) and any(_plain(words) in _plain(text) for text in texts) else ""


def _plain(text: str) -> str:
    return " ".join(text.replace("*", "").split())
