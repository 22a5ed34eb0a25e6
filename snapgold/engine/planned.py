"""A case as a run sets out to judge it: with its golden, its provider, and what counts."""

import dataclasses
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from snapgold.capture.prompt import masked, templates_of
from snapgold.engine.reasons import GoldenLacksSamples, PromptChanged
from snapgold.reasons import Reason
from snapgold.records import Fingerprint, Golden, Reply, Source
from snapgold.suites.cases import Case
from snapgold.suites.fingerprint import fingerprint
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

    @property
    def prompt_is_unknown(self) -> bool:
        """The prompt is in code that has not run yet."""
        return self.capture is not None and self.case.setup.captured is None

    @property
    def templates_digest(self) -> str:
        if self.golden and self.prompt_is_unknown:
            return self.approved_templates_digest
        return self.case.setup.templates_digest

    def watched(self, capture: Capture) -> "PlannedCase":
        """The case under `capture`. Until its code has run, the prompt is taken to be the last approved."""
        case, source = self.case, self.source
        # The suite's own prompt is now one more thing that the code is given.
        given = digest(source.vars_digest + case.fingerprint.prompt_hash)
        params = source.params | ({"model": capture.model} if capture.model else {})
        if self.golden:
            approved = self.golden.approved_prompt().fingerprint
            case = structs.replace(case, fingerprint=_as_approved(case.fingerprint, approved))
        return structs.replace(self, case=case, source=Source(source.provider, params, given), capture=capture)

    def with_prompt_of(self, reply: Reply) -> "PlannedCase":
        """The case with the prompt that was captured along with `reply`, under today's masks."""
        case, setup = self.case, self.case.setup
        if reply.request is None or not setup.options.capture:
            return self
        request = masked(reply.request, setup.rules.masks)
        setup = dataclasses.replace(setup, captured=templates_of(request, case.vars, setup.rules.masks))
        case = structs.replace(case, setup=setup, fingerprint=fingerprint(request, setup.dependencies))
        return structs.replace(self, case=case)

    def prompt_varies(self, replies: Iterable[Reply]) -> bool:
        """Whether the code sent different prompts for this one case, even with the masks on."""
        masks = self.case.setup.rules.masks
        return len({fingerprint(masked(each.request, masks)).prompt_hash for each in replies if each.request}) > 1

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
            differing = approved.parts.items() ^ today.parts.items()
            reasons.append(PromptChanged(frozenset(part for part, _ in differing)))
        if self.lacks_samples:
            reasons.append(GoldenLacksSamples(len(self.golden.samples), self.samples_needed))
        return reasons


def _as_approved(own: Fingerprint, approved: Fingerprint) -> Fingerprint:
    """The files of `depends_on` are the one part of a captured prompt that is known without running the code."""
    files = own.parts.get("depends_on", "")
    if files == approved.parts.get("depends_on", ""):
        return approved
    return Fingerprint(digest(approved.prompt_hash + files), approved.parts | {"depends_on": files})
