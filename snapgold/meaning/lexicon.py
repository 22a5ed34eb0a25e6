"""The English words that decide an answer, and those that never do. Any other word counts as content.

A word that is missing here can only make a case `unclear`, so other languages need no list of their own.
"""

import re
from functools import lru_cache

_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|y|(?:ing|ed|es|e|(?<![su])s)s?)$")
_DOUBLED = re.compile(r"(?<=\w\w)([bdglmnprt])\1$")
_CONTRACTION = re.compile(r"'(?:ll|re|ve|d|m)$")


@lru_cache(maxsize=2**14)
def stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _CONTRACTION.sub("", word)))


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


GRAMMAR = _stems(
    "a an the this that these those it its i me my we us our you your yours he him his she her they them their s "
    "be is are was were been being am do does did done doing have has had having will would shall get got "
    "of to in on at by for from with as into about per and but so then than also too there here which who whom what "
    "how why where because since while though although however just very really quite totally simply actually indeed "
    "now currently well therefore thus hence finally overall additionally furthermore moreover such let one "
    "answer equal many much"
)
COURTESY = _stems(
    "hello hi hey dear thank thanks please kindly sorry apologies apologise apologize regret unfortunately sadly "
    "regards sincerely cheers glad happy hope hesitate worry help assist assistance question anything else further "
    "know certainly absolutely course great news"
)
# "No worries" and "don't hesitate" refuse nothing.
IDLY_NEGATED = _stems("worry hesitate problem only")
AUXILIARIES = frozenset(
    ["is", "are", "was", "were", "do", "does", "did", "can", "could", "will", "would", "should", "has", "have"]
)
CONCLUDING = _stems("therefore thus hence conclusion conclude recommendation")
PLANNING = _stems("solve determine find let need analyze analyse look")
CONDITIONS = _stems("if unless provided providing only except until when whenever once must require need")
CONDITION_PHRASES = frozenset([("as", "long"), ("so", "long"), ("have", "to"), ("has", "to"), ("subject", "to")])

# For each matter, the words on one side of it and those on the other. A negation moves a word across.
_OPPOSITES = {
    "consent": (
        "yes yep yeah approve accept grant allow permit eligible qualify entitle cover can able possible",
        "nope deny reject decline refuse prohibit forbid forbidden ineligible exclude impossible",
    ),
    "truth": ("true correct valid", "false incorrect wrong invalid"),
    "safety": ("safe harmless", "unsafe dangerous harmful"),
    "success": ("succeed success successful successfully", "fail failure unsuccessful"),
    "mood": ("positive", "negative"),
    "supply": ("available in-stock", "unavailable sold-out out-of-stock"),
    "cost": ("charge fee cost pay extra surcharge", "free waive complimentary"),
    "duty": ("mandatory compulsory", "optional"),
    "time": ("before earlier prior", "after later"),
    "trend": ("increase rise raise higher goes-up going-up", "decrease reduce lower goes-down going-down"),
    "bound": (
        "more greater larger exceed minimum at-least over-# above-# > >=",
        "less fewer smaller maximum at-most up-to under-# below-# < <=",
    ),
}
# By the stems of a word or a phrase, in which # is a number: its matter, and whether it is on the first side.
SIDES = {
    tuple(map(stem, phrase.split("-"))): (matter, first)
    for matter, sides in _OPPOSITES.items()
    for first, phrases in zip((True, False), sides, strict=True)
    for phrase in phrases.split()
}
# Little words that say who does a thing, or which way it goes, each with its opposite.
ROLES = {"i": "we", "we": "we", "you": "you", "from": "from", "to": "to"}
OPPOSITE_ROLES = ({"we", "you"}, {"from", "to"})

_MONTHS = "january february march april may june july august september october november december"
MONTHS = {name: at for at, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])} | {"sept": 9}

_MEASURES: dict[str, dict[str, float]] = {
    "s": {"second sec": 1, "minute min": 60, "hour hr h": 3600, "day": 86_400, "week": 604_800},
    "month": {"month": 1, "year yr": 12},
    "mg": {"mcg µg microgram": 0.001, "mg milligram": 1, "g gram": 1000, "kg kilogram kilo": 10**6},
    "mm": {"mm millimeter millimetre": 1, "cm centimeter centimetre": 10, "m meter metre": 1000},
    "km": {"km kilometer kilometre": 1},
    "ml": {"ml milliliter millilitre": 1, "l liter litre": 1000},
    "$": {"$ usd dollar buck": 1},
    "€": {"€ eur euro": 1},
    "£": {"£ gbp pound": 1},
    "¥": {"¥ jpy yen 円": 1},
    "%": {"% percent": 1},
    **{unit: {unit: 1} for unit in ("mile", "lb", "oz", "inch", "kb", "mb", "gb", "tb", "°")},
}
MONEY = frozenset("$€£¥")
# By its stem, each unit's measure and its size in that measure.
UNITS = {
    stem(name): (measure, size)
    for measure, sizes in _MEASURES.items()
    for names, size in sizes.items()
    for name in names.split()
}
