"""The JSON diff that verdicts and reports share."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.scoring.json_diff import json_diff
from snapgold.scoring.paths import leaves, spell
from snapgold.scoring.rules import Rules
from snapgold.scoring.structural import compare_trees

values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "1", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "__c"]), inner),
    max_leaves=10,
)


def told(old, new, **options):
    return [f"{each.kind} {spell(each.location)}" for each in json_diff(old, new, **options)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"ok": True}, {"ok": 1}, ["changed $.ok"]),
        ({"__typename": "A"}, {"__typename": "B"}, ["changed $.__typename"]),
        ({"a": None}, {}, ["removed $.a"]),
        ({"a": [1]}, {"a": {"0": 1}}, ["changed $.a"]),
        ([1, 2], [2], ["changed $[0]", "removed $[1]"]),
        ({"a": 1, "c": 3}, {"z": 0, "c": 3, "a": 1, "b": 2}, ["added $.z", "same $.a", "added $.b", "same $.c"]),
    ],
)
def test_what_became_of_each_place(old, new, expected):
    assert told(old, new) == expected


def test_an_empty_list_is_opened_or_kept_whole():
    assert told([], [1]) == ["added $[0]"]
    assert told([], [1], open_empty=False) == ["changed $"]


@given(values, values)
def test_the_diff_holds_both_values_whole(old, new):
    def spelled(found):
        return sorted(f"{spell(location)} {leaf!r}" for location, leaf in found)

    found = list(json_diff(old, new, open_empty=False))
    before = [leaf for each in found if each.kind != "added" for leaf in leaves(each.old, each.location)]
    after = [leaf for each in found if each.kind != "removed" for leaf in leaves(each.new, each.location)]
    assert (spelled(before), spelled(after)) == (spelled(leaves(old)), spelled(leaves(new)))


def test_the_work_grows_in_step_with_the_keys():
    def function_calls(keys):
        old, new = ({f"k{number}": {name: number} for number in range(keys)} for name in ("was", "now"))
        calls = []
        sys.setprofile(lambda *_: calls.append(None))
        try:
            assert not compare_trees(old, new, Rules()).passed
        finally:
            sys.setprofile(None)
        return len(calls)

    assert function_calls(800) < 4.2 * function_calls(200)
