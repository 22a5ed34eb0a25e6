"""What would make one case red, going by its golden and its checks alone."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.engine.judging.against_golden import Fields
from snapgold.engine.judging.calibrated import readings_of
from snapgold.engine.planned import PlannedCase
from snapgold.scoring.calibration.case import Case, Group
from snapgold.scoring.calibration.protection import Learnt, learnt_from, protects_little


class Protection(NamedTuple):
    planned: PlannedCase
    learnt: Sequence[Learnt] = ()
    # Neither its samples nor a check pin much down.
    is_weak: bool = False


def protection_of(planned: PlannedCase, fields: Fields) -> Protection:
    has_checks = bool(planned.case.contracts)
    if not (planned.golden and planned.calibrated):
        return Protection(planned, is_weak=not (has_checks or (planned.golden and planned.compares)))
    samples = Case(Group(planned.case.suite), readings_of(planned.case, planned.golden.samples, fields))
    learnt = learnt_from(samples)
    return Protection(planned, learnt, protects_little(samples, learnt) and not has_checks)
