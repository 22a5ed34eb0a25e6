"""Decides whether one case changed: its new outputs keep breaking something that its stored samples agree on."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from snapgold.evidence.case import Outputs, changes
from snapgold.evidence.chance import FORM_BREAKS, chance_alone, chance_per_rival, is_broken_often
from snapgold.evidence.rivals import MOST_REFUTERS, Kind, Rival, Rivals
from snapgold.features.families import FAMILIES
from snapgold.features.family import Change, Family

# A kind of change that is not telling is followed up only if it has at most this many rivals, in all or for each case.
_FEW_RIVALS, _FEW_RIVALS_A_CASE = 3, 1
# Each family that wavers is charged this much more, for the kinds of change whose rivals happen not to have shown.
# Against a telling change, a family only wavers if it does so in a telling kind that is not common.
_UNSEEN_RIVALS = 0.25
# The whole budget is for a telling change that all outputs show, when no more can be had. Others may use this part.
_LESSER_SHARE = 1 / 3
# A suspicion is unsettled if the outputs ran out when this many more would have proven it. A larger run must
# not hide it, so its cases count as no more than this many.
_WITHIN_REACH, _RUN_WITHIN_REACH = 4, 100
# A form that no stored sample of the run breaks is followed for this many outputs.
_FORM_DRAWS = 10
# In a run of many cases the limit grows, as its rivals do.
_MOST_DRAWS, _CASES_PER_FURTHER_DRAW, _MOST_DRAWS_EVER = 20, 10, 200


class Suspicion(NamedTuple):
    change: Change
    kinds: Sequence[Kind]
    # The indexes of the new outputs that show it.
    outputs: tuple[int, ...]


class Finding(NamedTuple):
    suspicions: Sequence[Suspicion] = ()
    proven: bool = False
    wants_more: bool = False
    # Every new output breaks a fact or the form, and it is unproven only because no more can be had.
    unsettled: bool = False
    # Where the case itself has no more outputs: the others whose next one could refute a rival.
    to_ask: Sequence[Outputs] = ()
    # An output was unusual, and further ones were not.
    cleared: bool = False
    # How many of its new outputs break a form that no stored sample of the run breaks.
    broken_forms: int = 0


class SingleCaseTest:
    """Rules on each calibrated case of a run, spending `budget` of false alarms on all of them together."""

    def __init__(self, rivals: Rivals, cases: int, budget: float) -> None:
        self._rivals, self._budget = rivals, budget
        self._reach = budget * max(1, cases / _RUN_WITHIN_REACH)
        self._most_followed = max(_FEW_RIVALS, _FEW_RIVALS_A_CASE * cases)
        self._most_draws = min(_MOST_DRAWS + cases // _CASES_PER_FURTHER_DRAW, _MOST_DRAWS_EVER)

    def rule(self, case: Outputs, earlier: Finding | None) -> Finding:
        """`earlier` is the finding before the case's latest outputs came."""
        outputs = len(case.drawn)
        found = list(self._suspicions(case, earlier))
        kept = [each for each in found if len(each.outputs) == outputs or self._may_be_a_fault(each, outputs)]
        broken = {at for each in found if self._is_broken_form(each) for at in each.outputs}
        was_suspect = earlier is not None and bool(earlier.suspicions or earlier.cleared)
        return (self._weigh(case, kept) if kept else Finding(cleared=was_suspect))._replace(broken_forms=len(broken))

    def _suspicions(self, case: Outputs, earlier: Finding | None) -> Iterator[Suspicion]:
        stored, new = case.stored, case.new
        # What one output has cleared stays cleared, so only the families under suspicion are asked again.
        families = dict.fromkeys(each.change.family for each in earlier.suspicions) if earlier else self._followed
        found = [(change, tuple(range(len(new)))) for change in changes(stored, new, families)]
        if len(new) > 1:
            facts = [each for each in FAMILIES if each.firm or (each in families and each.nature == "fact")]
            found += _partial_changes(case, facts if len(new) > 2 else [each for each in facts if each.firm])
        for change, outputs in found:
            if kinds := list(filter(self._is_followed, self._rivals.kinds_of(case, change))):
                yield Suspicion(change, kinds, outputs)

    @cached_property
    def _followed(self) -> list[Family]:
        kinds = (Kind(family, move, common) for family in FAMILIES for move in family.moves for common in (False, True))
        return list(dict.fromkeys(kind.family for kind in filter(self._is_followed, kinds)))

    def _is_followed(self, kind: Kind) -> bool:
        most = _FEW_RIVALS if kind.family.nature == "style" else self._most_followed
        return kind.is_telling or self._rivals.count(kind) <= most

    def _is_broken_form(self, suspicion: Suspicion) -> bool:
        kinds = suspicion.kinds if suspicion.change.family.nature == "form" else ()
        return any(not kind.common and not self._rivals.count(kind) for kind in kinds)

    def _may_be_a_fault(self, suspicion: Suspicion, outputs: int) -> bool:
        """Whether a change that only some outputs show is worth more of them: most do, or half if it is firm."""
        breaks = len(suspicion.outputs)
        if self._is_broken_form(suspicion) and (breaks + _FORM_DRAWS - outputs >= FORM_BREAKS or 3 * breaks >= outputs):
            return True
        is_quiet = any(kind.is_telling and self._rivals.count(kind) <= _FEW_RIVALS for kind in suspicion.kinds)
        return is_quiet and 2 * breaks + suspicion.change.family.firm > outputs

    def _weigh(self, case: Outputs, suspicions: Sequence[Suspicion]) -> Finding:
        stored, outputs = len(case.samples), len(case.drawn)
        can_draw = case.can_draw and outputs < self._most_draws
        # A drifting case needs a full set of samples anyway, so waiting for them costs nothing.
        if can_draw and outputs < stored:
            return Finding(suspicions, wants_more=True)
        if proven := [each for each in suspicions if self._is_proven(each, stored, outputs, can_draw)]:
            return Finding([each for each in suspicions if each.outputs == proven[0].outputs], proven=True)
        if can_draw:
            return Finding(suspicions, wants_more=True)
        lasting = [each for each in suspicions if len(each.outputs) == outputs and each.change.family.nature != "style"]
        further = outputs + _WITHIN_REACH
        near = [
            kind
            for each in lasting
            for kind in each.kinds
            if self._is_broken_form(each) or self._is_paid_for(kind, (stored, further, further), self._reach)
        ]
        rivals = (rival for kind in near for rival in self._rivals.standing(outputs).get(kind, ()))
        to_ask = [other for other, _ in rivals if other.can_draw and len(other.drawn) < min(outputs, MOST_REFUTERS)]
        return Finding(suspicions, unsettled=bool(near), to_ask=to_ask)

    def _is_proven(self, suspicion: Suspicion, stored: int, outputs: int, can_draw: bool) -> bool:
        breaks = len(suspicion.outputs)
        if is_broken_often(breaks, outputs) and self._is_broken_form(suspicion):
            return True
        is_final = breaks == outputs and not can_draw
        return any(
            self._is_paid_for(
                kind, (stored, outputs, breaks), self._budget * (1 if is_final and kind.is_telling else _LESSER_SHARE)
            )
            for kind in suspicion.kinds
        )

    def _is_paid_for(self, kind: Kind, counts: tuple[int, int, int], budget: float) -> bool:
        """The budget pays for the rivals of one kind after another, and skips those that it cannot afford."""
        if chance_alone(*counts) > budget:
            return False
        standing = self._rivals.standing(counts[1])
        wavering = {each.family for each in standing if not kind.is_telling or (each.is_telling and not each.common)}
        affordable = budget / chance_per_rival(*counts) - _UNSEEN_RIVALS * len(wavering)
        paid: set[Rival] = set()
        for each in standing if kind in standing else ():
            # A split that shows in several kinds is one accident, and is paid for once.
            fits = len(both := paid | standing[each]) * self._rivals.weight <= affordable
            if each == kind:
                return fits
            paid = both if fits else paid
        return affordable >= 0


def _partial_changes(case: Outputs, families: Sequence[Family]) -> Iterator[tuple[Change, tuple[int, ...]]]:
    """The changes that only some of the new outputs show, with the indexes of those."""
    stored, new = case.stored, case.new
    breaking: dict[tuple[Family, Hashable], list[int]] = {}
    for at, output in enumerate(new):
        for change in changes(stored, [output], families):
            for feature in _features_of(change):
                breaking.setdefault(feature, []).append(at)
    for family, outputs in dict.fromkeys((family, tuple(outputs)) for (family, _), outputs in breaking.items()):
        for change in changes(stored, [new[at] for at in outputs], [family]) if len(outputs) < len(new) else ():
            if any(len(breaking.get(feature, ())) == len(outputs) for feature in _features_of(change)):
                yield change, outputs


def _features_of(change: Change) -> list[tuple[Family, Hashable]]:
    return [(change.family, (change.turn, change.place, value)) for value in sorted(change.went or change.came)]
