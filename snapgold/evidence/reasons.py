"""What calibration finds, in one case and in a whole suite."""

from typing import NamedTuple

from msgspec import Struct

from snapgold.features.family import Change, Told
from snapgold.reasons import Reason


class FeatureChanged(Reason, frozen=True):
    """It shows in `differing` of the `new` outputs, and in none of the `stored` samples."""

    change: Change
    told: Told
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


class HabitMoved(Struct, frozen=True):
    """The tally is of the cases where it varies."""

    habit: str
    tally: Tally


class OddOutputs(Struct, frozen=True):
    """Outputs that break with the rest of their case, most often by having `feature` or by lacking it."""

    feature: str
    is_had: bool
    tally: Tally


Sign = LessAlike | LengthMoved | HabitMoved | OddOutputs


class SuiteShifted(Reason, frozen=True):
    suite: str
    sign: Sign
    chance: float
    # It is said of the suite's stale cases alone.
    stale: bool = False


class SuiteSuspected(Reason, frozen=True):
    """Said of a case that has a part in a shift which could not be proven."""

    sign: Sign


class MovedMost(Reason, frozen=True):
    """Said of a case that carries the shift of its suite."""

    sign: Sign
