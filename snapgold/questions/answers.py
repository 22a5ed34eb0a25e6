"""What `blame`, `coverage` and `matrix` find. The `report.py` of each puts it into words."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snapgold.errors import Place
from snapgold.questions.edits import Edit
from snapgold.run import CaseResult, Run
from snapgold.suites.templates.sentences import Piece

Obstacle = Literal[
    "no golden", "recording", "captured", "no stored prompt", "broken prompt", "no prompt", "not passing", "no reply"
]


class LeftOut(NamedTuple):
    """A case that the question cannot be put to."""

    name: str
    obstacle: Obstacle
    # The message of an error.
    detail: str = ""


@dataclass
class Answer:
    # Holds the spend, the notes, and the reasons for which the command stopped early. It has no cases.
    run: Run
    left_out: list[LeftOut] = field(default_factory=list)
    # Calls failed or were never made, so some of the answer is missing.
    partial: bool = False

    @property
    def exit_code(self) -> int:
        return 3 if self.partial else 0

    def is_partial(self, had_errors: bool) -> bool:
        return self.run.unfinished or had_errors


class PlacedEdit(NamedTuple):
    place: Place
    edit: Edit


class Culprit(NamedTuple):
    """One edit, or several that change a case only together."""

    edits: tuple[PlacedEdit, ...]
    # The case under the approved prompt with just those edits.
    effect: CaseResult


# Where a change comes from. All but `edits` and the last two mean that the approved prompt gives it too. `input` is
# what has no stored copy to go back to, and `provider` an approved one that cannot be asked again.
Origin = Literal["edits", "model", "code", "checks", "input", "provider", "unclear", "unfinished"]


class BlamedCase(NamedTuple):
    today: CaseResult
    origin: Origin
    culprits: tuple[Culprit, ...] = ()
    # The other edits seem to change it as well.
    more: bool = False
    # It was its suite that changed as a whole, and the whole suite was searched.
    with_suite: bool = False


@dataclass
class Blame(Answer):
    judged: int = 0
    edits: int = 0
    changed: list[BlamedCase] = field(default_factory=list)
    # The names of the cases that may have changed, but not provably.
    unclear: list[str] = field(default_factory=list)


# A `redundant` sentence is missed only if its partners go too. An `unsent` one is in a branch of the template that no
# case takes, and an `untested` one is left over from a partial run.
State = Literal["noticed", "unnoticed", "redundant", "unsent", "unclear", "untested"]


@dataclass
class Sentence:
    place: Place
    text: str
    tokens: int
    state: State = "untested"
    # The names of cases.
    noticed_by: list[str] = field(default_factory=list)
    suspected_by: list[str] = field(default_factory=list)
    # The case that proved that it matters, and what changed there.
    witness: str = ""
    reasons: list[str] = field(default_factory=list)
    partners: list[Place] = field(default_factory=list)


class Document(NamedTuple):
    """One template. Its pieces are redacted, and `sentences` is by their index."""

    start: Place
    pieces: list[Piece]
    sentences: dict[int, Sentence]


@dataclass
class Coverage(Answer):
    judged: int = 0
    documents: list[Document] = field(default_factory=list)
    # The names of the cases whose samples have too little in common for most changes to show.
    noisy: list[str] = field(default_factory=list)
    # The cases that change when all unnoticed sentences go at once, for no cause that was found. None if not tried.
    changed_without_all: list[str] | None = None
    # Of 1,000 calls' unnoticed tokens. None where the price is unknown, or the suites have several.
    dollars_per_1000: float | None = None

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.documents for sentence in document.sentences.values()]

    @property
    def share(self) -> float:
        return sum(each.state == "noticed" for each in self.sentences) / len(self.sentences)

    @property
    def unnoticed_tokens(self) -> int:
        return sum(each.tokens for each in self.sentences if each.state == "unnoticed")


# `changed` is a change of fact or form. `reworded` is one in nothing but the words.
Outcome = Literal["failed", "error", "changed", "reworded", "unclear", "skipped", "same"]


class Cell(NamedTuple):
    outcome: Outcome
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
    cells: list[Cell]
    # About whole suites.
    findings: list[str]
    latency_p50: float | None = None
    latency_p95: float | None = None
    # For 1,000 outputs.
    dollars_per_1000: float | None = None

    @property
    def counts(self) -> Counter[Outcome]:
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
