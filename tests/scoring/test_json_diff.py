"""The JSON diff that verdicts and reports share."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.scoring.json_diff import differences, laid_out
from snapgold.scoring.paths import leaves, spell
from snapgold.scoring.rules import Rules
from snapgold.scoring.structural import compare_trees
from snapgold.text import canonical_json

values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "1", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "__c"]), inner),
    max_leaves=10,
)


def told(old, new, diff=laid_out):
    return [f"{each.kind} {spell(each.location)}" for each in diff(old, new)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"ok": True}, {"ok": 1}, ["changed $.ok"]),
        ({"__typename": "A"}, {"__typename": "B"}, ["changed $.__typename"]),
        ({"a": None, "b": 1}, {"b": 1}, ["removed $.a", "same $.b"]),
        ({"a": [1]}, {"a": {"0": 1}}, ["changed $.a"]),
        ([[1]], [[True]], ["changed $[0][0]"]),
        ([1, 2], [2], ["changed $[0]", "removed $[1]"]),
        ({"a": 1, "c": 3}, {"z": 0, "c": 3, "a": 1, "b": 2}, ["added $.z", "same $.a", "added $.b", "same $.c"]),
    ],
)
def test_what_became_of_each_place(old, new, expected):
    assert told(old, new) == expected


def test_an_empty_list_is_opened_or_kept_whole():
    assert told([], [1], differences) == ["added $[0]"]
    assert told([], [1]) == ["changed $"]


@given(values, values)
def test_the_diff_holds_both_values_whole(old, new):
    def spelled(found):
        return sorted(f"{spell(location)} {leaf!r}" for location, leaf in found)

    found = list(laid_out(old, new))
    before = [leaf for each in found if each.kind != "added" for leaf in leaves(each.old, each.location)]
    after = [leaf for each in found if each.kind != "removed" for leaf in leaves(each.new, each.location)]
    assert (spelled(before), spelled(after)) == (spelled(leaves(old)), spelled(leaves(new)))


@given(values, values)
def test_values_differ_just_where_their_json_does(old, new):
    assert bool(list(differences(old, new))) == (canonical_json(old) != canonical_json(new))


@pytest.mark.parametrize(
    "entry",
    [
        lambda name, number: (f"{name}{number}", number),
        lambda name, number: (f"k{number}", {name: number}),
        lambda name, number: (f"k{number}", [number] * (1 + (number + len(name)) % 2)),
    ],
    ids=["renamed", "restructured", "lists that grow and shrink"],
)
def test_the_work_grows_in_step_with_the_keys(entry):
    def function_calls(keys):
        old, new = (dict(entry(name, number) for number in range(keys)) for name in ("before", "after"))
        calls = []
        sys.setprofile(lambda *_: calls.append(None))
        try:
            assert not compare_trees(old, new, Rules()).passed
        finally:
            sys.setprofile(None)
        return len(calls)

    compare_trees([1], [2], Rules())
    assert function_calls(800) < 4.2 * function_calls(200)
