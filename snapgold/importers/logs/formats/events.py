"""OpenTelemetry's events for single messages, such as `gen_ai.user.message`: in a span, or as log records beside it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from snapgold.importers.logs.calls import NO_PROMPT, LogRow, Skipped, as_dict, unpacked
from snapgold.importers.logs.formats import spans

# A row with its file and line.
Placed = tuple[str, int, Any]

_CHOICE = "gen_ai.choice"
_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_PROMPT_KEYS = ("gen_ai.input.messages", "gen_ai.prompt", "gen_ai.prompt.0.role", "events")
_OTHERS_PROMPT_KEYS = ("openinference.span.kind", "ai.prompt.messages", "gcp.vertex.agent.llm_request")
# Past this, the call that has waited longest for its other half is read as it is.
_MOST_WAITING = 20_000


def conversation(row: LogRow) -> tuple[list[Any], Any]:
    """The turns and the reply in a span's events. Logfire keeps those in an attribute."""
    listed = row.get("events") or unpacked(spans.attributes(row).get("events"))
    turns, reply = [], None
    for event in map(as_dict, listed if isinstance(listed, list) else ()):
        if (name := _name(event)) in _ROLES:
            turns.append(_turn(_ROLES[name], _body(event)))
        elif name == _CHOICE and reply is None:
            body = _body(event)
            message = body["message"] if isinstance(body.get("message"), dict) else {"content": body.get("message")}
            reply = {
                **_turn("assistant", body if "content" in body else message),
                "finish_reason": body.get("finish_reason"),
            }
    if turns and not any(turn.get("content") or turn.get("parts") for turn in turns):
        raise Skipped(NO_PROMPT)
    return turns, reply


def is_record(row: LogRow) -> bool:
    return _name(row) in (*_ROLES, _CHOICE)


def _name(event: LogRow) -> Any:
    own = event.get("eventName") or event.get("event_name") or event.get("event.name")
    return own or spans.attributes(event).get("event.name") or event.get("name")


def _body(event: LogRow) -> dict[str, Any]:
    if event.get("body"):
        return as_dict(spans.unwrapped(event["body"]))
    flat = spans.attributes(event) if "attributes" in event else event
    return as_dict(flat.get("gen_ai.event.content")) or flat


def _turn(role: str, body: dict[str, Any]) -> dict[str, Any]:
    content = body.get("content")
    match unpacked(content):
        case {"parts": _} as whole:
            return {**whole, "role": "system"} if role == "system" else whole
        case [{"text": _} | {"toolUse": _} | {"toolResult": _}, *_] as parts:
            # Bedrock has a tool's result in a turn of the user, and its calls only among the parts.
            if any(part.keys() & {"toolUse", "toolResult"} for part in parts):
                return {"role": "user" if role == "tool" else role, "content": parts}
            content = parts
    return {"role": role, "content": content, "tool_calls": body.get("tool_calls"), "tool_call_id": body.get("id")}


def joined(rows: Iterable[Placed]) -> Iterator[Placed]:
    """The log records of one call become the events of its span, which names the model. Either may come first."""
    waiting: dict[Any, _Call] = {}
    for placed in rows:
        row = placed[2]
        if not (part := _part_of_a_call(row)):
            yield placed
            continue
        key = (
            str(spans.trace_of(row)),
            row.get("spanId") or row.get("span_id") or as_dict(row.get("context")).get("span_id"),
        )
        if key in waiting and not waiting[key].takes(part):
            yield waiting.pop(key).whole()
        call = waiting.setdefault(key, _Call(placed))
        call.add(part, row)
        if call.span and call.is_answered:
            yield waiting.pop(key).whole()
        elif len(waiting) > _MOST_WAITING:
            yield waiting.pop(next(iter(waiting))).whole()
    yield from (call.whole() for call in waiting.values())


def _part_of_a_call(row: Any) -> str:
    """The name of a record's event, "span" for the span of a call that holds no prompt, and otherwise nothing."""
    if type(row) is not dict or not ("attributes" in row or "eventName" in row):
        return ""
    # A row of the wrong shape is counted where it is read.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        flat = spans.attributes(row)
        if "body" in row or ("gen_ai.event.content" in flat and "events" not in row):
            return str(_name(row)) if is_record(row) else ""
        has_prompt = row.get("events") or not flat.keys().isdisjoint((*_PROMPT_KEYS, *_OTHERS_PROMPT_KEYS))
        return "span" if "gen_ai.request.model" in flat and not has_prompt else ""
    return ""


class _Call:
    def __init__(self, first: Placed) -> None:
        self._first = first
        self._records: list[LogRow] = []
        self.span: LogRow | None = None
        self.is_answered = False

    def takes(self, part: str) -> bool:
        """Records without a span's id, or with that of a longer span, may be of several calls in a row."""
        return self.span is None if part == "span" else part == _CHOICE or not self.is_answered

    def add(self, part: str, row: LogRow) -> None:
        if part == "span":
            self.span = row
        else:
            self._records.append(row)
            self.is_answered |= part == _CHOICE

    def whole(self) -> Placed:
        file, line, first = self._first
        return file, line, {**(self.span or first), "events": self._records}
