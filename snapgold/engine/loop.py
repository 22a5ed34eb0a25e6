"""The one loop behind every command: weigh the draws, draw what is still wanted, and give the verdicts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from snapgold.engine.judging.against_golden import Fields
from snapgold.engine.judging.evidence import Weigher
from snapgold.engine.judging.more_draws import more_draws
from snapgold.engine.judging.verdict import CaseVerdict, verdict
from snapgold.engine.policy import Policy
from snapgold.engine.staging import with_stages
from snapgold.engine.trial import Trial
from snapgold.reasons import Reason

# Gives back each trial with that many more draws, or else with an end.
DrawMore = Callable[[Sequence[tuple[Trial, int]]], Sequence[Trial]]


class Examined(NamedTuple):
    verdicts: list[CaseVerdict]
    # About whole suites.
    findings: list[Reason]


def examine(trials: Sequence[Trial], policy: Policy, draw: DrawMore, fields: Fields) -> Examined:
    weigher = Weigher(policy, fields)
    while True:
        trials = with_stages(trials, afresh=policy.approves == "all")
        evidence, findings = weigher.weigh(trials)
        wanted = {each.trial: more for each in evidence if (more := more_draws(each, policy))}
        if not wanted:
            return Examined([verdict(each, policy) for each in evidence], findings)
        drawn = dict(zip(wanted, draw(list(wanted.items())), strict=True))
        trials = [drawn.get(trial, trial) for trial in trials]
