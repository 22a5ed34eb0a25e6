"""`diff`, and the rows that every format draws."""

import json

import pytest
from changed import changed
from hypothesis import given
from hypothesis import strategies as st
from terminal import Terminal
from wcwidth import width

from snapgold.reports.diff.folding import Room, fold
from snapgold.reports.diff.lines import text_rows
from snapgold.reports.diff.words import marked, word_diff
from snapgold.reports.terminal.rows import View, row_lines
from snapgold.reports.wording import score
from snapgold.run import CaseResult

texts = st.lists(st.sampled_from(["a", "bb", "word", " ", " ", "\n", "\n", ".", "4.5", "退", "é", "👍"])).map("".join)


def side(spans, other):
    return "".join(text for kind, text in spans if kind != other)


@given(texts | st.text(), texts | st.text())
def test_a_diff_holds_both_texts_whole(old, new):
    spans, rows = word_diff(old, new), list(text_rows(old, new))
    assert (side(spans, "added"), side(spans, "removed")) == (old, new)
    for text, other in ((old, "added"), (new, "removed")):
        assert "\n".join(side(row.spans, other) for row in rows if row.kind != other) == text


def test_texts_longer_than_a_window_are_whole_too():
    old = [f"line {number}" for number in range(9000)]
    new = ["first", *old[:5000], *old[5001:], "last"]
    edits = [marked(row.spans) for row in text_rows("\n".join(old), "\n".join(new)) if row.kind != "same"]
    assert edits == ["{+first+}", "[-line 5000-]", "{+last+}"]


@given(texts, texts)
def test_folding_hides_only_what_it_counts(old, new):
    rows = list(text_rows(old, new))
    folded = fold(rows, Room(rows=1000, characters=100_000, context=1000, removed=4))
    assert [each for row in folded for each in (row.hidden or [row])] == rows


@given(texts, texts, st.integers(40, 90), st.booleans(), st.booleans())
def test_no_line_is_wider_than_the_terminal(old, new, columns, colour, side_by_side):
    lines = row_lines(list(text_rows(old * 5, new * 5)), View(columns, colour, True, side_by_side), ("old", "new"))
    assert max(map(width, lines), default=0) <= columns


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("in five working days", "in nine long days", "in [-five working-]{+nine long+} days"),
        ("Balance: 40.5", "Balance: 40.7", "Balance: [-40.5-]{+40.7+}"),
        ("您的退款将在五天内到账", "您的退款将在三天内到账", "您的退款将在[-五-]{+三+}天内到账"),
        ("यह किताब है", "यह कितना है", "यह [-किताब-]{+कितना+} है"),
        ("ok 👍🏽", "ok 👍🏿", "ok [-👍🏽-]{+👍🏿+}"),
    ],
)
def test_the_unit_of_a_diff(old, new, shown):
    assert marked(word_diff(old, new)) == shown


def test_json_and_tool_calls_are_shown_by_path(project):
    filler = {f"k{number}": number for number in range(20)}
    old, new = {"priority": "high", "ok": True, "gone": 1, **filler}, {**filler, "ok": 1, "priority": "low", "n": None}

    def call(city):
        return {"output": "", "tool_calls": [{"name": "weather", "arguments": {"city": city}}]}

    changed(
        project,
        {"a": json.dumps(old), "b": call("Oslo")},
        {"a": f"```json\n{json.dumps(new, indent=1)}\n```", "b": call("Rome")},
    )
    lines = {" ".join(line.split()) for line in project.run("diff").out.splitlines()}
    assert {
        "+ | ```json",
        '~ | $.priority "[-high-]{+low+}"',
        "~ | $.ok [-true-]{+1+}",
        "- | $.gone 1",
        "+ | $.n null",
        "| ... 16 unchanged values",
        '~ | $.tool_calls[0].arguments.city "[-Oslo-]{+Rome+}"',
    } <= lines


def test_unchanged_lines_are_folded_unless_all_is_asked_for(project):
    lines = [f"line {number}" for number in range(50)]
    changed(project, {"a": "\n".join(lines)}, {"a": "\n".join(lines).replace("line 25", "row 25")}, compare="exact")
    folded = project.run("diff").out
    assert "23 unchanged lines" in folded
    assert "line 10" not in folded
    assert "line 10" in project.run("diff", "--full").out
    columns = project.run("diff", "-y", env={"COLUMNS": "60"}).out
    assert f"{'  - | [-line-] 25':<30}  + | {{+row+}} 25" in columns


