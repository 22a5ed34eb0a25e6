"""Judging takes work in proportion to its input. That is counted in function calls, which a busy machine keeps."""

import cProfile
import json
import pstats
import random

import pytest

from snapgold.records import Output
from snapgold.scoring.calibration.case import Case, Group
from snapgold.scoring.calibration.verdicts import RunTest
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.rules import Rules


def settle(outputs):
    """Takes the stored and the new texts of each case, all of which must turn out to have changed."""
    cases = [Case(Group("s"), [Reading(Output(text), Rules()) for text in stored]) for stored, _ in outputs]
    test = RunTest(cases, 0.01)
    for draw in range(5):
        for case, (_, new) in zip(cases, outputs, strict=True):
            case.add([Reading(Output(new[draw]), Rules())])
            case.can_draw = draw < 4
        verdicts, _ = test.rule()
    assert all(verdict.moved for verdict in verdicts.values())


def all_cases_far_off(size):
    rng = random.Random(size)

    def texts(topic):
        return [" ".join(rng.sample([f"{topic}{letter}" for letter in "abcdefghijkl"], 10)) for _ in range(5)]

    settle([(texts("old"), texts("new")) for _ in range(size)])


def all_values_restructured(size):
    before = {f"key{number}": f"value {number}" for number in range(size)}
    before, after = map(json.dumps, (before, {key: {"inner": [value]} for key, value in before.items()}))
    settle([([before] * 5, [after] * 5)])


@pytest.mark.parametrize("work", [all_cases_far_off, all_values_restructured])
def test_three_times_the_input_takes_about_three_times_the_work(work):
    def calls(size):
        with cProfile.Profile() as profile:
            work(size)
        return pstats.Stats(profile).total_calls

    work(5)
    assert calls(180) < 3.5 * calls(60)
