"""The words for each kind of fact: what it is, and how it changed.

A kind that has no entry here is told by its name, as in: the call count "1" became "2".
"""

from collections.abc import Callable, Iterable

from snapgold.reports.reasons.steps import describe_in_steps
from snapgold.scoring.facts.base import Change, Fact, Kind
from snapgold.scoring.facts.steps import OfSteps
from snapgold.scoring.reasons import FORMS
from snapgold.text import shorten

_MOST_VALUES = 4
# Kinds whose values are JSON already, or are no words of the output, and so get no quotation marks.
_UNQUOTED = {"label", "record", "position", "count", "range", "type", "number", "amount", "script", "layout"}
# Kinds whose values describe an output, and so cannot be marked in it.
_UNCITED = {"refusal", "format", "type", "ending", "count", "similarity", "length", "verbatim", "negation"}
_UNCITED |= {"layout", "lettering", "script"}
_NOUNS = {
    "given name": "name",
    "named word": "word",
    "wording": "word",
    "insertion": "phrase",
    "fixed string": "text",
    "punctuation": "mark",
    "label": "answer",
}
_LAYOUTS = {"lines": "several lines", "paragraphs": "several paragraphs", "sentences": "several sentences"}
_LAYOUTS |= {"numbered list": "a numbered list", "table": "a table", "quote": "a quotation", "link": "a link"}
_LAYOUTS |= {"bold": "bold text", "upper case": "only capitals", "lower case": "only small letters"}
_LAYOUTS |= {"negation": "a negation"}
_EDGES = {"opening": "first word", "closing": "last word", "sign": "last sign", "number": "last number"}
_EDGES |= {"label": "closing answer"}


def tell(change: Change) -> str:
    """What went and what came."""
    return TELLERS.get(change.kind.name, _plainly)(change)


def cited(change: Change) -> tuple[str, ...]:
    """The words to mark in the outputs."""
    if change.kind.name in _UNCITED:
        return ()
    values = change.about if change.kind.name.startswith("order") else (*change.went, *change.came)
    if change.kind.name == "key":
        values = tuple(path.rpartition(".")[2] for path in values)
    return tuple(dict.fromkeys(shorten(value.strip('"'), 80) for value in values if value))


def describe(kind: Kind, fact: Fact) -> str:
    """One fact, as a thing that an output has: the name "Ann"."""
    if isinstance(kind, OfSteps):
        return describe_in_steps(kind, fact)
    value = _listed(kind, [fact.value])
    match kind.name:
        case "layout" | "lettering" | "negation":
            return _LAYOUTS.get(fact.value, fact.value)
        case "refusal":
            return "a refusal"
        case "format":
            return {"json": "JSON", "fence": "a code fence"}.get(fact.value, f"{fact.value} the JSON")
        case "ending":
            return "a whole last sentence" if fact.value == "whole" else "an unfinished last sentence"
        case "script":
            return f"{fact.value.title()} letters"
        case "key" | "tool":
            return f"the {kind.name} `{shorten(fact.value)}`"
        case "edge" | "conclusion":
            return f"the {_EDGES[fact.about[0]]} {value}"
        case "label" | "record" | "position" if fact.place:
            return f"{value} at {_slot(fact.place, fact.about)}"
    where = f" in {_slot(fact.place, fact.about)}" if fact.place else ""
    return f"the {_NOUNS.get(kind.name, kind.name)} {value}{where}"


def _plainly(change: Change, noun: str = "") -> str:
    noun = noun or _NOUNS.get(change.kind.name, change.kind.name)
    went, came = _listed(change.kind, change.went), _listed(change.kind, change.came)
    several = len(change.went or change.came) > 1
    subject = f"the {noun}{'s' if several else ''}"
    if went and came:
        return f"{_lead(change)}{subject} {went} became {came}"
    return f"{_lead(change)}{subject} {went or came} {'are' if several else 'is'} {'gone' if went else 'new'}"


def _lead(change: Change) -> str:
    return f"{path_of(change.place)}: " if change.place else ""


def path_of(place: str) -> str:
    return shorten(place if place.startswith("$") else f"$.{place}", 100)


def _slot(place: str, about: tuple[str, ...]) -> str:
    return f"{path_of(place)} of {shorten(about[0])}" if about else path_of(place)


