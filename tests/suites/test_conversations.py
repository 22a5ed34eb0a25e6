"""Earlier turns and tools, as far as the rendered request."""

import json

import pytest
from loading import load, mistakes, requests, write_suite

from snapgold.records import Message, Tool, ToolCall

SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}


def test_a_conversation_is_rendered_and_ends_with_the_user_turn(project):
    write_suite(
        project,
        """\
system_text: Be brief.
prompt_text: "Q: {{ input }}"
cases:
- id: continued
  vars: {name: Ana}
  messages:
  - system: Speak to {{ name }}.
  - user: I am {{ name }}
  - {role: Assistant, content: 1.10}
  input: Who am I?
- id: complete
  messages: [{user: Hello}]
- id: from-a-variable
  vars: {history: [{user: "{{ not rendered }}"}]}
  messages: "{{ history }}"
""",
    )
    found = requests(project)
    assert found["continued"]["system"] == "Be brief.\n\nSpeak to Ana."
    assert {name: [tuple(turn.values()) for turn in each["messages"]] for name, each in found.items()} == {
        "continued": [("user", "I am Ana"), ("assistant", "1.10"), ("user", "Q: Who am I?")],
        "complete": [("user", "Hello")],
        "from-a-variable": [("user", "{{ not rendered }}")],
    }


OWN = [
    {"user": "Orders 1 and 2?"},
    {"role": "assistant", "tool_calls": [{"name": "find", "arguments": {"order": n}} for n in (1, 2)]},
    {"tool": "sent"},
    {"tool": {"lost": True}},
]
OPENAI = [
    {"role": "user", "content": [{"type": "text", "text": "Orders 1 and 2?"}]},
    {
        "role": "assistant",
        "content": None,
        "refusal": None,
        "annotations": [],
        "tool_calls": [
            {"id": f"c{n}", "type": "function", "function": {"name": "find", "arguments": f'{{"order": {n}}}'}}
            for n in (1, 2)
        ],
    },
    {"role": "tool", "tool_call_id": "c2", "content": '{"lost": true}'},
    {"role": "tool", "tool_call_id": "c1", "content": "sent"},
]
ANTHROPIC = [
    {"role": "user", "content": "Orders 1 and 2?"},
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": f"t{n}", "name": "find", "input": {"order": n}} for n in (1, 2)],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "t2", "content": '{"lost": true}'},
            {"type": "tool_result", "tool_use_id": "t1", "content": [{"type": "text", "text": "sent"}]},
        ],
    },
]


@pytest.mark.parametrize(
    ("messages", "tool"),
    [
        (OWN, {"name": "find", "input_schema": SCHEMA}),
        (OPENAI, {"type": "function", "function": {"name": "find", "parameters": SCHEMA, "strict": None}}),
        (ANTHROPIC, {"type": "custom", "name": "find", "input_schema": SCHEMA}),
    ],
)
def test_each_apis_shape_gives_the_same_request(project, messages, tool):
    project.write("tools.json", json.dumps([tool]))
    project.write("c.jsonl", json.dumps({"id": "a", "messages": messages}))
    project.suite("c.jsonl", tools="tools.json")
    request = load(project)[0].request
    assert request.tools == (Tool("find", SCHEMA),)
    assert request.messages == (
        Message("user", "Orders 1 and 2?"),
        Message("assistant", "", (ToolCall("find", {"order": 1}), ToolCall("find", {"order": 2}))),
        Message("tool", "sent"),
        Message("tool", '{"lost": true}'),
    )


def test_an_empty_input_cell_adds_no_turn_to_a_conversation(project):
    project.write("c.csv", "id,input,messages\na,,- user: Hi\nb,Yo,")
    project.suite("c.csv")
    assert [case.request.messages for case in load(project)] == [(Message("user", "Hi"),), (Message("user", "Yo"),)]


@pytest.mark.parametrize(
    ("messages", "message"),
    [
        ([{"role": "assistent", "content": "x"}], "Did you mean `assistant`?"),
        ([{"role": "user", "contnet": "x"}], "Did you mean `content`?"),
        ([{"content": "x"}], "needs a `role`"),
        (["Hello"], "a turn has a `role` and a `content`"),
        (OWN[:3], "1 tool results for 2 tool calls"),
        ([*OPENAI[:3], {"role": "tool", "tool_call_id": "c9"}], "no tool call has the id `c9`"),
        ([{"role": "user", "content": [{"type": "image"}]}], "blocks of the types"),
        ([{"role": "assistant", "tool_calls": [{"name": "f", "arguments": "{"}]}], "not JSON"),
    ],
)
def test_mistakes_in_a_conversation(project, messages, message):
    project.suite([{"id": "a", "messages": messages}])
    assert message in mistakes(project)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tools": [{"name": "a"}, {"name": "a"}]}, "two tools are called `a`"),
        ({"tools": [{"name": "a", "input_shema": {}}]}, "Did you mean `input_schema`?"),
        ({"tools": [{"function": "a"}]}, "expected keys and values"),
        ({"output_schema": "empty.yaml"}, "expected keys and values"),
    ],
)
def test_mistakes_in_tools_and_schemas(project, settings, message):
    project.write("empty.yaml", "")
    project.suite(**settings)
    assert message in mistakes(project)
