"""Importing the smaller formats, and what holds for every import."""

import json
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from places import DOCS

from snapgold.errors import Place
from snapgold.importers.draft import literal, numbered_apart
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.templates.rendering import Renderer
from snapgold.suites.yaml_writer import to_yaml

REPLAY = ("--provider", "replay:replies.jsonl")
BRACES = "{{ a }} {% b %} {# c #}"


def tree(project):
    return {path: path.is_file() and path.read_bytes() for path in project.root.rglob("*")}


def test_promptdrift(project, server):
    cases = [
        {"name": "Text", "prompt": BRACES, "system": BRACES, "check": BRACES},
        {"name": "anchored", "prompt": "x\nok", "check": [{"type": "regex", "value": "^ok"}]},
        {"name": "fenced", "prompt": "```\n{}\n```", "check": {"type": "json-schema", "value": {"type": "object"}}},
        {
            "name": "both",
            "prompt": "a",
            "check": [{"type": "equals", "value": "a"}, {"type": "not-contains", "value": "b"}],
        },
    ]
    config = {"provider": "openai", "model": "m", "threshold": 0.1, "cases": cases}
    project.write("promptdrift.json", "\ufeff" + json.dumps(config, indent=2).replace("\n", "\r\n"))
    assert "--max-drop 0.1" in project.run("import", "promptdrift.json").out
    server.answer = lambda seen: seen.prompt
    assert project.check(code=1).statuses == {"Text": "pass", "anchored": "fail", "fenced": "fail", "both": "pass"}
    assert [BRACES, BRACES] in [[turn["content"] for turn in seen.body["messages"]] for seen in server.requests]


def test_agentprobe_outputs_become_goldens(project, server):
    project.write("scenarios/a.yaml", "name: a\ninput: Say {{ hi }}\nexpected_contains: [HELLO]\nmax_tokens: 50\n")
    project.write("scenarios/b.yml", "name: b\ninput: Count\n")
    outputs = {
        name: {"raw_output": text, "metrics": {}} for name, text in (("a", "hello you"), ("b", "1"), ("old", "x"))
    }
    project.write("baseline.json", json.dumps({"model": "gpt-x", "scenarios": outputs}))
    assert "`old` is left out" in project.run("import", "scenarios", code=1).out
    server.always("hello you")
    assert project.check(code=1).statuses == {"a": "pass", "b": "drift"}
    sent = {(seen.body["model"], seen.prompt, seen.body["max_tokens"]) for seen in server.requests}
    assert sent == {("gpt-x", "Say {{ hi }}", 50), ("gpt-x", "Count", 1024)}


def test_plain_golden_files_in_place(project, server):
    (project.root / "snapgold.toml").unlink()
    project.write("prompts/sum_v2.md", "Old {{ text }}")
    project.write("prompts/sum_v10.md", "Sum {{ text }} as {{ json }}\r\n")
    project.write("prompts/sum_up_v1.md", "Be brief.\n")
    project.write("fixtures/sum_a_b.json", '{"text": 1.10, "tags": "t"}')
    project.write("fixtures/sum_up_c.json", '{"k": 1}\n')
    project.write("goldens/sum_a_b.txt", "\ufeffSum 1.10 as {{ json }}\r\n")
    project.write("goldens/sum_up_c.json", '{"k": 2}')
    project.write("goldens/stray.txt", "x")
    before = tree(project)
    assert "goldens/stray.txt" in project.run("import", ".", "--provider", "openai:m", code=1).out
    assert before.items() <= tree(project).items()
    server.answer = lambda seen: seen.prompt
    report = project.check(code=1)
    assert (report.statuses, report.case("c")["reasons"]) == ({"a_b": "pass", "c": "drift"}, ["$.k: 2 -> 1"])
    assert "system: prompts/sum_up_v1.md" in project.read("fixtures/sum_up.yaml")


@pytest.mark.parametrize("prompt", ['Hi {who} {"a": {b}}', 'Hi {{ who | title }} {"a": {b}}'])
def test_placeholders_of_a_plain_prompt(project, prompt):
    project.write("old/prompts/w_v1.md", prompt)
    project.write("old/fixtures/w_a.json", '{"who": "Ana"}')
    project.write("old/goldens/w_a.md", 'Hi Ana {"a": {b}}')
    project.run("import", "old", "--provider", "echo")
    assert project.check().case()["output"] == 'Hi Ana {"a": {b}}'


