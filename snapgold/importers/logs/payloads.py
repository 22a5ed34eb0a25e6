"""Whatever an integration logged as a call's input or output, respelled so that the wire formats can read it."""

from contextlib import suppress
from typing import Any

import msgspec

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.importers.logs.calls import NO_PROMPT, Call, Skipped
from snapgold.records import Message, Output
from snapgold.typed import as_text
from snapgold.wire import formats, openai_chat, openai_responses

_ROLES = {
    **{role: role for role in ("system", "user", "assistant", "tool")},
    "developer": "system",
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "function": "tool",
}
_TURNS_KEYS = ("messages", "contents", "input", "prompt", "prompts")
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction")
_STORED_KEYS = ("previous_response_id", "conversation")
# The settings that stand for turns before the logged ones.
_EARLIER_KEYS = frozenset((*_SYSTEM_KEYS, *_STORED_KEYS))
_WITHHELD = ("redacted-by-litellm", "__REDACTED__")
_NOT_TEXT = "it holds an image, a file or another part that is not text"
_UNREADABLE = "its messages are in no shape that is known"


def unpacked(value: Any) -> Any:
    """Exports often hold JSON as text, at times encoded twice. Other text comes back as it is."""
    while isinstance(value, str) and value.startswith(("{", "[", '"')):
        try:
            value = msgspec.json.decode(value)
        except (ValueError, RecursionError):
            break
    return value


def as_dict(value: Any) -> dict[str, Any]:
    if type(value) is str:
        value = unpacked(value)
    return value if isinstance(value, dict) else {}


def read_call(
    logged: Any,
    settings: dict[str, Any],
    reply: Any = None,
    *,
    vendor: Any = None,
    trace: Any = None,
    name: Any = None,
    id: Any = None,
) -> Call:
    """`logged` is a whole request, a list of turns or the user's text. `settings` has what it may lack."""
    given = unpacked(logged) if type(logged) is str else logged
    if isinstance(given, dict):
        given, settings = _turns_of(given, settings, was_text=given is not logged)
    if not given:
        raise Skipped(NO_PROMPT)
    turns = given if isinstance(given, list) else [given]
    # LangChain logs a list of conversations, of which there is nearly always one.
    turns = turns[0] if isinstance(turns[0], list) else turns
    if not _EARLIER_KEYS.isdisjoint(settings):
        turns = _with_earlier_turns(turns, settings)
    system, messages = _plain_conversation(turns) or _conversation(turns, settings)
    if not messages or messages[-1].content in _WITHHELD:
        raise Skipped(NO_PROMPT)
    return Call(system, messages, settings, reply, str(vendor or ""), str(trace or ""), str(name or ""), str(id or ""))


def _turns_of(request: dict[str, Any], settings: dict[str, Any], was_text: bool) -> tuple[Any, dict[str, Any]]:
    """The turns of a whole request, and the rest of it added to `settings`. A lone turn comes back as it is."""
    for key in _TURNS_KEYS:
        if key in request:
            # Google's SDK keeps all but the turns under `config`.
            settings = {**settings, **as_dict(request.get("config")), **request}
            return settings.pop(key), settings
    if request and was_text and "role" not in request and not request.get("kwargs"):
        raise Skipped(_UNREADABLE)
    return request, settings


def _with_earlier_turns(turns: list[Any], settings: dict[str, Any]) -> list[Any]:
    if any(map(settings.get, _STORED_KEYS)):
        raise Skipped("its earlier turns are stored with the vendor")
    system = next(filter(None, map(settings.get, _SYSTEM_KEYS)), None)
    return [_system_turn(system), *turns] if system else turns


def _system_turn(system: Any) -> dict[str, Any]:
    if isinstance(system, dict):
        return {**system, "role": "system"}
    is_text = isinstance(system, str) or all(isinstance(part, dict) and "text" in part for part in system)
    return {"role": "system", "content" if is_text else "parts": system}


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
    if role == "assistant" and type(calls) is list and len(calls) == 1 and "args" not in calls[0]:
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
        raise Skipped(_UNREADABLE) from None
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
            return [_chat_turn(_role(role), turn)]
        case {"id": [*_, str(kind)], "kwargs": dict(fields)} | {"type": str(kind), "data": dict(fields)}:
            return [_chat_turn(_role(fields.get("role") or kind), fields)]
        case {"type": str(kind), "content": _} if kind != "reasoning":
            return [_chat_turn(_role(kind), turn)]
        case {"type": _}:
            return [turn]
    raise Skipped(_UNREADABLE)


def _role(name: Any) -> str:
    """LangChain names a turn by its class, such as `AIMessageChunk`."""
    if role := _ROLES.get(str(name).strip().lower().removesuffix("chunk").removesuffix("message")):
        return role
    raise Skipped(_UNREADABLE)


def _chat_turn(role: str, given: dict[str, Any]) -> dict[str, Any]:
    content = given.get("content")
    turn = {"role": role, "content": as_text(content) if isinstance(content, dict) else content}
    turn |= {key: given[key] for key in ("tool_call_id", "function_call", "refusal") if given.get(key)}
    if calls := given.get("tool_calls") or as_dict(given.get("additional_kwargs")).get("tool_calls"):
        turn["tool_calls"] = [{"arguments": call.get("args"), **call} for call in calls]
    return turn


def _from_parts(role: str, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """OpenTelemetry's shape of a message."""
    results, texts, calls = [], [], []
    for part in parts:
        match part.get("type"):
            case "text":
                texts.append(as_text(part.get("content", part.get("text", ""))))
            case "tool_call":
                calls.append(part)
            case "tool_call_response":
                result = part.get("response", part.get("result"))
                results.append({"role": "tool", "content": as_text(result), "tool_call_id": part.get("id")})
            case "reasoning" | "thinking":
                pass
            case _:
                raise Skipped(_NOT_TEXT)
    turn = {"role": role, "content": ("\n\n" if role == "system" else "").join(texts)}
    if calls:
        return [*results, {**turn, "tool_calls": calls}]
    return [*results, turn] if texts else results


def read_output(logged: Any) -> Output | None:
    """None where no whole answer was logged, or it is in no shape that is known."""
    with suppress(ProviderError, SnapgoldError, Skipped, TypeError, AttributeError):
        output = _output(unpacked(logged), logged)
        return None if output is None or output.is_empty or output.text in _WITHHELD else output
    return None


def _output(given: Any, logged: Any) -> Output | None:
    wire = formats.format_of_response(given)
    match given:
        case {"choices": list()}:
            wire = openai_chat
        case {"output": [{"type": _}, *_]}:
            wire = openai_responses
    if wire:
        reply = wire.decode_response(given)
        return None if reply.cut_off else reply.output
    match given:
        case str():
            return Output(given)
        case {"generations": [[first, *_], *_] | [first, *_]}:
            return _output(first, None)
        case {"message": dict(inner)} | {"output": dict(inner)} if "role" in inner or "kwargs" in inner:
            return _output(inner, None)
        case [{"role": _} | {"type": _}, *_]:
            message = _conversation(given, {})[1][-1]
            return Output(message.content, message.tool_calls)
        case {"role": _} | {"kwargs": _} | {"type": _, "content": _}:
            return _output([{"type": None, **given}], None)
        case {"text": str(text), **others} if others.keys() <= {"finish_reason", "generation_info", "type"}:
            return Output(text)
    # What is left is the model's own JSON.
    return Output(as_text(logged)) if logged else None
