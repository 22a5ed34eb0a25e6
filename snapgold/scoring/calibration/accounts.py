"""Sorts changes into accounts. Each account has its own count of rivals, so noise in one hides no change in another."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from snapgold.scoring.calibration.case import WATCHES, Case, Watch
from snapgold.scoring.facts.base import Change

# In a large run, a subject is still steady if it varies in this share of the cases.
_UNSTEADY_SHARE = 0.04
_RANKS = {"form": 0, "fact": 0, "style": 2, "wording": 2}

# How the subject of a change, such as one label or one tool, behaves in the other cases of the run: it never varies,
# it splits the samples of none evenly, or it does.
Elsewhere = Literal["steady", "rare", "common"]


class Account(NamedTuple):
    watch: Watch
    elsewhere: Elsewhere

    @property
    def rank(self) -> int:
        """The lowest is the least likely to be noise."""
        kind, move = self.watch
        if self.elsewhere == "steady":
            return 0
        return _RANKS[kind.nature] + (move != "swap" and kind.nature != "form") + (self.elsewhere == "common")

    def takes(self, of_split: "Account") -> bool:
        """Whether a split is a rival here. One that is rare by itself is what makes a like change common."""
        return of_split == self or (self.elsewhere, of_split.elsewhere) == ("common", "rare")


ACCOUNTS = sorted(
    [
        *(Account(watch, "steady") for watch in WATCHES if watch.move in watch.kind.steady_moves),
        *(Account(watch, elsewhere) for watch in WATCHES for elsewhere in ("rare", "common")),
    ],
    key=lambda account: (account.rank, account.rank > 0 and not account.watch.kind.firm),
)


class Accounts:
    def __init__(self, cases: Sequence[Case], surveyed: Sequence[Case]) -> None:
        """What is common is learnt from the `surveyed` cases alone, to save time."""
        self._cases, self._surveyed = cases, set(surveyed)
        self._wavering: dict[Watch, Counter[Hashable]] = {}
        self._unsteady: dict[Watch, Counter[Hashable]] = {}

    def of(self, case: Case, *changes: Change) -> Account:
        """The changes are of one kind and one move."""
        kind, move = watch = Watch(changes[0].kind, changes[0].move)
        subjects = [subject for change in changes for subject in kind.subjects(change)]
        if move in kind.steady_moves and self._any_is_steady(case, watch, subjects):
            return Account(watch, "steady")
        if not subjects:
            return Account(watch, "rare")
        if watch not in self._wavering:
            self._wavering[watch] = Counter(each for other in self._surveyed for each in _wavering_in(other, watch))
        own = _wavering_in(case, watch) if case in self._surveyed else set()
        return Account(watch, "common" if all(self._wavering[watch][s] > (s in own) for s in subjects) else "rare")

    def _any_is_steady(self, case: Case, watch: Watch, subjects: Sequence[Hashable]) -> bool:
        kind, move = watch
        if watch not in self._unsteady:
            self._unsteady[watch] = Counter(s for each in self._cases for s in set(kind.unsteady(move, each.stored)))
        own, allowed = set(kind.unsteady(move, case.stored)), int(_UNSTEADY_SHARE * len(self._cases))
        return any(self._unsteady[watch][subject] - (subject in own) <= allowed for subject in subjects)


def _wavering_in(case: Case, watch: Watch) -> set[Hashable]:
    return {each for split in case.splits(watch) for change in split.changes for each in watch.kind.subjects(change)}
