"""Reasoning that an open model writes into its text, between <think> and </think>."""

import re

from msgspec.structs import replace

from snapgold.records import Reply

_NEVER_CLOSED = "it never finished thinking: its <think> has no </think>. Raise `max_tokens` in `params`"
_OPENED = re.compile(r"\s*<think>.*?</think>\s*", re.DOTALL)
# Many chat templates write the opening tag themselves, so the reply has only the closing one. A tag inside a line,
# with text on both sides, is more likely part of the answer.
_CLOSING_ALONE = re.compile(r"(?:^[ \t]*</think>|</think>(?=[ \t]*\r?$))\s*", re.MULTILINE)


def without_reasoning(text: str) -> str:
    if "</think>" not in text:
        return text
    if opened := _OPENED.match(text):
        return text[opened.end() :]
    closing = _CLOSING_ALONE.search(text)
    if closing is None:
        return text
    before = text[: closing.start()]
    is_quoted = "<think>" in before or before.count("```") % 2 == 1
    return text if is_quoted else text[closing.end() :]


def answer_of(reply: Reply) -> Reply:
    """A model's own reply without its leading reasoning."""
    text = reply.output.text
    if "think>" not in text:
        return reply
    is_still_thinking = text.lstrip().startswith("<think>") and "</think>" not in text
    cut_off = reply.cut_off or (_NEVER_CLOSED if is_still_thinking else "")
    return replace(reply, output=replace(reply.output, text=without_reasoning(text)), cut_off=cut_off)
