"""Picks the changes that are worth telling. Several families often see one change, and it is told once."""

from collections.abc import Iterable, Sequence

from snapgold.evidence.case import Outputs, changes
from snapgold.evidence.reasons import FeatureChanged
from snapgold.features.family import Change
from snapgold.reading.passage import Passage

_MOST_TOLD = 4
# Each change is set against those already told, and a changed document may have a thousand.
_MOST_WEIGHED = 30


def reasons_for(case: Outputs, outputs: Sequence[int], suspected: Iterable[Change] = ()) -> tuple[FeatureChanged, ...]:
    """What these new outputs have in common. Style is only told where no form or fact changed."""
    found = changes(case.stored, [case.new[at] for at in outputs])
    suspected = set(suspected)
    kept = [each for each in found if each.family.nature != "style" and (each in suspected or "swap" in each.moves)]
    told: list[FeatureChanged] = []
    for change in (kept or [each for each in found if each in suspected] or found)[:_MOST_WEIGHED]:
        reason = reason_for(case, change, outputs)
        if reason.told.says_all:
            return (reason,)
        if len(told) < _MOST_TOLD and not any(_says(each, reason) for each in told):
            told.append(reason)
    return tuple(told)


def reason_for(case: Outputs, change: Change, outputs: Sequence[int]) -> FeatureChanged:
    before, after = (
        [each.replies[change.turn] for each in side] for side in (case.stored, [case.new[at] for at in outputs])
    )
    told = change.family.tell(change, before, after)
    if case.stored[0].turns:
        told = told._replace(text=f"turn {change.turn + 1}: {told.text}")
    return FeatureChanged(change, told, len(case.samples), len(case.drawn), len(outputs))


def _says(earlier: FeatureChanged, later: FeatureChanged) -> bool:
    """Whether the one that is already told leaves the other nothing to add."""
    if earlier.change.turn != later.change.turn:
        return False
    old, new = (Passage(" ".join(each.told.cited)).words for each in (earlier, later))
    is_elsewhere = earlier.change.family is later.change.family and earlier.change.place[0] != later.change.place[0]
    return earlier.told == later.told or (not is_elsewhere and not old.isdisjoint(new))
