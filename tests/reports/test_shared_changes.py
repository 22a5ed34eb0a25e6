"""Flips of the answer among the changes that many cases share."""

import json

from changed import changed


def test_a_flip_is_named_once_whatever_its_spellings(project):
    yes = ["It has no divisor at all.\n[Yes]", "It has no divisor at all.\nAnswer: [Yes]", "So the answer is [Yes]."]
    no = ["[No]", "[No]", "No", "Answer: [No]"]
    before = {f"c{number}": yes[number % 3] for number in range(12)} | {f"d{number}": no[3] for number in range(6)}
    text = changed(project, before, {case: no[at % 3] for at, case in enumerate(before)}).text
    assert '12 cases: the answer went from "Yes" to "No"' in text
    assert not [line for line in text.splitlines() if "has the line" in line and ("No" in line or "Yes" in line)]


def test_a_json_value_that_changed_in_several_ways_has_its_commonest_flip_named(project):
    after = dict(zip("abcdef", ["low", "low", "low", "low", "high", "none"], strict=True))
    before = dict.fromkeys(after, json.dumps({"priority": "critical"}))
    text = changed(project, before, {case: json.dumps({"priority": now}) for case, now in after.items()}).text
    assert "6 cases: $.priority changed" in text
    assert "4 cases: $.priority: critical -> low" in text
