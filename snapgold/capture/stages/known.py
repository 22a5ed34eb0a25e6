"""What is known of a captured case before its code runs: its own values, and the prompts that were approved for it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from snapgold.capture.stages.matching import Baseline
from snapgold.capture.stages.source import ProjectSource
from snapgold.capture.stages.stored import Stages, stages_in
from snapgold.capture.stages.text import Sighting, file_line, pieces_of, values_in
from snapgold.records import Fingerprint, Golden, Output, Reply, SentPrompt, Step, Templates
from snapgold.scoring.normalise import apply_masks, unify_line_ends
from snapgold.scrubbing.scrubber import PLACEHOLDER, REDACTED
from snapgold.suites.cases import Case
from snapgold.text import canonical_json, digest, sha256

_PART_HASH_LENGTH = 12


class KnownStages:
    """`approved` has each prompt that the golden holds for, the latest first."""

    def __init__(
        self,
        case: Case,
        golden: Golden | None,
        approved: Sequence[tuple[Fingerprint, Templates]],
        source: ProjectSource,
    ) -> None:
        self._case, self.source = case, source
        self.approved = [(fingerprint, stages_in(case.scrubber.record(texts))) for fingerprint, texts in approved]
        self._stored_texts = [text for _, texts in approved for text in texts.values()]
        self.baseline = Baseline(golden)

    def masked(self, text: str) -> str:
        return apply_masks(unify_line_ends(text), self._case.setup.rules.masks)

    def as_first_hashed(self, text: str) -> str:
        """Goldens from before there were stages hash a prompt in which only `redact` rules left a bare placeholder."""
        return self.masked(PLACEHOLDER.sub(lambda found: self._secrets.get(found[0], REDACTED), text))

    @cached_property
    def _secrets(self) -> dict[str, str]:
        return self._case.scrubber.originals([*self._stored_texts, *values_in(self._given)])

    @cached_property
    def _given(self) -> dict[str, Any]:
        """All that the case hands to the code, by the name that stands for it in a template."""
        case = self._case
        files = [file_line(each) for turn in case.request.messages for each in turn.attachments]
        written = {"messages": case.entry.get("messages"), "attachments": files}
        return {**case.vars, **{name: value for name, value in written.items() if value}}

    @cached_property
    def _values(self) -> dict[str, str]:
        given = self._given | {"messages": [turn.content for turn in self._case.request.messages[:-1]]}
        names = {
            self.masked(self._case.scrubber(value)): "input" if name == "turns" else name
            for name in sorted(given, key=lambda name: name == "input")
            for value in values_in(given[name])
        }
        return {value: name for value, name in names.items() if value}

    def sightings(self, reply: Reply) -> list[Sighting]:
        """The prompts that were captured along with `reply`, under today's masks."""
        assert reply.request
        prompts = reply.prompts or (sole_prompt(reply),)
        return [
            Sighting(
                prompt.with_strings(self.masked), self._values, set(self._earlier(prompts[:at], prompt, reply.output))
            )
            for at, prompt in enumerate(prompts)
        ]

    def _earlier(self, before: Sequence[SentPrompt], prompt: SentPrompt, output: Output) -> Iterator[str]:
        """The pieces of the replies that the code had by then. A piece that only repeats its own prompt is left out."""
        replies = output.replies
        yield from (self.masked(reply.text.strip()) for reply in replies[: prompt.turn])
        for each in before:
            if each.turn >= len(replies):
                continue
            reply, asked = replies[each.turn], "\n".join(turn.content for turn in each.request.messages)
            steps: list[Step | Output] = [reply.steps[at] for at in each.steps if at < len(reply.steps)]
            for said in [*steps, reply] if each.answers else steps:
                pieces = (
                    p for p in pieces_of(said) if p == said.text.strip() or p not in f"{each.request.system}{asked}"
                )
                yield from map(self.masked, pieces)

    @property
    def holds_for_the_input(self) -> bool:
        return any(
            self.fingerprint(stages, each) == each for each, stages in self.approved if not is_of_one_request(each)
        )

    def fingerprint(self, stages: Stages, approved: Fingerprint | None = None) -> Fingerprint:
        """`approved` is given where the stages are still the ones that it was approved with."""
        own = self._case.fingerprint.parts
        if approved and is_of_one_request(approved):
            return _with_files(approved, own.get("depends_on", ""))
        text = canonical_json(stages)
        # A variable that reaches no prompt, such as the expected answer, is no part of it.
        always = ("input", "messages", "turns", "attachments")
        used = {name: value for name, value in self._given.items() if name in always or f"{{{{ {name} }}}}" in text}
        parts = {
            "case": sha256(canonical_json(used))[:_PART_HASH_LENGTH],
            "stages": approved.parts["stages"] if approved else sha256(text)[:_PART_HASH_LENGTH],
        }
        parts |= {"depends_on": own["depends_on"]} if "depends_on" in own else {}
        return Fingerprint(sha256(canonical_json(parts)), parts)


def sole_prompt(reply: Reply) -> SentPrompt:
    """A reply lists no prompts where its one request says all."""
    assert reply.request
    return SentPrompt(reply.request, reply.model, steps=tuple(range(len(reply.output.steps))), answers=True)


def is_of_one_request(fingerprint: Fingerprint) -> bool:
    """Goldens from before there were stages hold the hash of the code's first request."""
    return "stages" not in fingerprint.parts


def _with_files(approved: Fingerprint, files: str) -> Fingerprint:
    if files == approved.parts.get("depends_on", ""):
        return approved
    return Fingerprint(digest(approved.prompt_hash + files), approved.parts | {"depends_on": files})
