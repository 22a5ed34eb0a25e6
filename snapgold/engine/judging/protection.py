"""What would make one case red, going by its golden and its checks alone."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.engine.judging.against_golden import Fields
from snapgold.engine.judging.calibrated import samples_of
from snapgold.engine.planned import PlannedCase
from snapgold.evidence.protection import Learnt, learnt_from, protects_little


class Protection(NamedTuple):
    planned: PlannedCase
    learnt: Sequence[Learnt] = ()
    # Neither its samples nor a check pin much down.
    is_weak: bool = False


def protection_of(planned: PlannedCase, fields: Fields) -> Protection:
    has_checks = bool(planned.case.contracts)
    if not (planned.golden and planned.calibrated):
        return Protection(planned, is_weak=not (has_checks or (planned.golden and planned.compares)))
    samples = samples_of(planned, fields)
    return Protection(planned, list(learnt_from(samples)), protects_little(samples) and not has_checks)
