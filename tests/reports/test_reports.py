"""Markdown, JUnit and `report`, and what must hold in every format."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from changed import HOSTILE, assert_inert_in_a_log, changed, shifted
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from workspace import Workspace

from snapgold.records import Message, Output, Reply, Request, Source
from snapgold.reports.github.markdown import markdown
from snapgold.reports.junit import junit
from snapgold.reports.shell import shell_word
from snapgold.run import CaseResult, Flags, Run

FORMATS = ("--markdown", "r.md", "--junit", "r.xml", "--html", "r.html")
NO_OOPS = [{"not_contains": "oops"}]
nasty = st.lists(
    st.sampled_from(["`", "```", "|", "\\", "\n", "\r", " ", "@name", "<b>", "</details>", "::", "##[", "\x1b", "é"])
).map("".join)


def run_of(text, cases=1):
    """A run with `text` wherever a user or a model could put some."""
    results = [
        CaseResult(
            *(text, f"{text}{number}", "drift", 0.5, [text], "hash", f"{text}{number}", False, [text]),
            notes=(text,),
            change="drift",
            golden=Output(f"old\n{text}"),
            golden_digest="digest",
            golden_templates_digest="old",
            templates_digest="new",
            replies=(Reply(Output(f"{text}{number}")),),
            request=Request((Message("user", text),)),
            source=Source(text),
        )
        for number in range(cases)
    ]
    flags, templates = Flags(selectors=(text,), provider=text), {"old": {text: "old"}, "new": {text: text}}
    return Run("id", "check", text, "fail", [text], flags=flags, templates=templates, cases=results)


def outside_code(document):
    rendered = MarkdownIt("commonmark").enable("table").render(document)
    return re.sub(r"<code[^>]*>[^<]*</code>", "", rendered)


def outcomes(xml):
    tests = ElementTree.fromstring(xml.encode()).iter("testcase")
    return {test.get("name"): next((each.tag for each in test if each.tag != "system-out"), "") for test in tests}


@given(nasty)
def test_any_text_stays_text_in_markdown_and_xml(text):
    run = run_of(f"@name{text}", cases=3)
    document, xml = markdown(run), junit(run)
    live = outside_code(document)
    assert "@name" not in live
    assert live.count("<details") == live.count("</details>") > 0
    assert set(outcomes(xml).values()) == {"failure"}
    assert_inert_in_a_log(document + xml)


@settings(max_examples=40)
@given(st.integers(0, 9000))
def test_markdown_keeps_to_any_limit_and_says_that_it_was_cut(limit):
    document = markdown(run_of("退款 ##[ " * 20, cases=20), limit)
    assert len(document.encode()) <= limit
    assert limit < 200 or "Cut to fit" in document
    assert document.count("<details") == document.count("</details>")


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")
@settings(max_examples=60)
@given(nasty.map(lambda text: f"-{text}'%s$HOME\"!x"))
def test_a_shell_reads_a_word_as_it_was_meant(text):
    word = shell_word(text)
    assert subprocess.check_output(["sh", "-c", f"printf %s {word}"]).decode() == text
    assert_inert_in_a_log(word)


@pytest.mark.parametrize("report", [None, "--json", "--markdown", "--junit", "--html"])
def test_a_hostile_reply_on_a_cp1252_console(project, report):
    changed(project, {"a": f"{HOSTILE}\nold"}, {"a": f"new\n{HOSTILE} ##[x]"}, compare="exact")
    done = project.run("diff", "--full", *([report, "-"] if report else []), env={"PYTHONIOENCODING": "cp1252"})
    assert_inert_in_a_log(done.text)
    assert "[/b] \\x1b[31m \\x00 \\ud83d \\U0001f44d" in (done.err if report else done.out)
    if report == "--json":
        assert json.loads(done.out)["cases"][0]["output"].endswith("##[error]z ##[x]")
    elif report == "--junit":
        assert "##[x]" in ElementTree.fromstring(done.out.encode()).find(".//failure").text.replace("{+", "")


def test_huge_changes_give_a_verdict_and_capped_diffs(project):
    lines = "\n".join(f"entry{number}a" for number in range(400))
    words = " ".join(f"w{number}" for number in range(150_000))
    before = {
        "lines": lines,
        "words": words,
        "end": f"{words} yes",
        "rows": "a\nb\n" * 25_000,
        "list": str([0] * 5000),
    }
    after = {"lines": lines.replace("a", "b"), "words": words.replace("w1", "v"), "end": f"{words} no"}
    after |= {"rows": "b\nc\n" * 25_000, "list": str([1] * 5000)}
    changed(project, before, after, *FORMATS, compare="exact")
    shown = {"terminal": project.run("diff").out} | {name: project.read(name) for name in FORMATS[1::2]}
    for text in shown.values():
        assert len(text) < 300_000
        assert "is cut" in text
    assert "[-yes-]{+no+}" in shown["terminal"]
    assert "[-entry0a-]{+entry0b+}" in shown["terminal"]


def test_markdown_for_200_long_diffs_fits_a_comment_and_keeps_the_next_command(project):
    before, after = ({f"c{n}": f"{word}{n} and so on " * 60 for n in range(200)} for word in ("old", "new"))
    changed(project, before, after, "--markdown", "r.md")
    document = project.read("r.md")
    assert 55_000 < len(document.encode()) <= 65_000
    assert document.startswith("## ❌ snapgold check: FAIL\n\n**200 moved: ")
    left_out = int(re.search(r"Not shown: the diffs of (\d+) cases", document)[1])
    assert left_out + document.count("```diff") == 200
    assert "```sh\nsnapgold update --run " in document


def test_junit_tells_failures_from_errors_and_known_failures(project):
    before = {"pass": "x", "drift": "one", "error": "x", "known": "oops", "fail": "x"}
    after = {"pass": "x", "drift": "uno", "known": "oops", "fail": "oops", "new": "x"}
    changed(project, before, after, *FORMATS, checks=NO_OOPS)
    failures = dict.fromkeys(["drift", "fail", "new"], "failure")
    assert outcomes(project.read("r.xml")) == {"pass": "", "error": "error", "known": "skipped", **failures}
    root = ElementTree.parse(project.root / "r.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["6", "3", "1", "1"]
    assert "[-one-]{+uno+}" in root.find(".//*[@name='drift']/failure").text


def test_junit_agrees_with_a_verdict_by_pass_rate(project):
    before = dict.fromkeys("abcd", "fine")
    changed(
        project, before, before | {"a": "oops"}, "--max-drop", "0.3", *FORMATS, code=0, compare="none", checks=NO_OOPS
    )
    assert "failure" not in outcomes(project.read("r.xml")).values()
    project.check("--max-drop", "0.1", *FORMATS, code=1)
    assert outcomes(project.read("r.xml")) == {
        "a": "skipped",
        "b": "",
        "c": "",
        "d": "",
        "the run as a whole": "failure",
    }
    for name in FORMATS[1::2]:
        assert "the pass rate fell from 100.0% to 75.0%" in project.read(name)
    project.run("report", "s/b")


def test_a_shift_and_the_usual_range_are_in_every_format(project):
    shifted(project)
    project.run("report", *FORMATS, code=1)
    assert outcomes(project.read("r.xml"))["the run as a whole"] == "failure"
    for name in FORMATS[1::2]:
        assert "s shifted as a whole" in project.read(name)
    assert all("usually 0." in project.read(name) for name in ("r.md", "r.html"))


def test_comparisons_and_screens_render_without_offering_approval(project):
    project.suite(["a", "b"], checks=NO_OOPS)
    project.replies(a="fine", b="oops")
    project.replies(file="other.jsonl", a="oops", b="fine")
    project.run("compare", "--candidate", "provider=replay:other.jsonl", *FORMATS, code=1)
    assert outcomes(project.read("r.xml")) == {"a": "failure", "b": ""}
    assert all(word in project.read("r.md") for word in ("**REGRESSION**", "**fixed**", "pass rate: base 1/2"))
    assert "snapgold update" not in project.read("r.md")
    assert "on the base: not_contains" in project.run("diff").out
    project.run("check", "--screen", "replay:other.jsonl", *FORMATS, code=1)
    assert outcomes(project.read("r.xml")) == {"a": "failure", "b": "skipped"}
    assert "did not get past the screen" in project.read("r.md")
    assert '"selector":"s' not in project.read("r.html")


def test_report_renders_a_saved_run_anywhere_and_exits_as_it_did(project, tmp_path):
    report = changed(project, {"a": "one", "b": "two"}, {"a": "uno", "b": "two"}, *FORMATS)
    assert project.report("report", code=1) == report
    elsewhere = Workspace(tmp_path / "elsewhere")
    elsewhere.write("run.json", json.dumps(report, indent=2))
    assert "snapgold update --from run.json" in elsewhere.run("report", "run.json", *FORMATS, code=1).out
    assert [elsewhere.read(name) for name in FORMATS[1::2]] == [project.read(name) for name in FORMATS[1::2]]
    assert "[-one-]{+uno+}" in elsewhere.run("report", "run.json", "--diff", code=1).out
    assert elsewhere.report("report", "s/b", "run.json").statuses == {"b": "pass"}
    assert "matches no case" in elsewhere.refused("report", "run.json", "t")
    assert "Did you mean run.json" in elsewhere.refused("report", "rnu.json")
    assert "same place" in elsewhere.refused("report", "run.json", "--html", "x", "--junit", "./x")


def test_report_merges_all_shards_or_none(project):
    project.suite(list("abcdef"))
    project.replies(dict.fromkeys("abcdef", "x"))
    assert "no last run" in project.refused("report")
    for shard in (1, 2):
        project.run("check", "--shard", f"{shard}/2", "--json", f"{shard}.json", code=None)
    assert "shard 2/2 is missing" in project.refused("report", "1.json")
    assert "--json run.json" in project.run("report", "1.json", "2.json", code=1).out
    assert "update --from all.json" in project.run("report", "1.json", "2.json", "--json", "all.json", code=1).out
    assert "6 approved" in project.run("update", "--from", "all.json").out


@pytest.mark.parametrize(
    "edit",
    [
        {"flags": {"selectors": ["--force", HOSTILE.replace("\ud83d", "")]}, "started": "\x1b\n::error::"},
        {
            "pass_rate": {
                "answered": 0,
                "passed_before": 0,
                "passed_now": 0,
                "newly_failing": [],
                "newly_passing": [],
                "p_value": 1,
            }
        },
        {"cases": [{"similarity": 1e308}]},
        {"cases": [{"shown": 7}]},
    ],
)
def test_an_edited_report_is_rendered_inert_or_refused(project, edit):
    report = changed(project, {"a": "one"}, {"a": "uno"})
    cases = [report.case() | each for each in edit.get("cases", [{}])]
    project.write("run.json", json.dumps({**report, **edit, "cases": cases}))
    done = project.run("report", "run.json", *FORMATS, code=1 if "flags" in edit else 2)
    assert_inert_in_a_log(done.text)
    assert "update --from run.json -- --force" in done.out or "not a whole snapgold report" in done.err


def test_what_a_provider_prints_stays_out_of_a_report_on_standard_output(project):
    project.write("bot.py", "def answer(request):\n    print('thinking')\n    return 'hi'\n")
    project.suite(provider="python:bot:answer")
    report = project.check(code=1)
    assert (report.case()["output"], "thinking" in report.text) == ("hi", True)


def test_saved_runs_reach_the_step_summary(project):
    changed(project, {"a": "one"}, {"a": "uno"})
    project.run("report", "--json", "run.json", code=1)
    done = project.run("report", "run.json", code=1, env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "step.md"})
    assert "::error file=fixtures/s.yaml" in done.out
    assert "{+uno+}" in project.read("step.md")
