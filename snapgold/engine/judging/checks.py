"""Adds up how a case's outputs did on its checks."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from snapgold.engine.planned import PlannedCase
from snapgold.engine.reasons import CheckBroke
from snapgold.engine.trial import Checked


class CheckTally(NamedTuple):
    # The indexes of the outputs that break a check.
    breaking: tuple[int, ...] = ()
    # There are more of those than `passes: k of n` lets through.
    too_many: bool = False
    # The outputs that make the case `fail`: too many of them break a check that is no known failure.
    failing: tuple[int, ...] = ()
    # They fail only by differing from the golden, which is a change to approve and not a fault.
    only_differ: bool = False


ALL_HOLD = CheckTally()


def tally(planned: PlannedCase, results: Sequence[Checked], allowed: int) -> CheckTally:
    breaking = tuple([at for at, result in enumerate(results) if result.broken])
    if len(breaking) <= allowed:
        return CheckTally(breaking) if breaking else ALL_HOLD
    unknown = tuple(at for at in breaking if results[at].broken.keys() - planned.known_failures)
    if len(unknown) <= allowed:
        return CheckTally(breaking, True)
    excused = {*planned.known_failures, *planned.settled_by_approval}
    return CheckTally(
        breaking, True, unknown, sum(bool(results[at].broken.keys() - excused) for at in unknown) <= allowed
    )


def allowed_to_break(planned: PlannedCase, outputs: int) -> int:
    """`4 of 5` lets one of five outputs break a check, and two of ten."""
    needed, out_of = planned.case.setup.passes
    return max(out_of, outputs) * (out_of - needed) // out_of


def broken_checks(planned: PlannedCase, results: Sequence[Checked], shown: int) -> list[CheckBroke]:
    """Known failures come last. What was found is quoted from the shown output where that broke the check."""
    times = Counter(label for result in results for label in result.broken)
    found = {label: text for result in (*reversed(results), results[shown]) for label, text in result.broken.items()}
    broken = [
        CheckBroke(label, found[label], label in planned.known_failures, times[label], len(results)) for label in times
    ]
    return sorted(broken, key=lambda each: each.known)
