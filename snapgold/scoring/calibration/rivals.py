"""Shares one budget of false alarms among all cases and all kinds of fact of a run.

A rival is an even split of some case's stored samples that looks like the suspicion. Each shows a place where the model
wavers, and so a chance for noise to have made the suspicion.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from snapgold.scoring.calibration.accounts import ACCOUNTS, Account, Accounts
from snapgold.scoring.calibration.case import WATCHES, Case, Split
from snapgold.scoring.calibration.chance import chance_alone, chance_per_rival

# The bound of `chance_per_rival` allows this many new outputs to refute a rival, but no more than the suspect has.
MOST_WITNESSES = 5
# In a large run, the search for an account's rivals ends once it has covered this many cases and found this many.
# The other cases are taken to have them at the same rate.
_CASES_SURVEYED, _ENOUGH_RIVALS = 40, 40
# What an account is charged whose kind varies in the run although no split shows: its rivals may just not have come up.
_UNSEEN_RIVALS = 0.25
# Further outputs refute some rivals, but seldom enough if there are this many times more than the budget pays for.
_WITHIN_REACH = 2
# Its multiples, less their whole part, spread any first few cases evenly over the run.
_GOLDEN_RATIO = 1.618033988749895


class Evidence(NamedTuple):
    """`differing` of the `new` outputs break what all `stored` samples agree on."""

    stored: int
    new: int
    differing: int


# A case, and one side of a split of its samples.
_Rival = tuple[Case, tuple[int, ...]]


class _Found(NamedTuple):
    splits: list[tuple[Case, Split]]
    # How many rivals each of them stands for.
    weight: float


class Rivals:
    def __init__(self, cases: Sequence[Case], budget: float) -> None:
        self._cases = [cases[at] for at in sorted(range(len(cases)), key=lambda at: at * _GOLDEN_RATIO % 1)]
        self._budget = budget
        self.account_of = Accounts(cases, self._cases[:_CASES_SURVEYED]).of
        self._found: dict[Account, _Found] = {}
        self._standing: dict[tuple[Account, int], set[_Rival]] = {}
        self._affordable: dict[tuple[Evidence, Account], bool] = {}

    def forget_witnesses(self) -> None:
        """To be called when there are more new outputs."""
        self._standing.clear()
        self._affordable.clear()

    def count(self, account: Account, witnesses: int = 0) -> float:
        return len(self._rivals(account, witnesses)) * self._search(account).weight

    def proves(self, account: Account, evidence: Evidence, share: float = 1.0) -> bool:
        """While more outputs can be had, every kind that has rivals gets an equal share of the budget."""
        budget, alone = self._budget * share, chance_alone(*evidence)
        if alone > budget:
            return False
        rivals = self.count(account, evidence.new)
        chance = alone + rivals * chance_per_rival(*evidence)
        if not rivals and account.watch.kind.is_strict:
            return True
        return chance <= budget and chance <= budget / self._noisy_kinds

    def proves_at_last(self, account: Account, evidence: Evidence) -> bool:
        """When no more outputs can be had, the budget goes to the most telling kinds whose rivals it can pay for."""
        if chance_alone(*evidence) > self._budget:
            return False
        limit, rivals = self._budget / chance_per_rival(*evidence), self.count(account, evidence.new)
        if rivals > limit:
            return False
        if not rivals and not self._may_hide_rivals(account):
            return True
        if (evidence, account) not in self._affordable:
            paid_for = self._spend(limit, evidence.new, ACCOUNTS[: ACCOUNTS.index(account) + 1])
            self._affordable[evidence, account] = account in paid_for
        return self._affordable[evidence, account]

    def cases_to_ask(self, account: Account, evidence: Evidence) -> list[Case]:
        """Those whose next output could refute a rival of this account, or of one that is paid for before it."""
        limit = _WITHIN_REACH * self._budget / chance_per_rival(*evidence)
        if account.rank or self._search(account).weight > 1 or self.count(account, evidence.new) > limit:
            return []
        return [
            case
            for each in ACCOUNTS[: ACCOUNTS.index(account) + 1]
            if self.count(each, evidence.new) <= limit
            for case, _ in self._rivals(each, evidence.new)
            if case.can_draw and len(case.new) < min(evidence.new, MOST_WITNESSES)
        ]

    def _spend(self, limit: float, witnesses: int, accounts: Sequence[Account]) -> Iterator[Account]:
        paid: set[_Rival] = set()
        for account in accounts:
            # A split that shows in several kinds is one accident, and is paid for once.
            rivals = self._rivals(account, witnesses)
            unseen = _UNSEEN_RIVALS if not rivals and self._may_hide_rivals(account) else 0
            if (price := unseen + len(rivals - paid) * self._search(account).weight) <= limit:
                paid |= rivals
                limit -= price
                yield account

    def _may_hide_rivals(self, account: Account) -> bool:
        return account.rank > 0 and any(account.watch.kind.may_differ(case.stored) for case in self._cases)

    @cached_property
    def _noisy_kinds(self) -> int:
        surveyed = self._cases[:_CASES_SURVEYED]
        return max(1, sum(any(case.splits(watch) for case in surveyed) for watch in WATCHES))

    def _rivals(self, account: Account, witnesses: int) -> set[_Rival]:
        key = account, min(witnesses, MOST_WITNESSES)
        if key not in self._standing:
            splits = self._search(account).splits
            self._standing[key] = {(c, split.side) for c, split in splits if c.outlasts(split, account.watch, key[1])}
        return self._standing[key]

    def _search(self, account: Account) -> _Found:
        if account not in self._found:
            found: list[tuple[Case, Split]] = []
            searched = 0
            while searched < len(self._cases) and (searched < _CASES_SURVEYED or len(found) < _ENOUGH_RIVALS):
                case = self._cases[searched]
                splits = case.splits(account.watch)
                found += [(case, split) for split in splits if account.takes(self.account_of(case, *split.changes))]
                searched += 1
            self._found[account] = _Found(found, len(self._cases) / searched)
        return self._found[account]
