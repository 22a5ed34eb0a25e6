"""The draws, the verdict and the decision on approval, with no file, thread or provider."""

from copy import copy
from itertools import cycle, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.engine.approval.decision import Standing, decide, standing_of
from snapgold.engine.loop import examine
from snapgold.engine.planned import PlannedCase
from snapgold.engine.policy import Policy
from snapgold.engine.trial import Checked, Draw, End, Trial
from snapgold.errors import Place
from snapgold.records import Fingerprint, Golden, Message, Output, Reply, Request, Source
from snapgold.scoring.rules import Rules
from snapgold.suites.cases import Case
from snapgold.suites.options import Options
from snapgold.suites.setup import Setup

SOURCE, PLACE = Source("scripted", {}), Place("s.yaml", 1)
TODAY, EARLIER = (Fingerprint(version, {"prompt": version}) for version in ("today", "earlier"))
UPDATE, UNCHANGED, FRESH = Policy("changes"), Policy("unchanged"), Policy("all")


def says(text, broken=(), cut_off=""):
    return Draw(Reply(Output(text), cut_off=cut_off), Checked(dict.fromkeys(broken, "it broke")))


YES, NO, RUDE, CUT = says("Yes"), says("No"), says("Yes", ["polite"]), says("Ye", cut_off="max_tokens")


def planned(golden="Yes", approved_for=TODAY, samples=1, **options):
    setup = Setup(PLACE, Options(samples=samples, **options), {}, Rules(), samples, (), (1, 1), SOURCE)
    case = Case("s", "a", PLACE, setup, Request(messages=(Message("user", "Is it?"),)), TODAY, {})
    others = (Output(golden),) * (samples - 1) if golden else ()
    return PlannedCase(case, golden and Golden("a", Output(golden), approved_for, SOURCE, other_samples=others), SOURCE)


def judged(case, draws, policy=Policy()):  # noqa: B008 (it is immutable)
    """The verdict and the number of draws that it took. With no `draws`, the model is down."""
    # Each draw is an object of its own, as those of a real run are.
    supply = map(copy, cycle(draws))

    def draw(wanted):
        return [trial.plus(islice(supply, more), None if draws else End("error", "down")) for trial, more in wanted]

    (verdict,) = examine([Trial(case)], policy, draw, lambda case, output: {}).verdicts
    return verdict, len(verdict.evidence.trial.draws)


@pytest.mark.parametrize(
    ("case", "draws", "status", "behaviour", "drawn"),
    [
        (planned(), [YES], "pass", None, 1),
        (planned(), [NO], "drift", None, 1),
        (planned(), [RUDE], "fail", None, 1),
        (planned(), [CUT], "fail", None, 1),
        (planned(), [], "error", None, 0),
        (planned(retries=1), [NO, YES], "pass", None, 2),
        (planned(golden=None), [YES], "new", None, 1),
        (planned(golden=None, samples=5), [YES], "new", None, 5),
        (planned(samples=5), [YES], "pass", None, 1),
        (planned(samples=5), [NO], "drift", None, 5),
        (planned(samples=5, approved_for=EARLIER), [YES], "stale", "same", 1),
        (planned(samples=5, approved_for=EARLIER), [NO], "stale", "changed", 5),
        (planned(samples=5), [NO, YES], "pass", "unclear", 22),
    ],
)
def test_the_verdict_and_the_draws_that_it_takes(case, draws, status, behaviour, drawn):
    verdict, taken = judged(case, draws)
    assert (verdict.status, verdict.behaviour, taken) == (status, behaviour, drawn)


@pytest.mark.parametrize(
    ("case", "draws", "policy", "decision"),
    [
        (planned(), [YES], UPDATE, "keep"),
        (planned(), [YES], FRESH, "approve"),
        (planned(), [NO], UPDATE, "approve"),
        (planned(golden=None), [YES], UPDATE, "approve"),
        (planned(), [RUDE], UPDATE, "refuse"),
        (planned(), [RUDE], UPDATE._replace(force=True), "approve"),
        (planned(), [CUT], UPDATE._replace(force=True), "refuse"),
        (planned(), [], UPDATE, "wait"),
        (planned(approved_for=EARLIER), [YES], UNCHANGED, "carry over"),
        (planned(approved_for=EARLIER), [NO], UNCHANGED, "leave"),
    ],
)
def test_the_decision_on_approval(case, draws, policy, decision):
    assert decide(standing_of(judged(case, draws, policy)[0]), policy) == decision


@given(st.tuples(*[st.booleans()] * len(Standing._fields)), st.sampled_from([UPDATE, UNCHANGED, FRESH]), st.booleans())
def test_only_a_whole_and_sound_answer_is_ever_approved(marks, policy, force):
    standing = Standing(*marks)
    decision = decide(standing, policy._replace(force=force))
    if decision == "approve":
        assert standing.answered
        assert standing.has_all_samples
        assert not standing.failed or (force and not standing.flawed)
        assert policy is not UNCHANGED
    if decision == "carry over" and not standing.as_before:
        assert standing.still_holds or standing.unrecorded
        assert standing.answered
        assert not standing.changed
        assert not standing.in_doubt
