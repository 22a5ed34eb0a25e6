"""The prompt in the code: what makes it stale, how its edit is shown, and how it is approved."""

import shutil

import pytest
from places import FROZEN
from shop_model import DOUBLED, calling, captured, edit, orders
from workspace import Workspace

AGENT = "python:on_anthropic:plain"


def reword(shop):
    edit(shop, "shop.py", "Look an order up", "Always look an order up")


def calls_of(server, command):
    before = len(server.requests)
    command()
    return len(server.requests) - before


@pytest.fixture
def approved(shop):
    captured(shop, AGENT, orders(41, 42), samples=3)
    shop.run("update")
    return shop


def test_diff_shows_the_edit_once_for_all_cases(approved):
    reword(approved)
    approved.check(code=1)
    assert approved.run("diff").out.count("[-Look-]{+Always look+}") == 1


def test_an_edit_of_a_tool_is_stale_and_one_of_the_model_or_its_params_is_not(approved):
    edit(approved, "on_anthropic.py", '"max_tokens": 200', '"max_tokens": 300')
    edit(approved, "on_anthropic.py", "house-model", "another-model")
    approved.check()
    edit(approved, "shop.py", "Refunds an order.", "Pays money back.")
    assert approved.check(code=1).case("order-41")["reasons"][0] == "the tools changed"


def test_a_mask_hides_the_date_in_a_prompt_and_nothing_else(shop):
    edit(shop, "shop.py", "Look an order up", "Today is 2031-03-04. Look an order up")
    captured(shop, AGENT)
    shop.run("update")
    edit(shop, "shop.py", "2031-03-04", "2031-03-15")
    assert "add `masks: [date]`" in shop.check(code=1).text
    captured(shop, AGENT, masks=["date"])
    shop.run("update", "--unchanged")
    edit(shop, "shop.py", "2031-03-15", "2031-04-16")
    shop.check()
    reword(shop)
    assert "masks" not in shop.check(code=1).text
    assert "Today is <date>. [-Look-]{+Always look+}" in shop.run("diff").out


def test_an_id_that_is_new_in_each_run_is_learnt_as_filled_in(shop):
    edit(shop, "on_anthropic.py", "import anthropic\n", "import uuid\n\nimport anthropic\n")
    shop.write("on_anthropic.py", shop.read("on_anthropic.py").replace('["prompt"]', '["prompt"] + f" {uuid.uuid4()}"'))
    captured(shop, AGENT, samples=2)
    assert "masks" not in shop.run("update").text
    shop.check()
    edit(shop, "on_anthropic.py", "uuid4()}", "uuid4()} Be brief.")
    assert shop.check(code=1).case()["reasons"] == ["the user prompt changed"]


def test_a_harmless_edit_is_the_same_and_is_carried_over_without_calls(approved, server):
    outputs = {name: data for name, data in approved.goldens().items() if name.endswith(".golden")}
    reword(approved)
    report = approved.check(code=1)
    assert {(case["status"], case["behaviour"]) for case in report["cases"]} == {("stale", "same")}
    assert calls_of(server, lambda: approved.run("update", "--unchanged")) == 0
    assert outputs.items() <= approved.goldens().items()
    assert set(approved.check().statuses.values()) == {"pass"}
    assert set(approved.check("--offline").statuses.values()) == {"skipped"}


def test_an_edit_that_changes_the_steps_keeps_waiting(shop, server):
    captured(shop, AGENT, samples=5)
    shop.run("update")
    reword(shop)
    server.answer = calling(*DOUBLED)
    case = shop.check(code=1).case()
    assert (case["status"], case["behaviour"]) == ("stale", "changed")
    assert "calls `refund` twice, not once" in " ".join(case["reasons"])
    before = shop.goldens()
    shop.run("update", "--unchanged")
    assert shop.goldens() == before
    shop.run("update")
    shop.check()


@pytest.mark.parametrize("flags", [(), ("--unchanged",)])
@pytest.mark.parametrize("checked_before", [False, True])
def test_update_finds_an_edit_that_no_check_has_seen(approved, flags, checked_before):
    if checked_before:
        approved.check()
    reword(approved)
    approved.run("update", *flags)
    assert set(approved.check().statuses.values()) == {"pass"}


def test_changed_runs_the_code_since_nothing_else_shows_its_prompt(approved):
    reword(approved)
    assert set(approved.check("--changed", code=1).statuses.values()) == {"stale"}


def test_offline_runs_no_code_and_says_what_it_cannot_know(approved, server):
    approved.write("on_anthropic.py", "raise SystemExit('the code ran')")
    server.requests.clear()
    report = approved.check("--offline")
    assert report["summary"]["unchecked"] == 2
    assert "whether the prompt in the code changed, since --offline runs no code" in report.text
    assert not server.requests


def test_a_dry_run_goes_by_the_golden(approved):
    approved.write("snapgold.toml", "[prices]\nserved-model = {input = 1000, output = 1000}\n")
    shown = approved.run("check", "--dry-run").out
    assert "Dry run: 6 calls, about $" in shown
    assert "Captured code is not run" in shown


def test_a_recording_brings_its_prompt_along(approved, server):
    approved.check("--record", "same.jsonl")
    reword(approved)
    approved.check("--record", "edited.jsonl", code=1)
    server.requests.clear()
    assert set(approved.check("--provider", "replay:same.jsonl").statuses.values()) == {"pass"}
    assert set(approved.check("--provider", "replay:edited.jsonl", code=1).statuses.values()) == {"stale"}
    assert not server.requests


def test_frozen_goldens_results_and_recordings_are_still_read(tmp_path):
    shutil.copytree(FROZEN / "capture-1", tmp_path / "old")
    old = Workspace(tmp_path / "old")
    (old.root / "state").rename(old.root / ".snapgold")
    assert "{+Always look+}" in old.run("diff").out
    goldens = old.goldens()
    assert old.check("--provider", "replay:replies.jsonl").statuses == {"lost": "pass"}
    assert old.goldens() == goldens
    approved = old.run("update", "--from", "report.json", "--model", "generous").out
    assert "approved refunds/lost  carried over to the new prompt" in approved
