"""Small text helpers that every layer needs."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")
_ZERO_WIDTH = "\xad\u180e\u200b\u200e\u200f\u2060-\u2064\ufeff"
# Control characters, line separators, direction overrides and characters with no width. Each can make text look like
# something that it is not. Emoji and some scripts need the two joiners, so those count only after ASCII.
_INVISIBLE = re.compile(
    f"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff{_ZERO_WIDTH}]"
    "|(?<=[\x00-\x7f])[\u200c\u200d]"
)
_UNSEEN = re.compile(f"[{_ZERO_WIDTH}\u200c\u200d]")
_SPACES = "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_LOOK_ALIKES = str.maketrans(dict.fromkeys(_SPACES, " ") | dict.fromkeys("\u2010\u2011", "-"))
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def well_formed(text: str) -> str:
    """Replaces each half of a surrogate pair with its escape, because UTF-8 cannot encode it."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-8", "backslashreplace").decode()


def visible(text: str) -> str:
    """Shows control characters as escapes. Tabs and newlines stay as they are."""
    if text.isascii() and text.isprintable():
        return text
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def as_typed(text: str) -> str:
    """The text as a reader would type it: with plain spaces and hyphens, and nothing that has no width."""
    return text if text.isascii() else _UNSEEN.sub("", text).translate(_LOOK_ALIKES)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def shorten(text: str, width: int = 60) -> str:
    """One line of at most `width` characters, for quoting in a message."""
    line = " ".join(text[: width * 8].split())
    return visible(line if len(line) <= width else line[: width - 3] + "...")


def slug(text: str, longest: int = 48) -> str:
    """Whole words in lower case, joined by hyphens, for a name or an id."""
    words = re.sub(r"[\x00-,./:-@\[-^`{-\xbf\s\u2000-\u206f-]+", "-", nfc(text).lower()).strip("-_")
    return words if len(words) <= longest else words[: longest + 1].rsplit("-", 1)[0]


def to_json(value: Any, indent: int | None = None) -> str:
    """JSON for people to read."""
    return well_formed(json.dumps(value, ensure_ascii=False, indent=indent))


def canonical_json(value: Any) -> str:
    """JSON with sorted keys and no spaces, so that equal values give the same text and the same hash."""
    return _CANONICAL.encode(value)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def digest(text: str) -> str:
    """A hash that is short enough for a golden's header or a file name."""
    return sha256(text)[:16]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int | None = 3, joint: str = ", ") -> str:
    """`a, b, c and 4 more`. With `most` as None, all of them."""
    more = f" and {len(names) - most:,} more" if most and len(names) > most else ""
    return joint.join(names[:most]) + more


def and_more(left_out: int, noun: str = "", hint: str = "") -> list[str]:
    """The line that closes a list that was cut short, or no line."""
    number = count(left_out, f"more {noun}") if noun else f"{left_out:,} more"
    return [f"... and {number}" + (f" ({hint})" if hint else "")] if left_out > 0 else []


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data with `change` applied to every string, keys too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_strings(key, change): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change) for item in value]
    return value


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
