"""Gives each case that moved its meaning, once all of a run's outputs are in."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import structs

from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.reasons import ModelChanged, ParamsChanged, ProviderChanged, Undecided
from snapgold.meaning.reasons import MustBeExact, NewHabits, Sense
from snapgold.records import Output
from snapgold.suites.cases import Case

if TYPE_CHECKING:
    from snapgold.meaning.verdict import Exchange

# Habits are learnt from so many neighbouring cases at a time, which keeps the memory of a large suite small.
_MOST_CASES_TOGETHER = 400
# Where a smaller share of a suite moved, it has no new voice, and the cases that pass need not be read.
_LEAST_MOVED_FOR_HABITS = 0.2


def with_meaning(
    verdicts: Sequence[CaseVerdict], fields: Fields, *, of_all: bool = False, in_shard: bool = False
) -> tuple[list[CaseVerdict], list[NewHabits]]:
    """`of_all` also takes the cases that did not move. So does a shard whose suite may turn out to have shifted."""
    senses: dict[int, Sense] = {}
    habits: list[NewHabits] = []
    compared = sorted(filter(_was_compared, verdicts), key=lambda each: each.planned.case.suite)
    for suite, group in groupby(compared, lambda each: each.planned.case.suite):
        of_suite = list(group)
        everything = of_all or (in_shard and any(map(_hints_at_a_shift, of_suite)))
        batches = -(-len(of_suite) // _MOST_CASES_TOGETHER)
        for number in range(batches):
            batch = of_suite[number * len(of_suite) // batches : (number + 1) * len(of_suite) // batches]
            wanted = [each for each in batch if everything or each.has_moved]
            senses |= {id(each): sense for each in wanted if (sense := _as_shown(each))}
            if wanted := [each for each in wanted if id(each) not in senses]:
                found, (went, came) = _weigh(wanted, batch, fields)
                senses |= zip(map(id, wanted), found, strict=True)
                if (went or came) and not number and any(each.has_moved for each in wanted):
                    habits.append(NewHabits(suite, went, came))
    return [structs.replace(each, sense=senses[id(each)]) if id(each) in senses else each for each in verdicts], habits


def sense_between(case: Case, approved: Sequence[Output], new: Sequence[Output], fields: Fields) -> Sense:
    """Of these outputs alone, with nothing learnt from a suite."""
    from snapgold.meaning.verdict import Suite, weigh

    return weigh(_exchanges(case, approved, new, fields), Suite())


def is_for_a_judge(verdict: CaseVerdict) -> bool:
    """One that was already shown has had its turn, and one that fails is not approved whatever a judge says."""
    is_open = verdict.sense is not None and verdict.sense.meaning == "unclear" and not _as_shown(verdict)
    return is_open and verdict.has_moved and verdict.status != "fail" and bool(verdict.planned.case.setup.options.judge)


def _was_compared(verdict: CaseVerdict) -> bool:
    planned, evidence = verdict.planned, verdict.evidence
    return bool(planned.compares and planned.golden and evidence and evidence.shown is not None) and not (
        evidence and evidence.ruling.error
    )


def _hints_at_a_shift(verdict: CaseVerdict) -> bool:
    asked_otherwise = any(isinstance(note, ProviderChanged | ModelChanged | ParamsChanged) for note in verdict.notes)
    return asked_otherwise or bool(verdict.change or verdict.behaviour)


def _as_shown(verdict: CaseVerdict) -> Sense | None:
    """It rests on a whole run and perhaps on a judge, so approval keeps to what the person was told."""
    seen = verdict.evidence and verdict.evidence.trial.seen
    return seen.sense if seen else None


def _weigh(
    wanted: Sequence[CaseVerdict], batch: Sequence[CaseVerdict], fields: Fields
) -> tuple[list[Sense], tuple[tuple[str, ...], tuple[str, ...]]]:
    from snapgold.meaning.verdict import Suite, weigh

    cases: dict[int, list[Exchange]] = {}
    errors: dict[int, Sense] = {}
    for each in batch if len(wanted) >= _LEAST_MOVED_FOR_HABITS * len(batch) else wanted:
        try:
            cases[id(each)] = _exchanges(each.planned.case, each.stored, each.outputs, fields)
        except CANNOT_COMPARE as error:
            errors[id(each)] = Sense("unclear", (Undecided(str(error)),), firm=True)
    suite = Suite(list(cases.values()), learns=len(cases) + len(errors) == len(batch))
    senses = [errors.get(id(each)) or _capped(weigh(cases[id(each)], suite), each) for each in wanted]
    return senses, suite.habits.commonest()


def _capped(sense: Sense, verdict: CaseVerdict) -> Sense:
    if sense.meaning != "changed" and verdict.evidence and verdict.evidence.attempt.contradicts_golden:
        return Sense("changed", verdict.reasons[:1])
    if sense.meaning != "changed" and verdict.planned.case.setup.rules.method == "exact":
        return Sense("unclear", (MustBeExact(),), firm=True)
    return sense


def _exchanges(case: Case, stored: Sequence[Output], new: Sequence[Output], fields: Fields) -> list["Exchange"]:
    from snapgold.features.parts import Parts
    from snapgold.meaning.verdict import Exchange

    setup = case.setup
    rules = setup.rules if setup.rules.method == "fields" else structs.replace(setup.rules, method="auto")
    message = next((turn.content for turn in reversed(case.request.messages) if turn.role == "user"), "")

    def parts(output: Output, turn: int) -> Parts:
        reply = output.replies[turn] if turn < len(output.replies) else Output("")
        return Parts(reply, rules, fields(case, reply) if setup.options.extract and reply.text == output.text else None)

    turns = range(max(len(output.replies) for output in (*stored, *new)))
    return [
        Exchange("" if turn else message, *([parts(output, turn) for output in side] for side in (stored, new)))
        for turn in turns
    ]
