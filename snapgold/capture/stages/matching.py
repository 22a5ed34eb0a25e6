"""Tells which stage each prompt of a case belongs to, and which approved stages were edited."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from snapgold.capture.stages.learning import Approved, Peers, Sightings, learn
from snapgold.capture.stages.source import ProjectSource
from snapgold.capture.stages.stored import Stages, likeness, name_for, sentences_of
from snapgold.capture.stages.text import PLACEHOLDER, Sighting, pieces_of, units_of
from snapgold.records import Golden, Output, Step, Templates

_ALIKE = 0.5
# A stage that seems to have come or gone may just run rarely. With this many runs in all, stored and new, chance
# gives that picture in at most one case of a thousand for five stored samples.
_RUNS_FOR_CERTAINTY = 10
_FEWEST_NEW_RUNS = 3


class StageEdit(NamedTuple):
    stage: str
    kind: Literal["edited", "added", "removed"]
    parts: frozenset[str] = frozenset()


class Seen(NamedTuple):
    """A prompt of one run, as the stage that it is, and with what filled that stage's slots."""

    stage: str
    sighting: Sighting
    fills: list[str]


class Matched(NamedTuple):
    # All that approving these runs would approve.
    stages: Stages
    runs: list[list[Seen]]
    edits: tuple[StageEdit, ...]
    # Stages that the golden has not seen, and that are no edit.
    unseen: tuple[str, ...]
    # How many runs it takes to be sure of the edits.
    runs_wanted: int


class Baseline:
    """What the stages did in the samples of a golden."""

    def __init__(self, golden: Golden | None) -> None:
        self.samples = golden.samples if golden else ()
        self.records = {record.name: record for record in golden.stages} if golden else {}

    @cached_property
    def replies(self) -> frozenset[str]:
        replies = [reply for sample in self.samples for reply in sample.replies]
        said: list[Step | Output] = [step for reply in replies for step in reply.steps]
        said += [turn for sample in self.samples for turn in sample.turns]
        return frozenset(piece for each in said for piece in pieces_of(each))

    def given(self, stage: str) -> str:
        return "\n\n".join(self.records[stage].given if stage in self.records else ())

    def always_ran(self, stage: str) -> bool:
        return stage in self.records and self.records[stage].runs == self.records[stage].out_of


def choices_of(output: Output, stage: str) -> tuple[str, ...]:
    """What a stage said and which tools it called, by which code may choose the next stage."""
    steps = [step for reply in output.replies for step in reply.steps if step.stage == stage]
    return tuple(said for step in steps for said in ([call.name for call in step.tool_calls] or [step.text.strip()]))


