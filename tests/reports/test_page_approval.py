"""The page after an edit of the prompt, and its command, which stores what the page shows or nothing."""

import json
import shlex

import pytest
from browser import DESKTOP, PHONE
from changed import changed, edited, refunds, unclear

pytest_plugins = ["pytest_workspace"]
OLD = "the refund takes five days"


def paste(project, page):
    """Runs the page's command as a shell would, and returns the last one that ran."""
    for command in page.text("#command").split(" && "):
        done = project.run(*shlex.split(command)[1:], code=None)
        if done.code:
            break
    return done


def outputs(project):
    return {name: text.decode().partition("\n---\n")[2].strip() for name, text in project.goldens().items()}


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_changed_case_stands_under_the_edit_and_the_rest_are_folded(project, open_page, size):
    edited(project)
    page = open_page(size=size)
    assert page.texts("h1, #details") == [
        "fail 1 moved: 1 changed in meaning",
        "13 stale: 12 behave as before, 1 changed · 13 cases: 13 stale",
    ]
    assert page.texts("#filters button") == [
        "to look at 13",
        "stale 13",
        "changed in meaning 1",
        "as before 12",
        "all 13",
    ]
    assert page.texts(".legend .badge") == ["≠ changed in meaning", "= as before"]
    assert page.texts(".prompt ins, .case > [open] .name, .as-before h2") == [
        "concise",
        "s/moved",
        "12 cases behave as before",
    ]
    page.button("5 stored samples and 5 new outputs").click()
    assert page.texts(".samples[open] mark") == ["5 days"] * 5 + ["9 days"] * 5
    page.button("Tick these").click()
    page.assert_fits()
    page.button("as before 12").click()
    assert (len(page.texts(".case > [open]")), page.texts(".prompt ins")) == (12, ["concise"])


def test_the_command_stores_the_changed_case_and_carries_the_others_over(project, open_page):
    run = edited(project)["id"]
    before = project.goldens()
    page = open_page()
    page.button("Tick them").click()
    assert page.text("#command") == f"snapgold update {' '.join(f's/c{n}' for n in range(12))} --unchanged --run {run}"
    page.click('[aria-label="Approve s/c3"]')
    page.click('[aria-label="Approve s/moved"]')
    assert page.text("#ticked") == "Approve 12 cases, 11 carried over"
    done = paste(project, page)
    assert (done.code, "0 calls" in done.out) == (0, True)
    rewritten = [name for name, content in before.items() if project.goldens().get(name) != content]
    assert [name for name in rewritten if name.endswith(".golden")] == ["goldens/s/moved.golden"]
    assert "9 days" in outputs(project)["goldens/s/moved.golden"]
    assert [case for case, status in project.check(code=1).statuses.items() if status != "pass"] == ["c3"]


def test_ticking_all_on_the_page_of_a_selection_approves_no_other_case(project, open_page):
    edited(project)
    page = open_page("report", "s/c?")
    page.button("Tick them").click()
    assert paste(project, page).code == 0
    assert {case for case, status in project.check(code=1).statuses.items() if status != "pass"} == {
        "c10",
        "c11",
        "moved",
    }


@pytest.mark.parametrize("ticked", ["Tick these", "Tick them"])
def test_after_another_check_the_command_refuses_and_its_report_still_gives_the_pages_outputs(
    project, open_page, ticked
):
    project.write("ci.json", json.dumps(edited(project)))
    page = open_page()
    page.button(ticked).click()
    before = project.goldens()
    project.replies({f"c{number}": refunds(f"c{number}", 5) for number in range(12)}, moved=refunds("moved", 77))
    project.check(code=1)
    assert paste(project, page).code == 1
    for command in page.texts(".step code"):
        assert "update" not in command or project.run(*shlex.split(command)[1:], code=1)
    assert project.goldens() == before
    page.fill("#file", "ci.json")
    assert paste(project, page).code == 0
    assert ("9 days" if ticked == "Tick these" else "5 days") in outputs(project)["goldens/s/moved.golden"]
    assert project.check("s/c*")


@pytest.mark.parametrize("command", [["diff"], ["report", "a.json", "b.json"]])
def test_a_page_that_joins_two_runs_approves_the_outputs_of_both(project, open_page, command):
    changed(project, {"a": "one", "b": "two"}, {"a": "uno", "b": "dos"})
    for case in "ab":
        project.run("check", f"s/{case}", "--json", f"{case}.json", code=1)
    page = open_page(*command)
    page.button("Tick these").click()
    assert paste(project, page).code == 0
    assert project.check().statuses == {"a": "pass", "b": "pass"}


@pytest.mark.parametrize("replaced", [False, True], ids=["all there", "some replaced"])
def test_ticking_all_after_a_narrower_check_approves_all_or_names_the_others(project, open_page, replaced):
    cases = [{"id": f"c{number}", "input": "x", "tags": ["smoke"] * (number % 2)} for number in range(8)]
    project.suite(cases, system_text="Be brief.")
    project.replies({case["id"]: [OLD] * 12 for case in cases})
    project.run("update")
    project.suite(cases, system_text="Be concise.")
    project.check(code=1)
    project.check("--tag", "smoke", code=1)
    page = open_page("diff")
    assert "--tag" not in "".join(page.texts(".step code"))
    page.button("Tick these 8").click()
    if replaced:
        project.check("s/c0", code=1)
    done = paste(project, page)
    assert (done.code, "refused  s/c0" in done.out, "--fresh" in done.out) == (int(replaced), replaced, False)
    assert project.check("--offline", code=None)["summary"]["stale"] == int(replaced)


def test_the_page_of_a_pytest_run_approves_its_outputs_and_not_a_later_runs(app, open_page):
    app.tests("def test_it(golden): assert SAID == golden")
    app.record(passed=1)
    for later, code in ((["never shown"], 1), ([], 0)):
        app.pytest(said="on the page", failed=1)
        page = open_page(of=app)
        page.button("Tick 1 case").click()
        for said in later:
            app.pytest(said=said, failed=1)
        assert paste(app, page).code == code
    app.pytest(said="on the page", passed=1)


def test_a_passing_case_that_is_unclear_is_listed_with_its_suspicion(project, open_page):
    unclear(project)
    page = open_page()
    assert page.texts("h1") == ["pass 2 cases: 2 pass (1 unclear)"]
    assert page.texts("#filters button") == ["to look at 1", "pass 2", "unclear 1", "all 2"]
    assert (page.texts(".case .badge"), page.texts(".case input")) == (["? unclear"], [])
    assert page.text(".case dl").count("neither prove nor clear") == 1
    assert page.texts("mark") == [*"55555", "9", "5"]
