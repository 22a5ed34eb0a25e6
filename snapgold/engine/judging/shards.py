"""The test of whole suites that no shard could make alone."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.engine.trial import Ruling
from snapgold.reasons import Reason
from snapgold.run import Profile
from snapgold.scoring.calibration.case import Group
from snapgold.scoring.calibration.reasons import MovedMost, SuiteShifted
from snapgold.scoring.calibration.samples import Samples
from snapgold.scoring.calibration.shift import measure_shift
from snapgold.scoring.calibration.suites import SHIFT_SHARE


class ShardedCase(NamedTuple):
    name: str
    suite: str
    # The stored samples, then the first new output.
    profiles: Sequence[Profile]
    stale: bool = False


def find_shifts(cases: Sequence[ShardedCase], false_alarm_rate: float) -> tuple[dict[str, Ruling], list[Reason]]:
    """The rulings, by name, on the cases of shifted suites, and the findings. One look: shards cannot draw more."""
    groups: dict[Group, list[ShardedCase]] = {}
    for case in cases:
        if len(case.profiles) > 2:
            groups.setdefault(Group(case.suite, case.stale), []).append(case)
    rulings: dict[str, Ruling] = {}
    findings: list[Reason] = []
    for group, members in groups.items():
        budget = false_alarm_rate * SHIFT_SHARE / len(groups)
        shift = measure_shift([Samples(case.profiles[:-1], case.profiles[-1:]) for case in members], budget)
        if shift.chance <= budget:
            findings.append(SuiteShifted(group.suite, shift.sign, shift.chance, group.stale))
            rulings |= {case.name: Ruling(shifted=True) for case in members}
            moved = Ruling(moved=(MovedMost(shift.sign),), shifted=True)
            rulings |= {members[index].name: moved for index in shift.moved_most()}
    return rulings, findings
