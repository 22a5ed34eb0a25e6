"""Replaces e-mail addresses, phone and card numbers and keys with stand-ins.

A stand-in comes from a short hash of the value, so one value gets the same stand-in in every case and every import, and
no table of the real values is kept. It keeps the value's form, so that the model still sees what kind of thing it is.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from snapgold.importers.logs.examples import Example
from snapgold.records import Output, Request, Step, Tool
from snapgold.text import sha256

# Inside JSON that is held as text, a value may come straight after an escape such as \n.
_ASCII_START = r"(?:(?<=\\[nrt])|(?<![A-Za-z0-9_\\+]))"
_GAP = r"[ \xa0\u202f.\u2010-\u2013-]"
_END = r"(?![A-Za-z0-9]|[.:-]\d)"
_KEY = rf"""
    -----BEGIN[ A-Z]*PRIVATE\ KEY-----[\s\S]*?(?:-----END[ A-Z]*PRIVATE\ KEY-----|\Z)
  | {_ASCII_START}(?:
        (?:sk|pk|rk|gsk|xai|pplx|hf|npm|whsec|lsv2|glpat|gh[pousr]|github_pat|xox[abeprs])[-_](?=[\w-]*[\dA-Z])[\w-]{{16,}}
      | (?:AKIA|ASIA)[A-Z0-9]{{16}} | AIza[\w-]{{30,}} | SG\.[\w-]{{16,}}\.[\w-]{{16,}}
      | eyJ[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]*
    )
