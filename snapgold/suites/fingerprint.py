"""Computes the prompt hash. Changing the hashed text would make every stored golden stale, so it must never change."""

from functools import lru_cache
from operator import attrgetter
from typing import Any

from snapgold.records import Fingerprint, Message, Request
from snapgold.scoring.normalise import unify_line_ends
from snapgold.suites.setup import tool_data
from snapgold.text import canonical_json, sha256

_PART_HASH_LENGTH = 12


def fingerprint(request: Request, dependencies: str = "", tool_results: dict[str, Any] | None = None) -> Fingerprint:
    """Hashes the request's non-empty parts as one JSON object, with sorted keys and no spaces."""
    parts = {}
    if any(map(attrgetter("attachments"), request.messages)):
        files = [[at, file.sha256] for at, turn in enumerate(request.messages) for file in turn.attachments]
        parts["attachments"] = _hashed(canonical_json(files))
    if dependencies:
        parts["depends_on"] = _shared_text(dependencies)
    parts["messages"] = _hashed(f"[{','.join(map(_turn, request.messages))}]")
    if request.output_schema:
        parts["output_schema"] = _hashed(canonical_json(request.output_schema))
    if request.system:
        parts["system"] = _shared_text(request.system)
    if tool_results:
        parts["tool_results"] = _hashed(canonical_json(tool_results))
    if request.tools:
        parts["tools"] = _hashed(canonical_json([tool_data(tool) for tool in request.tools]))
    if request.turns:
        parts["turns"] = _hashed(canonical_json(list(map(unify_line_ends, request.turns))))
    whole = "{" + ",".join([f'"{name}":{text}' for name, (text, _) in parts.items()]) + "}"
    return Fingerprint(sha256(whole), {name: part_hash for name, (_, part_hash) in parts.items()})


def _turn(message: Message) -> str:
    # The object is written by hand, with its keys in sorted order, because the JSON encoder is several times as fast on
    # a string as on an object.
    text = f'"content":{canonical_json(unify_line_ends(message.content))},"role":{canonical_json(message.role)}'
    if message.tool_calls:
        calls = [{"name": call.name, "arguments": call.arguments} for call in message.tool_calls]
        text += f',"tool_calls":{canonical_json(calls)}'
    return f"{{{text}}}"


def _hashed(text: str) -> tuple[str, str]:
    return text, sha256(text)[:_PART_HASH_LENGTH]


@lru_cache(maxsize=64)
def _shared_text(text: str) -> tuple[str, str]:
    return _hashed(canonical_json(unify_line_ends(text)))
