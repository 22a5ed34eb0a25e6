"""The ways in which an output can differ from its golden at a fixed tolerance."""

from typing import Literal

from snapgold.reasons import Reason
from snapgold.records import ToolCall
from snapgold.scoring.json_diff import ValueDifference
from snapgold.scoring.paths import Location

Trait = Literal["refusal", "json", "fence", "text before", "text after"]
# What is said when an output gains each trait, and when it loses it.
FORMS: dict[Trait, tuple[str, str]] = {
    "refusal": ("now a refusal", "no longer a refusal"),
    "json": ("now JSON", "no longer valid JSON"),
    "fence": ("now in a code fence", "no longer in a code fence"),
    "text before": ("now has text before the JSON", "no longer has text before the JSON"),
    "text after": ("now has text after the JSON", "no longer has text after the JSON"),
}


class TooUnlike(Reason, frozen=True):
    """Text is less similar than the tolerance allows: the whole output, one JSON string, or the text around JSON."""

    similarity: float
    tolerance: float
    where: Location | Literal["around the JSON"] | None = None


class FactSwapped(Reason, frozen=True):
    """As each text spells it. One side is empty where a fact only came or went."""

    old: str
    new: str
    # The place of the text, if it is a string in JSON.
    where: Location | None = None


class TextDiffers(Reason, frozen=True):
    """Under `compare: exact`. `old` and `new` start shortly before the first difference."""

    line: int
    old: str
    new: str


class FormChanged(Reason, frozen=True):
    trait: Trait
    gained: bool


class GoldenIsNotJson(Reason, frozen=True):
    """`compare: structural` has nothing to compare."""


class OtherToolsCalled(Reason, frozen=True):
    before: tuple[str, ...]
    after: tuple[str, ...]


class ValueDiffers(Reason, frozen=True):
    difference: ValueDifference


class StepTextDiffers(Reason, frozen=True):
    step: int
    old: str
    new: str


class CallCameOrWent(Reason, frozen=True):
    step: int
    call: ToolCall
    came: bool


class ArgumentDiffers(Reason, frozen=True):
    step: int
    tool: str
    how: Reason


class SourcesDiffer(Reason, frozen=True):
    went: tuple[str, ...]
    came: tuple[str, ...]


class CitationMoved(Reason, frozen=True):
    claim: str
    before: str
    after: str


class InTurn(Reason, frozen=True):
    """About one reply of a conversation, counted from 1."""

    turn: int
    how: Reason


class TurnsDiffer(Reason, frozen=True):
    before: int
    after: int


class MoreDifferences(Reason, frozen=True):
    """Stands for the rest of a long list."""

    left_out: int
