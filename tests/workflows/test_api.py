"""The public Python names."""

import asyncio
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import Says

import snapgold

JSON = st.recursive(
    st.booleans() | st.integers() | st.text(),
    lambda items: st.lists(items, max_size=3) | st.dictionaries(st.text(max_size=4), items, max_size=3),
    max_leaves=6,
)


def test_importing_loads_nothing_and_every_public_name_exists():
    code = "import sys, snapgold; print(*[name for name in sys.modules if name.startswith(('snapgold', 'msgspec'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split() == ["snapgold"]
    assert [getattr(snapgold, name).__name__ for name in snapgold.__all__] == snapgold.__all__
    assert not hasattr(snapgold, "chek")


@given(JSON, JSON)
def test_a_value_equals_itself_and_a_difference_has_a_reason(one, other):
    assert snapgold.compare(one, one, method="exact").similarity == 1
    result = snapgold.compare(one, other)
    assert 0 <= result.similarity <= 1
    assert bool(result) == result.passed == (not result.reasons)


def test_compare_takes_responses_and_settings():
    said = Says("Done on 2026-01-02.", [("refund", {"order": 7})])
    assert snapgold.compare(said.anthropic(1), said.openai(2))
    assert not snapgold.compare("Due 2026-01-02", "Due 2027-03-04")
    assert snapgold.compare("Due 2026-01-02", "Due 2027-03-04", masks=["date"], method="exact")
    assert snapgold.compare({"a": 2.0}, {"a": 2.05}, paths={"$.a": {"numeric_tolerance": 0.1}})
    assert snapgold.compare({"a": [1, 2]}, {"a": [2, 1]}, unordered=("$.a",))
    assert snapgold.compare("one", "two", tolerance=0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: snapgold.compare("a", "b", tolerance=80), "`tolerance`"),
        (lambda: snapgold.compare("a", "b", method="jacard"), "Did you mean `jaccard`"),
        (lambda: snapgold.compare("a", "b", ignore=["id"]), "id"),
        (lambda: snapgold.compare("a", object()), "neither text nor JSON-like"),
        (lambda: snapgold.check(concurrency=0), "`concurrency`"),
        (lambda: snapgold.check(root="no/such/folder"), "no folder"),
    ],
)
def test_bad_arguments_raise(call, cause):
    with pytest.raises(snapgold.SnapgoldError, match=cause):
        call()


def test_check_and_approve_work_inside_an_event_loop(project, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    project.write(
        "async_bot.py",
        "import asyncio\ncalls = []\nasync def answer(request):\n"
        "    await asyncio.sleep(0)\n    calls.append(1)\n    return 'About ' + request['prompt']",
    )
    project.suite(["a", {"id": "b", "input": "b", "tags": ["late"]}], provider="python:async_bot:answer")

    async def notebook():
        run = snapgold.check(root=project.root)
        assert (run.verdict, project.goldens()) == ("fail", {})
        assert [case.name for case in snapgold.approve(run, "s/a", root=project.root).approved] == ["s/a"]
        assert len(sys.modules["async_bot"].calls) == 10
        assert [case.status for case in snapgold.check(root=project.root).cases] == ["pass", "new"]
        assert [case.id for case in snapgold.check(root=project.root, tags="late").cases] == ["b"]

    asyncio.run(notebook())
    assert project.check(code=1).statuses == {"a": "pass", "b": "new"}


def test_approve_refuses_a_broken_check_and_an_edited_prompt(project):
    project.suite(checks=[{"contains": "yes"}], provider="replay:missing.jsonl")
    project.replies(a="no")
    run = snapgold.check(root=project.root, provider="replay:replies.jsonl")
    assert len(snapgold.approve(run, root=project.root).refused) == 1
    assert len(snapgold.approve(run, root=project.root, force=True).approved) == 1

    project.suite(prompt_text="Now {{ input }}")
    project.run("check", "--json", "run.json", code=1)
    project.suite(prompt_text="Later {{ input }}")
    before = project.goldens()
    assert snapgold.approve(project.root / "run.json", root=project.root).exit_code == 1
    assert project.goldens() == before
    project.suite(prompt_text="Now {{ input }}")
    assert snapgold.approve(project.root / "run.json", root=project.root).exit_code == 0
    assert project.goldens() != before
