"""Limits for outputs that are prose: no refusal, and a length far on either side of the usual one."""

import math
from collections.abc import Callable, Iterator
from statistics import fmean, stdev

from snapgold.checks.text import MaxWords, MinWords, Refusal
from snapgold.scoring.normalise import normalise
from snapgold.scoring.tokens import word_count
from snapgold.suggest.samples import FOR_A_LIMIT, ProposedSetting, StoredSamples
from snapgold.text import count

# A bound lies beyond half or twice any length that was seen, and this many standard deviations from the mean. Lengths
# vary by a factor rather than by an amount, so those are taken of their logarithms.
_FACTOR, _DEVIATIONS = 2, 4
# Below this, a minimum would catch nothing but an empty reply, which fails anyway.
_LOWEST_MINIMUM = 3
_LOWEST_MAXIMUM = 20


def propose(stored: StoredSamples) -> Iterator[ProposedSetting]:
    if len(stored.samples) < FOR_A_LIMIT or stored.is_json:
        return
    lengths = [word_count(normalise(sample.output.text)) for sample in stored.samples]
    outputs = count(len(lengths), "output")
    if not min(lengths):
        return
    if not stored.checks_of_every_case(Refusal):
        yield ProposedSetting("checks", {"refusal": False}, f"None of {outputs} is a refusal")
    logs = list(map(math.log, lengths))
    spread = _DEVIATIONS * stdev(logs)
    least = _rounded(min(min(lengths) / _FACTOR, math.exp(fmean(logs) - spread)), math.floor)
    most = _rounded(max(max(lengths) * _FACTOR, math.exp(fmean(logs) + spread), _LOWEST_MAXIMUM), math.ceil)
    if least >= _LOWEST_MINIMUM and not stored.checks_of_every_case(MinWords):
        yield ProposedSetting(
            "checks", {"min_words": least}, f"The shortest of {outputs} has {count(min(lengths), 'word')}"
        )
    # Where lengths differ so widely that the bound is far past all of them, no runaway answer would reach it.
    if most <= max(5 * max(lengths), _LOWEST_MAXIMUM) and not stored.checks_of_every_case(MaxWords):
        yield ProposedSetting(
            "checks", {"max_words": most}, f"The longest of {outputs} has {count(max(lengths), 'word')}"
        )


def _rounded(words: float, direction: Callable[[float], int]) -> int:
    step = 1 if words < 10 else 5 if words < 50 else 10 if words < 200 else 50
    return direction(words / step) * step
