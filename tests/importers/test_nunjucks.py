"""The expected texts are what Nunjucks 3.2 itself renders."""

import pytest

from snapgold.importers.draft import Unsupported
from snapgold.importers.promptfoo.nunjucks import render

VARIABLES = {"cell": "9", "none": None, "empty": [], "words": ["a", "b"], "user": {"class": "A"}}
RENDERED = [
    ("{{ cell > 17 }} {{ cell > '17' }} {{ cell == 9 }}", "false true true"),
    ("{{ cell + 1 }} {{ cell - 1 }} {{ 1 + 2 ~ 3 }}", "91 8 33"),
    ("{{ 10 / 2 }} {{ -7 % 2 }} {{ 2.5 | round }}", "5 -1 3"),
    ("{{ 'y' if empty }}{{ 'n' if missing }}{{ empty.length }}", "y0"),
    ("{{ words }} {{ user }} {{ user.class }}{{ user.no.more }}{{ words[-1] }}", "a,b [object Object] A"),
    ("{{ missing | default('x') }}{{ null | default('y') }}{{ '' | default('z', true) }}", "xz"),
    ("{{ missing or cell and 'both' }} {{ not (cell == 1) }} {{ not 'a' in words }}", "both true false"),
    ("{% if missing %}a{% elif cell is defined %}b{% else %}c{% endif %}", "b"),
    ("x \n{%- for w in words -%} {{ loop.index }}{{ w | upper }}{% endfor %}", "x1A2B"),
    ("{% for w in user %}a{% else %}b{% endfor %}", "b"),
    ("{% set n = words | join('}}') %}{{ n }}{# gone #}{% raw %}{{ n }}{% endraw %}", "a}}b{{ n }}"),
]


@pytest.mark.parametrize(("source", "text"), RENDERED)
def test_a_template_renders_as_in_nunjucks(source, text):
    assert render(source, VARIABLES) == text


@pytest.mark.parametrize(
    "source",
    [
        "{{ not cell == 1 }}",
        "{{ cell.toUpperCase() }}",
        "{{ cell | truncate(3) }}",
        "{% macro m() %}{% endmacro %}",
        "{% for w in words %}{% set n = w %}{% endfor %}",
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
    ],
)
def test_what_is_not_known_is_refused(source):
    with pytest.raises(Unsupported):
        render(source, VARIABLES)
