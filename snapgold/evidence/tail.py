"""The exact tail of a sum of independent whole numbers, which is what a permutation within each case gives."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

_NEGLIGIBLE = 1e-18


class Term(NamedTuple):
    """One case's score, and how many of the ways to relabel its outputs give each score."""

    observed: int
    ways: Mapping[int, int]

    @property
    def mean(self) -> float:
        return sum(score * ways for score, ways in self.ways.items()) / sum(self.ways.values())

    @property
    def deviations(self) -> float:
        """How many standard deviations the observed score lies above the mean."""
        mean = self.mean
        variance = sum((score - mean) ** 2 * ways for score, ways in self.ways.items()) / sum(self.ways.values())
        return (self.observed - mean) / sqrt(variance) if variance else 0.0

    def mirrored(self) -> "Term":
        return Term(-self.observed, {-score: ways for score, ways in self.ways.items()})


def upper_tail(terms: Sequence[Term]) -> float:
    """The chance of a total at least as high as the observed one. Gives 1 for any total up to the mean."""
    terms = [term for term in terms if len(term.ways) > 1]
    observed = sum(term.observed for term in terms)
    if observed <= sum(term.mean for term in terms) + 1e-9:
        return 1.0

    import numpy as np

    parts = []
    for term in terms:
        lowest = min(term.ways)
        weights = np.bincount([score - lowest for score in term.ways], [float(w) for w in term.ways.values()])
        parts.append((lowest, weights / weights.sum()))
    # Merging in pairs and trimming the ends keeps this quick for any number of cases.
    while len(parts) > 1:
        merged = []
        for (first_lowest, first), (second_lowest, second) in zip(parts[::2], parts[1::2], strict=False):
            weights = np.convolve(first, second)
            kept = np.flatnonzero(weights > _NEGLIGIBLE)
            merged.append((first_lowest + second_lowest + int(kept[0]), weights[kept[0] : kept[-1] + 1]))
        parts = merged + parts[2 * len(merged) :]
    lowest, weights = parts[0]
    return min(1.0, float(weights[max(0, observed - lowest) :].sum()))


def two_tails(terms: Sequence[Term]) -> tuple[float, list[Term]]:
    """The two-sided chance, and the terms turned so that the observed total lies above the mean."""
    rising = sum(term.observed - term.mean for term in terms) >= 0
    turned = [term if rising else term.mirrored() for term in terms]
    return min(1.0, 2 * upper_tail(turned)), turned