"""
_NAMED_KEY = r"""(?ix)
    (?: \b(?:bearer|basic)\ (?=[\w.~+/=-]{16})
      | (?:api[ _-]?key|access[ _-]?key|secret(?:[ _-]?key)?|token|password|passwd)
        \\?["']?(?:\ ?[:=]\ ?|\ is:?\ )\\?["']?
    )
    (?P<value>(?=[^\s"'\\]*\d)(?=[^\s"'\\]*[a-z])[^\s"'\\,;&<>]{5,}[^\s"'\\,;&<>.)}])
"""
_URL_PASSWORD = r"://[^\s/:@]*:(?P<value>[^\s/@]+)@"
_EMAIL = r"(?:(?<=\\[nrt])|(?<![\w.+\\%-]))[\w.+%-]++(?:'[\w.+-]+)?@[\w-]+(?:\.[\w-]+)*\.(?:[A-Za-z]{2,}|[^\W\d]{2,})"
_CARD = (
    rf"{_ASCII_START}(?<!\d[.-])[2-6]\d{{3}}"
    rf"(?:\d{{9,15}}|(?:{_GAP}\d{{4}}){{3}}|{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?![A-Za-z0-9]|-\w)"
)
_PHONE = rf"""{_ASCII_START}(?<!\d[.:/-])(?<![A-Za-z]-)(?<!\#)(?:
        \(?\+[1-9]\d{{0,2}}\)?(?:{_GAP}?\(\d{{1,4}}\))?(?:{_GAP}?\d){{6,12}}           # +44 20 7946 0958
      | (?:1{_GAP}?)?(?:\(\d{{3}}\){_GAP}?|\d{{3}}{_GAP})\d{{3}}{_GAP}\d{{4}}           # (415) 555-2671
      | (?!\d\d[./-]\d\d[./-]\d{{4}})\(?0\d{{1,4}}\)?(?:{_GAP}|/)\d(?:{_GAP}?\d){{5,9}}  # 020 7946 0958, but no date
    ){_END}
"""
_NAMED_PHONE = rf"""(?ix)
    (?:phone|\btel\b|mobile|\bcell|\bfax|whatsapp|\bcall|\btext\ me|\breach\ me|\bmy\ number)[a-z_ .:"'\\=]{{0,20}}?
    (?<![a-z_])(?!\d{{4}}-\d\d-\d\d)(?P<value>\d(?:{_GAP}?\d){{6,13}}){_END}
"""


class Kind(NamedTuple):
    noun: str
    plural: str
    # Gives the stand-in, or None where the text is no such value after all.
    stand_in: Callable[[str], str | None]


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _hashed_digits(text: str) -> str:
    return f"{int(sha256(text), 16) % 10**6:06}"


def _luhn_sum(digits: str) -> int:
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits))) % 10


def _card(text: str) -> str | None:
    digits = _digits(text)
    if _luhn_sum(digits):
        return None
    body = f"4{_hashed_digits(digits):0>{len(digits) - 2}}"
    replacement = iter(body + str(-_luhn_sum(body + "0") % 10))
    return re.sub(r"\d", lambda _: next(replacement), text)


def _phone(text: str) -> str | None:
    # The last nine digits are the same with and without a country's code. No real number has the area code 555.
    digits = _hashed_digits(_digits(text)[-9:])
    return None if re.fullmatch(r"\+\d+\.\d+", text) and len(text) < 12 else f"+1-555-0{digits[:2]}-{digits[2:]}"


_KEYS = Kind("key", "keys", lambda text: f"KEY_{sha256(text)[:6]}")
_EMAILS = Kind("e-mail address", "e-mail addresses", lambda text: f"user-{sha256(text.lower())[:6]}@example.com")
_CARDS = Kind("card number", "card numbers", _card)
_PHONES = Kind("phone number", "phone numbers", _phone)
# In this order, since a key or an address can hold digits that look like a number to call.
_PATTERNS = (
    (_KEYS, re.compile(_KEY, re.VERBOSE | re.ASCII)),
    (_KEYS, re.compile(_NAMED_KEY)),
    (_KEYS, re.compile(_URL_PASSWORD)),
    (_EMAILS, re.compile(_EMAIL)),
    (_CARDS, re.compile(_CARD)),
    (_PHONES, re.compile(_PHONE, re.VERBOSE)),
    (_PHONES, re.compile(_NAMED_PHONE)),
)


class Replacer:
    def __init__(self) -> None:
        self._kinds: dict[str, Kind] = {}
        # Thousands of calls share one system prompt and one list of tools.
        self._tools: dict[bytes, tuple[Tool, ...]] = {}
        self.in_text = cache(self._in_text)

    def in_example(self, example: Example) -> Example:
        request = example.request
        key = msgspec.json.encode(request.tools)
        if key not in self._tools:
            self._tools[key] = self._in_record(request.tools, tuple[Tool, ...])
        without_tools = self._in_record(replace(request, tools=()), Request)
        return replace(
            example,
            request=replace(without_tools, tools=self._tools[key]),
            steps=self._in_record(example.steps, tuple[Step, ...]),
            output=self._in_record(example.output, Output | None),
            name=self.in_text(example.name),
        )

    def _in_record(self, record: Any, kind: Any) -> Any:
        return msgspec.convert(self.in_data(msgspec.to_builtins(record)), kind)

    def in_data(self, value: Any, key: str = "") -> Any:
        """The key of a value can be what tells its kind, as in `{"phone": 4155552671}`."""
        if isinstance(value, dict):
            return {self.in_text(name): self.in_data(item, name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.in_data(item, key) for item in value]
        if not isinstance(value, str | int):
            return value
        label = f"{self.in_text(key)}: "
        replaced = self.in_text(f"{label}{value}").removeprefix(label)
        return value if replaced == str(value) else replaced

    def found_in(self, text: str) -> Counter[Kind]:
        """How many values of each kind have their stand-in in `text`."""
        return Counter(kind for stand_in, kind in self._kinds.items() if stand_in in text)

    def _in_text(self, text: str) -> str:
        # Every pattern reads the original text, or the digits of one stand-in could be taken for another value.
        claimed: dict[tuple[int, int], str] = {}
        is_claimed = bytearray(len(text))
        for kind, pattern in _PATTERNS:
            for match in pattern.finditer(text):
                start, end = match.span(match.lastgroup or 0)
                if not any(is_claimed[start:end]) and (stand_in := self._stand_in(text[start:end], kind)):
                    claimed[start, end], is_claimed[start:end] = stand_in, b"\1" * (end - start)
        pieces, position = [], 0
        for (start, end), stand_in in sorted(claimed.items()):
            pieces += [text[position:start], stand_in]
            position = end
        return "".join([*pieces, text[position:]])

    def _stand_in(self, value: str, kind: Kind) -> str | None:
        stand_in = value if value in self._kinds else kind.stand_in(value)
        if stand_in:
            self._kinds.setdefault(stand_in, kind)
        return stand_in
