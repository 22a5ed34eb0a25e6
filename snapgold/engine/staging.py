"""Gives each captured case the prompts that its draws show. The cases of a suite learn from each other."""

import dataclasses
from collections.abc import Sequence
from itertools import islice

from msgspec import structs

from snapgold.capture.stages.known import KnownStages, is_of_one_request
from snapgold.capture.stages.learning import Sightings
from snapgold.capture.stages.matching import Baseline, Matched, Matcher, labelled
from snapgold.capture.stages.origin import Staged
from snapgold.capture.stages.stored import Stages, as_templates
from snapgold.engine.planned import PlannedCase
from snapgold.engine.reasons import GoldenPredatesStages, PromptChanged, StageChanged
from snapgold.engine.trial import Trial
from snapgold.reasons import Reason
from snapgold.records import Fingerprint, Reply
from snapgold.suites.fingerprint import fingerprint

_MOST_PEERS = 8
# The stages of some runs, their fingerprint, and how they differ from an approved prompt.
_Found = tuple[Matched, Fingerprint, list[Reason]]


def with_stages(trials: Sequence[Trial], afresh: bool = False) -> list[Trial]:
    """`afresh` learns the prompts anew, whatever was approved."""
    captured = [(each, each.planned.stages) for each in trials if each.planned.stages and _was_captured(each)]
    due = [
        (trial, known)
        for trial, known in captured
        if len(trial.draws) != len(trial.staged.outputs if trial.staged else ())
    ]
    if not due:
        return list(trials)
    first_runs: dict[str, dict[str, Sightings]] = {}
    for trial, known in captured:
        case = trial.planned.case
        if len(of_suite := first_runs.setdefault(case.suite, {})) <= _MOST_PEERS:
            of_suite[case.id] = known.sightings(trial.draws[0].reply)
    staged = {}
    for trial, known in due:
        case = trial.planned.case
        peers = (run for other, run in first_runs[case.suite].items() if other != case.id)
        staged[trial] = _staged(trial, known, list(islice(peers, _MOST_PEERS)), afresh)
    return [staged.get(trial, trial) for trial in trials]


def as_sent(trial: Trial) -> PlannedCase | None:
    """The case with only the stages that ran in its draws. None if the code gave no reply."""
    if trial.staged is None:
        return None
    planned, matched = trial.planned, trial.staged.matched
    stages = {seen.stage: matched.stages[seen.stage] for run in matched.runs for seen in run}
    return _with_prompt(planned, stages, planned.case.fingerprint, planned.stage_edits)


def _was_captured(trial: Trial) -> bool:
    return bool(trial.draws) and all(draw.reply.request for draw in trial.draws)


def _staged(trial: Trial, known: KnownStages, peers: Sequence[Sightings], afresh: bool) -> Trial:
    replies = [draw.reply for draw in trial.draws]
    runs, outputs = [known.sightings(reply) for reply in replies], [reply.output for reply in replies]

    def against(stages: Stages) -> Matched:
        return Matcher(runs, peers, stages, known.baseline if stages else Baseline(None), known.source).matched(outputs)

    def beside(approved: Fingerprint, stages: Stages) -> _Found:
        if is_of_one_request(approved) or not stages:
            return _beside_one_request(against({}), approved, stages, known, replies)
        matched = against(stages)
        return matched, known.fingerprint(matched.stages, None if matched.edits else approved), _edits(matched)

    if afresh or not known.approved:
        matched, today, edits = (fresh := against({})), known.fingerprint(fresh.stages), list[Reason]()
    else:
        (latest, stages), *earlier = known.approved
        matched, today, edits = beside(latest, stages)
        # A prompt that was approved earlier will do too, if it knows every stage that ran.
        for approved, stages in earlier if today != latest else ():
            if (found := beside(approved, stages))[1] == approved and not found[0].unseen:
                matched, today, edits = found
                break

    outputs = [
        labelled(out, [(each.stage, each.sighting) for each in run])
        for out, run in zip(outputs, matched.runs, strict=True)
    ]
    # Judging knows a draw by its identity, so one that keeps its names stays the same object.
    draws = [
        draw if draw.reply.output == output else structs.replace(draw, reply=structs.replace(draw.reply, output=output))
        for draw, output in zip(trial.draws, outputs, strict=True)
    ]
    planned = _with_prompt(trial.planned, matched.stages, today, tuple(edits))
    return structs.replace(trial, planned=planned, draws=tuple(draws), staged=Staged(matched, outputs, known.baseline))


def _edits(matched: Matched) -> list[Reason]:
    if len(matched.stages) == 1 and [edit.kind for edit in matched.edits] == ["edited"]:
        # "prompt" alone is the whole prompt of a pytest golden.
        return [PromptChanged(frozenset("user" if part == "prompt" else part for part in matched.edits[0].parts))]
    return [StageChanged(*edit) for edit in matched.edits]


def _beside_one_request(
    matched: Matched, approved: Fingerprint, stages: Stages, known: KnownStages, replies: Sequence[Reply]
) -> _Found:
    """For a golden from before there were stages. It holds as long as the code sends that one prompt alone."""
    requests = [each for reply in replies for each in (reply.request, *(p.request for p in reply.prompts)) if each]
    hashes = [fingerprint(each.with_strings(known.as_first_hashed)).parts for each in requests]
    before = {part: value for part, value in approved.parts.items() if part != "depends_on"}
    if before not in hashes:
        differing = min((before.items() ^ each.items() for each in hashes), key=len)
        return matched, known.fingerprint(matched.stages), [PromptChanged(frozenset(part for part, _ in differing))]
    if len(matched.stages) > 1:
        return matched, known.fingerprint(matched.stages), [GoldenPredatesStages(len(matched.stages))]
    if (held := known.fingerprint(stages, approved)) == approved:
        return matched._replace(stages=stages or matched.stages), held, []
    return matched, known.fingerprint(matched.stages), [PromptChanged(frozenset(["depends_on"]))]


def _with_prompt(planned: PlannedCase, stages: Stages, today: Fingerprint, edits: tuple[Reason, ...]) -> PlannedCase:
    """The very same object if nothing is new, so that what was worked out for it is kept."""
    case, templates = planned.case, as_templates(stages)
    if (case.setup.captured, case.fingerprint, planned.stage_edits) == (templates, today, edits):
        return planned
    case = structs.replace(case, setup=dataclasses.replace(case.setup, captured=templates), fingerprint=today)
    return structs.replace(planned, case=case, stage_edits=edits)