def test_a_json_case_list(project):
    rules = {"mustInclude": ["Ana"], "mustMatch": ["^dear"], "mustNotMatch": ["sorry$"], "maxWords": 3}
    replies = {
        "ok": "Hi\nDear Ana",
        "case": "Dear ana",
        "line": "Oh dear Ana",
        "not": "SORRY\nDear Ana",
        "long": "Dear Ana - hi",
    }
    project.write("list.json", json.dumps([{"id": name, "who": "Ana", "checks": rules} for name in replies]))
    project.write("p.md", "Greet {{ who }}")
    project.replies(replies)
    assert "--prompt" in project.refused("import", "list.json")
    assert "--provider" in project.refused("import", "list.json", "--prompt", "p.md")
    project.run("import", "list.json", "--prompt", "p.md", *REPLAY)
    assert project.read("fixtures/list.yaml").count("contains") == 1
    assert project.check(code=1).statuses == dict.fromkeys(replies, "fail") | {"ok": "pass"}


def test_a_yaml_case_list(project):
    rules = "{Level_in: [low, high], escalate_equals: no, min_questions: 1, max_questions: 1, tone: warm}"
    good = "LEVEL: High\nEscalate: No. Why?"
    replies = {"ok": good, "word": good.replace("High", "highest"), "two": good + "?", "none": good[:-1]}
    project.write("list.yaml", "".join(f"- {{id: {name}, input: x, assert: {rules}}}\n" for name in replies))
    project.write("p.md", "Triage it.")
    project.replies(replies)
    assert "`tone` is left out" in project.run("import", "list.yaml", "--prompt", "p.md", *REPLAY, code=1).out
    assert project.check(code=1).statuses == dict.fromkeys(replies, "fail") | {"ok": "pass"}


def test_a_terminal_is_asked_for_what_is_missing(project):
    pty = pytest.importorskip("pty")
    project.write("list.json", '[{"id": "a", "input": "x", "checks": {"maxWords": 1}}]')
    project.write("p.md", "{{ input }}")
    ours, theirs = pty.openpty()
    with open(ours, "wb", buffering=0) as keyboard, open(theirs, "rb") as terminal:
        keyboard.write(b"p.md\necho\n")
        project.run("import", "list.json", stdin=terminal)
    assert project.check().statuses == {"a": "pass"}


def test_a_refused_import_changes_nothing(project):
    project.write("list.json", '[{"id": "a", "input": "x", "checks": {"maxWords": 1}}]')
    project.write("p.md", "{{ input }}")
    project.write("typo.md", "{{ inptu }}")
    project.write("other.json", '{"a": 1}')
    project.write("empty.json", "")
    before = tree(project)
    assert "`inptu`" in project.refused("import", "list.json", "--prompt", "typo.md", *REPLAY)
    assert "is empty" in project.refused("import", "empty.json")
    assert "no format" in project.refused("import", "other.json")
    assert tree(project) == before
    project.write("fixtures/List.yml", "mine")
    before = tree(project)
    assert "--name" in project.refused("import", "list.json", "--prompt", "p.md", *REPLAY)
    assert tree(project) == before
    project.run("import", "list.json", "--prompt", "p.md", "--name", "new", *REPLAY)


def test_the_example_of_the_page(project):
    page = (DOCS / "import.md").read_text(encoding="utf-8")
    source, command, suite = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[-3:]
    project.write("cases.yaml", source)
    project.write("triage.md", "Triage it.")
    project.run(*shlex.split(command)[1:])
    assert project.read("fixtures/cases.yaml") == suite


PIECES = [
    "{",
    "}",
    "%",
    "#",
    " ",
    "\n",
    "\r",
    "\t",
    "-",
    ":",
    "'",
    "\\",
    "1",
    "e",
    ".",
    "no",
    "endraw",
    "\u2028",
    "é",
    "?",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "{{", "- id: ", "cases:", "<<", "null"]), max_size=8).map("".join)


@given(TEXTS)
def test_literal_text_renders_as_itself(text):
    renderer = Renderer(Path.cwd(), ".")
    assert renderer.render(renderer.from_text(literal(text), Place("t")), {}) == text


@given(
    st.lists(
        st.fixed_dictionaries(
            {"id": TEXTS, "vars": st.dictionaries(TEXTS, TEXTS | st.lists(TEXTS, max_size=2), max_size=2)}
        ),
        max_size=2,
    ),
    TEXTS,
)
def test_written_yaml_reads_back_unchanged(cases, text):
    for document in ({"prompt_text": text, "cases": cases}, cases):
        assert read_yaml(to_yaml(document), "t") == document


@given(st.lists(st.sampled_from(["a", "a-2", "b"])))
def test_repeated_ids_are_kept_apart(names):
    assert len(set(numbered_apart(names))) == len(names)
