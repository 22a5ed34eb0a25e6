"""What an approval proposes for each case, and what came of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from snapgold.engine.approval.decision import Decision
from snapgold.engine.approval.writer import Approval
from snapgold.run import CaseResult, Run


class Proposal(NamedTuple):
    result: CaseResult
    decision: Decision
    # Set where the decision is to approve.
    approval: Approval | None = None
    # An earlier run showed its output.
    seen: bool = False


@dataclass
class Update:
    """What an update did with each selected case."""

    run: Run
    approved: list[CaseResult] = field(default_factory=list)
    refused: list[CaseResult] = field(default_factory=list)
    unanswered: list[CaseResult] = field(default_factory=list)
    unchanged: list[CaseResult] = field(default_factory=list)
    # How many of the approved outputs an earlier run had shown.
    seen_before: int = 0

    @property
    def exit_code(self) -> int:
        return 3 if self.unanswered or self.run.unfinished else 1 if self.refused else 0
