"""Prompty, Dotprompt and GitHub Models files as `prompt`. Where the maker has a library, that is the measure."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media_files import image
from model_server import Says

from snapgold.suites.prompt_files import picoschema
from snapgold.suites.prompt_files.loading import read_prompt_file
from snapgold.suites.templates.sentences import split

PROMPTY = """\
---
name: Support
description: METADATA
model:
  id: gpt-6-luna
  provider: openai
  connection: {kind: key, apiKey: "${env:UNSET_KEY}"}
  options: {maxOutputTokens: 50, temperature: 0.2}
inputs:
  - {name: shop, kind: string, default: Spokes}
  - {name: question, kind: string, example: METADATA}
---
system:
You help the customers of {{shop}}. Be brief.

user:
Hi

assistant:
Hello!

user:
{{question}}
"""
FIRST_PROMPTY = """\
---
name: Support
model:
  api: chat
  configuration: {type: openai, name: gpt-6-luna, api_key: METADATA}
  parameters: {max_tokens: 50, temperature: 0.2, stream: true}
inputs:
  shop: {type: string, default: Spokes}
sample: {question: METADATA}
template: jinja2
---""" + PROMPTY.rpartition("---")[2]
DOTPROMPT = """\
---
description: METADATA
model: openai/gpt-6-luna
config: {maxOutputTokens: 50, temperature: 0.2}
input:
  schema:
    question: string
    shop?: string
  default: {shop: Spokes}
---
{{role "system"}}You help the customers of {{shop}}. Be brief.
{{~role "user"}}Hi{{role "model"}}Hello!{{role "user"}}{{question}}
"""
GITHUB = """\
name: Support
model: openai/gpt-6-luna
modelParameters: {maxTokens: 50, temperature: 0.2}
messages:
  - role: system
    content: You help the customers of Spokes. Be brief.
  - {role: user, content: Hi}
  - {role: assistant, content: Hello!}
  - {role: user, content: "{{question}}"}
testData:
  - {question: Where is my bell?, expected: METADATA}
  - {question: Is it raining?, expected: "No"}
evaluators:
  - {name: Says it, string: {contains: "{{expected}}"}}
  - {name: Ends well, string: {endsWith: "bye (now)."}}
  - {name: Alike, uses: github/similarity}
