"""Shares one budget of false alarms among all cases and all kinds of fact of a run.

A rival is an even split of some case's stored samples that looks like the suspicion. Each shows a place where the model
wavers, and so a chance for noise to have made the suspicion.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from snapgold.scoring.calibration.case import WATCHES, Case, Split, Watch
from snapgold.scoring.calibration.chance import chance_alone, chance_per_rival
from snapgold.scoring.facts.base import Change

# The bound of `chance_per_rival` allows this many new outputs to refute a rival, but no more than the suspect has.
MOST_WITNESSES = 5
# What a kind is charged if it varies in the run although no split shows: its rivals may just not have come up.
_UNSEEN_RIVALS = 0.15
# In a large run, a subject is still steady if it varies in this share of the cases.
_UNSTEADY_SHARE = 0.04
_RANKS = {"form": 0, "fact": 0, "style": 2, "wording": 2}


class Account(NamedTuple):
    """Changes to facts that waver in other cases too are counted apart, so that they cannot hide a change to others."""

    watch: Watch
    common: bool
    # The subject varies in no other case at all. Noise seldom picks such a one, so it is paid for first.
    steady: bool = False

    @property
    def rank(self) -> int:
        kind, move = self.watch
        if self.steady:
            return 0
        return _RANKS[kind.nature] + (move != "swap" and kind.nature != "form") + self.common


_ACCOUNTS = sorted(
    [
        *(Account(watch, False, steady=True) for watch in WATCHES if watch.move in watch.kind.steady_moves),
        *(Account(watch, common) for watch in WATCHES for common in (False, True)),
    ],
    key=lambda a: (a.rank, not a.watch.kind.firm if a.rank else 0),
)


class Evidence(NamedTuple):
    """`differing` of the `new` outputs break what all `stored` samples agree on."""

    stored: int
    new: int
    differing: int


class Rivals:
    def __init__(self, cases: Sequence[Case], budget: float) -> None:
        self._cases = cases
        self._budget = budget
        self._wavering: dict[Watch, Counter[object]] = {}
        self._unsteady: dict[Watch, Counter[object]] = {}
        self._all: dict[Watch, dict[Account, list[tuple[Case, Split]]]] = {}
        self._standing: dict[tuple[Account, int], set[object]] = {}
        self._affordable: dict[Evidence, dict[Account, bool]] = {}

    def forget_witnesses(self) -> None:
        """To be called when there are more new outputs."""
        self._standing.clear()
        self._affordable.clear()

    def account_of(self, case: Case, change: Change) -> Account:
        return self._account(case, Watch(change.kind, change.move), [change])

    def count(self, account: Account, witnesses: int = 0) -> int:
        return len(self._rivals(account, witnesses))

    def proves(self, account: Account, evidence: Evidence, share: float = 1.0) -> bool:
        """While more outputs can be had, every kind that has rivals gets an equal share of the budget."""
        alone = chance_alone(*evidence)
        if alone > self._budget * share:
            return False
        chance = alone + self.count(account, evidence.new) * chance_per_rival(*evidence)
        return chance <= self._budget * share / self._noisy_kinds

    def proves_at_last(self, account: Account, evidence: Evidence) -> bool:
        """When no more outputs can be had, the budget goes to the most telling kinds whose rivals it can pay for."""
        if chance_alone(*evidence) > self._budget:
            return False
        known = self._affordable.setdefault(evidence, {})
        if account not in known:
            for each, affordable in self._spend(evidence):
                known[each] = affordable
                if each == account:
                    break
        return known[account]

    def cases_to_ask(self, account: Account, witnesses: int) -> list[Case]:
        """The cases whose further outputs could refute a swap that stands in the way of this account."""
        accounts = _ACCOUNTS[: _ACCOUNTS.index(account) + 1] if account.watch.move == "swap" else []
        return [
            case
            for each in accounts
            if each.watch.move == "swap"
            for case, split in self._splits(each)
            if case.can_draw and len(case.new) < min(witnesses, MOST_WITNESSES)
            if case.outlasts(split, each.watch, MOST_WITNESSES)
        ]

    def _spend(self, evidence: Evidence) -> Iterator[tuple[Account, bool]]:
        limit = self._budget / chance_per_rival(*evidence)
        paid: set[object] = set()
        unseen = 0.0
        for account in _ACCOUNTS:
            rivals = self._rivals(account, evidence.new)
            varies = not (rivals or account.common or account.steady) and self._varies(account.watch)
            # A split that shows in several kinds is one accident, and is paid for once.
            affordable = len(paid | rivals) + unseen + varies * _UNSEEN_RIVALS <= limit
            if affordable:
                paid |= rivals
                unseen += varies * _UNSEEN_RIVALS
            yield account, affordable or not (rivals or self._varies(account.watch))

    def _varies(self, watch: Watch) -> bool:
        return any(watch.kind.may_differ(case.stored) for case in self._cases)

    @cached_property
    def _noisy_kinds(self) -> int:
        return max(1, sum(any(case.splits(watch) for case in self._cases) for watch in WATCHES))

    def _rivals(self, account: Account, witnesses: int) -> set[object]:
        key = account, min(witnesses, MOST_WITNESSES)
        if key not in self._standing:
            splits = self._splits(account)
            self._standing[key] = {(c, split.side) for c, split in splits if c.outlasts(split, account.watch, key[1])}
        return self._standing[key]

    def _splits(self, account: Account) -> list[tuple[Case, Split]]:
        watch = account.watch
        if watch not in self._all:
            self._all[watch] = {}
            for case in self._cases:
                for split in case.splits(watch):
                    self._all[watch].setdefault(self._account(case, watch, split.changes), []).append((case, split))
        return self._all[watch].get(account, [])

    def _account(self, case: Case, watch: Watch, changes: Sequence[Change]) -> Account:
        if any(self.is_steady(case, change) for change in changes):
            return Account(watch, False, steady=True)
        return Account(watch, self._is_common(case, watch, changes))

    def is_steady(self, case: Case, change: Change) -> bool:
        kind, move = watch = Watch(change.kind, change.move)
        if move not in kind.steady_moves:
            return False
        if watch not in self._unsteady:
            self._unsteady[watch] = Counter(s for each in self._cases for s in set(kind.unsteady(move, each.stored)))
        own, allowed = set(kind.unsteady(move, case.stored)), int(_UNSTEADY_SHARE * len(self._cases))
        return any(self._unsteady[watch][subject] - (subject in own) <= allowed for subject in kind.subjects(change))

    def _is_common(self, case: Case, watch: Watch, changes: Sequence[Change]) -> bool:
        if watch not in self._wavering:
            self._wavering[watch] = Counter(fact for each in self._cases for fact in _wavering_in(each, watch))
        own = _wavering_in(case, watch)
        return all(self._wavering[watch][fact] > (fact in own) for change in changes for fact in _facts_of(change))


def _wavering_in(case: Case, watch: Watch) -> set[object]:
    return {fact for split in case.splits(watch) for change in split.changes for fact in _facts_of(change)}


def _facts_of(change: Change) -> list[object]:
    return list(change.kind.subjects(change))
