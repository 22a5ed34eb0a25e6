"""Every way to exit 0 without a full check: `--changed`, `--offline`, carry-overs and batches."""

import itertools
import json
from xml.etree import ElementTree

import pytest
from batch_server import BatchApi
from model_server import Says, last_prompt

from snapgold.notify.news import kind_of, outage_words
from snapgold.store.runs import read_run

ANSWER = "You can return the helmet within 30 days of delivery, and the refund reaches your card a week later."
REFUSAL = "I'm sorry, but I can't help with that."
HOUSE = '[providers.house]\nprovider = "openai:{}"\n[providers.grader]\nprovider = "openai:{}"\n'
LOOP = {"tools": [{"name": "find", "input_schema": {"type": "object"}}], "tool_results": {"find": "found"}}
SUITE = {"provider": "house", "masks": ["uuid"], **LOOP}


def edit_golden(project):
    project.write("goldens/s/a.golden", project.read("goldens/s/a.golden").replace("the helmet", "your helmet"))


def suite_with(**settings):
    return lambda project: project.suite(**SUITE | settings)


NEED_A_CALL = {
    "a named provider": lambda project: project.write("snapgold.toml", HOUSE.format("next", "judge")),
    "the provider": suite_with(provider="openai:next"),
    "a param": suite_with(params={"temperature": 1}),
    "a header": suite_with(params={"extra_headers": {"OpenAI-Beta": "on"}}),
    "a latency check": suite_with(checks=[{"max_latency": 60}]),
    "max_steps": suite_with(max_steps=2),
    "the golden": edit_golden,
}
OF_THE_COMPARISON = {"tolerance": suite_with(tolerance=0.99), "a mask less": suite_with(masks=[])}
HARMLESS = {
    "a mask more": suite_with(masks=["uuid", "date"]),
    "a check that the samples meet": suite_with(checks=[{"contains": "30 days"}]),
    "a key": suite_with(params={"extra_headers": {"X-Api-Key": "a-rotated-key"}}),
    "retries": suite_with(retries=2),
}


@pytest.fixture
def recorded(project, server):
    project.write("snapgold.toml", HOUSE.format("m", "judge"))
    project.suite(**SUITE)
    server.always(ANSWER)
    project.run("update")
    server.requests.clear()
    return project


def is_called(project, server, *flags):
    before = len(server.requests)
    project.run("check", "--changed", *flags, code=None)
    return len(server.requests) > before


@pytest.mark.parametrize("change", NEED_A_CALL)
def test_a_change_is_called_and_never_passes_offline_until_an_update_records_it(recorded, server, change):
    NEED_A_CALL[change](recorded)
    golden = recorded.read("goldens/s/a.golden")
    offline = recorded.check("--offline", code=3)
    assert offline.statuses == {"a": "error"}
    assert "only a call can judge" in offline.case()["reasons"][0]
    assert ("s/a" in offline.text, "PASS" in offline.text) == (True, False)
    assert is_called(recorded, server)
    assert "snapgold update --unchanged" in recorded.check().text
    calls = len(server.requests)
    recorded.run("update")
    assert (recorded.read("goldens/s/a.golden"), len(server.requests)) == (golden, calls)
    assert recorded.check("--offline").statuses == {"a": "pass"}
    assert not is_called(recorded, server)


@pytest.mark.parametrize("change", OF_THE_COMPARISON)
def test_a_stricter_comparison_is_called_but_holds_up_no_commit(recorded, server, change):
    OF_THE_COMPARISON[change](recorded)
    before = recorded.goldens()
    recorded.check("--offline")
    assert is_called(recorded, server)
    recorded.run("update")
    assert recorded.goldens() == before
    recorded.check()
    assert "--changed can skip" in recorded.run("update", "--unchanged").out
    assert not is_called(recorded, server)


@pytest.mark.parametrize("change", HARMLESS)
def test_what_cannot_turn_a_case_red_costs_no_call(recorded, server, change):
    HARMLESS[change](recorded)
    assert recorded.check("--offline").statuses == {"a": "pass"}
    assert recorded.check("--changed").statuses == {"a": "skipped"}
    assert not server.requests


def test_a_new_judge_check_and_another_model_behind_the_judge_are_called(recorded, server):
    verdict = json.dumps({"reasoning": "It is.", "pass": True})
    server.answer = lambda seen: ANSWER if seen.body["model"] == "m" else verdict
    recorded.suite(**SUITE, judge="grader", checks=[{"judge": "It is polite."}])
    assert is_called(recorded, server)
    recorded.run("update")
    assert not is_called(recorded, server)
    recorded.write("snapgold.toml", HOUSE.format("m", "stricter"))
    assert is_called(recorded, server)


def test_a_new_check_that_only_a_hidden_sample_breaks_is_called(project, server):
    project.write("snapgold.toml", "concurrency = 1")
    project.suite(provider="openai:m")
    server.in_turn(*[ANSWER] * 4, f"{ANSWER} Cheers!")
    project.run("update")
    project.suite(provider="openai:m", checks=[{"not_contains": "Cheers"}])
    assert project.check("--changed", code=1).statuses == {"a": "fail"}


