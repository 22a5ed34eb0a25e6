"""Sums a case's outputs up for the test of its suite. Shards hand these sketches on, and `report` adds them up."""

from snapgold.evidence.case import Outputs, by_turn
from snapgold.features.families import FAMILIES
from snapgold.features.family import Family, Place
from snapgold.features.parts import Parts
from snapgold.run import Sketch


def sketch_of(case: Outputs, new: int, with_habits: bool) -> Sketch:
    """Of its stored samples and its first `new` outputs."""
    outputs = case.both[: len(case.samples) + new]
    similarities = [tuple([each.similarity(other) for other in outputs[:at]]) for at, each in enumerate(outputs)]
    traits: dict[str, dict[str, int]] = {}
    if len(set(outputs)) > 1:
        for family in FAMILIES:
            if (family.firm or (with_habits and family.habits)) and (found := _described(family, outputs)):
                traits["form" if family.nature == "form" else "fact" if family.firm else "habit", family.name] = found
    habits = _words(outputs) if with_habits else {}
    habits |= {text: mask for (role, _), found in traits.items() if role == "habit" for text, mask in found.items()}
    faults = {
        role: {t: m for (r, _), found in traits.items() if r == role for t, m in found.items()}
        for role in ("form", "fact")
    }
    lengths = tuple([each.length for each in outputs])
    return Sketch(
        len(case.samples), tuple(similarities), lengths, faults["form"], faults["fact"], habits if with_habits else None
    )


def _described(family: Family, outputs: list[Parts]) -> dict[str, int]:
    def words_for(place: Place, value: str, having: Parts) -> str:
        return family.describe(place, {value}, having)

    return {
        text: mask
        for turn in by_turn(outputs)
        if any(not each.has.isdisjoint(family.reads) for each in turn)
        for (place, value), mask in family.masks(turn).items()
        if (text := words_for(place, value, turn[mask.bit_length() - 1]))
    }


def _words(outputs: list[Parts]) -> dict[str, int]:
    constant = outputs[0].bag.intersection(*(each.bag for each in outputs))
    masks: dict[str, int] = {}
    for at, each in enumerate(outputs):
        for word in each.bag - constant:
            masks[word] = masks.get(word, 0) | 1 << at
    return {f'"{word[:60]}"': mask for word, mask in masks.items()}
