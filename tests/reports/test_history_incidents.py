"""An incident that is over, in the history's three forms."""

import pytest
from browser import DESKTOP, PHONE
from changed import changed

SAME, OTHER = "the refund takes five days", "the refund is denied"


def answers(project, model, a=SAME):
    project.replies(a={"output": a, "model": model}, b={"output": SAME, "model": model})


def incident(project, red_on):
    """`a` is red in runs 1 to 3, and green again on the first model. Run 2 leaves `b` out. Returns the runs' ids."""
    project.suite(["a", "b"])
    answers(project, "m-march")
    project.run("update")
    runs = [project.check()]
    answers(project, red_on, OTHER)
    runs += [project.check(*selectors, code=1) for selectors in ([], ["s/a"], [])]
    answers(project, "m-march")
    return [run["id"] for run in (*runs, project.check())]


def test_a_streak_that_ends_with_its_model_is_an_incident_and_no_flake(project):
    runs = incident(project, red_on="m-june")
    report = project.report("history")
    case = report.case("a")
    assert (case["flakiness"], case["red_since"]) == (0, None)
    began = {"run": runs[1], "model": "m-june", "model_before": "m-march"}
    assert case["red_before"] == [began | {"runs": 3, "run_after": runs[4], "model_after": "m-march"}]
    assert "nothing changed" not in report.text
    assert (
        f"run {runs[1]}: s/a\n    the server reported m-june, and m-march before\n"
        f"    red for 3 runs, then green again in run {runs[4]}, when the server reported m-march\n"
    ) in report.text


def test_a_streak_that_ends_on_the_same_model_is_a_flake_too(project):
    incident(project, red_on="m-march")
    report = project.report("history")
    assert report.case("a")["flakiness"] == 0.2
    assert ", with nothing changed" in report.text


def test_the_terminals_rows_line_up_by_run(project):
    incident(project, red_on="m-june")
    rows = {line[:3]: line for line in project.run("history").out.splitlines()}
    assert rows["s/a"].index(".DDD.") == rows["s/b"].index(".. ..")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_page_tells_it_without_hovering_and_its_rows_line_up(project, open_page, size):
    runs = incident(project, red_on="m-june")
    page = open_page("history", size=size)
    assert f"run {runs[1]}\nthe server reported m-june, and m-march before" in page.text("body")
    places = """return [...document.querySelectorAll(".cases td > svg")].map(
        (chart) => [...chart.querySelectorAll("circle")].map((mark) => mark.getBoundingClientRect().left))"""
    of_a, of_b = page.run(places)
    assert of_b == [*of_a[:2], *of_a[3:]]
    page.button("List 5 runs").click()
    assert runs[2] in page.text("details")
    page.assert_fits()


def test_all_the_cases_that_went_red_in_one_run_can_be_opened(project, open_page):
    before, after = ({f"c{number}": text for number in range(48)} for text in (SAME, OTHER))
    changed(project, before, after)
    page = open_page("history")
    page.button("18 more").click()
    assert page.text(".texts td:has(details)").count("s/c") == 48
