"""The turns of a conversation as any integration logs them, respelled so that the wire formats can read them."""

from typing import Any

from snapgold.errors import SnapgoldError
from snapgold.importers.logs.calls import UNREADABLE, Skipped, as_dict, unpacked
from snapgold.records import Message
from snapgold.typed import as_text
from snapgold.wire import formats, gemini_interactions, openai_chat

_ROLES = {
    **{role: role for role in ("system", "user", "assistant", "tool")},
    "developer": "system",
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "function": "tool",
}
_NOT_TEXT = "it holds an image, a file or another part that is not text"
# The types of part that OpenTelemetry, the Vercel AI SDK and LangChain have, and no vendor's message has.
_CALL_PARTS = ("tool_call", "tool-call", "function_call")
_RESULT_PARTS = ("tool_call_response", "tool-result")
_FRAMEWORK_PARTS = frozenset([*_CALL_PARTS, *_RESULT_PARTS, "reasoning"])


def read_turns(turns: list[Any], settings: dict[str, Any]) -> tuple[str, tuple[Message, ...]]:
    """The system prompt and the other turns. Tools that were logged among the turns go into `settings`."""
    return _plain_conversation(turns) or _conversation(turns, settings)


def _plain_conversation(turns: list[Any]) -> tuple[str, tuple[Message, ...]] | None:
    """Most turns are a role and a text, or one call of a tool. This reads those several times as quickly."""
    system, messages = "", []
    for turn in turns:
        if type(turn) is not dict:
            return None
        role, text = turn.get("role"), turn.get("content")
        if len(turn) == 2 and type(text) is str:
            if role == "user" or role == "assistant":
                messages.append(Message(role, text))
            elif role == "system" and system in ("", text):
                system = text
            else:
                return None
        elif message := _plain_tool_turn(turn, messages):
            messages.append(message)
        else:
            return None
    return system, tuple(messages)


def _plain_tool_turn(turn: dict[str, Any], earlier: list[Message]) -> Message | None:
    """With one call at a time, no ids are needed to pair calls with their results."""
    role, text, calls = turn.get("role"), turn.get("content") or "", turn.get("tool_calls")
    if type(text) is not str:
        return None
    if role == "tool" and earlier and earlier[-1].tool_calls:
        return Message(role, text)
    if role == "assistant" and type(calls) is list and len(calls) == 1 and "function" in calls[0]:
        return Message(role, text, (openai_chat.decode_call(calls[0])[1],))
    return None


def _conversation(turns: list[Any], settings: dict[str, Any]) -> tuple[str, tuple[Message, ...]]:
    # Langfuse's LangChain handler lists the definitions of tools after the turns.
    if _defines_a_tool(turns[-1]):
        settings["tools"] = [turn["content"] for turn in turns if _defines_a_tool(turn)]
        turns = [turn for turn in turns if not _defines_a_tool(turn)]
    respelled = [each for turn in turns for each in _respelled(turn)]
    # The system prompt may be logged both as a setting and as the first turn.
    if len(respelled) > 1 and respelled[0] == respelled[1] and respelled[0].get("role") == "system":
        del respelled[0]
    if plain := _plain_conversation(respelled):
        return plain
    try:
        system, messages, unread = formats.read_messages(respelled)
    except SnapgoldError:
        raise Skipped(UNREADABLE) from None
    if unread or any(message.attachments for message in messages):
        raise Skipped(_NOT_TEXT)
    return system, messages


def _defines_a_tool(turn: Any) -> bool:
    match turn:
        case {"role": "tool", "content": {"function": {"name": _, "parameters": _}} | {"input_schema": _}}:
            return "tool_call_id" not in turn
    return False


def _respelled(turn: Any) -> list[dict[str, Any]]:
    """As one of the wire formats writes it."""
    match turn:
        case str():
            return [{"role": "user", "content": turn}]
        case {"parts": [{"type": _}, *_] as parts}:
            return _from_parts(_role(turn.get("role") or "assistant"), parts)
        case {"parts": _}:
            return [turn]
        case {"role": role}:
            return _chat_turns(_role(role), turn)
        case {"id": [*_, str(kind)], "kwargs": dict(fields)} | {"type": str(kind), "data": dict(fields)}:
            return _chat_turns(_role(fields.get("role") or kind), fields)
        case {"type": str(kind), "content": _} if kind not in ("reasoning", *gemini_interactions.OWN_STEPS):
            return _chat_turns(_role(kind), turn)
        case {"type": _}:
            return [turn]
    raise Skipped(UNREADABLE)


def _role(name: Any) -> str:
    """LangChain names a turn by its class, such as `AIMessageChunk`."""
    if role := _ROLES.get(str(name).strip().lower().removesuffix("chunk").removesuffix("message")):
        return role
    raise Skipped(UNREADABLE)


def _chat_turns(role: str, given: dict[str, Any]) -> list[dict[str, Any]]:
    content = given.get("content")
    calls = given.get("tool_calls") or as_dict(given.get("additional_kwargs")).get("tool_calls")
    if isinstance(content, list) and any(as_dict(part).get("type") in _FRAMEWORK_PARTS for part in content):
        if not calls:
            return _from_parts(role, content)
        # LangChain has each call twice: as the vendor's part, and among `tool_calls`.
        content = [part for part in content if as_dict(part).get("type") not in _FRAMEWORK_PARTS]
    turn = {"role": role, "content": as_text(content) if isinstance(content, dict) else content}
    turn |= {key: given[key] for key in ("tool_call_id", "function_call", "refusal") if given.get(key)}
    if calls:
        turn["tool_calls"] = list(map(_chat_call, unpacked(calls)))
    return [turn]


def _chat_call(call: dict[str, Any]) -> dict[str, Any]:
    """Only the keys are renamed. The wire format reads the call."""
    if "function" in call:
        return call
    arguments = next((call[key] for key in ("arguments", "args", "input") if key in call), None)
    call_id = call.get("toolCallId") or call.get("call_id") or call.get("id")
    return {"id": call_id, "name": call.get("toolName") or call.get("name"), "arguments": arguments}


def _from_parts(role: str, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A message whose parts hold its calls and their results too."""
    results, texts, calls = [], [], []
    for part in parts:
        kind = part.get("type")
        if kind in ("text", "output_text"):
            texts.append(as_text(part.get("content", part.get("text", ""))))
        elif kind in _CALL_PARTS:
            calls.append(_chat_call(part))
        elif kind in _RESULT_PARTS:
            call_id = part.get("toolCallId") or part.get("id")
            results.append({"role": "tool", "content": as_text(_result_in(part)), "tool_call_id": call_id})
        elif kind not in ("reasoning", "thinking"):
            raise Skipped(_NOT_TEXT)
    turn = {"role": role, "content": ("\n\n" if role == "system" else "").join(texts)}
    if calls:
        return [*results, {**turn, "tool_calls": calls}]
    return [*results, turn] if texts else results


def _result_in(part: dict[str, Any]) -> Any:
    match part:
        case {"output": {"type": _, "value": value}} | {"response": value} | {"result": value} | {"output": value}:
            return value
    return ""
