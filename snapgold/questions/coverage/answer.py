"""What `coverage` finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snapgold.errors import Place
from snapgold.questions.answers import Answer
from snapgold.suites.templates.sentences import Piece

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