def test_a_prompt_change_is_shown_once_above_its_effect(project):
    project.write("prompts/p.md", "Be brief.\n")
    changed(project, {"a": "one", "b": "two"}, {"a": "one", "b": "two"}, code=0, system="prompts/p.md")
    project.write("prompts/p.md", "Be wordy.\n")
    project.replies(a="uno", b="dos")
    project.check(code=1)
    out = project.run("diff").out
    assert out.count("Be [-brief-]{+wordy+}.") == 1
    assert out.index("wordy") < out.index("Its effect on 2 cases") < out.index("[-one-]{+uno+}")


def test_the_same_change_in_many_cases_is_shown_once(project):
    before = {f"c{number}": json.dumps({"id": number, "priority": f"p{number}"}) for number in range(40)}
    after = {f"c{number}": json.dumps({"id": number}) for number in range(40)}
    report = changed(project, before | {"rare": "a b c d e f g"}, after | {"rare": "a b c d e f h"})
    assert report.text.count("$.priority is missing") == 1
    assert "40 cases: $.priority is missing" in report.text
    assert "s/rare" in report.text
    assert "(was p7)" in project.run("report", "-v", code=1).out
    out = project.run("diff").out
    assert out.count("- | $.priority") == 1
    assert "the same change in 39 more cases" in out
    assert "[-g-]{+h+}" in out


def test_a_shared_new_line_and_a_change_of_length_are_found(project):
    before = {name: f"{name} is what we found after a long and careful look at it, and then another" for name in "abcd"}
    text = changed(project, before, dict.fromkeys(before, "No.")).text
    assert '4 cases: now has the line "No."' in text
    assert "4 cases: the output is much shorter: typically 16 -> 1 word" in text


def test_an_outage_is_not_shown_as_removed_text(project):
    changed(project, {"a": "precious"}, {}, code=3)
    out = project.run("diff").out
    assert out.startswith("error    s/a")
    assert "precious" not in out


def test_a_terminal_gets_colour_for_marks_and_a_pager_when_it_is_long(project):
    long = "\n".join(f"line {number}" for number in range(40))
    changed(project, {"a": "in five days", "b": "x"}, {"a": "in nine days", "b": long})
    pager = {"PAGER": "sed s/^/paged/"}
    with Terminal(project, "diff", "s/a", env=pager) as short:
        assert short.ends() == 0
        assert "~ │ in fivenine days" in short.text
        row = short.screen.buffer[short.text.split("\n").index("  ~ │ in fivenine days")]
        assert (row[9].strikethrough, row[13].strikethrough, row[9].bg == row[13].bg) == (True, False, False)
    with Terminal(project, "diff", env=pager | {"NO_COLOR": "1"}) as paged:
        assert paged.ends() == 0
        assert "paged  ~ │ in [-five-]{+nine+} days" in paged.raw.decode()
    with Terminal(project, "diff", "--no-pager", env=pager) as unpaged:
        assert unpaged.ends() == 0
        assert b"paged" not in unpaged.raw


@pytest.mark.parametrize(("similarity", "shown"), [(1 / 6, "0.17"), (0.798, "0.79"), (0.8, "0.80"), (0.999, "0.99")])
def test_rounding_never_crosses_the_tolerance(similarity, shown):
    case = CaseResult("s", "a", "drift", similarity, [], "", None, False, [], tolerance=0.8)
    assert score(case) == f"similarity {shown}"


@pytest.mark.parametrize("flags", [(), ("--offline",)])
def test_an_earlier_pass_does_not_hide_a_prompt_that_went_stale_without_a_reply(example, flags):
    example.run("check")
    example.write("prompts/policy.md", example.read("prompts/policy.md").replace("5 days", "10 days"))
    example.run("check", *flags, code=1)
    assert "[-5-]{+10+} days" in example.run("diff").out


def test_an_outage_hides_an_earlier_pass_but_not_an_output_that_waits(project):
    changed(project, {"a": "one", "b": "two"}, {"a": "uno", "b": "two"})
    project.replies(other="three")
    project.check(code=3)
    assert project.report("diff").statuses == {"a": "drift", "b": "error"}


def test_an_output_shown_against_an_earlier_golden_does_not_hide_the_case(project):
    changed(project, {"a": "one"}, {"a": "uno"})
    (project.root / "goldens/s/a.golden").unlink()
    project.check("--offline", code=1)
    assert project.report("diff").statuses == {"a": "new"}


@pytest.mark.parametrize("flag", ["--offline", "--changed"])
def test_the_outputs_of_a_prompt_edit_that_was_taken_back_are_not_shown(project, server, flag):
    project.suite(provider="openai:m")
    project.run("update")
    project.suite(provider="openai:m", system_text="Be brief.")
    project.check(code=1)
    project.suite(provider="openai:m")
    statuses = project.check(flag).statuses
    assert project.report("diff").statuses == statuses
