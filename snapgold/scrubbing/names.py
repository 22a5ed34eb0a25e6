"""Tells from the name of a variable, header or param whether its value is a secret."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = re.compile(
    r"key|(?:api|access|secret|private|account|license)key|\w*(?:token|secret|password|passwd)|pass|passphrase|pat"
    r"|auth|authorization|credentials?|cookie|signature|sig|dsn|webhook"
)
# As in SORT_KEY and eos_token.
_HARMLESS_BEFORE = re.compile(
    r"cache|sort|partition|primary|foreign|hash|range|public|routing|idempotency|project|issue|object"
    r"|page|next|continuation|stop|bos|eos|pad|unk"
)
# As in TOKEN_FILE and AUTH_METHOD.
_HARMLESS_LAST = re.compile(
    r"file|path|dir|sock|url|uri|endpoint|host|domain|name|user|username|email|id|ids|header|env|prefix|field"
    r"|type|mode|method|provider|scheme|algorithm|version|region|model|limit|budget|length|ttl|expiry|timeout"
)
# In an output, a `key` or a `token` is mostly something else, so only these names count there.
CREDENTIAL_FIELD = (
    r"(?:api|secret|access|private|account)[_-]?key|(?:access|auth|authorization|api|bearer|refresh|session)[_-]?token"
    r"|secret|password|passwd|authorization"
)
_CREDENTIAL_FIELD = re.compile(rf"(?:{CREDENTIAL_FIELD})$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or (_HARMLESS_LAST.fullmatch(words[-1]) and words[-2:] != ["webhook", "url"]):
        return False
    return any(
        _SECRET_WORD.fullmatch(word) and not _HARMLESS_BEFORE.fullmatch(before)
        for before, word in zip(["", *words], words, strict=False)
    )


@lru_cache(maxsize=4096)
def names_a_credential(field: str) -> bool:
    """The stricter test, for the fields of a tool's arguments and results."""
    return bool(_CREDENTIAL_FIELD.search(field))
