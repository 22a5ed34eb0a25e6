"""Judging takes work in proportion to its input. That is counted in function calls, which a busy machine keeps."""

import cProfile
import json
import pstats
import random

import pytest
from calibrating import case_of, settled


def settle(outputs):
    """Takes the stored and the new texts of each case, all of which must turn out to have changed."""
    offered = {case_of(stored): iter(new) for stored, new in outputs}
    outcomes = settled(list(offered), lambda case: next(offered[case]), most=5)
    assert all(outcome.moved for outcome in outcomes.values())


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
def test_each_further_part_of_the_input_takes_about_the_same_work(work):
    """Steps are compared, since the first 60 cases take other work than the rest. Squares would give 2."""

    def calls(size):
        with cProfile.Profile() as profile:
            work(size)
        return pstats.Stats(profile).total_calls

    work(5)
    small, middle, large = map(calls, (60, 180, 300))
    assert large - middle < 1.2 * (middle - small)
