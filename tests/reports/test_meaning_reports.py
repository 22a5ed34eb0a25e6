"""Every report leads with how many cases changed in meaning, and shows those first."""

import json
from xml.etree.ElementTree import fromstring

import pytest
from click import unstyle

from snapgold.pytest_plugin import messages
from snapgold.records import Output, Reply
from snapgold.reports import wording
from snapgold.reports.junit import junit
from snapgold.reports.terminal.diff import diff_lines
from snapgold.reports.terminal.results import run_lines
from snapgold.run import CaseResult, Cause, Run
from snapgold.store.runs import report_lines

HEADLINE = "150 moved: 10 changed in meaning, 134 only reworded, 6 unclear"


def moved(name, meaning, status="drift", similarity=0.5, **more):
    reason = f"{name}0 days became 14 days" if meaning == "changed" else f"{name} is worded differently"
    cause = Cause("fact", gist="a number changed") if meaning == "changed" else Cause("wording")
    text = f"New words of {name}."
    case = CaseResult("s", name, status, similarity, [reason], "", text, False, [], meaning=meaning, **more)
    case.golden, case.golden_digest = Output(f"Old {name}."), "d"
    case.replies, case.causes = (Reply(Output(text)),), (cause,)
    case.change, case.shifted = (None, True) if status == "pass" else (status, False)
    return case


@pytest.fixture
def run():
    """The changed cases are the last in the suite, the most similar, and have the mildest status."""
    cases = [
        *(moved(f"same{n}", "same", similarity=0.1) for n in range(134)),
        *(moved(f"doubt{n}", "unclear") for n in range(6)),
        *(moved(f"wrong{n}", "changed", "pass", 0.9) for n in range(10)),
    ]
    return Run("r", "check", "", "fail", cases=cases)


@pytest.mark.parametrize("lines", [run_lines, diff_lines])
def test_the_terminal_leads_with_the_meaning_and_names_every_changed_case_first(run, lines):
    shown = unstyle("\n".join(lines(run)))
    assert shown.splitlines()[0] == HEADLINE
    assert all(f"wrong{n}0 days became 14 days" in shown for n in range(10))
    assert shown.index("s/wrong9") < shown.index("s/doubt0") < shown.index("s/same0")
    assert "s/wrong0  changed in meaning" in shown
    assert "s/same4 and 129 more" in shown
    assert "is worded differently" not in shown.partition("s/same0")[2]


def test_doubtful_cases_never_crowd_out_a_changed_one(run):
    run.cases += [moved(f"more{n}", "unclear") for n in range(40)]
    shown = unstyle("\n".join(run_lines(run)))
    assert all(f"s/wrong{n} " in shown for n in range(10))


def test_a_few_reworded_cases_are_shown_and_one_that_is_named_is_never_folded(run):
    assert "same70 is worded differently" in unstyle("\n".join(diff_lines(run, selectors=["s/same70"])))
    run.cases = run.cases[:2]
    assert "same1 is worded differently" in unstyle("\n".join(diff_lines(run)))


def test_a_case_that_breaks_a_check_is_never_called_only_reworded(run):
    run.cases[0].status = "fail"
    shown = unstyle("\n".join(run_lines(run)))
    assert wording.worst_first(run.cases)[0].id == "same0"
    assert "s/same0  only reworded" not in shown
    assert "s/same5 and 128 more" in shown


def test_json_junit_and_pytest_tell_it_too(run):
    summary = json.loads(b"".join(report_lines(run)))["summary"]
    assert [summary[f"meaning_{word}"] for word in ("changed", "same", "unclear")] == [10, 134, 6]
    xml = fromstring(junit(run))
    assert xml.find(".//property[@name='meaning']").get("value") == HEADLINE
    assert "only reworded" in xml.find(".//testcase[@name='same0']/failure").get("message")
    assert "changed in meaning" in xml.find(".//testcase[@name='wrong0']/failure").get("message")
    assert messages.summary([run])[:2] == [HEADLINE, "changed in meaning: s/wrong0: wrong00 days became 14 days"]


@pytest.mark.parametrize(("meaning", "advised"), [("same", True), ("unclear", True), ("changed", False)])
def test_more_samples_are_advised_only_where_a_fixed_tolerance_may_have_failed_a_rewording(meaning, advised):
    case = moved("a", meaning, tolerance=0.8)
    case.causes = (Cause("wording"),)
    assert ("`samples: 5`" in "".join(run_lines(Run("r", "check", "", "fail", cases=[case])))) == advised
