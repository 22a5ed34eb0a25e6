"""The words that a reason cites are marked in every sample, however it spells them."""

import pytest
from changed import changed, refunds
from hypothesis import given
from hypothesis import strategies as st

from snapgold.reports.diff.cited import citation_pattern, with_citations
from snapgold.reports.diff.words import marked


def shown(cited, text):
    return marked(with_citations(text, citation_pattern([cited])))


@pytest.mark.parametrize(
    ("cited", "expected"),
    [
        ("1250", "$>>1,250<<, >>1250.00<< or 11,250 or 1,250,000"),
        ("$1,250", ">>$1250<< and >>$1,250.00<<."),
        ("34", "the >>34th<<, not the 134th"),
        ("5", ">>5kg<< or >>5<< kg, not 15, 5.5 or a5"),
        ("10.5", ">>10.50<<, not 10.55"),
        ("10.50", ">>10.5<< euros"),
        ("Zoë", '{"name": ">>Zo\\u00eb<<", "and": "hello\\n>>zoë<<"}'),
        ('"say \\"no\\"\\nnow"', '{"a": >>"say \\"no\\"\\nnow"<<}'),
        ("can't", "we >>can’t<<, we >>can\\u2019t<<"),
    ],
)
def test_other_spellings(cited, expected):
    assert shown(cited, expected.replace(">>", "").replace("<<", "")) == expected


@given(st.text(min_size=1, max_size=30).filter(lambda text: text.strip(". ").strip() and '"' not in text))
def test_any_cited_text_is_found_in_itself(text):
    assert any(span.kind == "cited" for span in with_citations(text, citation_pattern([text])))


def test_an_amount_is_marked_in_every_sample(project):
    before, after = (
        [text.replace("days", "dollars") for text in refunds("a", amount)] for amount in ("1,250", "2,500.50")
    )
    changed(project, {"a": before}, {"a": after})
    samples = project.run("diff", "--full").out.partition("Stored samples")[2]
    lines = [line for line in samples.splitlines() if "refund" in line]
    assert len(lines) >= 10
    assert [line for line in lines if ">>1,250" not in line and ">>2,500.50" not in line] == []


def test_what_a_check_found_or_missed_is_marked(project):
    checks = [{"not_contains": "guarantee"}, {"contains": "refund"}]
    changed(
        project, {"a": refunds("a", 5)}, {"a": [f"We guarantee it in {days} days." for days in "555"]}, checks=checks
    )
    out = project.run("diff", "--full").out
    assert ("| We >>guarantee<< it" in out, out.count(">>refund<<") >= 5) == (True, True)
