"""Reads earlier turns and tool definitions, in snapgold's own shape or as a vendor's API writes them."""

from typing import Any

from msgspec.structs import replace

from snapgold.errors import SnapgoldError, suggest
from snapgold.records import Message, Tool, ToolCall
from snapgold.text import map_strings, shorten, to_json, well_formed
from snapgold.typed import convert, plain
from snapgold.wire.turns import Turn, in_call_order

ROLES = ("system", "user", "assistant", "tool")
_TURN_KEYS = ("role", "content", "tool_calls", "tool_call_id", "name")
# A message of the Responses API has these as well.
_IGNORED_KEYS = ("type", "id", "status", "phase")


def read_tools(entries: Any) -> tuple[Tool, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise SnapgoldError("`tools` is a list, each with a `name`, a `description` and an `input_schema`.")
    tools: list[Tool] = []
    for entry in entries:
        given = convert(entry.get("function", entry), dict[str, Any], "function")
        given.pop("type", None)
        given.setdefault("input_schema", given.pop("parameters", {"type": "object", "properties": {}}))
        tool = convert({key: value for key, value in given.items() if value is not None}, Tool, "tools")
        if any(other.name == tool.name for other in tools):
            raise SnapgoldError(f"two tools are called `{tool.name}`. Rename one.")
        tools.append(tool)
    return tuple(tools)


def read_turns(entries: Any) -> list[Message]:
    from snapgold.wire import formats

    if not isinstance(entries, list):
        raise SnapgoldError("`messages` is a list of turns, such as `- {role: user, content: Hello}`.")
    turns = formats.decode_turns(map(_spelled_out, entries))
    for turn in turns:
        _check_content(turn)
    messages = [replace(turn, tool_calls=tuple(map(_checked, turn.tool_calls))) for turn in in_call_order(turns)]
    _check_tool_rounds(turns)
    return messages


def _spelled_out(entry: Any) -> dict[str, Any]:
    """A turn as an API would write it: `{user: Hello}` gets its `role`, and a typing mistake is named."""
    if not isinstance(entry, dict):
        raise SnapgoldError("a turn has a `role` and a `content`, as in `- {role: user, content: Hello}`.")
    if "type" in entry and entry.keys().isdisjoint(("role", *ROLES)):
        # An item of the Responses API, such as a function call.
        return entry
    if len(entry) == 1 and next(iter(entry)).lower() in ROLES:
        ((role, content),) = entry.items()
        entry = {"role": role, "content": content}
    for key, value in entry.items():
        # An SDK's dump of a message has keys with nothing in them.
        if key not in (*_TURN_KEYS, *_IGNORED_KEYS) and value not in (None, []):
            raise SnapgoldError(f"a turn has no key `{key}`. {suggest(key, (*_TURN_KEYS, *ROLES))}")
    if entry.get("role") is None:
        raise SnapgoldError(f"a turn needs a `role`. {suggest('', ROLES)}")
    role = str(entry["role"]).strip().lower().replace("developer", "system")
    if role not in ROLES:
        raise SnapgoldError(f"a turn's role cannot be `{entry['role']}`. {suggest(role, ROLES)}")
    if entry.get("tool_calls") and role != "assistant":
        raise SnapgoldError(f"a `{role}` turn cannot have `tool_calls`. Move them to an `assistant` turn.")
    calls = _listed(entry.get("tool_calls"))
    return {
        "role": role,
        "content": entry.get("content"),
        "tool_calls": calls,
        "tool_call_id": entry.get("tool_call_id"),
    }


def _check_content(turn: Turn) -> None:
    if turn.unread:
        raise SnapgoldError(
            f"a turn cannot hold {shorten(to_json(plain(turn.unread[0])))}. Its content is text, or blocks of the "
            "types for text, images, PDFs, tool calls and tool results. For a file of the project, use `attachments`."
        )
    if turn.message.attachments and turn.message.role not in ("user", "tool"):
        raise SnapgoldError(f"a `{turn.message.role}` turn cannot hold an image or a PDF. Move it to a `user` turn.")


def _check_tool_rounds(turns: list[Turn]) -> None:
    """Every call needs its result before the next turn, or the vendor would refuse the request."""
    rounds: list[tuple[tuple[Any, ...], list[Any]]] = [((), [])]
    for turn in turns:
        if turn.message.role == "tool":
            rounds[-1][1].append(turn.answers)
        else:
            rounds.append((turn.call_ids, []))
    for call_ids, answered in rounds:
        if len(answered) != len(call_ids):
            raise SnapgoldError(
                f"`messages` has {len(answered)} tool results for {len(call_ids)} tool calls. "
                "Follow each turn that has `tool_calls` with one `role: tool` turn for each call."
            )
        strays = [call_id for call_id in answered if call_id not in call_ids]
        if strays and all(call_ids) and all(answered):
            raise SnapgoldError(f"no tool call has the id `{strays[0]}`. {suggest(str(strays[0]), map(str, call_ids))}")


def read_calls(entries: Any) -> tuple[ToolCall, ...]:
    from snapgold.wire import openai_chat

    return tuple(_checked(openai_chat.decode_call(entry)[1]) for entry in _listed(entries))


def _listed(calls: Any) -> list[dict[str, Any]]:
    listed: list[dict[str, Any]] = convert(calls, list[dict[str, Any]], "tool_calls") if calls else []
    return listed


def _checked(call: ToolCall) -> ToolCall:
    if isinstance(call.arguments, str):
        raise SnapgoldError(f"the arguments of `{call.name}` are not JSON. Write them as keys and values.")
    return ToolCall(call.name, map_strings(call.arguments, well_formed))
