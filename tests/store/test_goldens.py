"""The golden format, and what protects the files."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from places import FROZEN
from workspace import Workspace

from snapgold.errors import SnapgoldError
from snapgold.records import Fingerprint, Golden, Output, Source, ToolCall
from snapgold.store import golden_format
from snapgold.suites.case_ids import file_stem

AWKWARD = [
    "---",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\\u{",
    "\\",
    "41}",
    "<<<<<<< ",
    ">>>>>>> ",
    "=======",
    "\0",
    "\ufeff",
    "é",
    "a",
]
texts = st.text() | st.lists(st.sampled_from([*AWKWARD, "--- tool calls ---\n"])).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
json_texts = st.builds(
    json.dumps, json_values, ensure_ascii=st.booleans(), separators=st.sampled_from([None, (",", ":")])
)
outputs = st.builds(
    Output, texts | json_texts, st.lists(st.builds(ToolCall, texts, json_values), max_size=2).map(tuple), st.booleans()
)


def file_of(output, case_id="a"):
    return golden_format.render(
        Golden(case_id, output, Fingerprint("hash", {}), Source("openai:m", {"seed": 1}))
    ).encode()


@given(outputs, texts)
def test_any_reply_survives_a_write_and_a_read(output, case_id):
    golden, _ = golden_format.parse(file_of(output, case_id), "a.golden")
    assert (golden.output, golden.id) == (output, case_id)


@given(outputs)
def test_what_git_and_editors_do_to_a_file_changes_nothing(output):
    clean = file_of(output)
    for mangled in (b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n") + b"\r\n", clean.removesuffix(b"\n")):
        assert golden_format.parse(mangled, "a.golden") == golden_format.parse(clean, "a.golden")


@given(outputs, st.integers(0, 400), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_golden_is_read_or_refused_by_name(output, start, length, junk):
    content = file_of(output)
    try:
        outcome = golden_format.parse(content[:start] + junk + content[start + length :], "a.golden")[
            0
        ].output.text.encode()
    except SnapgoldError as error:
        outcome = str(error)
    assert isinstance(outcome, bytes) or outcome.startswith("a.golden")


def test_the_body_reads_well_in_a_pull_request():
    assert file_of(Output('He said "hi"\\n ünï\n\tok')).decode().endswith('\n---\nHe said "hi"\\n ünï\n\tok\n')
    assert file_of(Output('{"a":1,"b":[2]}')).endswith(b'"\n---\n{\n  "a": 1,\n  "b": [\n    2\n  ]\n}\n')
    assert file_of(Output("x")).startswith(b'snapgold: 2\nid: "a"\n')


@given(st.lists(st.text(min_size=1) | st.text("aA./~ ", min_size=1), unique=True))
def test_file_names_are_distinct_and_valid_everywhere(ids):
    stems = [file_stem(case_id) for case_id in ids]
    assert len({stem.casefold() for stem in stems}) == len(ids)
    assert not any(re.search(r'[<>:"/\\|?*\x00-\x1f]|^\.', stem) or len(stem.encode()) > 100 for stem in stems)


def test_awkward_ids_get_their_own_files_inside_the_suites_folder(project):
    ids = ["a/b", "a:b", "Refund", "refund", "CON", "con", "../x", "汉" * 100]
    project.suite(ids)
    project.replies({case_id: f"answer {at}" for at, case_id in enumerate(ids)})
    project.run("update")
    paths = [Path(name) for name in project.goldens()]
    assert {path.parent.as_posix() for path in paths} == {"goldens/s"}
    assert len({path.name.casefold() for path in paths}) == len(ids)
    assert "con.golden" not in {path.name.casefold() for path in paths}
    assert set(project.check("--tolerance", "1").statuses.values()) == {"pass"}


def test_awkward_replies_pass_after_update(project):
    replies = [
        "  hi  \n---\n\n",
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x",
        "\x1b[1m\0 \ud83d 👍",
        '{"a": "\\ud83d"}',
        "a\rb",
        "?!",
    ]
    project.suite([str(at) for at in range(len(replies))], compare="exact")
    project.replies({str(at): reply for at, reply in enumerate(replies)})
    project.run("update")
    assert set(project.check().statuses.values()) == {"pass"}


def test_a_checkout_with_crlf_and_boms_still_passes(project):
    project.write("prompts/p.md", "one\ntwo")
    project.suite(system="prompts/p.md", samples=2)
    project.replies(a=["first\nreply", "first\nanswer"])
    project.run("update")
    for name in (*project.goldens(), "prompts/p.md"):
        project.write(name, "\ufeff" + project.read(name).replace("\n", "\r\n") + "\r\n")
    assert project.check().statuses == {"a": "pass"}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace("reply", "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main"), "merge conflict"),
        (lambda text: "<<<<<<< HEAD\n" + text, "merge conflict"),
        (lambda text: text.replace("snapgold: 2", "snapgold: 3"), "version 3"),
        (lambda text: text[:40], "ends before"),
        (lambda text: "", "header"),
    ],
)
def test_a_broken_golden_is_an_error_that_names_the_file(project, damage, cause):
    project.suite()
    project.replies(a="reply")
    project.run("update")
    project.write("goldens/s/a.golden", damage(project.read("goldens/s/a.golden")))
    before = project.goldens()
    for command in ("check", "update"):
        message = project.refused(command)
        assert "goldens/s/a.golden" in message
        assert cause in message
    assert project.goldens() == before


def test_a_golden_without_its_samples_is_stale(project):
    project.suite(samples=2)
    project.replies(a=["one", "two"])
    project.run("update")
    shutil.rmtree(project.root / "goldens/s/_data")
    assert "its samples is missing" in project.check(code=1).case()["reasons"][0]
    project.run("update")
    project.check()


def test_a_template_is_kept_for_as_long_as_a_golden_was_approved_with_it(project):
    def kept():
        return {json.loads(text)["system"] for name, text in project.goldens().items() if name.endswith(".json")}

    project.replies(a="one", b="two")
    project.suite(["a", "b"], system_text="first")
    project.run("update")
    project.suite(["a", "b"], system_text="second")
    project.run("update", "s/a")
    assert kept() == {"first", "second"}
    project.run("update")
    assert kept() == {"second"}


def test_a_half_written_last_run_gives_its_whole_entries_and_blocks_nothing(project, server):
    project.suite(["a", "b"], provider="openai:m", samples=1)
    project.check(code=1)
    for path in (project.root / ".snapgold").rglob("*"):
        if path.is_file() and path.name != ".gitignore":
            path.write_bytes(path.read_bytes()[:-40])
    assert "s/a" in project.run("diff").out
    project.run("update")
    assert [seen.prompt for seen in server.requests[2:]] == ["b"]
    project.check()


def test_a_project_stored_in_format_1_opens_whole(tmp_path):
    shutil.copytree(FROZEN / "project-1", tmp_path / "old")
    old = Workspace(tmp_path / "old")
    (old.root / "state").rename(old.root / ".snapgold")
    statuses = {
        "laid-out": "pass",
        "escaped": "pass",
        "tools": "pass",
        "known": "known",
        "sampled": "pass",
        "waiting": "new",
    }
    assert old.check("--offline", code=1).statuses == statuses
    (old.root / "replies.jsonl").rename(old.root / "away.jsonl")
    old.run("update", "s/waiting")
    assert old.read("goldens/s/waiting.golden").endswith("seen but not yet approved\n")
    (old.root / "goldens/s/waiting.golden").unlink()
    old.run("update", "--from", "report.json")
    (old.root / "away.jsonl").rename(old.root / "replies.jsonl")
    assert old.check().statuses == statuses | {"waiting": "pass"}
