"""One case on its way through a run: its plan, and the draws so far. Nothing here is ever changed in place."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from snapgold.capture.stages.origin import Staged
from snapgold.engine.planned import PlannedCase
from snapgold.engine.reasons import CutOff, EmptyReply
from snapgold.meaning.reasons import Sense
from snapgold.reasons import Reason
from snapgold.records import Reply
from snapgold.run import Sketch


class Checked(NamedTuple):
    """How one output did on its case's checks."""

    # What was found, by the label of each check that broke.
    broken: dict[str, str]
    unchecked: tuple[str, ...] = ()
    # Why a check could not decide.
    error: str = ""


class Draw(Struct, frozen=True):
    """A reply with its secrets taken out, and how it did on the checks."""

    reply: Reply
    checked: Checked


def flaw_of(reply: Reply) -> Reason | None:
    """Why the reply can never be a golden."""
    if reply.cut_off:
        return CutOff(reply.cut_off)
    return EmptyReply() if reply.output.is_empty else None


class End(NamedTuple):
    """Why a case gets no more draws. A recording that runs out is only an error before the first attempt is whole."""

    kind: Literal["error", "ran out", "stopped"]
    message: str = ""


NO_MORE = End("ran out", "no more outputs were drawn")
STOPPED = End("stopped")


class Ruling(NamedTuple):
    """How a case's outputs compare with its golden, at a fixed tolerance or against the stored samples."""

    similarity: float | None = None
    # Why they count as different. Empty if they do not.
    moved: tuple[Reason, ...] = ()
    # How many outputs it takes to go on with an open question.
    outputs_wanted: int = 0
    # Why no comparison could be made.
    error: str = ""
    notes: tuple[Reason, ...] = ()
    usual_range: tuple[float, float] | None = None
    too_noisy: bool = False
    # A suspicion could not be settled.
    unclear: bool = False
    # Every new output breaks a fact or the form, and no more can be had to prove it. `notes` say what broke.
    unsettled: bool = False
    # Its suite shifted as a whole.
    shifted: bool = False
    # In a shard: what the test of the whole suite needs, once the shards are merged.
    sketch: Sketch | None = None
    # The draw that `similarity` is of. Where only some draws show a change, it is one of those.
    shown: int | None = None


class Seen(NamedTuple):
    """What an earlier run showed of the replies in hand. Approval keeps to it."""

    shown: int
    # None where today's comparison is to be made instead.
    ruling: Ruling | None
    # It was shown as something to decide on, and not as a pass.
    as_a_change: bool = True
    # An error or a stop kept that run from drawing all the samples.
    cut_short: bool = False
    sense: Sense | None = None


class Trial(Struct, frozen=True, eq=False):
    planned: PlannedCase
    # Replies that an earlier run or a batch paid for. They are drawn, in order, before any call is made.
    in_hand: tuple[Reply, ...] = ()
    # Set where no call may follow the replies in hand.
    then: End | None = None
    seen: Seen | None = None
    draws: tuple[Draw, ...] = ()
    end: End | None = None
    # Under `capture`: what its draws show of its stages.
    staged: Staged | None = None

    def plus(self, draws: Iterable[Draw], end: End | None = None) -> "Trial":
        return structs.replace(self, draws=(*self.draws, *draws), end=end)

    def without_calls(self, why: End = NO_MORE) -> "Trial":
        return structs.replace(self, then=why)
