"""The labels that a field takes, and the bounds of a number."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from snapgold.scrubbing.scrubber import PLACEHOLDER
from snapgold.suggest.fields import Field, unchecked_fields
from snapgold.suggest.prompt_reading import listed_labels, stated_range
from snapgold.suggest.samples import FOR_A_FORMAT, FOR_A_HABIT, FOR_A_LIMIT, ProposedSetting, StoredSamples
from snapgold.text import count, shorten, some, to_json

_LABEL = re.compile(r"(?=.{1,40}\Z)[^\W\d]\S*(?: \S+){0,2}")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
# Where a label came only once or twice, there are likely to be others that did not come at all.
_FEWEST_TIMES = 3
# If this share of the values stands in their case's own input, the model copies them and does not choose them.
_COPIED = 0.8
_MOST_QUOTED = 8
_SCORE = re.compile(r"confidence|probability|likelihood|score|rating|percent", re.IGNORECASE)


def propose(stored: StoredSamples) -> Iterator[ProposedSetting]:
    for field in unchecked_fields(stored):
        if all(isinstance(value, str) and _LABEL.fullmatch(value) for value in field.values):
            yield from _labels(field, stored.instructions)
        elif all(_is_number(value, field) for value in field.values):
            yield from _bounds(field, stored.instructions)


def _labels(field: Field, instructions: str) -> Iterator[ProposedSetting]:
    times = Counter(field.values)
    if len(times) < 2 or any(map(PLACEHOLDER.search, times)):
        return
    quoted = [f"{shorten(label)} ({number:,})" for label, number in times.most_common()]
    found = f"Seen: {some(quoted, _MOST_QUOTED)}"
    if len(field.found) >= FOR_A_FORMAT and (labels := listed_labels(instructions, times.keys())):
        any_case = {} if times.keys() <= set(labels) else {"ignore_case": True}
        yield ProposedSetting(
            "checks", field.check({"one_of": labels, **any_case}, {"enum": labels}), f"The prompt lists these. {found}"
        )
    elif _is_a_closed_set(field, times):
        labels = sorted(times)
        yield ProposedSetting(
            "checks", field.check({"one_of": labels}, {"enum": labels}), f"{found}. Add any label that no case gets"
        )


def _is_a_closed_set(field: Field, times: Counter[str]) -> bool:
    """A few labels that different cases share, as opposed to a name or a place that each case has its own of."""
    cases_of: dict[str, set[str]] = defaultdict(set)
    for sample, label in field.found:
        cases_of[label].add(sample.case.id)
    copied = sum(label.casefold() in to_json(sample.case.vars).casefold() for sample, label in field.found)
    return (
        len(field.found) >= FOR_A_LIMIT
        and min(times.values()) >= _FEWEST_TIMES
        and 2 * len(times) <= len(set().union(*cases_of.values()))
        and sum(len(cases) == 1 for cases in cases_of.values()) <= 1
        and copied < _COPIED * len(field.found)
    )


def _is_number(value: Any, field: Field) -> bool:
    """`min` and `max` also read a number that is text, and a schema does not."""
    return (
        not isinstance(value, bool)
        and not (field.is_many and isinstance(value, str))
        and bool(_NUMBER.fullmatch(str(value)))
    )


def _bounds(field: Field, instructions: str) -> Iterator[ProposedSetting]:
    """The smallest and the largest value so far say little about the next, so only a known scale is proposed."""
    numbers = list(map(float, field.values))
    least, most = min(numbers), max(numbers)
    if len(numbers) >= FOR_A_FORMAT and (scale := stated_range(instructions, field.word)):
        why = "The prompt gives this range"
    elif len(numbers) >= FOR_A_HABIT and (scale := _usual_scale(field.word, numbers)):
        why = "This is the usual scale of such a value"
    else:
        return
    low, high = (int(bound) if bound.is_integer() else bound for bound in scale)
    yield ProposedSetting(
        "checks",
        field.check({"min": low, "max": high}, {"minimum": low, "maximum": high}),
        f"{why}. Seen: {count(len(numbers), 'value')} from {least:g} to {most:g}",
    )


def _usual_scale(word: str, numbers: list[float]) -> tuple[float, float] | None:
    """Up to 1, 10 or 100, where the values reach far enough up it to tell which."""
    if not _SCORE.search(word) or min(numbers) < 0:
        return None
    if max(numbers) <= 1:
        return None if all(map(float.is_integer, numbers)) else (0.0, 1.0)
    tops = (100.0,) if "percent" in word.lower() else (10.0, 100.0)
    return next(((0.0, top) for top in tops if 0.4 * top <= max(numbers) <= top), None)