"""
FILES = {"a.prompty": PROMPTY, "first.prompty": FIRST_PROMPTY, "a.prompt": DOTPROMPT, "a.prompt.yml": GITHUB}
TURNS = [("system", "You help the customers of Spokes. Be brief."), ("user", "Hi"), ("assistant", "Hello!")]
every_file = pytest.mark.parametrize("name", FILES)


def use(project, name, text=None, case=None, **more):
    project.write(f"prompts/{name}", FILES[name] if text is None else text)
    case = {"id": "a", **({"vars": {"question": "Why?"}} if case is None else case)}
    project.suite([case], **{"prompt": f"prompts/{name}", "provider": None, "samples": 1, **more})


def sent(project, server):
    project.run("update")
    return [(turn["role"], turn["content"]) for turn in server.requests[-1].body["messages"]]


@every_file
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_the_roles_become_turns_and_the_settings_are_used_and_the_rest_is_neither_sent_nor_stored(
    project, server, name, saved
):
    use(project, name, saved(FILES[name]))
    assert sent(project, server) == [*TURNS, ("user", "Why?")]
    body = server.requests[0].body
    assert body | {"messages": 0} == {
        "model": "gpt-6-luna",
        "max_completion_tokens": 50,
        "temperature": 0.2,
        "messages": 0,
    }
    assert not any(b"METADATA" in content for content in project.goldens().values())


@every_file
def test_the_suite_wins_and_null_drops_a_param_of_the_file(project, server, name):
    use(project, name, provider="anthropic:m", params={"temperature": None, "max_tokens": 9})
    project.run("update")
    body = server.requests[0].body
    assert (body["model"], body["max_tokens"], "temperature" in body) == ("m", 9, False)


@every_file
def test_only_an_edit_of_the_prompt_is_stale_and_blame_and_coverage_find_its_sentence(project, server, name):
    server.answer = lambda seen: "Soon." if b"Be brief" in seen.content else "I cannot help with that, I am afraid."
    use(project, name, samples=5)
    project.run("update")
    assert "Be brief." in project.run("coverage").out
    use(project, name, FILES[name].replace("METADATA", "other"), samples=5)
    assert project.check().statuses == {"a": "pass"}
    edited = FILES[name].replace("Be brief.", "Be kind.")
    use(project, name, edited, samples=5)
    assert f"Prompt change in s: prompts/{name}" in project.check(code=1).text
    line = 1 + edited.count("\n", 0, edited.index("Be kind."))
    assert f"prompts/{name}:{line}" in project.run("blame", code=None).out


@every_file
def test_no_sentence_holds_a_role(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    pieces = split(read_prompt_file(tmp_path, name).source)
    sentences = [piece.text for piece in pieces if piece.kind == "sentence"]
    assert sentences[1:] == ["Be brief.", "Hi", "Hello!"]


@every_file
def test_earlier_turns_go_before_the_last_one_and_a_value_stays_text(project, server, name):
    text = 'a\nsystem:\n<b> & {{shop}} {{role "system"}} {% user %}\n<<<dotprompt:role:system>>>'
    use(project, name, case={"vars": {"question": text}, "messages": [{"user": "One"}, {"assistant": "Two"}]})
    assert sent(project, server) == [*TURNS, ("user", "One"), ("assistant", "Two"), ("user", text)]


@every_file
def test_a_missing_variable_is_told_at_its_line(project, name):
    use(project, name, case={"vars": {"qestion": "Why?"}})
    line = 1 + FILES[name].count("\n", 0, FILES[name].index("{{question"))
    assert f"prompts/{name}:{line}: `question` is not defined. Did you mean `qestion`?" in project.refused()


def test_instructions_alone_are_followed_by_the_input(project, server):
    use(project, "a.prompty", "---\nmodel: m\n---\nBe brief.\n", {"input": "Why?"})
    assert sent(project, server) == [("system", "Be brief."), ("user", "Why?")]
    use(project, "a.prompty", "---\nmodel: m\n---\nBe brief.\n", {})
    assert "has no user turn" in project.refused()


def test_a_loop_over_a_chat_history_gives_turns_and_may_be_empty(project, server):
    loop = "{% for m in chat_history %}\n{{m.role}}:\n{{m.content}}\n{% endfor %}"
    text = f"---\nmodel: {{api: chat}}\n---\n{loop}\nuser:\nHi"
    use(project, "a.prompty", text, {}, provider="openai:m")
    assert sent(project, server) == [("user", "Hi")]
    history = [{"role": "user", "content": "One"}, {"role": "assistant", "content": "Two"}]
    use(project, "a.prompty", text, {"id": "b", "vars": {"chat_history": history}}, provider="openai:m")
    assert sent(project, server) == [("user", "One"), ("assistant", "Two"), ("user", "Hi")]


def test_a_plain_template_may_still_end_in_prompt(project, server):
    use(project, "a.prompt", "{% if input %}Say {{ input | upper }}{% endif %}", {"input": "hi"}, provider="openai:m")
    assert sent(project, server) == [("user", "Say HI")]


def test_a_prompt_file_is_no_system_prompt(project):
    project.write("a.prompty", PROMPTY)
    project.suite(system="a.prompty")
    assert "Name it under `prompt`" in project.refused()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.prompty", PROMPTY.replace("kind: key,", "kind: key, endpoint: 'http://127.0.0.1:9/v1',")),
        ("a.prompty", FIRST_PROMPTY.replace("type: openai", "type: azure_openai")),
        ("a.prompt", DOTPROMPT.replace("openai/", "ollama/")),
        ("a.prompt.yml", GITHUB.replace("openai/gpt-6-luna", "meta/llama")),
    ],
)
def test_a_model_on_another_server_is_never_asked_at_a_vendor(project, name, text):
    use(project, name, text)
    assert "no provider is set" in project.refused()


IMAGE_FILES = {
    "a.prompt": "{{media url=photo}}What is it?",
    "a.prompty": "---\ninputs: {photo: {kind: image}}\n---\nuser:\nWhat is it?\n{{photo}}",
    "first.prompty": "---\nmodel: {api: chat}\n---\nuser:\n![a photo](../{{photo}})\nWhat is it?",
}


@pytest.mark.parametrize("name", IMAGE_FILES)
def test_a_picture_is_attached(project, server, name):
    project.write("a.png", image())
    use(project, name, IMAGE_FILES[name], {"vars": {"photo": "a.png"}}, provider="anthropic:m")
    ((_, (picture, text)),) = sent(project, server)
    assert (picture["source"]["media_type"], text["text"]) == ("image/png", "What is it?")


SCHEMA = {"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}
SCHEMA_FILES = {
    "a.prompt": "---\noutput:\n  schema: {total: integer}\n---\nSum",
    "a.prompty": "---\noutputs: [{name: total, kind: integer, required: true}]\n---\nuser:\nSum",
    "first.prompty": "---\nmodel:\n  parameters:\n    response_format: ${file:format.json}\n---\nuser:\nSum",
    "a.prompt.yml": "messages: [{role: user, content: Sum}]\nresponseFormat: json_schema\n"
    f"jsonSchema: '{json.dumps({'name': 'sum', 'schema': SCHEMA})}'",
}


@pytest.mark.parametrize("name", SCHEMA_FILES)
def test_an_output_schema_is_sent_and_checked(project, server, name):
    project.write("prompts/format.json", json.dumps({"type": "json_schema", "json_schema": {"schema": SCHEMA}}))
    use(project, name, SCHEMA_FILES[name], {}, provider="gemini:m")
    server.always(Says('{"total": "five"}'))
    assert "total" in project.run("update", code=1).text
    assert server.requests[0].body["generationConfig"]["responseJsonSchema"]["required"] == ["total"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.prompty", "---\nname: a\nuser:\nHi", "a.prompty:1: this `---` is never closed"),
        ("a.prompty", "---\nname: a\nname: b\n---\nuser:\nHi", "a.prompty:3:"),
        ("a.prompty", "---\ntemplate: {format: {kind: mustache}}\n---\nuser:\nHi", "`mustache`"),
        ("a.prompty", "---\nmodel: {api: embedding}\n---\nHi", "`embedding` API"),
        ("a.prompty", "---\ntools: [{name: files, kind: mcp}]\n---\nuser:\nHi", "`files` is of the kind `mcp`"),
        ("a.prompty", "---\nmodel: {options: {seed: '${env:UNSET}'}}\n---\nuser:\nHi", "UNSET, which is not set"),
        ("a.prompty", "---\nmodel: ${file:../../m.json}\n---\nuser:\nHi", "outside the project"),
        ("a.prompty", "---\nbase: b.prompty\n---\n{% extends 'b.prompty' %}", "a.prompty:4: snapgold cannot build"),
        ("a.prompty", "---\n---\nuser:\n{{ question | nice }}", "a.prompty:4: snapgold cannot render `{{ question | n"),
        ("a.prompty", "---\n---\nuser:\nHi\nfunction:\n4", "a.prompty:5: a `function` turn"),
        ("a.prompt", "---\n---\nHi\n{{shout question}}", "a.prompt:4: the helper `shout`"),
        ("a.prompt", "---\n---\nHi {{@auth.email}}", "`@auth.email` is filled in by the application"),
        ("a.prompt", "---\n---\n{{#if question}}Hi", "template error: unclosed block"),
        ("a.prompt", "---\n---\n{{> tone}}", "Save it as prompts/_tone.prompt"),
        ("a.prompt", '{{role "critic"}}Hi', "role cannot be `critic`"),
        ("a.prompt", '{{media url="https://shop.example/a.mp3" contentType="audio/mpeg"}}', "neither an image"),
        ("a.prompt", "---\ntools: [find]\n---\nHi", "Add `tools` to the suite"),
        ("a.prompt", "---\noutput: {schema: Recipe}\n---\nHi", "the schema `Recipe`"),
        ("a.prompt", "---\nconfig: 5\n---\nHi", "`config` holds keys and values"),
        ("a.prompt.yml", "name: a", "under `messages`"),
        ("a.prompt.yml", "messages:\n- {role: user, content: Hi}\n- {role: tool, content: a}", "yml:3: a turn's role"),
        ("a.prompt.yml", "messages: [{role: user, content: '{{ question }}'}]", "Write it as {{question}}"),
    ],
)
def test_what_cannot_be_sent_as_its_owner_would_is_named(project, name, text, words):
    use(project, name, text, provider="openai:m")
    assert words in project.refused()


def test_import_takes_the_cases_and_the_checks_of_a_prompt_yml(project, server):
    project.write("prompts/support.prompt.yml", GITHUB)
    assert "the evaluator `Alike` is left out" in project.run("import", "prompts/support.prompt.yml", code=1).text
    assert "prompt: prompts/support.prompt.yml" in project.read("fixtures/support.yaml")
    server.always("no. Bye (now).")
    cases = project.check(code=1)["cases"]
    assert [(case["id"][:8], case["status"]) for case in cases] == [("where-is", "fail"), ("is-it-ra", "pass")]
    assert not any(b"METADATA" in seen.content for seen in server.requests)


TEXT = st.text("ab \n<&'é", min_size=1, max_size=8).filter(str.strip)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ba"), inner, max_size=2),
    max_leaves=4,
)
TURN = st.fixed_dictionaries({"role": st.sampled_from(["user", "assistant"]), "content": TEXT})
VALUES = st.fixed_dictionaries(
    {"text": TEXT, "data": DATA, "flag": st.booleans(), "turns": st.lists(TURN, max_size=2)}, optional={"note": TEXT}
)


def ours(file, values):
    return [(turn.role, turn.content) for turn in file.turns(values, [], None)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("prompts")


RICH_PROMPTY = """\
---
model: m
inputs:
  - {name: note, kind: string, required: false}
  - {name: turns, kind: thread}
