"""Normalising, tokens, and each way to compare."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.errors import LimitError
from snapgold.records import Output, ToolCall
from snapgold.reports.reasons import sentences
from snapgold.scoring.compare import compare
from snapgold.scoring.normalise import normalise
from snapgold.scoring.rules import PathRule, Rules
from snapgold.scoring.shape import shape_of
from snapgold.scoring.tokens import token_set, tokens
from snapgold.suites.options import read_masks

PROSE = "We are sorry about the outage and our engineers are working on it right now"
REWORDED = PROSE.replace("right now", "now")
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5) | st.text("ab _.", max_size=12),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text("ab_", max_size=3), inner, max_size=4),
    max_leaves=12,
)


def in_words(golden, new, rules):
    found = compare(golden, new, rules)
    return found._replace(reasons=sentences(found.reasons))


def result(golden, new, **rules):
    texts = (each if isinstance(each, str) else json.dumps(each) for each in (golden, new))
    return in_words(*map(Output, texts), Rules(**rules))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Balance: -40.5, or 1,000.", ["balance", "-40.5", "or", "1,000"]),
        ("2026-01-05 a-b −3 -$4", ["2026", "01", "05", "a", "b", "-3", "-$4"]),
        ("Don’t STRASSE Straße", ["don't", "strasse", "strasse"]),
        ("ok👍🏽👨‍👩‍👧🇩🇪", ["ok", "👍🏽", "👨‍👩‍👧", "🇩🇪"]),
        ("退款ok。", ["退", "款", "ok"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_for_ascii_gives_the_same_tokens(text):
    assert [*tokens(text), "é"] == tokens(text + " é")
    assert token_set(text) == set(tokens(text))


@pytest.mark.parametrize(
    ("golden", "new"),
    [
        ("Balance: -40.5", "Balance: 40.5"),
        ("👍", "👎"),
        ("...", "?!"),
        ({"ok": True}, {"ok": 1}),
        ([True], [1]),
        ({"n": 1}, {"n": "1"}),
        ({"__t": 1}, {"__t": 2}),
        ({"n": 1.0}, {"n": 1.0000000000001}),
        ({"a": None}, {}),
        ('{"a": 1e999}', '{"a": 2e999}'),
        ([1, 2], [2, 1]),
        ({"label": "Low"}, {"label": "low"}),
        ('{"a": [1, 2]}', '{"a": [1, 2]'),
    ],
)
def test_different(golden, new):
    outcome = result(golden, new)
    assert outcome.reasons
    assert outcome.similarity < 0.8


@pytest.mark.parametrize(
    ("golden", "new"),
    [
        ("a  \r\nb\n\n", "\na\nb"),
        ("caf\u00e9", "cafe\u0301"),
        ('{"a": 1, "b": 2}', '{"b":2.0,"a":1}'),
        ('Here it is:\n{"a": 1}', 'The result you wanted: {"a": 1}'),
        ('```json\n{"a": "x ``` y"}\n```', '```json\n{\n"a": "x ``` y"\n}\n```'),
    ],
)
def test_equal(golden, new):
    assert result(golden, new) == (1.0, ())


def test_scripts_without_spaces_compare_by_character():
    assert 0.8 < result("您的退款将在五天内到账", "您的退款将在三天内到账").similarity < 1


def test_a_changed_label_drifts_where_plain_jaccard_prefers_it_to_a_rewording():
    golden = {"priority": "critical", "reply": PROSE}
    relabelled, reworded = {**golden, "priority": "low"}, {**golden, "reply": REWORDED}
    assert result(golden, relabelled, method="jaccard").passed
    assert result(golden, relabelled).reasons == ("$.priority: critical -> low",)
    assert result(golden, reworded).passed
    assert (
        result(golden, {**golden, "reply": "Please go away and never write again"})
        .reasons[0]
        .startswith("$.reply: similarity")
    )


@pytest.mark.parametrize(
    ("golden", "new", "reason"),
    [
        ('{"a": 1}', '```json\n{"a": 1}\n```', "now in a code fence"),
        ('```json\n{"a": 1}\n```', '{"a": 1}', "no longer in a code fence"),
        ('{"a": 1}', 'Sure!\n{"a": 1}', "now has text before the JSON"),
        ('{"a": 1}', '{"a": 1}\nHope that helps', "now has text after the JSON"),
        ('{"a": 1}', "{'a': 1}", "no longer valid JSON"),
        (PROSE, f"```\n{PROSE}\n```", "now in a code fence"),
    ],
)
def test_a_change_of_form_is_drift_at_any_tolerance(golden, new, reason):
    assert result(golden, new, tolerance=0).reasons == (reason,)


def test_long_text_around_json_is_compared_too():
    assert not result(f'{PROSE} {PROSE}:\n{{"a": 1}}', f'{"nothing alike at all " * 8}:\n{{"a": 1}}').passed


@pytest.mark.parametrize(
    "text", ['{"a": {"b": 1}', "[1] Smith, 2020", "See [1, 2]", '{"a": NaN}', '{"a": 1,\n"b": [1]']
)
def test_broken_json_is_never_repaired(text):
    assert not shape_of(text).is_json


def test_json_nested_past_the_limit_is_refused_by_name():
    with pytest.raises(LimitError, match="nesting limit"):
        result("[1]", "[" * 5000 + "]" * 5000)


def test_a_regex_that_would_fill_memory_is_refused_by_name():
    with pytest.raises(LimitError, match="regex repeat limit"):
        read_masks(("((a{1000}){1000}){1000}",))


def test_exact_names_the_first_difference():
    assert result("one\nTwo", "one\ntwo", method="exact").reasons == ('differs at line 2: "Two" -> "two"',)


def test_unordered_lists_count_repeats_and_pair_up_changed_items():
    assert not result([1, 1, 2], [1, 2, 2], unordered=True).passed
    items = [{"id": at, "sku": f"sku{at}", "note": PROSE} for at in range(30)]
    shuffled = [{**item, "id": item["id"] + 100, "note": REWORDED} for item in random.Random(0).sample(items, 30)]
    assert result(items, shuffled, unordered=("$",), ignore=("$[*].id",)).passed
    assert not result(items, shuffled, ignore=("$[*].id",)).passed
    assert result(["a", "b", "c"], ["c", "a"], unordered=True).reasons == ("$[1] is missing (was b)",)


def test_numeric_tolerance_and_overrides_by_path():
    golden, new = (
        {"total": 1.0, "n": 5, "t": "Late parcel", "r": PROSE},
        {"total": 1.1, "n": 6, "t": "parcel late", "r": REWORDED},
    )
    assert result(golden, new, numeric_tolerance=0.1).reasons == ("$.n: 5 -> 6", "$.t: Late parcel -> parcel late")
    paths = (("$.n", PathRule(numeric_tolerance=1)), ("$.t", PathRule(compare="jaccard")))
    assert result(golden, new, numeric_tolerance=0.1, paths=paths).passed
    assert not result({"r": PROSE}, {"r": REWORDED}, paths=(("$", PathRule(compare="exact")),)).passed
    assert not result({"ok": True}, {"ok": 1}, numeric_tolerance=1).passed


def test_ready_made_masks():
    text = (
        "3f2b8c1e-9a4d-4c7b-8e21-0d5f6a7b8c9d on 2026-01-05T10:30:00Z, 5 March 2026, Jan 3rd at 9:15 pm; 1.2.3 may 40"
    )
    expected = "<uuid> on <date>T<time>, <date>, <date> at <time>; 1.2.3 may 40"
    assert normalise(text, read_masks(("uuid", "date", "time"))) == expected


def test_a_mask_does_not_break_json():
    assert result({"n": 1, "p": "low"}, {"n": 22, "p": "high"}, masks=read_masks((r"\d+",))).reasons == (
        "$.p: low -> high",
    )


def test_tool_calls_and_refusals_are_part_of_the_output():
    def calling(name, **arguments):
        return Output("", (ToolCall(name, arguments),))

    assert in_words(calling("refund", id=1), calling("refund", id=2), Rules()).reasons == (
        "$.tool_calls[0].arguments.id: 1 -> 2",
    )
    assert in_words(calling("refund"), calling("cancel"), Rules()).reasons == ("tool calls: refund -> cancel",)
    assert in_words(calling("refund", id=1), calling("refund", id=2), Rules(ignore=("$..id",))).passed
    assert in_words(Output("No"), Output("No", refusal=True), Rules()).reasons == ("now a refusal",)


@given(json_values, json_values)
def test_at_tolerance_1_structural_passes_only_equal_shapes(golden, new):
    strict = (("$", PathRule(compare="exact")),)
    stripped = [json.dumps([each], sort_keys=True) for each in (golden, new)]
    outcome = result([golden], [new], paths=strict)
    assert 0 <= outcome.similarity <= 1
    assert outcome.passed or stripped[0] != stripped[1]
    assert not outcome.passed or stripped[0].replace(" ", "") == stripped[1].replace(" ", "")


@given(st.lists(json_values, max_size=6), st.randoms())
def test_any_shuffle_of_an_unordered_list_passes(items, rng):
    assert result(items, rng.sample(items, len(items)), unordered=True).passed


@given(st.text(), st.text())
def test_jaccard_is_symmetric_and_bounded(first, second):
    similarity = result(first, second, method="jaccard").similarity
    assert 0 <= similarity == result(second, first, method="jaccard").similarity <= 1


def test_the_tolerance_itself_passes_and_zero_is_kept(project):
    project.suite(tolerance=0.8)
    project.replies(a="a b c d e f g h i")
    project.run("update")
    project.replies(a="a b c d e f g z")
    assert project.check(code=1).case()["similarity"] == 0.7
    project.check("--tolerance", "0.7")
    project.replies(a="nothing shared")
    project.check("--tolerance", "0")


def test_structural_settings_reach_the_comparison(project):
    project.suite(ignore=["$.request_id"], unordered=["$.tags"], paths={"$.total": {"numeric_tolerance": 0.5}})
    project.replies(a=json.dumps({"request_id": 1, "tags": ["a", "b"], "total": 3}))
    project.run("update")
    project.replies(a=json.dumps({"request_id": 2, "tags": ["b", "a"], "total": 3.25}))
    assert project.check().statuses == {"a": "pass"}
