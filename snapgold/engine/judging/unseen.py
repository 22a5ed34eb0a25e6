"""Whether a golden would take in something that nobody was shown."""

from collections.abc import Sequence

from msgspec import structs

from snapgold.engine.judging.against_golden import CANNOT_COMPARE, Fields
from snapgold.engine.judging.meaning import sense_between
from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.reasons import NotShownBefore, PromptChanged, SamplesDisagree
from snapgold.reasons import Reason
from snapgold.records import Golden, Output
from snapgold.suites.cases import Case
from snapgold.suites.options import DEFAULT_SAMPLES


def disagreement(
    case: Case, seen: Sequence[Output], further: Sequence[Output], fields: Fields
) -> SamplesDisagree | None:
    """The further samples that give another answer than all the seen outputs. Leaving a fact out is not enough."""
    try:
        senses = [(each, sense_between(case, seen, [each], fields)) for each in further if each not in seen]
    except CANNOT_COMPARE:
        return None
    if odd := [(each, sense) for each, sense in senses if sense.contradicts]:
        return SamplesDisagree(len(odd), len(further), odd[0][0].text, odd[0][1].reasons[0])
    return None


def _contradiction(case: Case, seen: Sequence[Output], further: Sequence[Output], fields: Fields) -> Reason | None:
    """A few seen outputs cannot tell how much a model wavers, so it then takes half of the further samples."""
    odd = disagreement(case, seen, further, fields)
    return odd if odd and (len(seen) >= DEFAULT_SAMPLES or 2 * odd.times >= odd.out_of) else None


def why_unseen(verdict: CaseVerdict, fields: Fields) -> Reason | None:
    """Why an update has to show the case before it may store it.

    A first golden, or one for an edited prompt, is what the person asked for: there is no old answer that must hold.
    """
    if verdict.evidence is None or verdict.evidence.shown is None:
        return None
    planned, (trial, attempt, _, ruling) = verdict.planned, verdict.evidence
    golden, outputs = planned.golden, attempt.outputs
    if trial.seen and trial.seen.as_a_change:
        stored = golden.samples if golden and not ruling.moved else ()
        seen = len(trial.in_hand)
        return _contradiction(planned.case, [*stored, *outputs[:seen]], outputs[seen:], fields)
    if golden is None or any(isinstance(reason, PromptChanged) for reason in planned.staleness):
        return None
    if planned.lacks_samples:
        return _contradiction(planned.case, golden.samples, outputs, fields)
    is_doubtful = ruling.unsettled or (planned.needs_a_call and verdict.behaviour == "unclear")
    return NotShownBefore() if ruling.moved or ruling.shifted or attempt.contradicts_golden or is_doubtful else None


def among_its_samples(verdict: CaseVerdict, fields: Fields) -> SamplesDisagree | None:
    """Whether a golden made of these outputs would hide another answer behind the one that is shown."""
    if verdict.evidence is None or (shown := verdict.evidence.shown) is None:
        return None
    outputs = verdict.evidence.attempt.outputs
    others = [*outputs[:shown], *outputs[shown + 1 :]][: verdict.planned.samples_wanted - 1]
    return disagreement(verdict.planned.case, [outputs[shown]], others, fields)


def as_edited(case: Case, golden: Golden) -> Golden:
    """Someone who edits a golden means what they wrote. Samples that say otherwise would outvote it unseen."""
    others = golden.other_samples
    if not (golden.edited and others):
        return golden
    try:
        meaning = sense_between(case, others, [golden.output], lambda case, output: {}).meaning
    except CANNOT_COMPARE:
        return golden
    is_noise = meaning == "unclear" and any(each != others[0] for each in others)
    return golden if meaning == "same" or is_noise else structs.replace(golden, other_samples=())
