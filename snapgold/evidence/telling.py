"""Picks the changes that are worth telling. Several families often see one change, and it is told once."""

from collections.abc import Iterable, Sequence

from snapgold.evidence.case import Outputs, by_turn, changes
from snapgold.evidence.reasons import FeatureChanged
from snapgold.features.family import Change, Side
from snapgold.reading.passage import Passage

_MOST_TOLD = 4
# Each change is set against those already told, and a changed document may have a thousand.
_MOST_WEIGHED = 30


def reasons_for(case: Outputs, outputs: Sequence[int], suspected: Iterable[Change] = ()) -> tuple[FeatureChanged, ...]:
    """What these new outputs have in common. Style is only told where no form or fact changed."""
    showing = [case.new[at] for at in outputs]
    found = changes(case.stored, showing)
    suspected = set(suspected)
    facts = [each for each in found if each.family.nature != "style" and (each.is_telling or each in suspected)]
    kept = sorted(facts, key=lambda each: not each.is_telling)
    told: list[FeatureChanged] = []
    for change in (kept or [each for each in found if each in suspected] or found)[:_MOST_WEIGHED]:
        reason = reason_for(change, case.stored, showing, len(case.drawn))
        if reason.told.says_all:
            return (reason,)
        if len(told) < _MOST_TOLD and not any(_says(each, reason) for each in told):
            told.append(reason)
    return tuple(told)


def reason_for(change: Change, stored: Side, showing: Side, outputs: int) -> FeatureChanged:
    """`showing` are those of that many new `outputs` that have the change."""
    told = change.family.tell(change, by_turn(stored)[change.turn], by_turn(showing)[change.turn])
    if stored[0].turns:
        told = told._replace(text=f"turn {change.turn + 1}: {told.text}")
    return FeatureChanged(change, told, len(stored), outputs, len(showing))


def _says(earlier: FeatureChanged, later: FeatureChanged) -> bool:
    """Whether the one that is already told leaves the other nothing to add."""
    if earlier.change.turn != later.change.turn:
        return False
    old, new = (Passage(" ".join(each.told.cited)).words for each in (earlier, later))
    is_elsewhere = earlier.change.family is later.change.family and earlier.change.place[0] != later.change.place[0]
    return earlier.told == later.told or (not is_elsewhere and not old.isdisjoint(new))