def _listed(kind: Kind, values: Iterable[str]) -> str:
    shown = [shorten(value) if kind.name in _UNQUOTED else f'"{shorten(value)}"' for value in values]
    more = len(shown) - _MOST_VALUES
    return ", ".join(shown[:_MOST_VALUES]) + (f" and {more:,} more" if more > 0 else "")


def _value(change: Change) -> str:
    if not change.place:
        return _plainly(change)
    went, came = _listed(change.kind, change.went), _listed(change.kind, change.came)
    slot = _slot(change.place, change.about)
    if not (went or came):
        return f"{slot} is {'gone' if change.went else 'new'}"
    if went and came:
        return f"{slot}: {went} -> {came}"
    return f"{slot}: {'no longer' if went else 'now'} {went or came}"


def _form(change: Change) -> str:
    trait = (change.went + change.came)[0]
    gained, lost = next(words for name, words in FORMS.items() if name == trait)
    return lost if change.went else gained


def _key(change: Change) -> str:
    paths = [path_of(path) for path in change.went or change.came]
    more = f" and {len(paths) - _MOST_VALUES:,} more keys" if len(paths) > _MOST_VALUES else ""
    verb = "are" if len(paths) > 1 else "is"
    return f"{', '.join(paths[:_MOST_VALUES])}{more} {verb} {'missing' if change.went else 'new'}"


def _tool(change: Change) -> str:
    names = ", ".join(f"`{shorten(name)}`" for name in change.went or change.came)
    return f"{'no longer' if change.went else 'now'} calls {names}"


def _habit(change: Change) -> str:
    fact = Fact((change.went + change.came)[0], change.place, change.about)
    return f"{'no longer' if change.went else 'now'} has {describe(change.kind, fact)}"


def _count(change: Change) -> str:
    was, now = change.went[0], change.came[0] if change.came else "another number"
    if change.about:
        return f"{_lead(change)}how often {shorten(change.about[0])} is there went from {was} to {now}"
    return f"{_lead(change)}the number of items went from {was} to {now}"


def _order(change: Change) -> str:
    first, second = (shorten(each[0]) for each in (change.came, change.went))
    return f"{_lead(change)}{first} now comes before {second}, and no longer after it"


def _amount(change: Change) -> str:
    """Either the unit of a number changed, or the number of a unit."""
    kept = shorten(change.about[0])
    return _plainly(change) + (f" for {kept}" if change.kind.name == "unit" else f' beside "{kept}"')


def _negated(change: Change) -> str:
    word = _listed(change.kind, change.went + change.came)
    return f"{_lead(change)}{word} is {'now' if change.came else 'no longer'} negated"


def _spread(values: tuple[str, ...]) -> str:
    return " to ".join(values)


TELLERS: dict[str, Callable[[Change], str]] = {
    "refusal": _form,
    "format": _form,
    "key": _key,
    "tool": _tool,
    "label": _value,
    "record": _value,
    "position": _value,
    "type": _value,
    "count": _count,
    "order": _order,
    "order of numbers": _order,
    "order of names": _order,
    "unit": _amount,
    "amount": _amount,
    "negated": _negated,
    "negation": _habit,
    "layout": _habit,
    "lettering": _habit,
    "punctuation": _habit,
    "edge": lambda change: _plainly(change, _EDGES[change.about[0]]),
    "conclusion": lambda change: _plainly(change, _EDGES[change.about[0]]),
    "pairing": lambda change: f'{_plainly(change, "word")} after "{shorten(change.about[0])}"',
    "range": lambda change: f"{_slot(change.place, change.about)}: {_spread(change.went)} -> {_spread(change.came)}",
    "ending": lambda change: f"{'no longer' if 'whole' in change.went else 'now'} ends with a whole sentence",
    "script": lambda change: f"the letters went from {change.went[0].title()} to {change.came[0].title()}",
    "verbatim": lambda change: "no longer the same word for word",
    "length": lambda change: f"now {_spread(change.came)} words long, usually {_spread(change.went)}",
    "similarity": lambda change: (
        f"far from the stored samples: similarity {change.came[0]} at best, usually {change.went[0]}"
    ),
}
