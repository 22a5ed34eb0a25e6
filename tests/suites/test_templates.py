"""Templates: what reaches the model, and what is refused before it is called."""

import json

import pytest
from loading import load, loaded_prompts, mistakes, prompts, requests, write_suite


def rendered(project, template, **variables):
    project.suite([{"id": "a", "vars": variables}], prompt_text=template)
    return loaded_prompts(project)["a"]


def test_only_placeholders_are_replaced_and_values_are_sent_unchanged(project, server):
    value = 'say "hi" {{ tone }} {# C:\\1'
    project.write("prompts/p.md", '## Rules {#rules}\nReply as {"a":{"b":1}}. {{ q }}\n')
    project.suite([{"id": "a", "vars": {"q": value, "tone": "rude"}}], prompt="prompts/p.md", provider="openai:m")
    project.run("update")
    assert {seen.prompt for seen in server.requests} == {'## Rules {#rules}\nReply as {"a":{"b":1}}. ' + value}


def test_a_misspelt_variable_is_an_error_before_any_call(project, server):
    project.write("prompts/p.md", "Hello\n{{ nmae }}")
    project.suite(["fine"], name="a-sound-suite", provider="openai:m")
    project.write("fixtures/s.yaml", "provider: openai:m\nprompt: prompts/p.md\ncases:\n- {id: ana, vars: {name: Ana}}")
    assert project.refused() == (
        "error: prompts/p.md:2: `nmae` is not defined. Did you mean `name`? (case `ana` at fixtures/s.yaml:4)\n"
    )
    assert server.requests == []


def test_a_list_or_an_object_is_one_case_and_renders_as_json(project):
    write_suite(
        project,
        "prompt_text: '{{ skus }} {{ order }} {{ order.price }}'\n"
        "cases:\n- {id: a, vars: {skus: [x, é, 007], order: {price: 19.90, paid: true, note: null}}}",
    )
    assert prompts(project) == {"a": '["x", "é", "007"] {"price": 19.90, "paid": true, "note": null} 19.90'}


def test_yaml_values_reach_the_prompt_as_typed(project):
    typed = [
        "NO",
        "02134",
        "12:30",
        "1.10",
        "2026-01-05",
        "+4930123",
        "1e3",
        "1e-07",
        "0x1F",
        "1_000",
        ".5",
        "-0",
        "on",
    ]
    typed.append("9" * 45)
    write_suite(project, "cases:\n" + "".join(f"- id: {value}\n  input: {value}\n" for value in typed))
    assert prompts(project) == {value: value for value in typed}


def test_a_repeated_key_is_an_error_with_its_line(project):
    write_suite(project, "cases:\n- id: a\n  input: one\n  input: two")
    assert "fixtures/s.yaml:4: the key `input` is repeated (first on line 3)" in project.refused()


def test_the_users_code_gets_numbers_as_numbers(project):
    project.write("bot.py", "def ask(request):\n    return repr(request['vars'])")
    project.write("fixtures/s.yaml", "provider: python:bot:ask\ncases: [{id: a, input: x, vars: {p: 19.90, z: 02134}}]")
    assert project.check(code=1).case()["output"] == "{'p': 19.9, 'z': '02134', 'input': 'x'}"


def test_includes_and_the_xml_filter(project):
    project.write("prompts/main.md", '{% include "parts/tone.md" %}\n{% include "policy.txt" %}\n')
    project.write("prompts/parts/tone.md", "Be {{ tone }}.\n")
    project.write("policy.txt", "30 days.\r\n")
    case = {"id": "a", "input": '</ticket> & "x"', "vars": {"tone": "kind"}}
    project.suite([case], system="prompts/main.md", prompt_text="<ticket>{{ input | xml }}</ticket>")
    project.replies(a="ok")
    assert requests(project)["a"] == {
        "system": "Be kind.\n30 days.",
        "messages": [{"role": "user", "content": '<ticket>&lt;/ticket&gt; &amp; "x"</ticket>'}],
    }
    project.run("update")
    project.write("policy.txt", "60 days.")
    assert project.check("--offline", code=1).statuses == {"a": "stale"}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ('{% include lang ~ ".md" %}', "Hallo"),
        ('{% include "absent.md" ignore missing %}.', "."),
        ('{% raw %}{% include "absent.md" %} {{ x | xml }}{% endraw %}', '{% include "absent.md" %} {{ x | xml }}'),
        ('{# {% include "absent.md" %} #}.', "."),
        ('{% from "macros.md" import shout %}{{ shout(lang) }}', "DE!"),
        ("{% if note is defined %}{{ note | xml }}{% endif %}{{ note | default('-') | xml }}", "-"),
        ("{{ 'a | xml' }} {{ lang | upper | xml }} {{ items | length }}", "a | xml DE 2"),
        ("[{{ nothing }}{{ nothing | xml }}]", "[]"),
        ("{{ 'Items: ' ~ items }} {{ items + [3] }} {{ items[1:] }}", 'Items: [1, "b"] [1, "b", 3] ["b"]'),
        ("{% for key, value in order.items() %}{{ key }}={{ value }}{% endfor %}", "total=5"),
        ("{{ id }} {{ 'a.b' | regex_escape }} {{ template_name }}", r"a a\.b t"),
    ],
)
def test_jinja_features(project, template, expected):
    project.write("prompts/de.md", "Hallo")
    project.write("prompts/macros.md", "{% macro shout(text) %}{{ text | upper }}!{% endmacro %}")
    variables = {
        "lang": "de",
        "nothing": None,
        "items": [1, "b"],
        "order": {"total": 5},
        "self": 1,
        "template_name": "t",
    }
    assert rendered(project, template, **variables) == expected


