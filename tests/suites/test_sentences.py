"""A template is split into sentences that can be deleted one by one."""

import minijinja
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.suites.templates.sentences import split, without


def sentences(source):
    return [piece.text for piece in split(source) if piece.kind == "sentence"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Be brief. Never guess! Why? Just so.", ["Be brief.", "Never guess!", "Why?", "Just so."]),
        ("be brief. never guess.", ["be brief.", "never guess."]),
        ('Say "no." Then stop.', ['Say "no."', "Then stop."]),
        (
            "Use a unit, e.g. kg. Ask Dr. Lee about v1.2 first.",
            ["Use a unit, e.g. kg.", "Ask Dr. Lee about v1.2 first."],
        ),
        ("Rules:\n1. Be brief\n2. Be kind\n- no jokes", ["Rules:", "1. Be brief", "2. Be kind", "- no jokes"]),
        ("short rule\nanother rule", ["short rule", "another rule"]),
        ("Answer each question of the customer in their own\nlanguage.", None),
        ("请简短回答。不要猜测。", ["请简短回答。", "不要猜测。"]),
        ('Greet {{ name | default("Sir. Madam") }} first.', None),
        ("Be brief{% if vip %} and polite{% endif %}.", None),
        ("{% if vip %}\nBow. Smile.\n{% else %}\nNod.\n{% endif %}", ["Bow.", "Smile.", "Nod."]),
        ("{% if vip %}Bow. Smile.{% endif %}", ["Bow.", "Smile."]),
        ("Write {% raw %}{{ a }}. {{ b }}{% endraw %} as it is.", None),
        ("Run `make. test` first.", None),
        ('Reply as {"note": "One. Two."} only.', None),
        ("Like so:\n```py\na = 1. \n\nb = 2\n```\nNo more.", ["Like so:", "```py\na = 1. \n\nb = 2\n```", "No more."]),
        ('Like so:\n{\n  "a": "One. Two."\n}\nNo more.', ["Like so:", '{\n  "a": "One. Two."\n}', "No more."]),
        (
            '## Rules\n<rules>\n{% include "a.md" %}\n{# Why. Not. #}\n</rules>\n---\nTicket: {{ input }}\n{{ more }}',
            [],
        ),
    ],
)
def test_where_sentences_end(source, expected):
    assert sentences(source) == ([source] if expected is None else expected)


def test_each_knows_its_line():
    assert [piece.lines_above for piece in split("One. Two.\n\n```\nx\n```\nThree.")] == [0, 0, 2, 5]


@pytest.mark.parametrize(
    ("deleted", "left"),
    [({0}, "Two.\n\nThree. Four."), ({1}, "One.\n\nThree. Four."), ({2}, "One. Two.\n\nFour."), ({0, 1, 2, 3}, "")],
)
def test_a_deletion_leaves_the_paragraphs_as_they_were(deleted, left):
    assert without(split("One. Two.\n\nThree. Four."), deleted) == left


WORDS = st.sampled_from(["Be brief.", "and", " ", "\n", "\n\n", "{{ a }}", "{# No. #}", "\n```\n", "`", "- ", "。"])
TEMPLATES = st.recursive(
    st.lists(WORDS, max_size=6).map("".join),
    lambda inner: st.one_of(
        st.tuples(inner, inner, inner).map(lambda p: "{}{{% if a %}}{}{{% else %}}{}{{% endif %}}".format(*p)),
        st.tuples(inner, inner).map(lambda p: "{{% for x in a %}}{}{{% endfor %}}{}".format(*p)),
        st.tuples(inner, inner).map("".join),
    ),
    max_leaves=6,
)


@given(TEMPLATES, st.randoms(use_true_random=False))
def test_the_pieces_make_the_template_and_no_deletion_breaks_it(source, random):
    pieces = split(source)
    assert without(pieces, set()) == source
    deleted = {at for at, piece in enumerate(pieces) if piece.kind == "sentence" and random.random() < 0.5}
    minijinja.render_str(without(pieces, deleted), a="ab")
