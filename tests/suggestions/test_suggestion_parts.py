"""The parts of `suggest` that are pure: reading a prompt, and the schema of some values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.checks.schemas import schema_errors
from snapgold.suggest.formats import schema_of
from snapgold.suggest.prompt_reading import listed_labels, stated_range


@pytest.mark.parametrize(
    "prompt",
    [
        "Pick one of low, very high or high by its impact. Be brief.",
        "The priority is low, very high, or high.",
        "Use 'low' (can wait), 'very high' (outage) or 'high'.",
        '{"priority": "low" | "very high" | "high", "team": "a" | "b"}',
        "Priority (low/very high/high)",
        "Choose from low,\nvery high\nor high.",
        "Levels:\n- **low**: can wait,\n  or not\n\n- very high - an outage\n- `high`\nBe brief.",
        "1. low\n2. very high (rare)\n3. high.",
    ],
)
def test_a_list_of_labels_is_read_whole(prompt):
    assert listed_labels(prompt, {"low", "high"}) == ["low", "very high", "high"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Use low or medium.",
        "Use low for questions. Use high for outages.",
        "Say low, or if it is an outage say so, high",
    ],
)
def test_labels_that_are_not_listed_together_make_no_list(prompt):
    assert listed_labels(prompt, {"low", "high"}) is None


@pytest.mark.parametrize(
    ("prompt", "found"),
    [
        ("Give a risk score between 0 and 100.", (0, 100)),
        ('{"risk_score": <-1.0 to 1.0>, "stars": 1-5}', (-1, 1)),
        ("Risk score: 1 (none) to 5 (grave)", (1, 5)),
        ("Explain the risk score in 2-3 sentences.", None),
        ("Add a risk score. Stars go from 1 to 5.", None),
        ("The risk score of 2026-03-05", None),
    ],
)
def test_a_range_belongs_to_the_name_before_it(prompt, found):
    assert stated_range(prompt, "risk_score") == found


def test_a_schema_demands_only_what_every_value_has():
    values = [{"a": 1, "b": None, "c": None, "d": 1}, *[{"a": 2.5, "b": "x", "c": None}] * 4]
    assert schema_of(values) == {
        "type": "object",
        "required": ["a", "b", "c"],
        "properties": {"a": {"type": ["null", "number"]}, "b": {"type": ["null", "string"]}},
    }


JSON = st.recursive(
    st.sampled_from([None, True, 1, 2.5, "x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "type"]), inner),
    max_leaves=8,
)


@given(st.lists(JSON, min_size=1, max_size=4))
def test_every_value_meets_the_schema_that_was_made_of_it(values):
    schema = schema_of(values * 5)
    assert [schema_errors(schema, value) for value in values] == [None] * len(values)
