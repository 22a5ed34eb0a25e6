"""The words for the facts that a case's samples agree on."""

from collections.abc import Iterator
from itertools import groupby

from snapgold.reports.reasons.facts import describe, path_of
from snapgold.scoring.calibration.protection import Learnt
from snapgold.scoring.facts.base import Fact, Kind
from snapgold.text import count, shorten

# Kinds that have many facts in one place. Those are told as one list, under this noun.
_LISTS = {"word": "words", "name": "names", "number": "numbers", "date": "dates", "key": "keys"}
_LISTS |= {"list item": "list items", "punctuation": "marks"}


def phrases(learnt: Learnt) -> Iterator[str]:
    kind, facts = learnt
    if kind.name not in _LISTS:
        yield from filter(None, (_phrase(kind, fact) for fact in facts))
        return
    for place, here in groupby(sorted(facts, key=lambda fact: fact.place), lambda fact: fact.place):
        values = [shorten(fact.value) for fact in here]
        noun = _LISTS[kind.name] if len(values) > 1 else _LISTS[kind.name].removesuffix("s")
        listed = " ".join(values) if kind.name == "punctuation" else ", ".join(values)
        yield f"the {noun} {listed}" + (f" in {path_of(place)}" if place else "")


def _phrase(kind: Kind, fact: Fact) -> str:
    value, where = shorten(fact.value), f" in {path_of(fact.place)}" if fact.place else ""
    match kind.name:
        case "verbatim":
            return "the same word for word"
        case "order" | "order of numbers":
            return f"{value} before {shorten(fact.about[fact.about[0] == fact.value])}{where}"
        case "count" if fact.about:
            return "" if fact.value == "1" else f"{shorten(fact.about[0])} {value} times{where}"
        case "count":
            return count(int(fact.value), "item") + where
        case "range":
            return "" if fact.about else f"{value.replace('..', ' to ')} at {path_of(fact.place)}"
        case "record" if not fact.value:
            return ""
    return describe(kind, fact)
