"""What the comparison of meaning finds."""

from typing import Literal, NamedTuple

from snapgold.reasons import Reason, Recalled, recalled
from snapgold.run import CaseResult, Cause, Meaning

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


def recalled_sense(result: CaseResult) -> Sense | None:
    """A change of meaning is a result's first reason. Its first note says what agrees, or what is in doubt."""
    told = recalled(result) if result.meaning == "changed" else [Recalled(note, Cause()) for note in result.notes]
    return Sense(result.meaning, tuple(told[:1])) if result.meaning else None


class Difference(Reason, frozen=True):
    """`went` and `came` are spelled as in the outputs, and one of them may be empty."""

    kind: Kind
    went: str
    came: str
    # False where it may be another answer, or only other words.
    certain: bool
    # A JSON path, an argument or a turn. Empty for the output's own text.
    place: str = ""

    @property
    def tool(self) -> str:
        """The tool that it is about, if any."""
        if self.kind == "call":
            return (self.went or self.came).split()[0].rstrip(",")
        return self.place.partition(" of `")[2].partition("`")[0]


class Agreement(Reason, frozen=True):
    """Something that every stored sample says, and every new output too."""

    said: str
    place: str = ""


class NothingInCommon(Reason, frozen=True):
    """No difference was found, and no agreement either."""


class MustBeExact(Reason, frozen=True):
    """Under `compare: exact`, the wording is a part of the form."""


class LeftToTheMerge(Reason, frozen=True):
    """Nothing in the case's shard hinted at a shift, so its meaning was not looked at."""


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
