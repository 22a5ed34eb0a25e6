"""What `matrix` finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snapgold.errors import Place
from snapgold.questions.answers import Answer
from snapgold.run import CaseResult

# `changed` is a change of fact or form. `reworded` is one in nothing but the words.
CellOutcome = Literal["failed", "error", "changed", "reworded", "unclear", "skipped", "same"]


class MatrixCell(NamedTuple):
    outcome: CellOutcome
    result: CaseResult
    # A change of fact or form was neither proven nor ruled out.
    in_doubt: bool = False

    @property
    def agreement(self) -> float:
        return 0.5 if self.in_doubt else float(self.outcome in ("same", "reworded", "unclear"))


@dataclass
class Candidate:
    provider: str
    # The flag and the value that ask for it.
    flag: tuple[str, str]
    # One for each case, in the same order for every candidate.
    cells: list[MatrixCell]
    # About whole suites.
    findings: list[str]
    latency_p50: float | None = None
    latency_p95: float | None = None
    # For 1,000 outputs.
    dollars_per_1000: float | None = None

    @property
    def counts(self) -> Counter[CellOutcome]:
        return Counter(cell.outcome for cell in self.cells)

    @property
    def agreement(self) -> float:
        """The share of the cases that meet their checks and in which no fact or form changed. A doubt counts half."""
        return sum(cell.agreement for cell in self.cells) / len(self.cells)

    @property
    def similarity(self) -> float:
        return sum(cell.result.similarity or 0.0 for cell in self.cells) / len(self.cells)

    @property
    def rank(self) -> tuple[float, ...]:
        """The best is the least. The price only parts candidates that are equal in all else."""
        price = float("inf") if self.dollars_per_1000 is None else self.dollars_per_1000
        return -self.agreement, self.counts["failed"], -self.counts["same"], -round(self.similarity, 2), price


@dataclass
class Matrix(Answer):
    asked: int = 0
    # Best first.
    candidates: list[Candidate] = field(default_factory=list)
    # Where the provider is set today. Empty if only the flags name one.
    provider_places: list[Place] = field(default_factory=list)
    # The model is named in the user's own code.
    captured: bool = False
    # The providers that the goldens came from.
    approved: list[str] = field(default_factory=list)

    def is_partial(self, had_errors: bool) -> bool:
        """A candidate's errors are a part of the answer, as long as some candidate has answered every case."""
        counts = [candidate.counts for candidate in self.candidates]
        has_answer = any(not each["error"] for each in counts) and not any(each["skipped"] for each in counts)
        return not has_answer or len(self.candidates) < self.asked
