"""The test of whole suites that no shard could make alone."""

from collections.abc import Sequence

from snapgold.engine.trial import Ruling
from snapgold.evidence.case import Group
from snapgold.evidence.reasons import MovedMost, SuiteShifted
from snapgold.evidence.run import SHIFT_SHARE
from snapgold.evidence.shift import measure_shift
from snapgold.reasons import Reason
from snapgold.run import CaseResult, Profile, Sketch
from snapgold.scoring.semantic import cosine
from snapgold.scoring.tokens import jaccard


def find_shifts(cases: Sequence[CaseResult], false_alarm_rate: float) -> tuple[dict[str, Ruling], list[Reason]]:
    """The rulings, by name, on the cases of shifted suites, and the findings. One look: shards cannot draw more."""
    groups: dict[Group, dict[str, Sketch]] = {}
    for case in cases:
        if sketch := case.sketch or _from_profiles(case.profiles):
            groups.setdefault(Group(case.suite, case.change == "stale"), {})[case.name] = sketch
    rulings: dict[str, Ruling] = {}
    findings: list[Reason] = []
    for group, sketches in groups.items():
        budget, names = false_alarm_rate * SHIFT_SHARE / len(groups), list(sketches)
        shift = measure_shift(list(sketches.values()), budget)
        if shift.chance <= budget:
            findings.append(SuiteShifted(group.suite, shift.sign, shift.chance, group.stale))
            rulings |= dict.fromkeys(names, Ruling(shifted=True))
            moved = Ruling(moved=(MovedMost(shift.sign),), shifted=True)
            rulings |= {names[index]: moved for index in shift.moved_most()}
    return rulings, findings


def _from_profiles(profiles: Sequence[Profile]) -> Sketch | None:
    """A shard that version 0.1.0 saved has these in place of a sketch."""

    def similarity(first: Profile, second: Profile) -> float:
        return (
            cosine(first.embedding, second.embedding) if first.embedding else jaccard(first.features, second.features)
        )

    rows = tuple(tuple(similarity(each, other) for other in profiles[:at]) for at, each in enumerate(profiles))
    return Sketch(len(profiles) - 1, rows, tuple(each.length for each in profiles)) if len(profiles) > 2 else None
