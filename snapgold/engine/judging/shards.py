"""The test of whole suites that no shard could make alone."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from snapgold.engine.trial import Ruling
from snapgold.reasons import Reason, Recalled
from snapgold.run import Cause, Profile
from snapgold.scoring.calibration.shift import MOVED_MOST, SHIFT_SHARE, Samples, measure_shift


class ShardedCase(NamedTuple):
    name: str
    suite: str
    # The stored samples, then the first new output.
    profiles: Sequence[Profile]


def find_shifts(cases: Sequence[ShardedCase], false_alarm_rate: float) -> tuple[dict[str, Ruling], list[Reason]]:
    """The rulings, by name, on the cases of shifted suites, and the findings. One look: shards cannot draw more."""
    suites = [list(group) for _, group in groupby((c for c in cases if len(c.profiles) > 2), lambda case: case.suite)]
    rulings: dict[str, Ruling] = {}
    findings: list[Reason] = []
    for suite in suites:
        shift = measure_shift([Samples(case.profiles[:-1], case.profiles[-1:]) for case in suite])
        if shift.chance <= false_alarm_rate * SHIFT_SHARE / len(suites):
            findings.append(Recalled(shift.finding(suite[0].suite), Cause("shift", suite[0].suite)))
            rulings |= {case.name: Ruling(shifted=True) for case in suite}
            moved = Ruling(moved=(Recalled(MOVED_MOST, Cause("shift")),), shifted=True)
            rulings |= {suite[index].name: moved for index in shift.moved_most()}
    return rulings, findings
