"""After an edit of the prompt, every report says how the cases behave, and folds those that behave as before."""

import json
from xml.etree import ElementTree

import pytest
from changed import changed, edited, refunds, unclear
from terminal import Terminal, type_into

MOVED = "1 moved: 1 changed in meaning"
HEADLINE = "13 stale: 12 behave as before, 1 changed"
CHANGE, EDIT = '"5 days" became "9 days"', "[-brief-]"
DOUBT = "neither prove nor clear"
IN_ACTIONS = {"GITHUB_ACTIONS": "true"}


def annotations(project, code):
    project.run("report", "--json", "run.json", code=code)
    lines = project.run("report", "run.json", code=code, env=IN_ACTIONS).out.splitlines()
    return [line for line in lines if line.startswith("::")]


def junit(project, code):
    root = ElementTree.fromstring(project.run("report", "--junit", "-", code=code).out.encode())
    return root, {each.get("name"): each.get("value") for each in root.iter("property")}


def posted(project, shape):
    return project.run("notify", "webhook", "--format", shape, "--always", "--dry-run").out


def test_diff_leads_with_the_verdict_and_folds_the_rest_unless_they_are_asked_for(project):
    edited(project)
    for command in (["diff"], ["diff", "s"], ["report", "--diff"]):
        out = project.run(*command, code=None).out
        assert out.startswith(f"{MOVED}\n{HEADLINE}")
        assert out.index(EDIT) < out.index(CHANGE) < out.index("s/c0, s/c1, s/c2, s/c3, s/c4 and 7 more")
        assert "input  c" not in out
    for command in (["diff", "--full"], ["diff", "s/c*"], ["report", "--diff", "--full"], ["diff", "s/c7", "s/c8"]):
        assert "input  c" in project.run(*command, code=None).out


def test_markdown_and_the_comment_open_the_changed_case_under_the_edit(project):
    edited(project, "--markdown", "r.md")
    for text in (project.read("r.md"), project.run("notify", "comment", "--dry-run").out):
        assert f"FAIL\n\n**{MOVED}**\n\n{HEADLINE}" in text
        opened = "<details open><summary><b>stale, changed in meaning</b> <code>s/moved</code>"
        assert text.index(EDIT) < text.index(opened) < text.index("<details><summary>12 stale cases behave as before")
        assert (text.count("```diff"), text.count("| **stale"), "Not shown" in text) == (2, 1, False)
        assert "`s/c11`" in text


def test_the_edit_is_shown_when_it_changed_no_case(project):
    edited(project)
    for report in (["--diff"], ["--markdown", "-"]):
        project.check("s/c*", code=1)
        out = project.run("report", *report, code=1).out
        assert out.index("12 stale: 12 behave as before") < out.index(EDIT)


def test_one_annotation_stands_for_all_that_behave_as_before(project):
    edited(project)
    of_run, of_case = annotations(project, code=1)
    assert of_run.startswith(f"::error title=snapgold::{HEADLINE}")
    assert "title=stale%2C changed in meaning%3A s/moved::" in of_case
    assert CHANGE in of_case.split("%0A")[0]


def test_junit_fails_every_stale_case_and_has_a_diff_for_the_changed_one_alone(project):
    edited(project)
    root, properties = junit(project, code=1)
    assert (root.get("failures"), properties) == ("13", {"meaning": MOVED, "behaviour": HEADLINE})
    moved, same = (root.find(f".//*[@name='{name}']/failure") for name in ("moved", "c0"))
    assert moved.get("message").startswith("stale, changed in meaning; ")
    assert same.get("message").startswith("stale, as before; ")
    assert (EDIT in moved.text, EDIT in same.text, same.get("type")) == (True, False, "stale")


@pytest.mark.parametrize("shape", ["slack", "teams"])
def test_a_chat_message_has_one_line_for_all_that_behave_as_before(project, shape):
    edited(project)
    text = posted(project, shape)
    assert text.index(HEADLINE) < text.index("stale, changed in meaning s/moved") < text.index("as before: s/c0, s/c1")
    assert text.count("s/c") == 5


def test_the_plain_webhook_has_each_cases_behaviour(project):
    edited(project)
    payload = json.loads(posted(project, "json").partition("\n")[2])
    assert payload["behaviour"] == HEADLINE
    assert [case["behaviour"] for case in payload["cases"]] == ["changed", *["same"] * 12]


def test_one_key_of_review_carries_over_all_that_behave_as_before_and_can_be_undone(project):
    edited(project)
    before = project.goldens()
    with Terminal(project, "review", size=(50, 120), env={"NO_COLOR": "1"}) as terminal:
        screen = terminal.shows("c carry over the goldens of the 12 cases")
        assert screen.index(HEADLINE) < screen.index("s/moved  changed") < screen.index(EDIT)
        assert (screen.count(">>5 days<<"), screen.count(">>9 days<<")) == (5, 5)
        assert "s/moved" in terminal.press("c", "12 carried over")
        assert (len(project.goldens()), project.goldens().items() >= before.items()) == (len(before) + 1, True)
        terminal.press("c", "No case that waits behaves as before")
        terminal.press("u", "Undid the decision on 12 cases")
        assert project.goldens() == before
        terminal.press("s", "All that are left behave as before")
        terminal.press("c", "done")
        assert terminal.ends("q") == 0
    assert project.check(code=1).statuses == {f"c{number}": "pass" for number in range(12)} | {"moved": "stale"}


def test_unchanged_is_not_offered_for_a_golden_that_lacks_samples(project):
    changed(project, dict.fromkeys("ab", "five days"), dict.fromkeys("ab", ["five days"] * 3), code=0)
    project.suite(["a", "b"], samples=3)
    report = project.check(code=1)
    assert report.case("a")["behaviour"] == "same"
    assert ("--unchanged" in report.text, "snapgold update " in report.text) == (False, True)


def test_a_passing_case_that_is_unclear_is_shown_and_counted_everywhere(project):
    unclear(project)
    counted = "2 cases: 2 pass (1 unclear)"
    texts = [project.run("diff").out, project.run("report", "--markdown", "-").out, posted(project, "slack")]
    for text in texts:
        assert all(part in text for part in (counted, "s/odd", DOUBT))
    of_run, of_case = annotations(project, code=0)
    assert of_run == "::warning title=snapgold::1 case passes but is unclear"
    assert of_case.startswith("::warning file=fixtures/s.yaml")
    assert DOUBT in of_case
    root, properties = junit(project, code=0)
    assert (root.get("failures"), properties) == ("0", {"unclear": "1 case passes but is unclear"})
    assert DOUBT in root.find(".//*[@name='odd']/system-out").text
    closing = type_into(project, "review", keys="")
    assert all(part in closing for part in ("unclear  s/odd", "1 case passes but is unclear", "snapgold diff"))


def test_the_words_that_a_suspicion_cites_are_marked_also_when_review_judges_it_again(project):
    unclear(project)
    assert project.run("diff", "--full").out.count(">>5<<") == 6
    project.suite(["odd", "fine"], samples=5, system_text="Be brief.")
    project.replies(odd=refunds("odd", 9)[0], fine=refunds("fine", 5))
    assert project.check(code=1).case("odd")["behaviour"] == "unclear"
    screen = type_into(project, "review", keys="q")
    for part in ("s/odd  changed in meaning", CHANGE, ">>5 days<<", ">>9 days<<"):
        assert part in screen
