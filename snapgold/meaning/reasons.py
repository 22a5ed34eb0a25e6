"""What the comparison of meaning finds."""

from typing import Literal, NamedTuple

from snapgold.reasons import Reason
from snapgold.run import Meaning

# Gravest first.
Kind = Literal["form", "key", "type", "answer", "value", "call", "code", "fact", "condition", "words"]
OF_FORM: tuple[Kind, ...] = ("form", "key", "type")


class Sense(NamedTuple):
    """The verdict on a case's meaning."""

    meaning: Meaning
    # The differences, gravest first, or else what agrees.
    reasons: tuple[Reason, ...]
    # A number or the form differs in some output, so no judge may call it the same.
    firm: bool = False
    # Something has taken the place of what went, or the form differs. More has changed than that a fact is left out.
    contradicts: bool = False


class Difference(Reason, frozen=True):
    """`went` and `came` are spelled as in the outputs, and one of them may be empty."""

    kind: Kind
    went: str
    came: str
    # False where it may be another answer, or only other words.
    certain: bool
    # A JSON path, an argument or a turn. Empty for the output's own text.
    place: str = ""


class Agreement(Reason, frozen=True):
    """Something that every stored sample says, and every new output too."""

    said: str
    place: str = ""


class NothingInCommon(Reason, frozen=True):
    """No difference was found, and no agreement either."""


class MustBeExact(Reason, frozen=True):
    """Under `compare: exact`, the wording is a part of the form."""


class NewHabits(Reason, frozen=True):
    """Words that went or came across a suite, commonest first."""

    suite: str
    went: tuple[str, ...]
    came: tuple[str, ...]


class Judged(Reason, frozen=True):
    """A judge's word. The texts were found to have its quotes."""

    same: bool
    approved: str
    new: str


class JudgeUnusable(Reason, frozen=True):
    why: str


class JudgeNotBelieved(Reason, frozen=True):
    suite: str
    judge: str
    wrong: int
    controls: int
    # What was wrong with the first that it failed.
    example: str


Finding = Difference | Agreement
