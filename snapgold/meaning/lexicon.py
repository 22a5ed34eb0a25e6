"""The English words that decide an answer, and those that never do. Any other word counts as content.

A word that is missing here can only make a case `unclear`, so other languages need no list of their own.
"""

import re
from functools import lru_cache

_PLURAL = re.compile(r"(?<=\w{3})(?:(?<=x)es|(?<![su])s)$")
_ENDING = re.compile(r"(?:(?<=\w{3})(?:ie|ied|y|ing|ed)|(?<=\w{4})e)$")
_DOUBLED = re.compile(r"(?<=\w\w)([bdglmnprt])\1$")
_CONTRACTION = re.compile(r"'(?:ll|re|ve|d|m)$")
_SYNONYMS = (
    "send sent dispatch, buy bought purchase, pay paid, keep kept retain, take took taken taking, give gave given, "
    "make made making, sell sold, hold held, find found, tell told inform, write wrote written, use used using, "
    "start begin began commence, refund reimburse reimbursement, repair fix mend, item product, choose chose select, "
    "big large, quick quickly fast, each every, may might, show shown display, stay remain"
)


def _without_ending(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _PLURAL.sub("", word)))


_SAME_AS = {
    _without_ending(word): _without_ending(each.split()[0]) for each in _SYNONYMS.split(",") for word in each.split()
}


@lru_cache(maxsize=2**14)
def stem(word: str) -> str:
    """The same for the forms of a word, and for a few plain synonyms. A word that says nothing stays whole."""
    word = _CONTRACTION.sub("", word)
    return word if word in IDLE else _SAME_AS.get(short := _without_ending(word), short)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_GRAMMAR = (
    "a an the this that these those it its i me my we us our you your yours he him his she her they them their s "
    "be is are was were been being am do does did done doing have has had having will would shall get gets got getting "
    "of to in on at by for from with as into about per and but so then than also too there here which who whom what "
    "how why where because since while though although however just very really quite totally simply actually indeed "
    "now currently well therefore thus hence finally overall additionally furthermore moreover such let one many much "
    "answer equal equals come comes receive receives located around approximately roughly"
)
_COURTESY = (
    "hello hi hey dear thank thanks please kindly sorry apologies apologise apologize regret unfortunately sadly "
    "regards sincerely cheers glad happy hope hesitate worry worries help helps assist assistance question questions "
    "anything else further know certainly absolutely course great news sure"
)
COURTESY = frozenset(_COURTESY.split())
IDLE = COURTESY.union(_GRAMMAR.split())
# A short clause that starts like this is a greeting, whatever its other words.
GREETINGS = re.compile(r"(?:thank|dear|enjoy|hope|have a|(?:happy|glad) (?!to))|(?:best|kind|warm) regards")
# "No worries" and "don't hesitate" refuse nothing.
IDLY_NEGATED = _stems("worry worries hesitate problem only")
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
    "duty": ("mandatory compulsory is-required are-required", "optional"),
    "time": ("before earlier prior", "after later"),
    "trend": ("increase rise raise higher goes-up going-up", "decrease reduce lower goes-down going-down"),
    "bound": (
        "more greater larger exceed minimum at-least over-# above-# > >=",
        "less fewer smaller maximum at-most up-to under-# below-# < <=",
    ),
}
# The words on one side of these are no synonyms ("we pay", "we charge"), so each is also a claim of its own.
LOOSE_MATTERS = frozenset(["cost", "safety", "success"])
COSTS = _stems("cost price")
# By the stems of a word or a phrase, in which # is a number: its matter, and whether it is on the first side.
SIDES = {
    tuple(map(stem, phrase.split("-"))): (matter, first)
    for matter, sides in _OPPOSITES.items()
    for first, phrases in zip((True, False), sides, strict=True)
    for phrase in phrases.split()
}
FIRST_OF_A_SIDE = frozenset(phrase[0] for phrase in SIDES)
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
