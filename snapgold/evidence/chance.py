"""How often noise alone makes all stored samples agree on something that new outputs lack."""

from functools import cache
from math import comb, exp, lgamma, log

# Rivals are looked for among this many of a case's stored samples.
SAMPLES_IN_A_SPLIT = 5
# A form that no stored sample breaks is drift if a third of the new outputs break it, and at least this many.
FORM_BREAKS = 4


def is_broken_often(breaks: int, outputs: int) -> bool:
    return breaks >= FORM_BREAKS and 3 * breaks >= outputs


def is_even(one_side: int, samples: int) -> bool:
    """One odd sample out of four or five is ordinary noise, and no split."""
    return min(one_side, samples - one_side) >= min(2, samples // 2)


@cache
def chance_alone(stored: int, new: int, differing: int) -> float:
    """That all stored samples have one feature and at least `differing` new outputs lack it, at the worst rate."""
    rates = (step / 200 for step in range(1, 200))
    return max(
        sum(comb(new, n) * rate ** (stored + new - n) * (1 - rate) ** n for n in range(differing, new + 1))
        for rate in rates
    )


@cache
def chance_per_rival(stored: int, new: int, differing: int) -> float:
    """How many such accidents to expect for each even split, if features waver at all rates alike."""
    accident = sum(comb(new, n) / comb(stored + new, n) for n in range(differing, new + 1)) / (stored + new + 1)
    samples = min(stored, SAMPLES_IN_A_SPLIT)
    return accident * (samples + 1) / sum(is_even(size, samples) for size in range(samples + 1))


@cache
def chance_of_rare(stored_per_new: float, faults: int) -> float:
    """That a rare fault is in no stored sample of a suite and in at least that many new outputs, at the worst rate."""

    def at(expected: float) -> float:
        exactly = (n * log(expected) - expected - lgamma(n + 1) for n in range(faults, 2 * faults + 20))
        return sum(exp(each - expected * stored_per_new) for each in exactly)

    return max(at(faults * step / 40) for step in range(1, 41))