class Matcher:
    """For the runs of one case. `others` has a run of some other cases of its suite, to learn from."""

    def __init__(
        self,
        runs: Sequence[Sightings],
        others: Sequence[Sightings],
        approved: Stages,
        baseline: Baseline,
        source: ProjectSource,
    ) -> None:
        self._runs, self._others, self._source = runs, others, source
        self._approved, self._baseline = approved, baseline
        self._fitting = {each: seen for run in runs for each in run if (seen := self._as_approved(each, run))}
        # The prompts that fit no approved stage, each with the sightings of it.
        self._new: list[tuple[Templates, list[Sighting]]] = []
        unfit = [(each, run) for run in runs for each in run if each not in self._fitting]
        for sighting, run in sorted(unfit, key=lambda pair: sorted(pair[0].texts.items())):
            self._add_new(sighting, run)

    def _peers(self, run: Sightings) -> Peers:
        return Peers(run, [other for other in self._runs if other is not run], self._others)

    def _as_approved(self, sighting: Sighting, run: Sightings) -> Seen | None:
        # The template with the most fixed text comes first, since a slot takes anything.
        for name in sorted(self._approved, key=lambda name: -len(PLACEHOLDER.sub("", str(self._approved[name])))):
            fills = sighting.fills(self._approved[name], self._baseline.replies)
            if fills is not None and not self._hide_an_edit(fills, name, sighting, run):
                return Seen(name, sighting, fills)
        return None

    def _hide_an_edit(self, fills: list[str], name: str, sighting: Sighting, run: Sightings) -> bool:
        """A sentence that is added to the prompt right beside a slot fits into that slot too."""
        given = self._baseline.given(name)
        edges = {units[at].text for fill in fills if (units := units_of(fill)) for at in (0, -1)}
        if not (new := {text for text in edges if text not in given and " " in text}):
            return False
        approved = Approved(self._approved[name], given, "\n".join(fills))
        learnt = learn(sighting, self._peers(run), self._source, approved)
        return not new.isdisjoint(sentences_of(learnt) - sentences_of(approved.template))

    def _add_new(self, sighting: Sighting, run: Sightings) -> None:
        if same := next((seen for _, seen in self._new if seen[0].marked == sighting.marked), None):
            same.append(sighting)
            return
        template = learn(sighting, self._peers(run), self._source)
        closest = max(self._approved, key=lambda name: self._likeness(name, template, sighting), default=None)
        if closest is not None and self._likeness(closest, template, sighting) >= _ALIKE:
            approved = Approved(self._approved[closest], self._baseline.given(closest))
            template = learn(sighting, self._peers(run), self._source, approved)
        if sighting.fills(template) is None:
            template = sighting.texts
        for known, seen in self._new:
            if sighting.fills(known) is not None and (known == template or seen[0].fills(template) is not None):
                seen.append(sighting)
                return
        self._new.append((template, [sighting]))

    def _likeness(self, name: str, template: Templates, sighting: Sighting) -> float:
        given = {unit.text for unit in units_of(self._baseline.given(name))}
        # Before it has its slots back, a prompt may be mostly documents.
        without_documents = {
            part: "\n".join(unit.text for unit in units if unit.text not in given)
            for part, units in sighting.units.items()
        }
        return max(likeness(self._approved[name], each) for each in (template, without_documents))

    def matched(self, outputs: Sequence[Output]) -> Matched:
        """`outputs` are those of the runs."""
        ran = {seen.stage for seen in self._fitting.values()}
        missing = [name for name in self._approved if name not in ran]
        rerouted = bool(self._new or missing) and self._is_rerouted(outputs)
        pairs = dict(self._pairs(missing, rerouted))
        names = self._names(pairs)
        stages = self._approved | {names[at]: template for at, (template, _) in enumerate(self._new)}
        edits = [StageEdit(name, "edited", _differing(self._approved[name], stages[name])) for name in pairs.values()]
        is_sure = all(self._is_surely_edited(name, stages[name]) for name in pairs.values())
        unseen = [names[at] for at in range(len(self._new)) if at not in pairs]
        if self._approved and not rerouted:
            gone = [name for name in missing if name not in pairs.values() and self._baseline.always_ran(name)]
            came = [names[at] for at in range(len(self._new)) if at not in pairs and self._is_in_every_run(at)]
            edits += [*(StageEdit(name, "added") for name in came), *(StageEdit(name, "removed") for name in gone)]
            stages = {name: template for name, template in stages.items() if name not in gone}
            is_sure, unseen = is_sure and not (came or gone), [name for name in unseen if name not in came]
        seen = dict(self._fitting)
        for at, (template, sightings) in enumerate(self._new):
            seen |= {each: Seen(names[at], each, each.fills(template) or []) for each in sightings}
        certain = max(_FEWEST_NEW_RUNS, _RUNS_FOR_CERTAINTY - len(self._baseline.samples))
        return Matched(
            stages,
            [[seen[each] for each in run] for run in self._runs],
            tuple(edits),
            tuple(unseen) if self._approved else (),
            0 if is_sure else min(certain, 2 * len(self._runs)),
        )

    def _is_rerouted(self, outputs: Sequence[Output]) -> bool:
        """A stage that always answered alike now answers otherwise, so other stages may follow it for that reason."""
        for name in self._baseline.records:
            before = {choices_of(sample, name) for sample in self._baseline.samples}
            # One sample does not show that prose is steady, so only a label counts there.
            is_steady = len(before) == 1 and (len(self._baseline.samples) > 1 or len(str(before).split()) <= 4)
            now = {
                choices_of(labelled(output, [(name, each) for each in own]), name)
                for output, run in zip(outputs, self._runs, strict=True)
                if (own := [each for each in run if each in self._fitting and self._fitting[each].stage == name])
            }
            if name and is_steady and now and before.isdisjoint(now):
                return True
        return False

    def _pairs(self, missing: Sequence[str], rerouted: bool) -> Iterator[tuple[int, str]]:
        """Each new prompt that is an edit, with the stage that it replaces. The most alike are paired first."""
        scores = [
            (-self._likeness(name, template, seen[0]), name, at)
            for name in missing
            for at, (template, seen) in enumerate(self._new)
        ]
        taken: set[str | int] = set()
        for score, name, at in sorted(scores):
            if not {name, at} & taken and self._replaces(at, name, -score >= _ALIKE, rerouted):
                taken |= {name, at}
                yield at, name

    def _replaces(self, at: int, name: str, is_alike: bool, rerouted: bool) -> bool:
        before, now = self._approved[name], self._new[at][0]
        was_due = (self._baseline.always_ran(name) or name not in self._baseline.records) and not rerouted
        if (was_due and self._is_in_every_run(at)) or self._is_only_stage:
            return True
        # Otherwise it may be another branch of the code, which the golden's samples never took.
        if self._is_still_written(before, now):
            return False
        return is_alike or (self._is_written(now) and not self._is_written(before))

    def _is_surely_edited(self, name: str, now: Templates) -> bool:
        before = self._approved[name]
        is_reworded = (
            sentences_of(before) != sentences_of(now)
            and self._is_written(now)
            and not self._is_still_written(before, now)
        )
        return self._is_only_stage or is_reworded

    @property
    def _is_only_stage(self) -> bool:
        return len(self._approved) == 1 and all(len(run) == 1 for run in self._runs)

    def _is_written(self, template: Templates) -> bool:
        return any(self._source.has_in_code(text) for text in sentences_of(template) if len(text.split()) > 2)

    def _is_still_written(self, before: Templates, now: Templates) -> bool:
        lost = [text for text in sentences_of(before) - sentences_of(now) if " " in text]
        lost = [text for text in lost if not any(reply in text for reply in self._baseline.replies)]
        return bool(lost) and all(map(self._source.has_in_code, lost))

    def _is_in_every_run(self, at: int) -> bool:
        return all(any(each in run for each in self._new[at][1]) for run in self._runs)

    def _names(self, pairs: dict[int, str]) -> dict[int, str]:
        names = dict(pairs)
        if not self._approved and len(self._new) == 1:
            return {0: ""}
        for at, (template, _) in enumerate(self._new):
            if at not in names:
                others = [*self._approved.values(), *(each for each, _ in self._new if each is not template)]
                names[at] = name_for(template, others, {*self._approved, *names.values()})
        return names


def labelled(output: Output, prompts: Sequence[tuple[str, Sighting]]) -> Output:
    """With the name of its stage on each step."""
    names = {(each.prompt.turn, at): name for name, each in prompts for at in each.prompt.steps}
    return Output.of_replies(
        [
            replace(
                reply,
                steps=tuple(replace(step, stage=names.get((turn, at), "")) for at, step in enumerate(reply.steps)),
            )
            for turn, reply in enumerate(output.replies)
        ]
    )


def _differing(before: Templates, now: Templates) -> frozenset[str]:
    return frozenset(part for part, _ in before.items() ^ now.items())
