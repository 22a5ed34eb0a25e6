"""The prompt hash. Goldens store it: if a pinned value moves, every user's goldens go stale."""

import hashlib
import json

from hypothesis import given
from hypothesis import strategies as st
from loading import write_suite

from snapgold.records import Message, Request, ToolCall
from snapgold.suites.fingerprint import fingerprint

FULL_SUITE = """\
system_text: "Sei kurz. 你好"
depends_on: [app/*.py]
output_schema: {type: object, required: [ok]}
tools: [{name: lookup, description: Finds it, input_schema: {type: object}}]
cases:
- id: full
  input: Thanks
  messages:
  - user: Where is 7?
  - {role: assistant, tool_calls: [{name: lookup, arguments: {order: 7, rush: true}}]}
  - tool: sent
  - assistant: It was sent.
"""


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_pinned_hashes(project):
    project.write("app/bot.py", "pass\n")
    write_suite(project, FULL_SUITE)
    write_suite(project, "cases: [{id: least, input: Hello}]", name="t")
    hashes = {case["id"]: case["prompt_hash"] for case in project.check(code=1)["cases"]}
    assert hashes == {
        "full": "e32db8b203c3eb9925b12114c69b0add0da4b03428310d8752696e582ac8175f",
        "least": "ebd51c78a443a93c27a9cad55a0276650fc6cc9c7190e9232f63e9905594d2da",
    }
    assert hashes["least"] == sha256('{"messages":[{"content":"Hello","role":"user"}]}')
    assert hashes["full"] == sha256(
        f'{{"depends_on":"app/bot.py {sha256("pass")}",'
        '"messages":[{"content":"Where is 7?","role":"user"},'
        '{"content":"","role":"assistant","tool_calls":[{"arguments":{"order":7,"rush":true},"name":"lookup"}]},'
        '{"content":"sent","role":"tool"},{"content":"It was sent.","role":"assistant"},'
        '{"content":"Thanks","role":"user"}],"output_schema":{"required":["ok"],"type":"object"},'
        r'"system":"Sei kurz. \u4f60\u597d",'
        '"tools":[{"description":"Finds it","input_schema":{"type":"object"},"name":"lookup"}]}'
    )


texts = st.text(st.characters(exclude_characters="\r"))


@given(texts, texts.filter(bool))
def test_the_hash_is_that_of_sorted_compact_json(content, system):
    request = Request((Message("assistant", content, (ToolCall("t", {"b": 1, "a": content}),)),), system)
    turn = {"role": "assistant", "content": content, "tool_calls": [{"name": "t", "arguments": {"b": 1, "a": content}}]}
    whole = json.dumps({"system": system, "messages": [turn]}, sort_keys=True, separators=(",", ":"))
    assert fingerprint(request).prompt_hash == sha256(whole)


def test_what_git_and_editors_do_to_files_changes_no_hash(project):
    files = {
        "prompts/p.md": 'One\n{% include "part.md" %}\nThree',
        "prompts/part.md": "Two\nlines",
        "app/bot.py": "a = 1\nb = 2",
        "c.csv": 'id,input\na,"two\nlines"',
        "fixtures/s.yaml": "provider: replay:replies.jsonl\nsystem: prompts/p.md\ndepends_on: [app]\ncases: c.csv\n"
        "prompt_text: |\n  Ticket:\n  {{ input }}",
    }
    for name, text in files.items():
        project.write(name, text)
    project.replies(a="ok")
    project.run("update")
    before = project.check().case()["prompt_hash"]
    for name, text in files.items():
        project.write(name, "\ufeff" + (text + "\n").replace("\n", "\r\n"))
    project.write("prompts/part.md", "Two\rlines\r  \r\r")
    assert project.check(cwd="app").case()["prompt_hash"] == before
