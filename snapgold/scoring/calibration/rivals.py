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
_RANKS = {"form": 0, "fact": 0, "style": 2, "wording": 2}


class Account(NamedTuple):
    """Changes to facts that waver in other cases too are counted apart, so that they cannot hide a change to others."""

    watch: Watch
    common: bool

    @property
    def rank(self) -> int:
        kind, move = self.watch
        return _RANKS[kind.nature] + (move != "swap" and kind.nature != "form") + self.common


_ACCOUNTS = sorted(
    (Account(watch, common) for watch in WATCHES for common in (False, True)),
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
        self._all: dict[Watch, dict[bool, list[tuple[Case, Split]]]] = {}
        self._standing: dict[tuple[Account, int], set[object]] = {}
        self._affordable: dict[Evidence, dict[Account, bool]] = {}

    def forget_witnesses(self) -> None:
        """To be called when there are more new outputs."""
        self._standing.clear()
        self._affordable.clear()

    def account_of(self, case: Case, change: Change) -> Account:
        watch = Watch(change.kind, change.move)
        return Account(watch, self._is_common(case, watch, [change]))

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
            varies = not (rivals or account.common) and self._varies(account.watch)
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
            self._all[watch] = {False: [], True: []}
            for case in self._cases:
                for split in case.splits(watch):
                    self._all[watch][self._is_common(case, watch, split.changes)].append((case, split))
        return self._all[watch][account.common]

    def _is_common(self, case: Case, watch: Watch, changes: Sequence[Change]) -> bool:
        if watch not in self._wavering:
            self._wavering[watch] = Counter(fact for each in self._cases for fact in _wavering_in(each, watch))
        own = _wavering_in(case, watch)
        return all(self._wavering[watch][fact] > (fact in own) for change in changes for fact in _facts_of(change))


def _wavering_in(case: Case, watch: Watch) -> set[object]:
    return {fact for split in case.splits(watch) for change in split.changes for fact in _facts_of(change)}


def _facts_of(change: Change) -> list[object]:
    return [(change.place, change.about, value) for value in change.went or change.came]
