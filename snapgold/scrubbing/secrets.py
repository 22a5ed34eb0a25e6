"""Finds the secrets that can be told by their form: keys, credentials in URLs and in JSON, and card numbers."""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from snapgold.scrubbing.known import could_be_secret
from snapgold.scrubbing.names import CREDENTIAL_FIELD, names_a_secret

SecretKind = Literal["key", "card number", "e-mail address", "phone number", "social security number", "rule"]


class Found(NamedTuple):
    start: int
    end: int
    kind: SecretKind


class SecretForm(NamedTuple):
    """The secret is the group `value` of a match, or else the whole match. `holds` has the last word on it."""

    kind: SecretKind
    regex: str
    holds: Callable[[re.Match[str]], object] = bool

    def find(self, text: str) -> Iterator[Found]:
        compiled = _compiled(self.regex)
        group = compiled.groupindex.get("value", 0)
        return (Found(*match.span(group), self.kind) for match in compiled.finditer(text) if self.holds(match))


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex, re.VERBOSE)


# A value may come straight after an escape, such as \n in JSON that is held as text, or %20 in a URL.
START = r"(?:(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<![A-Za-z0-9_\\+]))"
GAP = r"[ \xa0\u202f.\u2010-\u2013-]"
# What a manual or a template writes where the secret would be.
_EXAMPLE = re.compile(r"[{$<\[*%].*|(?i:your|my)[_-]?\D*|[A-Z]+(?:_[A-Z]+)+|x+|X+|\.+")


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def luhn_sum(digits: str) -> int:
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits))) % 10


def _is_card(match: re.Match[str]) -> bool:
    """One in ten of all numbers has a right check digit, so the length must also fit the issuer."""
    digits = digits_of(match[0])
    issued = re.fullmatch(r"(?:[3-6]\d|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|[46]\d{18}", digits)
    return bool(issued) and not luhn_sum(digits)


def is_credential(value: str) -> bool:
    """For a value whose name says that it is one. A sentence is a description, as in a schema."""
    secret = re.sub(r"(?i)^(?:bearer|basic|token) ", "", value)
    return could_be_secret(secret) and secret.isascii() and " " not in secret and not _EXAMPLE.fullmatch(secret)


def _is_secret_param(match: re.Match[str]) -> bool:
    name, value = match["name"], match["value"]
    is_long_enough = could_be_secret(value) or (len(value) > 5 and re.search(r"\d", value))
    is_named = names_a_secret(name) or (name == "code" and len(value) >= 30)
    return bool(is_named and is_long_enough and not _EXAMPLE.fullmatch(value))


def _is_secret_variable(match: re.Match[str]) -> bool:
    """As in a .env file. Without a digit, the value is more likely a name in code."""
    return _is_secret_param(match) and bool(re.search(r"\d", match["value"]))


