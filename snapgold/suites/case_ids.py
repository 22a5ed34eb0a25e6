"""Ids for cases that have none. An id names a golden file, so the way it is made here must never change."""

import re
import unicodedata
from typing import Any

from snapgold.text import canonical_json, nfc, sha256, slug
from snapgold.typed import as_text

# The names under which published case files keep what is asked, in the order of preference.
_ASKING = ("input", "question", "prompt", "instruction", "query", "problem", "turns", "text", "messages")
_LONGEST_WORDS = 40
_HASH_DIGITS = 10


def folded(name: str) -> str:
    """A column's or key's name, whatever its letter case and spacing."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def content_id(variables: dict[str, Any], messages: Any = None) -> str:
    """The first words of what is asked, then a hash of all the case's variables and turns.

    It depends on no other case and on no template, so it survives sorting, added rows and an edit of the prompt.
    """
    given = {**variables, "messages": messages} if messages else variables
    texts = {folded(name): _spelled(value) for name, value in given.items()}
    content = {name: text for name, text in texts.items() if text}
    words = slug(_main_text({folded(name): value for name, value in given.items()}), _LONGEST_WORDS)
    return f"{words or 'case'}-{sha256(canonical_json(content))[:_HASH_DIGITS]}"


def _spelled(value: Any) -> str:
    """As text, so that the cell `7` and the JSON number 7 give one id."""
    if isinstance(value, list | dict):
        return canonical_json(value) if value else ""
    return "" if value is None else nfc(as_text(value)).strip()


def _main_text(values: dict[str, Any]) -> str:
    texts = {name: _first_text(value).strip() for name, value in sorted(values.items())}
    return next(filter(None, map(texts.get, _ASKING)), None) or max(texts.values(), key=len, default="")


def _first_text(value: Any) -> str:
    """Of a list of turns, what the user says first."""
    if isinstance(value, list):
        return next(filter(None, map(_first_text, value)), "")
    if isinstance(value, dict):
        is_users = value.get("role", "user") == "user"
        return _first_text([value.get(key) for key in ("user", "content", "text")]) if is_users else ""
    return "" if value is None else as_text(value)
