"""A case as a run sets out to judge it: with its golden, its provider, and what counts."""

from typing import Literal, NamedTuple

from msgspec import Struct, structs

from snapgold.capture.stages.known import KnownStages
from snapgold.capture.stages.rewriting import Rewrite
from snapgold.engine.conditions import NEEDS_A_CALL, Untried, untried
from snapgold.engine.reasons import GoldenLacksSamples, PromptChanged, SamplesAreLost
from snapgold.reasons import Reason
from snapgold.records import Conditions, Golden, Output, Source
from snapgold.suites.cases import Case
from snapgold.text import digest

# `compare` looks only at the checks. A screening model also leaves out those on latency and cost, which would say
# nothing of the production model's.
Aim = Literal["golden", "checks", "screen"]


class Capture(NamedTuple):
    """How a case's code is watched. `model` replaces the one in each of its requests."""

    model: str | None = None
    # For `blame` and `coverage`: other prompts to send in place of the code's own.
    rewrites: tuple[Rewrite, ...] = ()


class PlannedCase(Struct, frozen=True, eq=False):
    case: Case
    golden: Golden | None
    source: Source
    aim: Aim = "golden"
    capture: Capture | None = None
    # None for a pytest test, and offline for a plugin's provider.
    conditions: Conditions | None = None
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

    def by_final_answers(self, stages: KnownStages) -> "PlannedCase":
        """For an endpoint, which shows no steps and no prompts. A captured golden holds for it if its input does."""
        if (golden := self.golden) is None:
            return self
        output, *others = (Output.of_replies([Output(each.text) for each in one.replies]) for one in golden.samples)
        golden = structs.replace(golden, output=output, other_samples=tuple(others))
        if golden.source.vars_digest == self.given_digest or stages.holds_for_the_input:
            golden = structs.replace(golden, fingerprint=self.case.fingerprint, templates_digest="", carried_to=())
        return structs.replace(self, golden=golden)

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
        golden = self.golden
        if golden and golden.samples_are_lost:
            return self.samples_wanted > 1
        # An edit can set a golden's samples aside. Recording it again would undo the edit.
        return golden is not None and not golden.edited and len(golden.samples) < self.samples_needed

    @property
    def first_batch(self) -> int:
        """A batch is slow to ask again, so it draws at once all that an approval could need."""
        return max(self.samples_wanted, self.attempt_size)

    @property
    def runs_code(self) -> bool:
        """Code can change, and read what has changed, without any hash showing it."""
        tools = self.case.setup.tool_results
        return bool(self.source.vars_digest or (tools and tools.references))

    @property
    def untried(self) -> frozenset[Untried]:
        """What has changed since the golden was last checked."""
        if self.golden is None or self.conditions is None:
            return frozenset()
        return untried(self.golden, self.case.fingerprint.prompt_hash, self.source, self.conditions)

    @property
    def needs_a_call(self) -> tuple[Untried, ...]:
        """Those changes that the golden cannot be trusted with until the model has been asked."""
        return tuple(sorted(self.untried & NEEDS_A_CALL))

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
            too_few = GoldenLacksSamples(len(self.golden.samples), self.samples_needed)
            reasons.append(SamplesAreLost() if self.golden.samples_are_lost else too_few)
        return reasons