_PRIVATE_KEY = SecretForm(
    "key",
    r"""-----BEGIN[ A-Z]*PRIVATE\ KEY[ A-Z]*-----(?:
        (?:[^-]|-(?!--))*+-----END[ A-Z]*PRIVATE\ KEY[ A-Z]*-----
      | (?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,})++  # one that was cut off
    )""",
)
_KEY = SecretForm(
    "key",
    rf"""(?a)(?=[AGSdeghlnprstwxy]){START}(?:
        (?:sk|pk|rk|gsk|xai|pplx|hf|npm|whsec|lsv2|glpat|gh[pousr]|github_pat|xox[abeprs]|xapp|shp(?:at|ss)|dop_v1|r8
          |nvapi|tvly|pypi|GOCSPX)[-_]
        (?=[\w-]{{0,64}}[\dA-Z])(?![a-z\d]{{1,12}}(?:[-_][a-z\d]{{1,12}}){{1,9}}(?![\w-]))[\w-]{{16,}}
      | (?:AKIA|ASIA)[A-Z0-9]{{16}} | AIza[\w-]{{30,}} | ya29\.[\w.-]{{20,}}[\w-] | ABSK[A-Za-z0-9+/]{{40,}}=*
      | SG\.[\w-]{{16,}}\.[\w-]{{16,}} | (?<!-)eyJ[\w-]{{8,}}+\.[\w-]{{8,}}\.[\w-]*
    )""",
)
_AFTER_ITS_NAME = SecretForm(
    "key",
    r"""(?a)(?:Bearer\ |bearer\ |Basic\ |AccountKey=|SharedAccessKey=|hooks\.slack\.com/services/)
    (?=[\w.~+/-]{0,200}\d)(?P<value>[\w.~+/-]{15,}[\w+/]=*)""",
)
_URL_PASSWORD = SecretForm(
    "key", r"://[^\s/:@\"]*:(?P<value>[^\s/@\"]+)@", lambda match: not _EXAMPLE.fullmatch(match[1])
)
_URL_PARAM = SecretForm(
    "key", r"(?a)[?&;](?P<name>[\w.-]{3,40})=(?P<value>[\w.~+/%-]*[\w~+/-]=*)(?![\w(])", _is_secret_param
)
_VARIABLE = SecretForm(
    "key",
    r"""(?a)(?<!\w)(?P<name>[A-Z][A-Z0-9_]{2,60})=["']?(?P<value>[^\s"'\\$<({]+)(?=[\s"'\\]|$)""",
    _is_secret_variable,
)
_JSON_FIELD = SecretForm(
    "key",
    rf"""(?i:{CREDENTIAL_FIELD})\\?["']:\ ?\\?["'](?P<value>[^"'\\\n]{{8,4096}})\\?["']""",
    lambda match: is_credential(match["value"]),
)
_CARD = SecretForm(
    "card number",
    rf"""(?=[2-6])(?:{START}|(?<=_))(?<!\d[.-])[0-9]{{4}}
    (?:[0-9]{{10,15}}|(?:{GAP}[0-9]{{4}}){{3}}|{GAP}[0-9]{{6}}{GAP}[0-9]{{4,5}})(?![A-Za-z0-9]|-\w|\.\d)""",
    _is_card,
)

_OF_A_TOKEN = (string.ascii_letters + string.digits + "_-+/.~").encode()
_AS_TOKENS = bytes.maketrans(_OF_A_TOKEN, b"a" * len(_OF_A_TOKEN))
_AS_DIGITS = bytes.maketrans(string.digits.encode(), b"0" * 10)
_GAP_BYTES = b" .-" + bytes(range(128, 256))
_VARIABLE_WORDS = ("KEY", "TOKEN", "SECRET", "PASS")
_FIELD_ENDINGS = ("key", "token", "secret", "password", "passwd", "authorization")


def _ends_a_field(text: str) -> bool:
    return any(ending + quote in text for ending in _FIELD_ENDINGS if ending in text for quote in "\"'\\")


def find_secrets(text: str) -> list[Found]:
    """The finds may overlap. Most text has none, so each regex runs only after a much faster test for its traces."""
    forms, encoded = [], text.encode("utf-8", "replace")
    if b"a" * 16 in encoded.translate(_AS_TOKENS):
        forms += [_KEY, _AFTER_ITS_NAME]
    if "PRIVATE KEY" in text:
        forms.append(_PRIVATE_KEY)
    if "@" in text and "://" in text:
        forms.append(_URL_PASSWORD)
    if "=" in text:
        forms += [_URL_PARAM, _VARIABLE] if any(word in text for word in _VARIABLE_WORDS) else [_URL_PARAM]
    if ('":' in text or "':" in text) and _ends_a_field(text.lower()):
        forms.append(_JSON_FIELD)
    if b"0" * 14 in encoded.translate(_AS_DIGITS, _GAP_BYTES):
        forms.append(_CARD)
    return [found for form in forms for found in form.find(text)]
