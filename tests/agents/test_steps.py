"""Steps on their way from a provider to a golden."""

import json
import re
import shutil
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from places import FROZEN
from trajectories import agent_row, agent_run
from workspace import Workspace

from snapgold import Output, Step, ToolCall
from snapgold.errors import PlacedError
from snapgold.records import Fingerprint, Golden, Source
from snapgold.store import golden_format

STEPS = [
    {"text": "Let me look.", "tool_calls": [{"name": "find_order", "arguments": {"number": 41}, "result": "paid"}]},
    {"tool_calls": [{"name": "refund", "arguments": {"number": 41}}]},
]
BODY = """\
---
- text: "Let me look."
  call: find_order {"number": 41}
  result: "paid"
- call: refund {"number": 41}
--- answer ---
On its way.
"""


def file_of(output):
    return golden_format.render(Golden("a", output, Fingerprint("h", {}), Source("p")))


def read_back(text):
    return golden_format.parse(text.encode(), "a.golden")[0].output


@pytest.mark.parametrize(
    "step",
    [
        Step("Hm.", [ToolCall("find", {"n": 1})]),
        {"text": "Hm.", "tool_calls": [ToolCall("find", {"n": 1})]},
        {"text": "Hm.", "tool_calls": [{"type": "tool_use", "id": "t1", "name": "find", "input": {"n": 1}}]},
        {"text": "Hm.", "tool_calls": [{"name": "find", "args": {"n": 1}}]},
        {
            "role": "assistant",
            "content": "Hm.",
            "refusal": None,
            "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"n": 1}'}}],
        },
    ],
)
def test_a_step_may_be_a_record_or_a_dict_in_a_vendors_shape(step):
    assert Output("x", steps=[step]).steps == (Step("Hm.", (ToolCall("find", {"n": 1}),)),)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("find", "`steps` must be a list"),
        (["find"], "a step looks like"),
        ([{"toolcalls": [{"name": "find"}]}], "no key `toolcalls`"),
        ([{"tool_calls": [{"arguments": {}}]}], "needs a `name`"),
        ([{"tool_calls": [{"name": "find", "params": {"n": 1}}]}], "no key `params`"),
    ],
)
def test_a_misshapen_step_in_a_replay_file_is_refused_with_its_line(project, steps, message):
    project.suite()
    project.replies(a={"output": "x", "steps": steps})
    refusal = project.refused()
    assert message in refusal
    assert "replies.jsonl:1" in refusal


def test_an_output_without_steps_is_stored_as_before():
    output = Output("x", (ToolCall("find"),), True)
    stored = b'{"text":"x","tool_calls":[{"name":"find","arguments":{}}],"refusal":true}'
    assert msgspec.json.encode(output) == stored
    assert "steps" not in file_of(output)


def test_every_source_of_steps_gives_the_same_golden(project):
    project.replies(a={"output": "On its way.", "steps": STEPS})
    project.write("bot.py", f"import snapgold\ndef run(request): return snapgold.Output('On its way.', steps={STEPS})")
    project.write("main.py", f"print({json.dumps({'snapgold': {'output': 'On its way.', 'steps': STEPS}})!r})")
    for provider in ("replay:replies.jsonl", "python:bot:run", f"exec:{sys.executable} main.py"):
        project.suite(provider=provider, samples=1)
        project.run("update", "--fresh", "--record", "recorded.jsonl")
        assert project.read("goldens/s/a.golden").endswith(BODY)
        assert json.loads(project.read("recorded.jsonl"))["steps"] == STEPS


def test_secrets_leave_every_part_of_a_step_before_a_result_is_cut(project):
    project.write(
        "bot.py",
        """
import dataclasses, snapgold
@dataclasses.dataclass
class Card:
    number: str
def run(request):
    calls = [{"name": "pay", "arguments": {"card": "card-1234567890"}, "result": Card("card-1234567890")},
             {"name": "list", "result": "." * 190 + "card-1234567890" + "." * 900}]
    return snapgold.Output("Paid.", steps=[{"text": "Using card-1234567890.", "tool_calls": calls}])
""",
    )
    project.suite(provider="python:bot:run", redact=[r"card-\d{10}"], samples=2)
    project.run("update", "--record", "recorded.jsonl")
    written = [path for path in project.root.rglob("*") if path.is_file() and "bot" not in path.name]
    assert not [path for path in written if b"card-1" in path.read_bytes()]
    assert all(len(content) < 1200 for content in project.goldens().values())
    assert "more characters]" in project.read("goldens/s/a.golden")
    assert project.check().statuses == {"a": "pass"}


def test_a_secret_that_is_passed_as_a_number_is_redacted(project):
    project.suite(redact=[r"\d{16}"])
    project.replies(a=agent_row(("pay", {"card": 4000123412341234, "amount": 30})))
    project.run("update")
    assert re.search(r'pay {"card": "\[REDACTED:\d+]", "amount": 30}', project.read("goldens/s/a.golden"))


def test_an_agent_that_acts_and_says_nothing_has_not_given_an_empty_reply(project):
    project.suite(checks=[{"tool_called": "refund"}])
    project.replies(a=agent_row("refund", text=""))
    project.run("update")
    assert project.check("--offline").code == 0


texts = st.text(max_size=12) | st.sampled_from(["--- answer ---", "a\n- call: b {}", "<<<<<<< x", " \r\n", "\\u{1}"])
values = st.recursive(
    st.none() | st.integers() | texts | st.just("long " * 30),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
calls = st.builds(ToolCall, texts, values) | st.builds(ToolCall, texts, values, values)
steps = st.lists(st.builds(Step, texts, st.lists(calls, max_size=2)), min_size=1, max_size=3)


@given(texts, st.lists(calls, max_size=1), steps)
def test_any_steps_survive_a_write_and_a_read(text, last_calls, steps):
    output = Output(text, tuple(last_calls), steps=steps)
    written = file_of(output)
    assert read_back(written) == read_back(written.replace("\n", "\r\n")) == output.with_short_results()
    assert file_of(read_back(written)) == written


def test_a_damaged_step_is_named_by_its_line():
    written = file_of(agent_run("find", "refund")).replace("refund {}", "refund {")
    with pytest.raises(PlacedError) as caught:
        read_back(written)
    assert caught.value.place.line == written.split("\n").index("- call: refund {") + 1


def test_the_first_format_of_steps_still_opens_and_is_still_written(tmp_path):
    shutil.copytree(FROZEN / "steps-1", tmp_path / "old")
    old = Workspace(tmp_path / "old")
    goldens = old.goldens()
    assert old.check("--tolerance", "1").statuses == {"refund": "pass", "odd": "pass"}
    old.run("report", "report.json", "--html", "report.html")
    assert "One moment." in old.read("report.html")
    assert old.goldens() == goldens
    old.run("update", "--fresh")
    # The header has a newer version.
    for name in ("goldens/agent/refund.golden", "goldens/agent/odd.golden"):
        assert old.goldens()[name].partition(b"\n---\n")[2] == goldens[name].partition(b"\n---\n")[2]
