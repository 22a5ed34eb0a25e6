"""`snapgold facts` shows what a golden protects."""

import json

from shop_assistant import Shop


def test_it_lists_what_all_samples_agree_on_without_a_call(project, server):
    shop = Shop(project, server, cases=2)
    project.run("update")
    calls, goldens = shop.calls, project.goldens()
    shown = project.run("facts", "s/itemab").out
    assert "guarded  s/itemab  what 5 stored samples agree on" in shown
    assert "the number 101" in shown
    assert "itemaa" not in shown
    assert "thanks" not in shown.lower()
    assert (shop.calls, project.goldens()) == (calls, goldens)


def test_values_in_json_are_listed_by_their_record_and_order(project):
    people = [{"name": "Ann", "approved": True}, {"name": "Bob", "approved": False}]
    project.suite(samples=3, numeric_tolerance=1)
    project.replies(a=[json.dumps({"people": people, "total": total}) for total in (10, 10.5, 10.2)])
    project.run("update")
    learnt = project.report("facts").case()["learnt"]
    assert "JSON" in learnt["form"]
    facts = {'true at $.people[*].approved of "Ann"', '"Ann" before "Bob" in $.people', "10 to 10.5 at $.total"}
    assert facts | {"2 items in $.people"} <= set(learnt["facts"])


def test_a_case_whose_samples_share_little_is_weak_until_it_has_a_check(project):
    jokes = ["Why did the chicken cross over?", "A horse walks into some bar.", "Knock knock, who goes there now?"]
    project.suite(["a", "b"], samples=3)
    project.replies(a=jokes, b=["Yes"] * 3)
    project.run("update")
    report = project.report("facts")
    assert [case["weak"] for case in report["cases"]] == [True, False]
    assert "Only a gross change would show in s/a." in report.text
    project.suite(["a", "b"], samples=3, checks=[{"max_words": 9}])
    assert not project.report("facts").case("a")["weak"]


def test_cases_with_one_sample_or_no_golden_say_so(project):
    project.suite(["a", "b"])
    project.replies(a="Hello")
    project.run("update", "s/a")
    shown = project.run("facts").out
    assert "one golden, compared at a tolerance of 0.8" in shown
    assert "weak     s/b  no golden yet" in shown
    assert "samples: 5" in shown


def test_a_rule_added_later_redacts_the_facts_and_control_characters_stay_text(project):
    project.suite(samples=2)
    project.replies(a=[json.dumps({"key": "swordfish", "bell": "\x1b[31m"})] * 2)
    project.run("update")
    project.write("snapgold.toml", "redact = [{regex = 'swordfish'}]")
    done = project.run("facts", "--json", "-")
    assert "swordfish" not in done.text
    assert "\x1b" not in done.text
    assert "$.key" in done.text
