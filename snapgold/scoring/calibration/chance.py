"""How often noise alone makes a case's stored samples agree on something that its new outputs lack."""

from functools import cache
from math import comb

# Rivals are looked for among this many of a case's stored samples.
SAMPLES_IN_A_SPLIT = 5
# How often the model keeps to a fact is unknown, so every bound is the worst over all these rates.
_RATES = [step / 400 for step in range(1, 400)]


def split_sizes(samples: int) -> range:
    """The sizes of one side of an even split. One odd sample out of four or five is ordinary noise."""
    smallest = min(2, samples // 2)
    return range(smallest, samples - smallest + 1)


@cache
def chance_alone(stored: int, new: int, differing: int) -> float:
    """For one fact: all stored samples have it, and at least `differing` of the new outputs lack it."""
    return max(_accident(rate, stored, new, differing) for rate in _RATES)


@cache
def chance_per_rival(stored: int, new: int, differing: int) -> float:
    """How many such accidents to expect in a run, for each even split that its stored samples show."""
    samples = min(stored, SAMPLES_IN_A_SPLIT)

    def even_split(rate: float) -> float:
        return sum(_exactly(size, samples, rate) for size in split_sizes(samples))

    return max(_accident(rate, stored, new, differing) / even_split(rate) for rate in _RATES)


def at_most(times: int, tries: int, rate: float) -> float:
    return sum(_exactly(number, tries, rate) for number in range(times + 1))


def _accident(rate: float, stored: int, new: int, differing: int) -> float:
    return rate**stored * at_most(new - differing, new, rate)


def _exactly(times: int, tries: int, rate: float) -> float:
    return comb(tries, times) * rate**times * (1 - rate) ** (tries - times)
