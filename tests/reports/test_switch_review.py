"""After a switch of model, the page, the Markdown and the short report lead with what changed in meaning."""

import json

from changed import two_voices
from repository import commit, git

LEAD = "8 moved: 2 changed in meaning, 6 only reworded"


def test_the_page_opens_the_changed_cases_and_folds_the_reworded(project, open_page):
    two_voices(project)()
    project.check(code=1)
    page = open_page()
    assert page.texts("h1") == [f"fail {LEAD}"]
    assert sorted(page.texts(".case > [open] .name")) == ["s/c0", "s/c1"]
    assert page.texts(".as-before h2") == ["6 cases were only reworded"]
    assert page.shows(".case")
    page.button("Tick them").click()
    assert page.text("#ticked") == "Approve 6 cases"
    page.button("only reworded 6").click()
    assert len(page.texts(".case > [open]")) == 6


def test_the_comment_tells_it_before_and_after_the_approval(project):
    two_voices(project)()
    git(project.root, "init", "-b", "main")
    commit(project.root)
    project.check(code=1)
    for command in ("report", "update"):
        project.run(command, code=None)
        text = project.run("notify", "comment", "--base", "main", "--dry-run").out
        shown, fold = text.split("<details><summary>6 cases were only reworded")
        assert f"**{LEAD}**" in shown
        assert (shown.count("<details open>"), shown.count("```diff"), fold.count("```diff") > 0) == (2, 2, True)
    assert "PASS\n\n### Approved on this branch" in text


def test_the_short_report_only_names_the_reworded(project):
    two_voices(project)()
    project.check("--brief", "brief.json", code=1)
    report = json.loads(project.read("brief.json"))
    assert ([case["meaning"] for case in report["cases"]], len(report["reworded"])) == (["changed"] * 2, 6)
    assert report["summary"][0] == LEAD


def test_after_an_edit_of_style_the_reworded_are_not_also_counted_as_changed(project):
    two_voices(project)()
    project.suite([f"c{number}" for number in range(8)], system_text="Be casual.")
    text = project.run("check", "--markdown", "-", code=1).text
    assert (text.count(LEAD), "8 changed" in text) == (2, False)
