"""`tool_called` on the steps of an agent."""

import pytest
from trajectories import agent_run

from snapgold import Reply, SnapgoldError, Subject
from snapgold.checks.registry import read_contracts

REFUND = ("refund", {"amount": 30, "currency": "EUR", "items": [{"sku": "A-1"}, {"sku": "b"}]})


def finding(entry, *steps):
    (contract,) = read_contracts(entry)
    output = agent_run(*steps)
    return contract.check.test(Subject(output.text, Reply(output), None, {}, None))


@pytest.mark.parametrize(
    ("settings", "steps", "found"),
    [
        ({}, ["find", REFUND], None),
        ({}, ["find"], "found find({})"),
        ({"times": 1}, ["find", "refund", "refund"], "found 2 calls: refund({}), refund({})"),
        ({"times": 0}, ["find"], None),
        ({"times": 0}, [["find", "refund"]], "found 1 call: refund({})"),
        ({"at_most": 1}, [], None),
        ({"at_least": 2}, ["refund"], "found 1 call: refund({})"),
        ({"at_least": 1, "at_most": 2}, [["refund", "refund"]], None),
        ({"after": "find"}, ["find", "other", "refund"], None),
        ({"after": "find"}, ["refund", "find", "refund"], "found refund({}) with no earlier call of `find`"),
        ({"after": "find"}, [["find", "refund"]], "found refund({}) together with `find`"),
        ({"after": ["find", "ask"]}, ["find", "refund"], "found refund({}) with no earlier call of `ask`"),
        ({"after": "find"}, ["find"], "found find({})"),
        ({"after": "find", "at_least": 0}, ["other"], None),
        ({"after": "find", "arguments": {"amount": 30}}, ["refund", "find", REFUND], None),
        ({"each_call": {"amount": {"min": 1, "max": "30"}}}, [REFUND], None),
        ({"each_call": {"amount": {"max": 50}}}, [REFUND, ("refund", {"amount": 51})], "`amount`: found 51"),
        ({"each_call": {"amount": {"max": 50}}}, ["refund"], "`amount` is not in refund({})"),
        ({"each_call": {"amount": {"max": 50}}}, [("refund", "{broken")], '`amount` is not in refund("{broken")'),
        ({"each_call": {"currency": {"one_of": ["eur"], "ignore_case": True}}}, [REFUND], None),
        ({"each_call": {"currency": {"equals": None}}}, [REFUND], '`currency`: found "EUR"'),
        ({"each_call": {"$..sku": {"regex": "^[A-Z]-"}}}, [REFUND], '`$..sku`: no match in "b"'),
    ],
)
def test_counts_order_and_arguments(settings, steps, found):
    assert finding({"tool_called": "refund", **settings}, *steps) == found


def test_true_with_a_bound_counts_every_tool():
    assert finding({"tool_called": True, "at_most": 2}, "a", "b") is None
    assert finding({"tool_called": True, "at_most": 2}, "a", ["b", "c"]).startswith("found 3 calls")


@pytest.mark.parametrize(
    ("steps", "holds"),
    [(["a", "x", "b"], True), ([["b", "a"]], True), ([["a", "b"]], True), (["b", "a"], False), (["a"], False)],
)
def test_a_list_of_names_is_an_order_of_steps(steps, holds):
    assert (finding({"tool_called": ["a", "b"]}, *steps) is None) == holds


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"tool_called": "a", "at_least": 0}, "checks nothing"),
        ({"tool_called": "a", "at_least": 3, "at_most": 2}, "nothing could pass"),
        ({"tool_called": "a", "times": 1, "at_most": 2}, "the exact number"),
        ({"tool_called": ["a", "b"], "after": "c"}, "the name of one tool"),
        ({"tool_called": False, "at_most": 1}, "the name of one tool"),
        ({"tool_called": "a", "each_call": {"n": {}}}, "give the argument a condition"),
        ({"tool_called": "a", "each_call": {"n": {"maximum": 1}}}, "no key `maximum`"),
        ({"tool_called": "a", "each_call": {"n": {"regex": "("}}}, "("),
        ({"tool_called": "a", "each_call": {"$.[": {"max": 1}}}, "not a JSONPath"),
    ],
)
def test_settings_that_cannot_work_are_refused(entry, message):
    with pytest.raises(SnapgoldError) as caught:
        read_contracts(entry)
    assert message in str(caught.value)
