"""Sums a case's outputs up for the test of its suite. Shards hand these sketches on, and `report` adds them up."""

from collections.abc import Iterable

from snapgold.evidence.case import Outputs, by_turn
from snapgold.features.families import FAMILIES
from snapgold.features.family import Family, Side
from snapgold.run import Sketch

_FORMS = [family for family in FAMILIES if family.nature == "form"]
_FIRM_FACTS = [family for family in FAMILIES if family.firm and family.nature != "form"]
_STYLES = [family for family in FAMILIES if family.habits]


def sketch_of(case: Outputs, new: int, in_full: bool) -> Sketch:
    """Of its stored samples and its first `new` outputs. Only a sketch `in_full` has facts, habits and words."""
    outputs = case.both[: len(case.samples) + new]
    similarities, lengths = tuple(case.measure()[: len(outputs)]), tuple([each.length for each in outputs])
    forms = _varying(_FORMS, outputs)
    if not in_full:
        return Sketch(len(case.samples), similarities, lengths, forms)
    facts, habits = _varying(_FIRM_FACTS, outputs), _varying(_STYLES, outputs)
    return Sketch(len(case.samples), similarities, lengths, forms, facts, habits, _varying_words(outputs))


def _varying(families: Iterable[Family], outputs: Side) -> dict[str, int]:
    return {
        name: mask
        for turn in by_turn(outputs)
        for family in families
        for (place, value), mask in family.masks(turn).items()
        if (name := family.describe(place, {value}, turn[mask.bit_length() - 1]))
    }


def _varying_words(outputs: Side) -> dict[str, int]:
    constant = frozenset.intersection(*(each.bag for each in outputs))
    masks: dict[str, int] = {}
    for at, each in enumerate(outputs):
        for word in each.bag - constant:
            masks[word] = masks.get(word, 0) | 1 << at
    return {f'"{word}"': mask for word, mask in masks.items()}
