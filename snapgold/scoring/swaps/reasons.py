"""The swaps between two texts, as reasons for drift."""

from snapgold.reasons import Reason
from snapgold.scoring.paths import Location
from snapgold.scoring.reasons import FactSwapped, MoreDifferences

_MOST_REASONS = 5


def swapped_facts(old: str, new: str, where: Location | None = None) -> tuple[Reason, ...]:
    from snapgold.scoring.swaps.finding import swaps

    found = [FactSwapped(*swap, where) for swap in swaps(old, new)]
    left_out = len(found) - _MOST_REASONS
    return (*found[:_MOST_REASONS], MoreDifferences(left_out)) if left_out > 0 else tuple(found)
