"""Ids for cases that have none, and the name of an id's file. Neither may ever change, or goldens would be lost."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from snapgold.text import canonical_json, digest, nfc, sha256, slug
from snapgold.typed import as_text

# The names under which published case files keep what is asked, in the order of preference.
_ASKING = ("input", "question", "prompt", "instruction", "query", "problem", "turns", "text", "messages")
_LONGEST_WORDS = 40
_HASH_DIGITS = 10
_SAFE_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,79}")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_STEM_BYTES = 60


def file_stem(name: str) -> str:
    """The name itself if every system keeps it apart from all others; else a readable part and a hash."""
    if _SAFE_NAME.fullmatch(name) and not _WINDOWS_DEVICE.match(name):
        return name
    readable = re.sub(r"[^\w-]+", "_", name).strip("_-").encode()[:_STEM_BYTES].decode(errors="ignore")
    return f"{readable or 'case'}~{digest(name)[:10]}"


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
    words = _words(_main_text(given))
    return f"{words}-{sha256(canonical_json(content))[:_HASH_DIGITS]}"


def with_scrubbed_words(case_id: str, variables: dict[str, Any], messages: Any, scrub: Callable[[str], str]) -> str:
    """For an id from `content_id`. Its words have lost their punctuation, so they are made anew from the text."""
    text = _main_text({**variables, "messages": messages} if messages else variables)
    return case_id if (scrubbed := scrub(text)) == text else _words(scrubbed) + case_id.removeprefix(_words(text))


def _words(text: str) -> str:
    return slug(text, _LONGEST_WORDS) or "case"


def _spelled(value: Any) -> str:
    """As text, so that the cell `7` and the JSON number 7 give one id."""
    if isinstance(value, list | dict):
        return canonical_json(value) if value else ""
    return "" if value is None else nfc(as_text(value)).strip()


def _main_text(given: dict[str, Any]) -> str:
    values = {folded(name): value for name, value in given.items()}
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
