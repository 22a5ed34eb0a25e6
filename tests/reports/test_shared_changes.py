"""Flips of the answer among the changes that many cases share."""

import json

import pytest
from changed import changed

from snapgold.reports.answers import short_answers


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("[No]", "No"),
        (" no.\n", "no"),
        ("Step 1: divide.\nStep 2: no remainder.\n\nAnswer: [Yes]", "Yes"),
        ('[No]\nOn second thoughts it has no divisor.\nSo the answer is "[Yes]". It is prime.', "Yes"),
        ("[No]\nIt can be divided by 7, as we saw above.", "No"),
        ("**Sentiment:** very negative\nThe customer writes that the parcel never came.", "very negative"),
        ("We add them up and get \\boxed{42} as the sum of both", "42"),
        ("Yes, you can return it within thirty days.", "Yes"),
        ("The claim that you sent us is false.", "false"),
        ("The claim that you sent us is not true.", ""),
        ("No one has written to us about this so far.", ""),
        ("We will send it tomorrow morning.\n\nBest regards", ""),
        ("It was shown in two earlier studies [12] and in [the docs](http://127.0.0.1).", ""),
    ],
)
def test_the_short_answer_of_a_text(text, answer):
    assert short_answers([text]) == [answer]


def test_a_word_that_other_texts_give_alone_is_found_in_a_sentence_and_spelled_as_they_do():
    sentences = ["After a long review the claim was DENIED.", "After a long review the claim was filed."]
    assert short_answers([*["Denied"] * 3, *sentences]) == [*["Denied"] * 4, ""]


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
