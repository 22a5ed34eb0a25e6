"""Stages among the templates that a golden keeps: `NAME: system` and so on, or plain `system` where there is one."""

import re
from collections.abc import Collection, Mapping

from snapgold.capture.stages.text import PLACEHOLDER, PROSE, units_of
from snapgold.records import Templates
from snapgold.text import slug

Stages = dict[str, Templates]

_PARTS = ("system", "prompt", "tools", "output_schema")
_LONGEST_NAME = 24
_OPENING = re.compile(r"^you-(?:are-)?(?:(?:the|an?)-)?")
_LOOSE_END = re.compile(r"(?:-(?:a|an|the|as|for|from|of|to|in|on|and|with|that))+$")


def stages_in(templates: Templates) -> Stages:
    stages: Stages = {}
    for key, text in templates.items():
        name, _, part = key.rpartition(": ")
        if part in _PARTS:
            stages.setdefault(name, {})[part] = text
    return stages


def as_templates(stages: Mapping[str, Templates]) -> Templates:
    return {f"{name}: {part}" if name else part: text for name in sorted(stages) for part, text in stages[name].items()}


def sentences_of(template: Templates) -> set[str]:
    """Its fixed sentences, each cut at its placeholders."""
    units = (unit.text for part in PROSE for unit in units_of(template.get(part, "")))
    return {piece for text in units for each in PLACEHOLDER.split(text)[::2] if (piece := each.strip())}


def name_for(template: Templates, others: Collection[Templates], taken: Collection[str]) -> str:
    """Its first words that no other stage has. An edit keeps the name that the stage was approved with."""
    lines = _lines(template)
    shared = {line for other in others for line in _lines(other)}
    opening = next((line for line in lines if line not in shared), lines[0] if lines else "stage")
    name = _LOOSE_END.sub("", slug(_OPENING.sub("", slug(opening)), _LONGEST_NAME)) or "stage"
    return next(
        each for number in range(len(taken) + 1) if (each := f"{name}-{number + 1}" if number else name) not in taken
    )


def _lines(template: Templates) -> list[str]:
    text = PLACEHOLDER.sub("\n", f"{template.get('system', '')}\n{template.get('prompt', '')}")
    return [line.strip() for line in text.replace(". ", "\n").split("\n") if slug(line)]


def likeness(first: Templates, second: Templates) -> float:
    """Of their instructions, from 0 to 1."""
    from rapidfuzz.distance import Indel

    words = [" ".join(_lines(each)).split() or " ".join(each.values()).split() for each in (first, second)]
    shorter = min(map(len, words))
    # A prompt that only gained or lost text is still the same one, however much that was.
    kept = Indel.similarity(*words) / 2 / shorter if shorter > 3 else 0.0
    return max(Indel.normalized_similarity(*words), 0.6 * kept)
