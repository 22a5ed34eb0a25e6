"""Finds where a change began: the first stage whose prompt, given text or reply is not as in the golden."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from snapgold.capture.stages.matching import Baseline, Matched, Seen
from snapgold.capture.stages.text import is_long, values_in
from snapgold.reasons import Reason
from snapgold.records import GivenChange, Output, StageRecord, ToolCall
from snapgold.scoring.tokens import jaccard, tokens
from snapgold.text import canonical_json, digest

# In characters, for one stage of one case. Past that a passage is kept as its hash.
_MOST_KEPT = 64_000
_SAME_DOCUMENT, _SAME_REPLY = 60, 0.8


class Began(Reason, frozen=True):
    """`code` says that every stage did as before."""

    stage: str
    what: Literal["prompt", "given", "reply", "code"]
    # The model before and now, where that changed.
    models: tuple[str, ...] = ()


class GivenChanged(Reason, frozen=True):
    stage: str


class StageUnseen(Reason, frozen=True):
    stage: str


class StageModelChanged(Reason, frozen=True):
    stage: str
    before: str
    now: str


def _passages(own: Sequence[Seen], output: Output) -> list[str]:
    """Another stage's reply is left out, since a change in it began there. So is a lone word, which is an id."""
    said = {step.text.strip() for reply in output.replies for step in reply.steps}
    fills = [fill for seen in own for fill in seen.fills if " " in fill or not fill.isascii()]
    texts = (text.strip() for text in (*fills, *(text for seen in own for text in seen.sighting.prompt.given)))
    return list(
        dict.fromkeys(each.strip() for text in texts if text not in said for each in text.split("\n\n") if each.strip())
    )


def _hashed(passage: str) -> str:
    return f"[a passage with the hash {digest(passage)}]"


class _Stage(NamedTuple):
    name: str
    edited: bool
    given: list[GivenChange]
    calls_moved: bool
    reply_moved: bool
    models: tuple[str, ...]
    answers: bool


class Staged:
    """Today's runs of one case, stage by stage, beside its golden. `outputs` have the names of their stages."""

    def __init__(self, matched: Matched, outputs: Sequence[Output], baseline: Baseline) -> None:
        self.matched, self.outputs, self._baseline = matched, outputs, baseline

    @cached_property
    def _stages(self) -> list[_Stage]:
        ran = (seen.stage for run in self.matched.runs for seen in run)
        names = dict.fromkeys([*ran, *(edit.stage for edit in self.matched.edits)])
        # An agent that asks others begins first and ends last.
        return sorted(map(self._stage, names), key=lambda stage: stage.answers and not stage.calls_moved)

    def _runs_of(self, name: str) -> list[tuple[list[Seen], Output]]:
        pairs = zip(self.matched.runs, self.outputs, strict=True)
        return [(own, output) for run, output in pairs if (own := [seen for seen in run if seen.stage == name])]

    @property
    def prompt_varies(self) -> bool:
        """Every run has a prompt that no other has, so the next one will too."""
        times = Counter(name for run in self.matched.runs for name in {seen.stage for seen in run})
        return len(self.outputs) > 2 and all(any(times[seen.stage] == 1 for seen in run) for run in self.matched.runs)

    @property
    def records(self) -> tuple[StageRecord, ...]:
        """What a golden keeps of these runs. Nothing for a lone stage that was given nothing."""
        records = tuple(map(self._record, sorted(self.matched.stages)))
        return records if any(record.name or record.given for record in records) else ()

    def _record(self, name: str) -> StageRecord:
        runs, given, room = self._runs_of(name), {}, _MOST_KEPT
        counts = Counter(passage for own, output in runs for passage in _passages(own, output))
        for passage, times in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
            room -= len(passage)
            given[passage if room >= 0 else _hashed(passage)] = times
        prompts = [seen.sighting.prompt for own, _ in runs for seen in own]
        models = tuple(sorted({prompt.model for prompt in prompts if prompt.model}))
        return StageRecord(name, len(runs), len(self.outputs), given, models, any(each.answers for each in prompts))

    @property
    def given_changes(self) -> tuple[GivenChange, ...]:
        return tuple(change for stage in self._stages for change in stage.given)

    def notes(self) -> Iterator[Reason]:
        """For a case that behaves as before."""
        yield from map(StageUnseen, self.matched.unseen)
        for stage in self._stages:
            yield from (
                [GivenChanged(stage.name)] if any(change.before and change.after for change in stage.given) else ()
            )
            yield from [StageModelChanged(stage.name, *stage.models)] if stage.models and not stage.answers else ()

    def began(self) -> Began | None:
        """None where naming a stage would say nothing new."""
        if not self._baseline.records:
            return None
        has_one_stage = len(self.matched.stages) == 1
        # Replies vary by themselves. They are the cause only where nothing was edited, or under another model.
        was_edited = any(s.edited or any(change.before and change.after for change in s.given) for s in self._stages)
        for stage in self._stages:
            if stage.edited:
                return None if has_one_stage else Began(stage.name, "prompt")
            if stage.given:
                return Began(stage.name, "given")
            if (stage.reply_moved or stage.calls_moved) and (stage.models or not was_edited) and not has_one_stage:
                return Began(stage.name, "reply", stage.models)
        if has_one_stage:
            return None
        last = next((stage for stage in self._stages if stage.answers), None)
        return Began(last.name, "reply", last.models) if last else Began("", "code")

    def _stage(self, name: str) -> _Stage:
        record = self._baseline.records.get(name, StageRecord(name, 0, 0))
        runs = self._runs_of(name)
        prompts = [seen.sighting.prompt for own, _ in runs for seen in own]
        answers, models = any(prompt.answers for prompt in prompts), {prompt.model for prompt in prompts}
        edited = any(edit.stage == name for edit in self.matched.edits)
        if not (record.runs and runs):
            return _Stage(name, edited, [], False, False, (), answers)
        outputs = [output for _, output in runs]
        old_calls, new_calls = ([_calls(each, name) for each in side] for side in (self._baseline.samples, outputs))
        old = [said for each in self._baseline.samples if (said := _said(each, name, record.answers))]
        new = [_said(each, name, answers) for each in outputs]
        calls_moved = _always_apart(old_calls, new_calls)
        other_model = (record.models[0], min(models)) if record.models and models.isdisjoint(record.models) else ()
        given = self._given_changes(record, runs, frozenset().union(*old_calls), calls_moved)
        return _Stage(name, edited, given, calls_moved, bool(old) and _says_otherwise(old, new), other_model, answers)

    def _given_changes(
        self, record: StageRecord, runs: list[tuple[list[Seen], Output]], known: frozenset[str], calls_moved: bool
    ) -> list[GivenChange]:
        """Text that differed between the golden's own samples, such as a time, shows no change by differing again."""
        now = [_passages(own, output) for own, output in runs]
        today = {passage for passages in now for passage in passages}
        # What a tool gives for other arguments is no change in the tool.
        asked_anew = "\n".join(
            str(call.result) for _, output in runs for call in output.all_calls if _gist(call) not in known
        )
        came = [
            each
            for each in dict.fromkeys(passage for passages in now for passage in passages)
            if each not in record.given and _hashed(each) not in record.given and each not in asked_anew
        ]
        steady = [each for each, times in record.given.items() if times >= min(2, record.runs)]
        went = [each for each in steady if each not in today and each not in map(_hashed, today)]
        changes = _take_edited(record.name, went, came)
        went = [each for each in went if record.given[each] >= record.runs and not calls_moved]
        if went or len(steady) == len(record.given):
            changes += [GivenChange(record.name, each, "") for each in went]
            changes += [
                GivenChange(record.name, "", each) for each in came if all(each in passages for passages in now)
            ]
        return changes


