"""Counts where the model wavers. A rival is an even split of some case's stored samples that looks like a change."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from snapgold.evidence.case import Outputs, by_turn, changes
from snapgold.evidence.chance import SAMPLES_IN_A_SPLIT, is_even
from snapgold.features.families import FAMILIES
from snapgold.features.family import Change, Family

# The bound of `chance_per_rival` lets this many new outputs refute a rival, but no more than the suspect has.
MOST_REFUTERS = 5


class Kind(NamedTuple):
    """Changes that noise makes about equally often. Each kind has its own count of rivals."""

    family: Family
    move: str
    # What changed, such as one label or one tool, varies in other cases of the run.
    common: bool

    @property
    def is_telling(self) -> bool:
        return self.move in self.family.telling


# A case, and a mask of the stored samples on one side of the split.
Rival = tuple[Outputs, int]


class Rivals:
    def __init__(self, surveyed: Sequence[Outputs], cases: int) -> None:
        """The cases that are not `surveyed` are taken to have rivals at the same rate."""
        self._surveyed, self.weight = surveyed, cases / max(1, len(surveyed))
        self._varying: dict[Family, tuple[Counter[Hashable], dict[Outputs, set[Hashable]]]] = {}
        self._splits: dict[tuple[Family, Outputs, int], dict[Kind, set[Rival]]] = {}
        self._counts: dict[Family, dict[Kind, set[Rival]]] = {}
        self._standing: dict[int, dict[Kind, set[Rival]]] = {}

    def kinds_of(self, case: Outputs, change: Change) -> list[Kind]:
        family = change.family
        if family not in self._varying:
            by_case = {each: _varying_in(each, family) for each in self._surveyed}
            self._varying[family] = Counter(each for subjects in by_case.values() for each in subjects), by_case
        cases, by_case = self._varying[family]
        subjects = [family.subject(change.place, value) for value in change.went or change.came]
        common = bool(subjects) and all(cases[each] > (each in by_case.get(case, ())) for each in subjects)
        return [Kind(family, move, common) for move in change.moves]

    def count(self, kind: Kind) -> float:
        """In the whole run, once each case has its first new output."""
        if kind.family not in self._counts:
            self._counts[kind.family] = self._by_kind(1, [kind.family])
        return len(self._counts[kind.family].get(kind, ())) * self.weight

    def standing(self, refuters: int) -> dict[Kind, set[Rival]]:
        """Those that are left after up to that many new outputs of their case, each of which must take one side.

        The kinds are in the order in which the budget pays for them: telling ones first, swaps before a mere loss or
        gain, and then the quietest first.
        """
        refuters = min(refuters, MOST_REFUTERS)
        if refuters not in self._standing:
            found = self._by_kind(refuters, FAMILIES)
            ranks = {
                kind: (
                    not kind.is_telling,
                    kind.move in ("loss", "gain"),
                    not kind.family.firm,
                    len(rivals),
                    FAMILIES.index(kind.family),
                    *kind[1:],
                )
                for kind, rivals in found.items()
            }
            self._standing[refuters] = {kind: found[kind] for kind in sorted(found, key=ranks.__getitem__)}
        return self._standing[refuters]

    def take_in_new_outputs(self) -> None:
        self._standing.clear()

    def _by_kind(self, refuters: int, families: Sequence[Family]) -> dict[Kind, set[Rival]]:
        found: dict[Kind, set[Rival]] = {}
        for family in families:
            for case in self._surveyed:
                for kind, rivals in self._of(family, case, min(refuters, len(case.drawn))).items():
                    found.setdefault(kind, set()).update(rivals)
        return found

    def _of(self, family: Family, case: Outputs, refuters: int) -> dict[Kind, set[Rival]]:
        key = family, case, refuters
        if key not in self._splits:
            found = self._splits.setdefault(key, {})
            earlier = self._of(family, case, 1) if refuters > 1 else None
            for side, change in _splits(family, case, refuters) if earlier is None or earlier else ():
                for kind in self.kinds_of(case, change):
                    found.setdefault(kind, set()).add((case, side))
        return self._splits[key]


def _varying_in(case: Outputs, family: Family) -> set[Hashable]:
    return {family.subject(*feature) for outputs in by_turn(case.stored) for feature in family.masks(outputs)}


def _splits(family: Family, case: Outputs, refuters: int) -> Iterator[tuple[int, Change]]:
    stored = case.stored[:SAMPLES_IN_A_SPLIT]
    outputs = [*stored, *case.new[:refuters]]
    if len(set(stored)) == 1 or all(each.has.isdisjoint(family.reads) for one in stored for each in one.replies):
        return
    everyone, samples = (1 << len(outputs)) - 1, (1 << len(stored)) - 1
    cuts = {cut for turn in by_turn(outputs) for cut in family.cuts(turn)}
    for cut in cuts | {everyone ^ cut for cut in cuts}:
        if is_even((cut & samples).bit_count(), len(stored)):
            before, after = ([each for at, each in enumerate(outputs) if cut >> at & 1 == bit] for bit in (1, 0))
            yield from ((cut & samples, change) for change in changes(before, after, [family]))
