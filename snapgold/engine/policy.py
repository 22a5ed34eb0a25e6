"""What a run asks of judging and approval, apart from each case's own settings."""

from typing import Literal, NamedTuple

from snapgold.engine.planned import PlannedCase

# `check` approves nothing and `update` the changes. The others are `--unchanged`, `--reworded` and `--fresh`.
Approves = Literal["nothing", "unchanged", "reworded", "changes", "all"]


class Policy(NamedTuple):
    approves: Approves = "nothing"
    allow_stale: bool = False
    # Outputs that break checks may be approved.
    force: bool = False
    # The false alarms that the cases which are judged together may spend between them.
    false_alarm_rate: float = 0.01
    # A shard leaves the test of whole suites to the merge. A pytest assertion is judged alone, and has no suite.
    scope: Literal["suites", "shard", "alone"] = "suites"

    @property
    def leaves_changes(self) -> bool:
        """It approves only what is the same as before, and leaves the rest to a person."""
        return self.approves in ("unchanged", "reworded")

    def awaits_approval(self, planned: PlannedCase) -> bool:
        """Whatever the model says, the case is new or stale."""
        return planned.compares and (planned.golden is None or (not self.allow_stale and bool(planned.staleness)))

    def replaces_golden(self, planned: PlannedCase) -> bool:
        """A new golden is on its way whatever the model says, so no calls are spent on judging the outputs."""
        return self.awaits_approval(planned) and (planned.golden is None or self.approves in ("changes", "all"))
