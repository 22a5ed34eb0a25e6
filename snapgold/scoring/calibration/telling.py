"""Picks the changes that are worth telling. Several kinds of fact often see one change, and it is told once."""

from collections.abc import Iterable

from snapgold.scoring.facts.base import Change, Kind
from snapgold.scoring.tokens import token_set

_MOST_TOLD = 4
# Each change is set against those already told, and one of these may list a thousand keys.
_MOST_WEIGHED = 30
# Kinds that speak of the whole output. Their values are figures, and none of its words.
_OF_THE_WHOLE = ("similarity", "length")


def most_telling(changes: Iterable[Change]) -> list[Change]:
    """Takes them in the order of the registry. Style and wording are only told where no form or fact changed."""
    changes = sorted(changes, key=lambda each: not _explains_others(each.kind))
    for change in changes:
        # Everything else follows from these.
        if change.kind.name == "refusal" or (change.kind.name == "format" and change.about == ("json",)):
            return [change]
    for natures in (("form", "fact"), ("style", "wording")):
        told: list[Change] = []
        for change in [each for each in changes if each.kind.nature in natures][:_MOST_WEIGHED]:
            if len(told) < _MOST_TOLD and not any(_says(each, change) for each in told):
                told.append(change)
        if told:
            return told
    return []


def _explains_others(kind: Kind) -> bool:
    """Two numbers that trade places, for one, also change the last number and the number beside each word."""
    return kind.is_strict or kind.part == "steps" or kind.name == "order of numbers"


def _says(told: Change, change: Change) -> bool:
    """Whether the one that is already told leaves the other nothing to add."""
    if (told.kind, told.move) == (change.kind, change.move):
        return told == change
    if change.kind.name == "verbatim":
        return True
    if told.kind.name in _OF_THE_WHOLE or change.kind.name in _OF_THE_WHOLE:
        # An output that is far off has lost and gained many words, and none of them is news.
        return told.kind.name == change.kind.name or (told.kind.name == "similarity" and not change.kind.firm)
    if told.kind.name == "key" and change.place.startswith(told.went + told.came):
        return True
    if change.kind.name == "position":
        return True
    return not _words(told).isdisjoint(_words(change))


def _words(change: Change) -> set[str]:
    return token_set(" ".join(change.went + change.came))
