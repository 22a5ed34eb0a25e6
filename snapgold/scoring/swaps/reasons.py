"""The swaps between two texts, as reasons for drift."""

from snapgold.reasons import Reason
from snapgold.scoring.paths import Location
from snapgold.scoring.reasons import MoreDifferences

_MOST_REASONS = 5


class FactSwapped(Reason, frozen=True):
    """As each text spells it. One side is empty where a fact only came or went."""

    old: str
    new: str
    # The place of the text, if it is a string in JSON.
    where: Location | None = None


def swapped_facts(old: str, new: str, where: Location | None = None) -> tuple[Reason, ...]:
    from snapgold.scoring.swaps.finding import swaps

    found = [FactSwapped(*swap, where) for swap in swaps(old, new)]
    left_out = len(found) - _MOST_REASONS
    return (*found[:_MOST_REASONS], MoreDifferences(left_out)) if left_out > 0 else tuple(found)
