"""What calibration finds, in one case and in a whole suite."""

from typing import NamedTuple

from msgspec import Struct

from snapgold.reasons import Reason
from snapgold.scoring.facts.base import Change, Fact, Kind


class FactChanged(Reason, frozen=True):
    """It shows in `differing` of the `new` outputs, and in none of the `stored` samples."""

    change: Change
    stored: int
    new: int
    differing: int


class Unsettled(Reason, frozen=True):
    """A note: the suspicion could be neither proven nor cleared."""

    suspicion: Reason


class Cleared(Reason, frozen=True):
    """A note: the first output was unusual, and further ones were not."""


class TooNoisy(Reason, frozen=True):
    """A note: the samples have too little in common for a change to show."""


class Tally(NamedTuple):
    """How many of a suite's stored samples and of its new outputs have something."""

    in_stored: int
    stored: int
    in_new: int
    new: int


class LessAlike(Struct, frozen=True):
    pass


class LengthMoved(Struct, frozen=True):
    """In words, on average."""

    before: float
    after: float


class WordMoved(Struct, frozen=True):
    word: str
    tally: Tally


class HabitMoved(Struct, frozen=True):
    kind: Kind
    fact: Fact
    tally: Tally


# An output that is far from its case's others, or much shorter.
STRAY = "stray"
# Faults of several kinds of form together.
ANY_FORM = "any form"


class OddOutputs(Struct, frozen=True):
    """Outputs that break with the rest of their case. `kind` names a kind of fact, or is one of the two above."""

    kind: str
    tally: Tally


Sign = LessAlike | LengthMoved | WordMoved | HabitMoved | OddOutputs


class SuiteShifted(Reason, frozen=True):
    suite: str
    sign: Sign
    chance: float
    # It is said of the suite's stale cases alone.
    stale: bool = False


class SuiteSuspected(Reason, frozen=True):
    """Said of a case that has a part in a fault which could not be proven."""

    sign: Sign


class MovedMost(Reason, frozen=True):
    """Said of a case that carries the shift of its suite."""

    sign: Sign