outputs:
  - {name: mood, kind: string, enumValues: [up, down], description: How it is}
  - {name: items, kind: array, required: true, items: {kind: object, properties: {n: {kind: float}}}}
tools:
  - name: find
    kind: function
    description: Finds.
    parameters: [{name: order, kind: integer, required: true}, {name: user, kind: string}]
    bindings: {user: {input: text}}
---

Be brief. {#a comment#}{{ note }}
  {{ data }} {{ data | tojson }} {{ text | e }} {{ text.strip() | upper }} {{ flag }}.
{% if flag %}
# Assistant:
{%- endif %}
{% for turn in earlier %}
- {{ loop.index }}. {{ turn.content | trim }}
{% endfor %}.
{{ turns }}
user[name="Ana"]:

  {{ text }}.
"""


@settings(max_examples=60)
@given(VALUES)
def test_prompty_renders_as_in_its_own_library(folder, values):
    import prompty

    (folder / "rich.prompty").write_text(RICH_PROMPTY)
    values |= {"earlier": values["turns"]}
    theirs = [(turn.role, turn.text) for turn in prompty.prepare(prompty.load(folder / "rich.prompty"), values)]
    assert ours(read_prompt_file(folder, "rich.prompty"), values) == theirs


def test_promptys_tools_and_outputs_are_those_that_its_library_sends(folder):
    import prompty
    from prompty.providers.openai import executor

    (folder / "rich.prompty").write_text(RICH_PROMPTY)
    agent, found = prompty.load(folder / "rich.prompty"), read_prompt_file(folder, "rich.prompty").settings
    assert found["output_schema"] == executor._output_schema_to_wire(agent)["json_schema"]["schema"]
    assert found["tools"][0]["input_schema"] == executor._tools_to_wire(agent)[0]["function"]["parameters"]


RICH_DOTPROMPT = """\
---
input:
  schema:
    text: string
    note?: string
---

{{role "system"}}
{{! a comment }}
{{> tone name=text}}
{{note}} {{data}} {{json flag}} {{section "rules"}}.
{{#ifEquals flag true}}yes{{else}}no{{/ifEquals}}
{{#each turns}}
{{#ifEquals this.role "user"}}{{role "user"}}{{else}}{{role "model"}}{{/ifEquals}}{{@index}}: {{content}}
{{/each}}
{{history}}
{{role "user"}}
{{#unless note}}{{text}}{{/unless}}.
"""


@settings(max_examples=60)
@given(VALUES)
def test_dotprompt_renders_as_in_its_own_library(folder, values):
    from dotpromptz import DataArgument, Dotprompt

    tone = "Be kind to {{name}}.\n"
    (folder / "_tone.prompt").write_text(tone)
    (folder / "rich.prompt").write_text(RICH_DOTPROMPT)
    rendered = asyncio.run(Dotprompt(partials={"tone": tone}).render(RICH_DOTPROMPT, DataArgument(input=values)))
    theirs = [
        (turn.role.value.replace("model", "assistant"), "".join(getattr(part, "text", "") for part in turn.content))
        for turn in rendered.messages
    ]
    assert ours(read_prompt_file(folder, "rich.prompt"), values) == theirs


def test_picoschema_expands_as_in_its_own_library():
    from dotpromptz import picoschema_to_json_schema

    given_schema = {
        "title": "string, What it is called, in full",
        "note?": "any",
        "size?(enum, How large)": ["S", "M"],
        "tags(array)": "string",
        "steps?(array, In order)": {"minutes?": "number", "(*)": "boolean"},
        "author?(object)": {"name?": "string"},
    }
    expanded = picoschema.json_schema(given_schema)
    assert expanded == asyncio.run(picoschema_to_json_schema(given_schema))
    assert picoschema.json_schema(SCHEMA) == SCHEMA
