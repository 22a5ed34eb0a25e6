"""Decides whether one case changed: its new outputs keep breaking something that its stored samples agree on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from snapgold.scoring.calibration.accounts import ACCOUNTS
from snapgold.scoring.calibration.case import Case, Slip
from snapgold.scoring.calibration.chance import at_most
from snapgold.scoring.calibration.reasons import FactChanged
from snapgold.scoring.calibration.rivals import Evidence, Rivals
from snapgold.scoring.calibration.telling import most_telling
from snapgold.scoring.facts.base import Change

# In a run of many cases the limit grows, as its rivals do.
MOST_DRAWS = 20
_CASES_PER_FURTHER_DRAW = 10
_MOST_DRAWS_EVER = 200

# A slip is cleared when a fault in half of the outputs would have shown more often, but for a small chance. Slips are
# to be expected where the model wavers, so the chance doubles for each rival in 15 cases.
_MISSED_SLIP, _MOST_DOUBLINGS, _USUAL_CASES = 1 / 128, 6, 15
# With this many rivals in 15 cases, a change of style is ordinary noise.
_RIVALS_OF_A_HABIT = 4
# How long a slip is followed: where the model wavers that much, and elsewhere.
_DRAWS_FOR_A_USUAL_SLIP, _DRAWS_FOR_A_SLIP = 5, 12
# A fact that breaks in this share of the outputs can still be proven. That is a second chance of an alarm, so it gets
# little of the budget.
_PROVABLE_SLIP, _SLIP_SHARE = 0.75, 0.25


class Finding(NamedTuple):
    """`changes` are proven, or else suspected. With `wants_more`, another output could settle them."""

    changes: tuple[FactChanged, ...] = ()
    proven: bool = False
    wants_more: bool = False
    # Where the case itself has no more outputs: the others whose next one could refute a rival.
    witnesses: Sequence[Case] = ()
    # Which of the new outputs shows the change.
    shown: int | None = None
    # An output was unusual, and further ones were not.
    cleared: bool = False


class SingleCaseTest:
    """Rules on each calibrated case of a run, spending `budget` of false alarms on all of them together."""

    def __init__(self, cases: Sequence[Case], budget: float) -> None:
        self._rivals = Rivals(cases, budget)
        self._most_draws = min(MOST_DRAWS + len(cases) // _CASES_PER_FURTHER_DRAW, _MOST_DRAWS_EVER)
        self._findings = dict.fromkeys(cases, Finding())
        self._outputs_seen = dict.fromkeys(cases, 0)

    def rule(self) -> dict[Case, Finding]:
        self._rivals.forget_witnesses()
        for case, finding in self._findings.items():
            # A proof stands. The outputs that are drawn after it are only for the next golden.
            if not finding.proven and (finding.changes or len(case.new) > self._outputs_seen[case]):
                is_suspect = not all(self._is_mere_habit(case, change) for change in case.suspicions())
                rule_on = self._rule_on_suspicions if is_suspect else self._rule_on_slips
                self._findings[case], self._outputs_seen[case] = rule_on(case), len(case.new)
        return self._findings

    def _is_mere_habit(self, case: Case, change: Change) -> bool:
        """A comma or a turn of phrase that comes and goes all over the run is left to the test of the suite."""
        if len(case.new) > 1 or not (change.kind.nature == "style" or change.kind.name == "wording"):
            return False
        return self._doublings(case, change) >= _RIVALS_OF_A_HABIT

    def _rule_on_suspicions(self, case: Case) -> Finding:
        """What all new outputs do."""
        stored, outputs, changes = len(case.stored), len(case.new), case.suspicions()
        evidence = Evidence(stored, outputs, outputs)
        told = _told(changes, evidence)
        can_draw = case.can_draw and outputs < self._most_draws
        # A drifting case needs a full set of samples anyway, so waiting for them costs nothing.
        if can_draw and outputs < stored:
            return Finding(told, wants_more=True)
        proves = self._rivals.proves if can_draw else self._rivals.proves_at_last
        accounts = [self._rivals.account_of(case, change) for change in changes]
        if any(proves(account, evidence) for account in accounts):
            return Finding(told, proven=True)
        if can_draw:
            return Finding(told, wants_more=True)
        return Finding(told, witnesses=self._rivals.cases_to_ask(min(accounts, key=ACCOUNTS.index), evidence))

    def _rule_on_slips(self, case: Case) -> Finding:
        """What only some of the new outputs do."""
        slips = [slip for slip in case.slips() if not self._is_cleared(case, slip)]
        if not slips:
            return Finding(cleared=case.was_suspect)
        worst, outputs = slips[0], len(case.new)
        evidence = Evidence(len(case.stored), outputs, len(worst.outputs))
        told = _told([case.with_what_came(slip) for slip in slips if slip.outputs == worst.outputs], evidence)
        if len(worst.outputs) >= _PROVABLE_SLIP * outputs:
            most_draws = MOST_DRAWS
        else:
            is_usual = self._doublings(case, worst.change) == _MOST_DOUBLINGS
            most_draws = _DRAWS_FOR_A_USUAL_SLIP if is_usual else _DRAWS_FOR_A_SLIP
        if case.can_draw and outputs < most_draws:
            return Finding(told, wants_more=True, shown=worst.outputs[0])
        proven = self._rivals.proves(self._rivals.account_of(case, worst.change), evidence, _SLIP_SHARE)
        return Finding(told, proven, shown=worst.outputs[0])

    def _is_cleared(self, case: Case, slip: Slip) -> bool:
        kind = slip.change.kind
        # An agent that now and then takes a step which other cases take only now and then is doing nothing new.
        if kind.steady_moves and self._rivals.account_of(case, slip.change).elsewhere == "common":
            return True
        # The first output that showed it does not count, as it was picked for that.
        chance = at_most(len(slip.outputs) - 1, len(case.new) - 1, 0.5)
        if chance > _MISSED_SLIP * 2.0**_MOST_DOUBLINGS:
            return False
        doublings = self._doublings(case, slip.change)
        if kind.is_strict and not doublings and len(slip.outputs) > 1:
            return False
        return chance <= _MISSED_SLIP * 2.0**doublings

    def _doublings(self, case: Case, change: Change) -> int:
        rivals = self._rivals.count(self._rivals.account_of(case, change))
        return min(_MOST_DOUBLINGS, round(rivals * min(1, _USUAL_CASES / len(self._findings))))


def _told(changes: Iterable[Change], evidence: Evidence) -> tuple[FactChanged, ...]:
    return tuple(FactChanged(change, *evidence) for change in most_telling(changes))
