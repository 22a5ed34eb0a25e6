"""The one scrubber, and the placeholders that it leaves. docs/limits.md says what they give away, and why."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, TypeVar, get_origin

import msgspec
from msgspec import Struct

from snapgold.records import Golden
from snapgold.scoring.normalise import Mask, apply_masks
from snapgold.scoring.patterns import pattern
from snapgold.scrubbing.known import SHORTEST_SECRET, Known, could_be_secret, known
from snapgold.scrubbing.names import names_a_credential, names_a_secret
from snapgold.scrubbing.secrets import Found, SecretKind, digits_of, find_secrets, is_credential
from snapgold.scrubbing.spans import occurrences, outside, replaced
from snapgold.text import digest

REDACTED = "[REDACTED]"
PLACEHOLDER = re.compile(r"\[REDACTED(?::\w+)?\]")
# The fields of a record that snapgold itself fills with names and hashes, which a rule such as `\d+` must not reach.
# Every other field is scrubbed, so one that is added later is safe without a thought.
_OWN_FIELD = re.compile(
    r"id|suite|role|media_type|known_failures|findings|verbatim|fingerprint|conditions|prompt_parts|sha256"
    r"|.*(digest|hash)"
)
# Thousands of requests share one list of tools and one schema.
_SHARED_FIELDS, _MOST_SHARED = ("tools", "output_schema", "system"), 64
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")

_Value = TypeVar("_Value")


class Scrubber:
    """Call it with a text, or give `record` anything that holds text. Scrubbing twice changes nothing more."""

    def __init__(
        self, rules: Sequence[Mask], masks: Sequence[Mask], secrets: Known, approved: Collection[str] = ()
    ) -> None:
        """`approved` holds the placeholders of a golden. Where a value has several that fit, one of those is used."""
        self.rules, self.masks, self.secrets, self._approved = rules, masks, secrets, approved
        self._spared = "|".join([PLACEHOLDER.pattern, *(re.escape(rule.replacement) for rule in rules)])
        self._shared: dict[int, tuple[Any, Any]] = {}

    def __call__(self, text: str) -> str:
        text = self._by_rules(text) if self.rules else text
        if len(text) >= SHORTEST_SECRET and (found := self.find(text)):
            return replaced(text, outside(found, self._spared_in(text)), self.placeholder)
        return text

    def find(self, text: str) -> list[Found]:
        """What is taken out whatever the rules say."""
        return find_secrets(text) + occurrences(text, self.secrets.values)

    def placeholder(self, value: str, kind: SecretKind) -> str:
        """It changes with the value, but not with the machine: a variable's value stands under the variable's name."""
        fitting = [REDACTED] if value in self.secrets.sent else []
        fitting += [f"[REDACTED:{name}]" for name in self.secrets.variables.get(value, ()) if name.isidentifier()]
        fitting.append(f"[REDACTED:{check_number(apply_masks(value, self.masks), kind)}]")
        # The golden may be from a machine that has a variable for this key, or from before there were numbers.
        fitting += sorted(each for each in self._approved if kind == "key" and _names_an_unset_variable(each))
        fitting += [REDACTED] if kind != "card number" or len(self._approved) == 1 else []
        return next((each for each in fitting if each in self._approved), fitting[0])

    def like(self, approved: Any) -> "Scrubber":
        """For an output that is to be compared with `approved`, which has been scrubbed."""
        placeholders = _placeholders_in(approved)
        return Scrubber(self.rules, self.masks, self.secrets, placeholders) if placeholders else self

    def originals(self, texts: Iterable[str]) -> dict[str, str]:
        """By placeholder, the secrets that these texts hold and that no rule covers."""
        texts = map(self._by_rules, texts)
        return {self.placeholder(text[a:b], kind): text[a:b] for text in texts for a, b, kind in self.find(text)}

    @cached_property
    def plain(self) -> "Scrubber":
        """Leaves a bare [REDACTED], for text whose changes a hash already shows, such as a template."""
        return self.like(REDACTED)

    def in_name(self, text: str) -> str:
        """For the text of an id or a label, which must be the same on every machine."""
        scrubbed = _without_environment(tuple(self.rules))(text)
        return text if scrubbed == text else scrubbed.replace(REDACTED, "redacted")

    def name(self, text: str) -> str:
        """An id or a label, scrubbed. Two that differ still do."""
        scrubbed = self.in_name(text)
        return text if scrubbed == text else f"{scrubbed}-{digest(text)[:6].translate(_AS_LETTERS)}"

    def record(self, value: _Value) -> _Value:
        """Scrubs every text in a record, or in JSON data. What held nothing to take out is given back as it is."""
        return self._walk(value, "", True)  # type: ignore[no-any-return]

    def field(self, key: str, text: str) -> str:
        """The key of a value can be what tells that it is a secret, as in `{"password": "..."}`."""
        scrubbed = self(text)
        if scrubbed == text and key and names_a_credential(key) and is_credential(text):
            return self.placeholder(text, "key")
        return scrubbed

    def _walk(self, value: Any, key: str, is_data: bool) -> Any:
        if isinstance(value, str):
            return self.field(key, value)
        if isinstance(value, Struct):
            return self._struct(value)
        if isinstance(value, dict):
            items = {self._walk(name, "", False): self._walk(item, str(name), is_data) for name, item in value.items()}
            return value if _are_same([*items, *items.values()], [*value, *value.values()]) else items
        if isinstance(value, list | tuple | set | frozenset):
            listed = [self._walk(item, key, is_data) for item in value]
            return value if _are_same(listed, value) else getattr(value, "_make", type(value))(listed)
        # A card or phone number may be passed as a number. It then becomes text.
        if is_data and type(value) is int and (digits := self.field(key, str(value))) != str(value):
            return digits
        return value

    def _struct(self, record: Struct) -> Struct:
        changes = {}
        for name, is_data in _fields(type(record)):
            if value := getattr(record, name):
                scrubbed = self._struct_field(name, value, is_data)
                if scrubbed is not value:
                    changes[name] = scrubbed
        return msgspec.structs.replace(record, **changes) if changes else record

    def _struct_field(self, name: str, value: Any, is_data: bool) -> Any:
        if name in _SHARED_FIELDS:
            return self._once(value)
        if name in ("provider", "model"):
            # A rule such as `date` would garble a model's name.
            return scrubber().plain.record(value)
        # A credential in the params says nothing of the model, so a new one is no change.
        if name == "params" and (without := _without_credentials(value)) != value:
            value = without
        return self._walk(value, "", is_data)

    def _once(self, value: Any) -> Any:
        # The value is kept beside its result, so that its id cannot pass to another object.
        if (entry := self._shared.get(id(value))) is None:
            if len(self._shared) >= _MOST_SHARED:
                self._shared.clear()
            entry = self._shared[id(value)] = value, self._walk(value, "", False)
        return entry[1]

    def _by_rules(self, text: str) -> str:
        for rule in self.rules:
            if spans := pattern(rule.regex).spans(text):
                text = self._by_rule(text, spans, rule.replacement)
        return text

    def _by_rule(self, text: str, spans: Iterable[tuple[int, int]], replacement: str) -> str:
        # Taking a piece out of a key would leave the rest, in a form that is no longer known.
        keys = [(start, end) for start, end, kind in self.find(text) if kind == "key"]
        matches = [
            Found(start, end, "key" if (start, end) in keys else "rule")
            for start, end in spans
            if not any(first <= start and end <= last and end - start < last - first for first, last in keys)
        ]
        found = outside(matches, self._spared_in(text))
        return replaced(text, found, self.placeholder if replacement == REDACTED else lambda *_: replacement)

    def _spared_in(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in re.finditer(self._spared, text) if match[0]]


def scrubber(rules: tuple[Mask, ...] = (), masks: tuple[Mask, ...] = ()) -> Scrubber:
    """Ask for it when it is needed and do not keep it, since more secrets become known during a run."""
    return _scrubber(rules, masks, known())


def scrub(text: str, *credentials: str) -> str:
    """For a message. `credentials` are values that count as secret in this one alone."""
    if credentials:
        text = replaced(text, occurrences(text, filter(could_be_secret, credentials)), lambda *_: REDACTED)
    return scrubber()(text)


_scrubber = lru_cache(maxsize=256)(Scrubber)


@cache
def _without_environment(rules: tuple[Mask, ...]) -> Scrubber:
    return Scrubber(rules, (), Known({}, ())).plain


def scrubbed_golden(golden: Golden, scrub: Scrubber) -> Golden:
    """A golden may be older than a rule, or than the scrubber, and so is scrubbed when it is read too."""
    scrubbed = scrub.record(golden)
    labels = tuple(map(scrub.name, golden.known_failures))
    if scrubbed is golden and labels == golden.known_failures:
        return golden
    redacted = golden.redacted or scrubbed.output is not golden.output
    return msgspec.structs.replace(scrubbed, redacted=redacted, known_failures=labels, holds_secrets=True)


def _placeholders_in(record: Any) -> set[str]:
    return set(PLACEHOLDER.findall(msgspec.json.encode(record).decode()))


def check_number(value: str, kind: SecretKind) -> int:
    """Too few digits to find the value by. Of a card it takes only the digits that a receipt may show."""
    if len(digits := digits_of(value)) >= 14 and (kind == "card number" or not re.search(r"[^\W\d]", value)):
        return int(digest(digits[:6] + digits[-4:]), 16) % 1000
    return int(int(digest(value.casefold()), 16) % 10 ** min(3, len(value) // 4))


def _names_an_unset_variable(placeholder: str) -> bool:
    name = placeholder[len("[REDACTED:") : -1]
    return name.isidentifier() and name not in os.environ


def _without_credentials(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _without_credentials(item, str(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_credentials(item, key) for item in value]
    is_secret = isinstance(value, str) and (names_a_credential(key) or (names_a_secret(key) and is_credential(value)))
    return REDACTED if is_secret else value


def _are_same(new: Collection[Any], old: Collection[Any]) -> bool:
    return len(new) == len(old) and all(one is other for one, other in zip(new, old, strict=True))


@cache
def _fields(kind: type[Struct]) -> list[tuple[str, bool]]:
    """The fields that can hold the user's or the model's text, and whether each holds JSON data."""
    return [
        (field.name, field.type is Any)
        for field in msgspec.structs.fields(kind)
        if not (_OWN_FIELD.fullmatch(field.name) or field.type in (bool, int) or get_origin(field.type) is Literal)
    ]
