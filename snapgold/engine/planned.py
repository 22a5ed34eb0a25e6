"""A case as a run sets out to judge it: with its golden, its provider, and what counts."""

from typing import Literal, NamedTuple

from msgspec import Struct, structs

from snapgold.capture.stages.known import KnownStages
from snapgold.engine.reasons import GoldenLacksSamples, PromptChanged
from snapgold.reasons import Reason
from snapgold.records import Golden, Source
from snapgold.suites.cases import Case
from snapgold.text import digest

# `compare` looks only at the checks. A screening model also leaves out those on latency and cost, which would say
# nothing of the production model's.
Aim = Literal["golden", "checks", "screen"]


class Capture(NamedTuple):
    """How a case's code is watched. `model` replaces the one in each of its requests."""

    model: str | None = None


class PlannedCase(Struct, frozen=True, eq=False):
    case: Case
    golden: Golden | None
    source: Source
    aim: Aim = "golden"
    capture: Capture | None = None
    stages: KnownStages | None = None
    # Once captured code has run: how its stages differ from the approved ones.
    stage_edits: tuple[Reason, ...] = ()

    @property
    def prompt_is_unknown(self) -> bool:
        """The prompt is in code that has not run yet."""
        return self.capture is not None and self.case.setup.captured is None

    @property
    def templates_digest(self) -> str:
        if self.golden and self.prompt_is_unknown:
            return self.approved_templates_digest
        return self.case.setup.templates_digest

    def watched(self, capture: Capture | None, stages: KnownStages) -> "PlannedCase":
        """The case under `capture`. Until its code has run, its stages are taken to be the last approved.

        `capture` is None for a recording, which brings its prompts along.
        """
        if capture is None:
            return structs.replace(self, stages=stages)
        case, params = self.case, self.source.params | ({"model": capture.model} if capture.model else {})
        for approved, templates in stages.approved[:1]:
            case = structs.replace(case, fingerprint=stages.fingerprint(templates, approved))
        source = Source(self.source.provider, params, self.given_digest)
        return structs.replace(self, case=case, source=source, capture=capture, stages=stages)

    @property
    def given_digest(self) -> str:
        """To captured code, the suite's own prompt is one more thing that it is given."""
        return digest(self.source.vars_digest + self.case.fingerprint.prompt_hash)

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
        return self.case.setup.samples if self.compares else 1

    @property
    def samples_needed(self) -> int:
        """The fewest that a golden may hold. Unless `samples` is written, a recording gives what it has."""
        return (self.compares and self.case.setup.options.samples) or 1

    @property
    def golden_digest(self) -> str:
        return self.golden.digest if self.golden else ""

    @property
    def known_failures(self) -> tuple[str, ...]:
        return self.golden.known_failures if self.golden else ()

    @property
    def settled_by_approval(self) -> set[str]:
        """The labels of the checks that compare with the golden, and so hold once the output is the golden."""
        return {contract.label for contract in self.case.contracts if contract.check.compares_with_golden}

    @property
    def approved_templates_digest(self) -> str:
        """Names the text that an edit of the prompt is shown against."""
        return self.golden.approved_prompt(self.case.fingerprint.prompt_hash).templates_digest if self.golden else ""

    @property
    def lacks_samples(self) -> bool:
        return self.golden is not None and len(self.golden.other_samples) + 1 < self.samples_needed

    @property
    def staleness(self) -> list[Reason]:
        """Why the golden no longer belongs to the case. Empty if it does, or if there is none."""
        if self.golden is None:
            return []
        reasons: list[Reason] = []
        today = self.case.fingerprint
        approved = self.golden.approved_prompt(today.prompt_hash).fingerprint
        if approved.prompt_hash != today.prompt_hash:
            differing = {part for part, _ in approved.parts.items() ^ today.parts.items()}
            if self.stage_edits:
                differing &= approved.parts.keys() & {"case"} | {"depends_on"}
            reasons += [PromptChanged(frozenset(differing))] if differing or not self.stage_edits else []
            reasons += self.stage_edits
        if self.lacks_samples:
            reasons.append(GoldenLacksSamples(len(self.golden.samples), self.samples_needed))
        return reasons
