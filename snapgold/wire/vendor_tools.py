"""A reply in which the vendor ran tools itself, such as a search or a shell: its calls become steps."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from snapgold.records import Citation, Reply, Step, ToolCall
from snapgold.text import shorten
from snapgold.typed import as_text
from snapgold.wire import turns

# Keys that differ in every reply, or that say how a call went and not what it asked for.
_BOOKKEEPING = frozenset(
    {"id", "call_id", "tool_use_id", "container_id", "approval_request_id", "type", "status", "caller", "created_by"}
    | {"signature", "fingerprint", "encrypted_content", "encrypted_index", "encrypted_stdout", "page_age"}
)


def without_bookkeeping(value: Any) -> Any:
    if isinstance(value, list):
        return [without_bookkeeping(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: item for key, item in value.items() if key not in _BOOKKEEPING and item is not None}
    return {key: without_bookkeeping(item) for key, item in kept.items()}


class Transcript:
    """Takes a response's blocks in their order. What the model said before a vendor's tool belongs to that step."""

    def __init__(self) -> None:
        self.text = ""
        self._citations: list[Citation] = []
        self._steps: list[tuple[str, list[ToolCall]]] = []
        # By the id of each call that has no result yet: its step's calls, and its index there.
        self._waiting: dict[str, tuple[list[ToolCall], int]] = {}
        self._step_is_open = False
        self._failures: dict[str, str] = {}

    def said(self, text: str, citations: Iterable[Citation] = ()) -> None:
        self.text += text
        self._citations += citations
        self._step_is_open &= not text.strip()

    def called(self, call_id: Any, call: ToolCall) -> None:
        """Calls with no text or result between them were asked for together."""
        if not self._step_is_open:
            self._steps.append((self.text.strip(), []))
        self.text, self._citations, self._step_is_open = "", [], True
        calls = self._steps[-1][1]
        self._waiting[str(call_id)] = (calls, len(calls))
        calls.append(call)

    def returned(self, call_id: Any, result: Any, failure: Any = None) -> None:
        """A failure counts unless the model tries that tool again and it works."""
        self._step_is_open, name = False, ""
        # The call may have been made in the reply before this one.
        if waiting := self._waiting.pop(str(call_id), None):
            calls, at = waiting
            name = calls[at].name
            if shown := without_bookkeeping(result) or failure:
                calls[at] = replace(calls[at], result=shown)
        self._failures.pop(name, None)
        if failure:
            self._failures[name] = shorten(as_text(failure), 120)

    def unknown(self, kind: str, block: Any) -> None:
        """A kind of block that is new to us may be an action, so it is kept as a call of that name."""
        self._steps.append(("", [turns.decode_call(kind, without_bookkeeping(block))]))
        self._step_is_open = False

    def completing(self, reply: Reply) -> Reply:
        """`reply` has this transcript's `text`."""
        if self._steps or self._citations:
            steps = tuple(Step(text, tuple(calls)) for text, calls in self._steps)
            reply.output = replace(reply.output, steps=steps, citations=tuple(dict.fromkeys(self._citations)))
        for name, failure in self._failures.items():
            tool = f"the tool `{shorten(name)}`" if name else "a tool"
            reply.cut_off, reply.paused = f"{tool} failed at the vendor ({failure})", False
        return reply
