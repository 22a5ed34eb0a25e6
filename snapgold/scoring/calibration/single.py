"""Decides whether one case changed: its new outputs keep breaking something that its stored samples agree on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from snapgold.scoring.calibration.case import Case, Slip
from snapgold.scoring.calibration.chance import at_most
from snapgold.scoring.calibration.reasons import FactChanged
from snapgold.scoring.calibration.rivals import Evidence, Rivals
from snapgold.scoring.facts.base import Change

# In a run of many cases the limit grows, as its rivals do.
MOST_DRAWS = 20
_CASES_PER_FURTHER_DRAW = 10
_MOST_DRAWS_EVER = 200
_MOST_REASONS = 4
# A fact that breaks in most outputs, and not in all, is a second chance of an alarm, so it gets little of the budget.
_SLIP_SHARE = 0.25
# A slip is cleared when a fault in half of the outputs would have shown more often, but for this chance. The chance
# grows with the kind's rivals, up to the second figure, since slips are to be expected where the model wavers.
_MISSED_SLIP, _MISSED_SLIP_AT_MOST = 1 / 128, 1 / 4


class Finding(NamedTuple):
    """`changes` are proven, or else suspected. With `wants_more`, another output could settle them."""

    changes: tuple[FactChanged, ...] = ()
    proven: bool = False
    wants_more: bool = False
    # The cases whose further outputs could refute the rivals that keep it from being proven.
    witnesses: Sequence[Case] = ()
    # Which of the new outputs shows the change.
    shown: int | None = None
    # An output was unusual, and further ones were not.
    cleared: bool = False


class SingleCaseTest:
    """Rules on each calibrated case of a run, spending `budget` of false alarms on all of them together."""

    def __init__(self, cases: Sequence[Case], budget: float) -> None:
        self.rivals = Rivals(cases, budget)
        self._most_draws = min(MOST_DRAWS + len(cases) // _CASES_PER_FURTHER_DRAW, _MOST_DRAWS_EVER)

    def rule(self, case: Case) -> Finding:
        outputs = len(case.new)
        if case.suspicions(outputs):
            finding = self._rule_on_suspicions(case)
            if finding.proven or finding.wants_more or finding.witnesses:
                return finding
            slipped = self._rule_on_slips(case)
            return slipped if slipped.proven else finding
        return self._rule_on_slips(case)

    def _rule_on_suspicions(self, case: Case) -> Finding:
        """What all new outputs do."""
        stored, outputs = len(case.stored), len(case.new)
        changes = [change for found in case.suspicions(outputs).values() for change in found]
        evidence = Evidence(stored, outputs, outputs)
        can_draw = case.can_draw and outputs < self._most_draws
        # A drifting case needs a full set of samples anyway, so waiting for them costs nothing.
        if can_draw and outputs < stored:
            return Finding(_most_telling(changes, evidence), wants_more=True)
        accounts = {change: self.rivals.account_of(case, change) for change in changes}
        proves = self.rivals.proves if can_draw else self.rivals.proves_at_last
        proven = [change for change in changes if proves(accounts[change], evidence)]
        if proven:
            # One proof makes the case red. What else all its outputs do belongs in the account of it.
            telling = [change for change in changes if change in proven or accounts[change].rank == 0]
            return Finding(_most_telling(telling, evidence), proven=True)
        if can_draw:
            return Finding(_most_telling(changes, evidence), wants_more=True)
        swaps = [account for account in accounts.values() if account.rank == 0]
        witnesses = [each for account in set(swaps) for each in self.rivals.cases_to_ask(account, outputs)]
        return Finding(_most_telling(changes, evidence), witnesses=witnesses)

    def _rule_on_slips(self, case: Case) -> Finding:
        """What only some of the new outputs do."""
        outputs = len(case.new)
        can_draw = case.can_draw and outputs < MOST_DRAWS
        slips = [slip for slip in case.slips(outputs) if not self._is_cleared(case, slip, can_draw)]
        if slips and outputs >= 5 and self.rivals.count(self.rivals.account_of(case, slips[0].change)) > 6:
            can_draw = False
        if not slips:
            return Finding(cleared=bool(case.suspicions(1)) and outputs > 1)
        worst = slips[0]
        evidence = Evidence(len(case.stored), outputs, len(worst.outputs))
        changes = _most_telling([slip.change for slip in slips if slip.outputs == worst.outputs], evidence)
        account = self.rivals.account_of(case, worst.change)
        proven = not can_draw and self.rivals.proves(account, evidence, _SLIP_SHARE)
        return Finding(changes, proven, wants_more=can_draw, shown=worst.outputs[0])

    def _is_cleared(self, case: Case, slip: Slip, can_draw: bool) -> bool:
        # An agent that now and then takes a step which other cases take only now and then is doing nothing new.
        if slip.change.kind.steady_moves and self.rivals.account_of(case, slip.change).common:
            return True
        chance = at_most(len(slip.outputs) - 1, len(case.new) - 1, 0.5)
        if chance > _MISSED_SLIP_AT_MOST or not can_draw:
            return chance <= _MISSED_SLIP_AT_MOST
        return chance <= _MISSED_SLIP * (1 << min(10, self.rivals.count(self.rivals.account_of(case, slip.change))))


def _most_telling(changes: Iterable[Change], evidence: Evidence) -> tuple[FactChanged, ...]:
    """Several kinds often see the same change. Each is told once, by the first kind that saw it."""
    return tuple(FactChanged(change, *evidence) for change in changes)[:_MOST_REASONS]
