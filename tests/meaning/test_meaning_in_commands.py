"""The verdict on meaning as `check`, `matrix`, `diff --base` and merged shards give it."""

import json
import subprocess

import pytest

ITEMS = ["kettle", "lamp", "jacket", "router", "blender"]
FORMAL = [
    "Dear customer, we confirm that shipping is free for the {item}. We shall credit ${price}.00 within 5 days.",
    "Dear customer, for the {item} shipping is free. The sum of ${price}.00 will be credited within 5 days.",
]
CASUAL = [
    "Hey! No shipping charge on the {item}. You'll see {price} dollars land in five days. Cheers!",
    "Hey there! There's no charge for shipping the {item}, and ${price} lands in five days. Cheers!",
]


def replies(voice, cases):
    def reply(case, sample):
        return voice[(case + sample) % 2].format(item=ITEMS[case % 5], price=100 + case)

    return {f"c{case}": [reply(case, sample) for sample in range(5)] for case in range(cases)}


def switch(project, cases=12, wrong=2, **settings):
    """Records the formal voice. In `new.jsonl`, the first cases have a wrong amount or charge for shipping."""
    old, new = replies(FORMAL, cases), replies(CASUAL, cases)
    for case in range(wrong):
        was, now = ("five days", "nine days") if case % 2 == 0 else ("o shipping charge", "ote that you pay extra")
        texts = [text for text in new[f"c{case}"] if was in text]
        new[f"c{case}"] = [texts[sample % len(texts)].replace(was, now) for sample in range(5)]
    project.suite(list(old), **settings)
    project.replies(old)
    project.replies(new, file="new.jsonl")
    project.run("update")


def meanings(report):
    return [case.get("meaning") for case in report["cases"]]


def test_of_150_reworded_answers_the_10_wrong_ones_are_named(project):
    switch(project, cases=150, wrong=10)
    report = project.check("--provider", "replay:new.jsonl", code=1)
    assert meanings(report) == ["changed"] * 10 + ["same"] * 140
    assert report.case("c0")["reasons"][0] == '"5 days" became "nine days"'
    assert "shipping is free" in report.case("c1")["reasons"][0]
    assert "you pay extra" in report.case("c1")["reasons"][0]
    assert report.case("c10")["notes"][0].startswith("still says")
    (habits,) = [note for note in report["notes"] if "habits" in note]
    assert '"Cheers"' in habits.partition("no longer")[0]
    assert '"Dear customer"' in habits.partition("no longer")[2]
    assert "150 moved: 10 changed in meaning, 140 only reworded" in report.text


def test_a_case_that_did_not_move_has_no_meaning(project):
    switch(project)
    assert set(meanings(project.check())) == {None}


def test_one_stored_sample_is_enough(project):
    switch(project, samples=1)
    assert meanings(project.check("--provider", "replay:new.jsonl", code=1)) == ["changed"] * 2 + ["same"] * 10


def test_after_a_prompt_edit_the_change_of_meaning_is_the_first_reason(project):
    switch(project)
    project.suite([f"c{case}" for case in range(12)], system_text="Be casual.")
    report = project.check("--provider", "replay:new.jsonl", code=1)
    assert meanings(report) == ["changed"] * 2 + ["same"] * 10
    assert (report.case("c0")["status"], report.case("c0")["reasons"][0]) == ("stale", '"5 days" became "nine days"')


def test_matrix_gives_the_same_verdict(project):
    switch(project)
    (candidate,) = json.loads(project.run("matrix", "--provider", "replay:new.jsonl", "--json", "-").out)["candidates"]
    outcomes = {case["id"]: case["outcome"] for case in candidate["cases"]}
    assert [outcomes[f"c{case}"] for case in range(12)] == ["fact"] * 2 + ["wording"] * 10


def test_diff_base_gives_the_same_verdict(project):
    switch(project)
    for command in ("init -q", "add -A", "-c user.name=Test -c user.email=test@example.com commit -qm Record"):
        subprocess.run(["git", *command.split()], cwd=project.root, check=True)
    project.run("update", "--fresh", "--provider", "replay:new.jsonl")
    report = project.report("diff", "--base", "HEAD")
    assert [report.case(f"c{case}")["meaning"] for case in range(12)] == ["changed"] * 2 + ["same"] * 10
    assert report.case("c0")["reasons"][0] == '"5 days" became "nine days"'


def test_merged_shards_give_the_same_verdict(project):
    switch(project, cases=24)
    for shard in (1, 2):
        project.run(
            "check", "--provider", "replay:new.jsonl", "--shard", f"{shard}/2", "--json", f"{shard}.json", code=None
        )
    report = project.report("report", "1.json", "2.json", code=1)
    assert meanings(report) == ["changed"] * 2 + ["same"] * 22
    assert report.case("c0")["reasons"][0] == '"5 days" became "nine days"'


def test_approval_keeps_to_the_verdict_of_the_whole_run(project):
    """On its own, a case would have no habits to go by."""
    switch(project)
    project.check("--provider", "replay:new.jsonl", code=1)
    before = project.goldens()
    project.run("update", "--reworded", "--provider", "replay:new.jsonl", "s/c0", "s/c5")
    changed = [name for name, content in project.goldens().items() if before.get(name) != content]
    assert [name for name in changed if name.endswith(".golden")] == ["goldens/s/c5.golden"]


@pytest.mark.parametrize(
    ("settings", "old", "new", "meaning"),
    [
        ({"tolerance": 1}, "select a from t where b > 1", "SELECT a AS x\nFROM t\nWHERE b > 1", "same"),
        ({"tolerance": 1}, "```python\nat = size -1\n```", "```python\nat = size +1\n```", "changed"),
        ({"compare": "exact"}, "It costs $5.", "It costs 5 dollars.", "unclear"),
        ({"tolerance": 1, "masks": ["date"]}, "Sent on 2027-01-02 for $5.", "Hi! Sent on 2027-03-04 for $5.", "same"),
    ],
)
def test_the_settings_of_the_suite_apply(project, settings, old, new, meaning):
    project.suite(**settings)
    project.replies(a=old)
    project.run("update")
    project.replies(a=new)
    assert project.check(code=1).case()["meaning"] == meaning


def test_a_change_that_the_comparison_has_named_is_not_told_twice(project):
    project.suite(tolerance=0.8)
    project.replies(a='{"total": 5}')
    project.run("update")
    project.replies(a='{"total": 6}')
    case = project.check(code=1).case()
    assert (case["meaning"], case["reasons"]) == ("changed", ["$.total: 5 -> 6"])