def test_a_prompt_that_was_carried_over_on_a_cheap_model_is_still_untried_on_the_real_one(recorded, server):
    recorded.suite(**SUITE, system_text="Be brief.")
    recorded.run("update", "--unchanged", "--model", "cheap")
    assert not is_called(recorded, server, "--model", "cheap")
    recorded.check("--offline", code=3)
    assert is_called(recorded, server)


def test_outputs_of_a_model_that_the_name_no_longer_means_are_not_approved(project, server):
    project.write("snapgold.toml", HOUSE.format("m", "judge"))
    project.suite(provider="house")
    server.answer = lambda seen: f"From {seen.body['model']}"
    project.check(code=1)
    project.write("snapgold.toml", HOUSE.format("next", "judge"))
    project.run("update")
    assert project.read("goldens/s/a.golden").endswith("From next\n")


def test_a_switch_of_model_is_recorded_from_a_report(recorded, server):
    recorded.suite(**SUITE | {"provider": "openai:next"})
    recorded.run("check", "--json", "run.json")
    recorded.run("update", "--from", "run.json")
    assert "provider changed" not in recorded.check("--offline").text


def test_a_changed_recording_is_called(project):
    project.suite()
    project.replies(a=[ANSWER] * 5)
    project.run("update")
    assert project.check("--changed").statuses == {"a": "skipped"}
    project.replies(a=[REFUSAL] * 15)
    assert project.check("--changed", code=1).statuses == {"a": "drift"}


def test_code_is_always_called_and_offline_lets_the_commit_through_without_a_pass(project):
    project.write("bot.py", "def answer(request):\n    return open('answer.txt').read()")
    project.write("answer.txt", ANSWER)
    project.suite(provider="python:bot:answer", depends_on=["bot.py"])
    project.run("update")
    project.write("answer.txt", REFUSAL)
    assert project.check("--changed", code=1).statuses == {"a": "drift"}
    offline = project.check("--offline")
    assert (offline.statuses, "NOT CHECKED" in offline.text, "PASS" in offline.text) == ({"a": "skipped"}, True, False)


def test_offline_does_not_pass_a_case_that_only_has_checks(project, server):
    project.suite(provider="openai:m", name="compared")
    project.suite(["b"], provider="openai:m", compare="none", checks=[{"contains": "said"}])
    project.run("update")
    offline = project.check("--offline", "--markdown", "run.md")
    assert offline.statuses == {"a": "pass", "b": "skipped"}
    assert "PARTLY CHECKED" in offline.text
    assert "PASS" not in offline.text + project.read("run.md")
    project.suite(["b"], provider="openai:m", compare="none", checks=[{"contains": "said"}], system_text="Be rude.")
    assert project.check("--offline", code=3).statuses["b"] == "error"


def test_a_golden_whose_samples_are_missing_is_stale(recorded):
    for name in recorded.goldens():
        if name.endswith(".json"):
            (recorded.root / name).unlink()
    assert "snapgold resolve" in recorded.check("--offline", code=1).case()["reasons"][0]


def test_a_change_that_cannot_be_proven_is_an_error_everywhere(project):
    project.suite()
    project.replies(a=[ANSWER] * 5)
    project.run("update")
    before = project.goldens()
    project.replies(a=REFUSAL)
    done = project.run("check", "--junit", "junit.xml", "--json", "run.json", code=3)
    assert "no more could be had" in done.out
    assert "refus" in ElementTree.parse(project.root / "junit.xml").find(".//error").get("message")
    run = read_run(project.root / "run.json")
    assert (kind_of(run), outage_words(run)) == ("unsettled", "")
    project.run("update", code=3)
    assert project.goldens() == before
    project.run("update", "s/a", "--force")
    assert project.check().statuses == {"a": "pass"}


def test_a_batch_asks_again_about_a_case_that_it_could_not_settle(project, server):
    project.suite(["a", "b"], provider="openai:m", samples=2)
    server.always(ANSWER)
    project.run("update")
    batches = BatchApi(server)
    batches.reply = lambda prompt: REFUSAL if prompt == "a" else ANSWER
    assert project.check("--batch", code=1).statuses == {"a": "drift", "b": "pass"}
    first, *later = ([*map(last_prompt, each["requests"].values())] for each in batches.batches)
    assert (sorted(first), set(itertools.chain(*later))) == (["a", "a", "b", "b"], {"a"})


def test_samples_that_share_nothing_are_counted_as_not_protected(project, server):
    words = ("".join(letters) for letters in itertools.permutations("bcdfgahe", 6))
    server.answer = lambda seen: Says(" ".join(itertools.islice(words, 12 + seen.number % 5)))
    project.write("snapgold.toml", "concurrency = 1")
    project.suite(provider="openai:m")
    project.run("update")
    report = project.check()
    assert (report["summary"]["unprotected"], "1 pass (1 not protected)" in report.text) == (1, True)


def test_an_offline_shard_does_not_pass_for_part_of_a_full_run(recorded):
    recorded.run("check", "--shard=1/2", "--json=1.json")
    recorded.run("check", "--shard=2/2", "--json=2.json", "--offline")
    assert "--offline" in recorded.refused("report", "1.json", "2.json")
