"""What `blame` finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snapgold.errors import Place
from snapgold.questions.answers import Answer
from snapgold.questions.blame.edits import Edit
from snapgold.run import CaseResult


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
Origin = Literal["edits", "model", "code", "checks", "input", "given", "provider", "unclear", "unfinished"]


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
