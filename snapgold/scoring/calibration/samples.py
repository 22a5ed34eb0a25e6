"""One case's outputs, as the tests of a whole suite see them."""

from collections.abc import Sequence
from functools import cached_property
from math import comb

from snapgold.run import Profile
from snapgold.scoring.calibration.tail import Term
from snapgold.scoring.facts.reading import similarity


class Samples:
    def __init__(self, stored: Sequence[Profile], new: Sequence[Profile]) -> None:
        self.stored, self.new = stored, new
        self.both = [*stored, *new]
        self.all_alike = all(profile == self.both[0] for profile in self.both)

    @cached_property
    def similarities(self) -> list[list[float]]:
        return similarity_matrix(self.both)

    def term(self, marks: Sequence[bool]) -> Term:
        """How many new outputs are marked, and how many would be under each relabelling."""
        new, having = len(self.new), sum(marks)
        lacking = len(marks) - having
        counts = range(max(0, new - lacking), min(new, having) + 1)
        return Term(sum(marks[len(self.stored) :]), {n: comb(having, n) * comb(lacking, new - n) for n in counts})


def similarity_matrix(profiles: Sequence[Profile]) -> list[list[float]]:
    matrix = [[1.0] * len(profiles) for _ in profiles]
    for row, profile in enumerate(profiles):
        for column in range(row):
            matrix[row][column] = matrix[column][row] = similarity(profile, profiles[column])
    return matrix
