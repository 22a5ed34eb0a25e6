"""One case's outputs, as the tests of a whole suite see them."""

from collections.abc import Sequence
from functools import cached_property
from math import comb

from msgspec.structs import replace

from snapgold.run import Profile
from snapgold.scoring.calibration.tail import Term
from snapgold.scoring.facts.base import Fact, SetKind
from snapgold.scoring.facts.reading import Reading, similarity
from snapgold.scoring.facts.registry import KINDS

# The kinds whose facts are counted over a whole suite.
POOLED = [kind for kind in KINDS if isinstance(kind, SetKind) and (kind.firm or kind.nature in ("form", "style"))]


class Samples:
    """Made from the profiles that shards hand on in their reports."""

    def __init__(self, stored: Sequence[Profile], new: Sequence[Profile]) -> None:
        self.stored, self.new = stored, new
        self.both = [*stored, *new]

    @cached_property
    def similarities(self) -> list[list[float]]:
        return similarity_matrix(self.both)

    def facts(self, kind: SetKind) -> list[frozenset[Fact]]:
        """Of each output, the stored ones first."""
        traits = ((trait for trait in profile.traits if trait[0] == kind.name) for profile in self.both)
        return [frozenset([Fact(trait[1], trait[2], trait[3:]) for trait in each]) for each in traits]

    def term(self, marks: Sequence[bool]) -> Term:
        """How many new outputs are marked, and how many would be under each relabelling."""
        new, having = len(self.new), sum(marks)
        lacking = len(marks) - having
        counts = range(max(0, new - lacking), min(new, having) + 1)
        return Term(sum(marks[len(self.stored) :]), {n: comb(having, n) * comb(lacking, new - n) for n in counts})


class ReadSamples(Samples):
    """Made from the outputs themselves, whose facts are only read when a test asks for them."""

    def __init__(self, stored: Sequence[Reading], new: Sequence[Reading]) -> None:
        super().__init__([each.profile for each in stored], [each.profile for each in new])
        self._readings = [*stored, *new]

    @cached_property
    def similarities(self) -> list[list[float]]:
        return [list(map(each.similarity, self._readings)) for each in self._readings]

    def facts(self, kind: SetKind) -> list[frozenset[Fact]]:
        return list(map(kind.facts, self._readings))


def whole_profile(reading: Reading) -> Profile:
    """With a trait for each pooled fact: the name of its kind, then its value, its place and what it is about."""
    traits = [(kind.name, fact.value, fact.place, *fact.about) for kind in POOLED for fact in kind.facts(reading)]
    return replace(reading.profile, traits=frozenset(traits))


def similarity_matrix(profiles: Sequence[Profile]) -> list[list[float]]:
    matrix = [[1.0] * len(profiles) for _ in profiles]
    for row, profile in enumerate(profiles):
        for column in range(row):
            matrix[row][column] = matrix[column][row] = similarity(profile, profiles[column])
    return matrix