def edited_between(before: Sequence[StageRecord], after: Sequence[StageRecord]) -> Iterator[GivenChange]:
    """The passages that were edited between two recordings of a case."""
    for old, new in ((old, new) for old in before for new in after if old.name == new.name):
        went, came = (
            [each for each in one.given if each not in other.given] for one, other in ((old, new), (new, old))
        )
        yield from _take_edited(old.name, [each for each in went if old.given[each] >= min(2, old.runs)], came)


def _take_edited(stage: str, went: list[str], came: list[str]) -> list[GivenChange]:
    """Takes out of both lists the pairs that are one passage before and after an edit."""
    from rapidfuzz import fuzz, process

    changes = []
    for passage in list(came):
        if found := process.extractOne(passage, went, scorer=fuzz.ratio, score_cutoff=_SAME_DOCUMENT):
            changes.append(GivenChange(stage, went.pop(found[2]), passage))
            came.remove(passage)
    return changes


def _gist(call: ToolCall) -> str:
    """A call without its prose, which may be worded anew each time."""
    return canonical_json([call.name, [value for value in values_in(call.arguments) if not is_long(value)]])


def _calls(output: Output, stage: str) -> frozenset[str]:
    """Its calls, and which tool followed which."""
    steps = [step for reply in output.replies for step in reply.steps if step.stage == stage and step.tool_calls]
    tools = [sorted(call.name for call in step.tool_calls) for step in steps]
    return frozenset([*(_gist(call) for step in steps for call in step.tool_calls), *map(str, pairwise(tools))])


def _said(output: Output, stage: str, answers: bool) -> frozenset[str]:
    texts = [
        step.text for reply in output.replies for step in reply.steps if step.stage == stage and not step.tool_calls
    ]
    return frozenset(tokens("\n".join(texts or ([reply.text for reply in output.replies] if answers else ()))))


def _always_apart(old: Sequence[frozenset[str]], new: Sequence[frozenset[str]]) -> bool:
    """Whether one side always has something that the other never has."""
    return any(frozenset.intersection(*one) - frozenset.union(*other) for one, other in ((old, new), (new, old)))


def _says_otherwise(old: Sequence[frozenset[str]], new: Sequence[frozenset[str]]) -> bool:
    if min(len(old), len(new)) >= 3 or (len(old) > 1 and len(set(old)) == 1):
        return _always_apart(old, new)
    figures = [[frozenset(word for word in said if not word.isalpha()) for said in side] for side in (old, new)]
    usual = min((jaccard(one, other) for one in old for other in old), default=1.0)
    return _always_apart(*figures) or max(jaccard(one, other) for one in old for other in new) < _SAME_REPLY * usual
