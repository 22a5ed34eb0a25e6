"""Text, numbers, code and tables, taken apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.reading.code import Code, split_code
from snapgold.reading.negations import negated_by, negations
from snapgold.reading.numbers import quantities
from snapgold.reading.passage import Passage
from snapgold.reading.tables import Cell, cells

ANY_TEXT = st.text(st.sampled_from([*"aB 1.2,-*#)\n\t'’$<=é東ま¨ﬁ🎉", "ー", "カ"])) | st.text()


@given(ANY_TEXT)
def test_every_term_can_be_found_again_in_the_text(text):
    passage = Passage(text)
    assert len(passage.terms) == len(passage.folded) == len(passage.spans)
    for term, (start, end) in list(zip(passage.terms, passage.spans, strict=True))[1:-1]:
        assert text[start:end] == term or term == "-"
    for each in quantities(passage):
        assert passage.quote(*each.whole) in text


@given(ANY_TEXT, st.sampled_from(["sql", "python", "julia", "no such language"]))
def test_any_text_can_be_read_as_code(text, language):
    code = Code(text, language)
    assert code.spans == sorted(code.spans)
    assert all(code.folded)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is $1,250.50, or 12%.", [("1250.5", "$"), ("12", "%")]),
        ("two hundred and five people", [("205", "people")]),
        ("1.2 million users on Python 3.10", [("1200000", "users"), ("3.10", "")]),
        ("nineteen eighty four", [("1984", "")]),
        ("Call nine one one.", [("911", "")]),
        ("No one came.", []),
        ("Steps:\n1. Take 5mg\n2. Wait 3-5 days", [("5", "mg"), ("3", ""), ("5", "days")]),
        ("返品は３０日以内です", [("30", "日")]),
    ],
)
def test_numbers_have_one_spelling_and_a_unit(text, expected):
    assert [(each.number, each.unit) for each in quantities(Passage(text))] == expected


@pytest.mark.parametrize(
    ("text", "negated"),
    [("You can’t return it.", "return it"), ("商品は返品できません。", "返品でき"), ("Das geht nicht.", "Das geht")],
)
def test_a_negation_bears_on_the_terms_beside_it(text, negated):
    passage = Passage(text)
    assert [passage.quote(*negated_by(passage, each)) for each in negations(passage)] == [negated]


def test_a_script_without_spaces_is_read_in_pairs_and_quoted_as_it_is():
    passage = Passage("首都は東京です。")
    assert "東京" in passage.words
    assert "京都" not in passage.words
    assert [passage.quote(*run) for run in passage.runs({"東京"})] == ["東京"]


def test_sql_reads_the_same_under_other_aliases_layout_and_case():
    (one,), (other,), (flipped,) = (
        split_code(text)[1]
        for text in (
            "SELECT o.id, SUM(o.total) AS t FROM orders o INNER JOIN users u ON u.id = o.uid WHERE o.total > 100;",
            "```sql\nselect x.id, sum(total)\nfrom orders as x -- all\njoin users on id=x.uid\nwhere total>100\n```",
            "SELECT id, SUM(total) FROM orders JOIN users ON id = uid WHERE total >= 100",
        )
    )
    assert one.folded == other.folded
    assert one.vocabulary ^ flipped.vocabulary == {">", ">="}


def test_code_is_taken_out_of_the_prose_and_loses_its_comments():
    prose, (code,) = split_code("Try this:\n```python\nif a != 'x y':  # a > b\n    pass\n```\nDone.")
    assert prose == "Try this:\n\nDone."
    assert code.folded[1:-1] == ["if", "a", "!=", "'x y'", ":", "pass"]
    assert split_code("Select a plan from the list.")[1] == []


def test_a_table_is_read_by_row_and_column():
    table = "Prices:\n\n| Plan | Month | Year |\n|---|--:|---|\n| **Pro** | $1,200 | |\n\nA | B"
    assert list(cells(table)) == [Cell("Pro", 1, "Month", "$1,200"), Cell("Pro", 2, "Year", "")]
