"""A case as a run sets out to judge it: with its golden, its provider, and what counts."""

from typing import Literal

from msgspec import Struct

from snapgold.engine.reasons import GoldenLacksSamples, PromptChanged
from snapgold.reasons import Reason
from snapgold.records import Golden, Source
from snapgold.suites.cases import Case

# `compare` looks only at the checks. A screening model also leaves out those on latency and cost, which would say
# nothing of the production model's.
Aim = Literal["golden", "checks", "screen"]


class PlannedCase(Struct, frozen=True, eq=False):
    case: Case
    golden: Golden | None
    source: Source
    aim: Aim = "golden"

    @property
    def compares(self) -> bool:
        return self.aim == "golden" and self.case.setup.rules.method != "none"

    @property
    def calibrated(self) -> bool:
        return self.case.setup.calibrated and self.compares and bool(self.golden and self.golden.other_samples)

    @property
    def attempt_size(self) -> int:
        """The n of `passes: k of n`."""
        return self.case.setup.passes[1]

    @property
    def samples_wanted(self) -> int:
        return self.case.setup.options.samples if self.compares else 1

    @property
    def golden_digest(self) -> str:
        return self.golden.digest if self.golden else ""

    @property
    def known_failures(self) -> tuple[str, ...]:
        return self.golden.known_failures if self.golden else ()

    @property
    def lacks_samples(self) -> bool:
        return self.golden is not None and len(self.golden.other_samples) + 1 < self.samples_wanted

    @property
    def staleness(self) -> list[Reason]:
        """Why the golden no longer belongs to the case. Empty if it does, or if there is none."""
        if self.golden is None:
            return []
        reasons: list[Reason] = []
        approved, today = self.golden.fingerprint, self.case.fingerprint
        if approved.prompt_hash != today.prompt_hash:
            differing = approved.parts.items() ^ today.parts.items()
            reasons.append(PromptChanged(frozenset(part for part, _ in differing)))
        if self.lacks_samples:
            reasons.append(GoldenLacksSamples(len(self.golden.samples), self.samples_wanted))
        return reasons
