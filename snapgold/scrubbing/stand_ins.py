"""The scrubber as `import` uses it. It also finds personal data, and leaves stand-ins of the same form.

A stand-in comes from a short hash of the value, so one value gets the same stand-in in every case and every import, and
no table of the real values is kept. It keeps the value's form, so that the model still sees what kind of thing it is.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from snapgold.scoring.normalise import Mask
from snapgold.scrubbing.known import known
from snapgold.scrubbing.scrubber import Scrubber, check_number
from snapgold.scrubbing.secrets import GAP, START, Found, SecretForm, SecretKind, digits_of, luhn_sum
from snapgold.text import sha256

_END = r"(?![A-Za-z0-9]|[.:-]\d)"
# Forms that are sure enough to count inside an id such as `user_07911123456`.
_ANYWHERE = rf"(?:{START}|(?<=_))(?<!\d[.:/-])"
_SHORTEST_RANDOM_KEY = 20
# In this order, since a key or an address can hold digits that look like a number to call.
_FORMS = (
    SecretForm(
        "key",
        r"""(?i)(?:api[ _-]?key|access[ _-]?key|secret(?:[ _-]?key)?|token|password|passwd)
        \\?["']?(?:\ ?[:=]\ ?|\ is:?\ )\\?["']?
        (?P<value>(?=[^\s"'\\]{0,200}\d)(?=[^\s"'\\]{0,200}[a-z])[^\s"'\\,;&<>]{5,}[^\s"'\\,;&<>.)}])""",
    ),
    SecretForm(
        "e-mail address",
        r"""(?:(?<=\\[nrt])|(?<![\w.+\\%-]))(?:[\w.+%-]++(?:'[\w.+-]+)?@|[\w.+%-]+?%40)
        [\w-]+(?:\.[\w-]+)*\.(?:[A-Za-z]{2,}|[^\W\d]{2,})""",
    ),
    SecretForm("social security number", rf"{_ANYWHERE}\d{{3}}([ \u2010-\u2013-])\d\d\1\d{{4}}{_END}"),
    SecretForm(
        "social security number", rf"(?i)(?:ssn|social[ _]security)[a-z_ .:\"'\\=\#-]{{0,20}}(?P<value>\d{{9}}){_END}"
    ),
    SecretForm(
        "phone number",
        rf"""{START}(?<!\d[.:/-])(?<![A-Za-z]-)(?<!\#)(?:
            \(?(?:\+|%2B)[1-9]\d{{0,2}}\)?(?:{GAP}?\(\d{{1,4}}\))?(?:{GAP}?\d){{6,12}}    # +44 20 7946 0958
          | (?:1{GAP}?)?(?:\(\d{{3}}\){GAP}?|\d{{3}}{GAP})\d{{3}}{GAP}\d{{4}}            # (415) 555-2671
          | (?!\d\d[./-]\d\d[./-]\d{{4}})\(?0\d{{1,4}}\)?(?:{GAP}|/)\d(?:{GAP}?\d){{5,9}}  # 020 7946 0958, but no date
          | 0[1-9]\d{{8,9}}                                                              # 02079460958
        ){_END}""",
        lambda match: not (re.fullmatch(r"\+\d+\.\d+", match[0]) and len(match[0]) < 12),
    ),
    SecretForm("phone number", rf"{_ANYWHERE}07\d{{9}}{_END}"),
    SecretForm(
        "phone number",
        rf"""(?i)(?:phone|\btel\b|mobile|\bcell|\bfax|whatsapp|\bcall|\btext\ me|\breach\ me|\bmy\ number)
        [a-z_ .:"'\\=]{{0,20}}?(?<![a-z_])(?!\d{{4}}-\d\d-\d\d)(?P<value>\d(?:{GAP}?\d){{6,13}}){_END}""",
    ),
)


class StandIns(Scrubber):
    def __init__(self, rules: Sequence[Mask] = ()) -> None:
        super().__init__(rules, (), known())
        self._kinds: dict[str, SecretKind] = {}
        self._kept: set[str] = set()
        # Thousands of calls share one system prompt.
        self._cached = cache(super().__call__)

    def __call__(self, text: str) -> str:
        return self._cached(text)

    def find(self, text: str) -> list[Found]:
        found = super().find(text)
        for form in _FORMS:
            if candidates := list(form.find(text)):
                taken = {at for start, end, _ in found for at in range(start, end)}
                found += [each for each in candidates if taken.isdisjoint(range(each.start, each.end))]
        return found

    def field(self, key: str, text: str) -> str:
        """As in `{"phone": 4155552671}`."""
        label = f"{self(key)}: " if key else ""
        scrubbed = super().field(key, text)
        if scrubbed == text and len(text) < 100 and (labelled := self(label + text)) != label + text:
            return labelled.removeprefix(label)
        return scrubbed

    def in_regex(self, regex: str) -> str:
        """A regex that looks for a value spells it with backslashes."""
        text = re.sub(r"\\(\W)", r"\1", regex)
        for value in {text[start:end] for start, end, _ in self.find(text)}:
            stand_in = re.escape(self(value)).replace("\\", r"\\")
            regex = re.sub("".join(rf"\\?{re.escape(character)}" for character in value), stand_in, regex)
        return regex

    def placeholder(self, value: str, kind: SecretKind) -> str:
        if value in self._kinds or value in self._kept:
            return value
        stand_in = super().placeholder(value, kind) if kind == "rule" else _stand_in(value, kind)
        self._kinds.setdefault(stand_in, kind)
        return stand_in

    def keep_values_of(self, text: str) -> None:
        """For a file that the project has already. Its values stay everywhere, since checks may look for them."""
        self._kept.update(text[start:end] for start, end, _ in self.find(text))
        self._cached.cache_clear()

    def found_in(self, text: str) -> Counter[SecretKind]:
        """How many values of each kind have their stand-in in `text`."""
        return Counter(kind for stand_in, kind in self._kinds.items() if stand_in in text)


def _stand_in(value: str, kind: SecretKind) -> str:
    digits = digits_of(value)
    if kind == "e-mail address":
        address = f"user-{sha256(value.lower().replace('%40', '@'))[:6]}@example.com"
        return address if "@" in value else address.replace("@", "%40")
    if kind == "card number":
        body = f"4{check_number(value, kind):0>{len(digits) - 2}}"
        replacement = iter(body + str(-luhn_sum(body + "0") % 10))
        return re.sub(r"\d", lambda _: next(replacement), value)
    if kind == "social security number":
        # No real one starts with 000.
        return f"000-00-{_hashed_digits(digits)[:4]}"
    if kind == "phone number":
        # The last nine digits are the same with and without a country's code. No real number has the area code 555.
        digits = _hashed_digits(digits[-9:])
        return f"+1-555-0{digits[:2]}-{digits[2:]}"
    # Six digits of a hash would be enough to find a password in a list of common ones.
    return f"KEY_{sha256(value)[:6]}" if len(value) >= _SHORTEST_RANDOM_KEY else f"KEY_{check_number(value, kind)}"


def _hashed_digits(text: str) -> str:
    return f"{int(sha256(text), 16) % 10**6:06}"
