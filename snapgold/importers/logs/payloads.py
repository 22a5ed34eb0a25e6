"""Whatever an integration logged as a call's input."""

import re
from typing import Any

from snapgold.importers.logs.calls import (
    CUT_SHORT,
    NO_PROMPT,
    UNREADABLE,
    WITHHELD,
    LoggedCall,
    Skipped,
    as_dict,
    unpacked,
)
from snapgold.importers.logs.turns import read_turns

_TURNS_KEYS = ("messages", "contents", "input", "prompt", "prompts")
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
_STORED_KEYS = ("previous_response_id", "conversation", "previous_interaction_id")
# The settings that stand for turns before the logged ones.
_EARLIER_KEYS = frozenset((*_SYSTEM_KEYS, *_STORED_KEYS))
_START_OF_A_REQUEST = re.compile(r'\[?\s*\{\s*"(?:role|parts|messages|contents|model)":')


def read_call(
    logged: Any,
    settings: dict[str, Any],
    reply: Any = None,
    *,
    vendor: Any = None,
    trace: Any = None,
    name: Any = None,
    id: Any = None,
    server: Any = None,
) -> LoggedCall:
    """`logged` is a whole request, a list of turns or the user's text. `settings` has what it may lack."""
    given = unpacked(logged) if type(logged) is str else logged
    if isinstance(given, dict):
        given, settings = _turns_of(given, settings, was_text=given is not logged)
    elif type(given) is str and _START_OF_A_REQUEST.match(given):
        # Exporters cut long attributes, and what is left of the JSON must not become a user's turn.
        raise Skipped(CUT_SHORT)
    if not given:
        raise Skipped(NO_PROMPT)
    turns = given if isinstance(given, list) else [given]
    # LangChain logs a list of conversations, of which there is nearly always one.
    turns = turns[0] if isinstance(turns[0], list) else turns
    if not _EARLIER_KEYS.isdisjoint(settings):
        turns = _with_earlier_turns(turns, settings)
    system, messages = read_turns(turns, settings)
    if not messages or messages[-1].content in WITHHELD:
        raise Skipped(NO_PROMPT)
    labels = (str(vendor or ""), str(trace or ""), str(name or ""), str(id or ""), str(server or ""))
    return LoggedCall(system, messages, settings, reply, *labels)


def _turns_of(request: dict[str, Any], settings: dict[str, Any], was_text: bool) -> tuple[Any, dict[str, Any]]:
    """The turns of a whole request, and the rest of it added to `settings`. A lone turn comes back as it is."""
    for key in _TURNS_KEYS:
        if key in request:
            # Google's SDK keeps all but the turns under `config`.
            settings = {**settings, **as_dict(request.get("config")), **request}
            return settings.pop(key), settings
    if request and was_text and "role" not in request and not request.get("kwargs"):
        raise Skipped(UNREADABLE)
    return request, settings


def _with_earlier_turns(turns: list[Any], settings: dict[str, Any]) -> list[Any]:
    if any(map(settings.get, _STORED_KEYS)):
        raise Skipped("its earlier turns are stored with the vendor")
    system = next(filter(None, map(settings.get, _SYSTEM_KEYS)), None)
    return [_system_turn(system), *turns] if system else turns


def _system_turn(system: Any) -> dict[str, Any]:
    if isinstance(system, dict):
        return {**system, "role": "system"}
    if isinstance(system, list) and all(isinstance(part, str) for part in system):
        return {"role": "system", "content": "\n".join(system)}
    is_opentelemetrys = not isinstance(system, str) and any("content" in part for part in system)
    return {"role": "system", "parts" if is_opentelemetrys else "content": system}