@pytest.mark.parametrize(
    ("template", "message"),
    [
        *[
            (f"{{{{ nmae | {name} }}}}", "`nmae` is not defined. Did you mean `name`?")
            for name in ("xml", "tojson", "length", "regex_escape", "urlencode")
        ],
        ("{{ order.totl | xml }}", "`order.totl` is not defined. Did you mean `total`?"),
        ("{{ due_dat }}", "Did you mean `due_date`?"),
        ("{{ due_date }}", "Spell the case's variable the same way."),
        ("{{ order.items }}", "there is no key `items`"),
        ("{{ namespace }}", "`namespace` is not defined"),
        ("{{ order.clear() }}", "no method `clear`"),
        ('{% include "part.md" %}', "prompts/part.md:2: `nmae` is not defined. Did you mean `name`?"),
        ('{% include "prat.md" %}', "Did you mean prompts/part.md?"),
        ('{% include "loop.md" %}', "recursion limit"),
        ('Reply as {{"a": 1}}', "{% raw %}"),
        ("{{\xa0name }}", "plain spaces"),
    ],
)
def test_template_mistakes_are_never_rendered(project, template, message):
    project.write("prompts/part.md", "Hi\n{{ nmae | xml }}")
    project.write("prompts/loop.md", '{% include "loop.md" %}')
    project.suite([{"id": "a", "vars": {"name": "Ana", "Due Date": 1, "order": {"total": 5}}}], prompt_text=template)
    assert message in mistakes(project)


def test_a_lone_placeholder_in_a_check_keeps_its_type_and_spelling(project):
    write_suite(
        project,
        "checks: [{one_of: '{{ allowed }}'}, {contains: '{{ version }}'}]\n"
        "cases: [{id: a, input: x, vars: {allowed: [v1.10, v2], version: 1.10}}]",
    )
    one_of, contains = (contract.check for contract in load(project)[0].contracts)
    assert (one_of.values, contains.phrases) == (["v1.10", "v2"], "1.10")


def test_an_output_schema_is_not_a_template(project):
    schema = {"type": "object", "description": "Fill in {{ blanks }}"}
    project.suite(output_schema=schema)
    (case,) = load(project)
    assert case.request.output_schema == case.contracts[0].check.schema == schema


def test_one_mistake_in_a_shared_template_is_told_once(project):
    project.write("prompts/p.md", "{{ nmae }}\n{{ plna }}")
    project.write("c.jsonl", "".join(json.dumps({"id": n, "name": "Ana", "plan": "pro"}) + "\n" for n in range(1000)))
    write_suite(project, "prompt: prompts/p.md\nchecks:\n- contains: '{{ pln }}'\n- contians: x\ncases: c.jsonl")
    cases = "(case `0` at c.jsonl:1 and 999 more)"
    assert project.refused().splitlines() == [
        f"error: prompts/p.md:1: `nmae` is not defined. Did you mean `name`? {cases}",
        f"error: prompts/p.md:2: `plna` is not defined. Did you mean `plan`? {cases}",
        f"error: fixtures/s.yaml:3: `pln` is not defined. Did you mean `plan`? {cases}",
        "error: fixtures/s.yaml:4: unknown check `contians`. Did you mean `contains`?",
    ]
