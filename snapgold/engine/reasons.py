"""The reasons and notes that the engine gives, for one case and for a whole run."""

from typing import Any, Literal

from snapgold.reasons import Reason
from snapgold.run import PassRate


class CutOff(Reason, frozen=True):
    why: str


class EmptyReply(Reason, frozen=True):
    pass


class CheckBroke(Reason, frozen=True):
    """It broke in `times` of the `out_of` outputs. `known` says that the golden was approved with this failure."""

    label: str
    found: str
    known: bool = False
    times: int = 1
    out_of: int = 1


class NoGolden(Reason, frozen=True):
    pass


class PromptChanged(Reason, frozen=True):
    # The keys of `Fingerprint.parts` that differ.
    parts: frozenset[str]


class StageChanged(Reason, frozen=True):
    stage: str
    kind: Literal["edited", "added", "removed"]
    parts: frozenset[str]


class GoldenPredatesStages(Reason, frozen=True):
    stages: int


class GoldenLacksSamples(Reason, frozen=True):
    stored: int
    wanted: int


class SamplesAreLost(Reason, frozen=True):
    pass


class Unproven(Reason, frozen=True):
    """`Ruling.unsettled`."""

    outputs: int


class NotShownBefore(Reason, frozen=True):
    """An update found the change by itself."""


class SamplesDisagree(Reason, frozen=True):
    """`times` of the `out_of` further samples give another answer. `how` is about `example`."""

    times: int
    out_of: int
    example: str
    how: Reason


class TooFewOutputs(Reason, frozen=True):
    """An approval could not get all the samples that a golden needs."""

    had: int
    wanted: int


class Undecided(Reason, frozen=True):
    """A provider, a check or a comparison ended in an error, and this is its message."""

    message: str


class RunStopped(Reason, frozen=True):
    pass


class NothingChanged(Reason, frozen=True):
    """`--changed` left the case out."""


class GoldenWasChecked(Reason, frozen=True):
    """`--changed` left the case out, and today's checks do not hold on its golden."""


class NoGoldenOffline(Reason, frozen=True):
    pass


class CodeWasNotRun(Reason, frozen=True):
    """`--offline` cannot tell whether the code behind the case has changed."""


class OnlyChecksCount(Reason, frozen=True):
    """Under `compare: none` a golden says nothing of today's output, and `--offline` has nothing else."""


class NeedsACall(Reason, frozen=True):
    """`--offline` knows of these changes, and cannot judge them."""

    changes: tuple[str, ...]


class StoppedAtScreen(Reason, frozen=True):
    pass


class OnTheBase(Reason, frozen=True):
    """`compare`: what kept the base version from being judged."""

    reason: Reason


# Notes: worth knowing, but no cause of a status.


class Retried(Reason, frozen=True):
    first_attempt: tuple[Reason, ...]


class EnoughOutputsPass(Reason, frozen=True):
    passing: int
    out_of: int


class ProviderChanged(Reason, frozen=True):
    before: str
    now: str


class ModelChanged(Reason, frozen=True):
    before: str
    now: str


class ParamsChanged(Reason, frozen=True):
    before: dict[str, Any]
    now: dict[str, Any]


class PromptVaries(Reason, frozen=True):
    """Under `capture`, the code sent another prompt on each run of one case."""


class JudgedAsEdited(Reason, frozen=True):
    pass


class KnownFailuresGone(Reason, frozen=True):
    pass


# About a whole run.


class PassRateFell(Reason, frozen=True):
    rate: PassRate
    allowed: float


class RunUnfinished(Reason, frozen=True):
    why: str


class CallsGivenUp(Reason, frozen=True):
    provider: str
    why: str


class RunIsGone(Reason, frozen=True):
    run_id: str


class ScreenFailed(Reason, frozen=True):
    provider: str
    cases: int


# `diff --base`, which compares the goldens of two revisions.


class GoldenDeleted(Reason, frozen=True):
    pass


class GoldenRenamed(Reason, frozen=True):
    former_name: str


class ApprovedForNewPrompt(Reason, frozen=True):
    pass


class CarriedOver(Reason, frozen=True):
    pass


class ApprovedWithFailure(Reason, frozen=True):
    label: str


class GoldensLeftStale(Reason, frozen=True):
    goldens: int


class CasesWithoutGolden(Reason, frozen=True):
    cases: int
