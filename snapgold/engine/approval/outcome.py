"""What an approval proposes for each case, and what came of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from snapgold.engine.approval.decision import Decision
from snapgold.engine.approval.writer import Approval, CarryOver
from snapgold.run import CaseResult, Run


class Proposal(NamedTuple):
    result: CaseResult
    decision: Decision
    # What is to be written, if anything.
    approval: Approval | CarryOver | None = None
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
    # Those of `approved` that kept their outputs and samples, and only had the new prompt or model approved.
    carried_over: list[CaseResult] = field(default_factory=list)
    # What `--unchanged` left for a later approval.
    waiting: list[CaseResult] = field(default_factory=list)
    # Those of `waiting` that this update is the first to show.
    shown: list[CaseResult] = field(default_factory=list)
    # Those of `approved` whose golden got another output, which no run had shown.
    replaced_unseen: list[CaseResult] = field(default_factory=list)
    # Nothing is left of the run that `--run` names.
    run_is_gone: bool = False
    # `--unchanged` or `--reworded`, if it was given. A second try without it would approve the changes too.
    limited_by: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        if self.unanswered or self.run.unfinished:
            return 3
        return 1 if self.refused or self.shown or self.run_is_gone else 0
