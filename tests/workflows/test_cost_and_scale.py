"""Prices, budgets, resuming, batches and shards."""

import json
import random
import signal
import sys
import threading
import time

import pytest
from batch_server import BatchApi
from model_server import Raw, Says

from snapgold.engine.calls.batch import split
from snapgold.errors import SnapgoldError
from snapgold.store.runs import read_run
from snapgold.workflows.merge import merge_runs

CONTRACT = {"compare": "none", "checks": [{"contains": "You said"}]}
# A dollar a token, so that sums are easy to read.
PRICES = "[prices.m]\ninput = 1e6\noutput = 1e6\n"
IDS = [f"c{number}" for number in range(12)]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def test_a_run_reports_tokens_and_dollars_and_never_guesses_a_price(project, server):
    project.suite(["a", "b"], provider="openai:m", **CONTRACT)
    assert "20 tokens in and 10 out, cost unknown" in project.run("check").out
    assert project.check("--provider", "openai:gpt-4o-mini")["spend"]["dollars"] == pytest.approx(
        20 * 0.15e-6 + 10 * 0.6e-6
    )
    project.write("snapgold.toml", PRICES)
    assert "$30.00" in project.run("check").out


def test_cached_tokens_are_counted_and_priced_apart(project, server):
    project.write("snapgold.toml", PRICES + "cache_read = 0\n")
    project.suite(provider="anthropic:m", **CONTRACT)
    usage = {"input_tokens": 1, "output_tokens": 2, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 10}
    server.always(Raw(200, Says("You said").anthropic(0) | {"usage": usage}))
    spend = project.check()["spend"]
    assert (spend["input_tokens"], spend["dollars"]) == (111, 13)


def test_a_dry_run_needs_no_key_and_calls_and_writes_nothing(project, server):
    project.suite(["a", "b"], provider="anthropic:m", samples=5, params={"max_tokens": 9})
    assert "10 calls, cost unknown" in project.run("check", "--dry-run", env={"ANTHROPIC_API_KEY": None}).out
    project.write("snapgold.toml", PRICES)
    assert "10 calls, about $100.00" in project.run("update", "--dry-run").out
    assert "about $50.00" in project.run("update", "--dry-run", "--batch").out
    assert (server.requests, (project.root / ".snapgold").exists()) == ([], False)


def test_a_budget_is_never_passed_and_the_unfinished_run_is_not_green(project, server):
    project.suite(IDS, provider="openai:m", params={"max_tokens": 5}, **CONTRACT)
    assert "[prices]" in project.refused("check", "--budget", "1")
    project.write("snapgold.toml", PRICES)
    report = project.check("--budget", "120", code=3)
    assert 0 < report["spend"]["dollars"] == 15 * len(server.requests) <= 120
    assert report["summary"]["skipped"] == len(IDS) - len(server.requests)
    assert "budget" in report["reasons"][0]
    assert project.check("--resume", "--budget", "1000")["summary"]["pass"] == len(server.requests) == len(IDS)


def test_resume_calls_only_the_errors_and_is_no_cache(project, server):
    project.suite(["a", "b"], provider="openai:m", **CONTRACT)
    server.answer = lambda seen: Raw(400) if seen.number < 2 and seen.prompt == "b" else "You said"
    project.check(code=3)
    project.suite(name="unrelated", provider="openai:m", **CONTRACT)
    project.check("unrelated")
    assert project.check("s", "--resume")["summary"]["calls"] == 1
    assert project.check("s", "--resume")["summary"]["calls"] == 2


@pytest.mark.parametrize("command", ["check", "update"])
@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_stopped_run_repeats_only_the_calls_in_flight(project, server, command, how):
    if how == "interrupt" and sys.platform == "win32":
        pytest.skip("sends SIGINT")
    project.suite(IDS, provider="openai:m", samples=1)
    release = threading.Event()
    server.answer = lambda seen: (seen.number < 5 or release.wait(60)) and "reply"
    process = project.start(command, "--concurrency", "2")
    wait_until(lambda: len(server.requests) == 7)
    if how == "kill":
        process.kill()
    else:
        process.send_signal(signal.SIGINT)
        assert b"Stopping" in process.stderr.readline()
    release.set()
    process.communicate()
    assert (process.returncode != 0, project.goldens()) == (True, {})
    project.run(command, "--resume", code=1 if command == "check" else 0)
    assert len(server.requests) == len(IDS) + (2 if how == "kill" else 0)


def test_a_batch_at_half_price_with_errored_and_expired_results(project, server, api):
    project.write("snapgold.toml", PRICES)
    project.suite(["a", "b", "c", "d"], provider=api, samples=2)
    batches = BatchApi(server)
    batches.fates = {"b": "errored", "c": "expired"}
    done = project.run("update", "--batch", code=3)
    assert all(words in done.out for words in ("errored", "expired", "$30.00"))
    assert project.read("goldens/s/d.golden").endswith("You said: d\n")
    batches.fates = {}
    project.run("update", "s/b", "s/c", "--batch")
    assert project.check("--batch")["summary"]["pass"] == 4
    assert [len(batch["requests"]) for batch in batches.batches] == [8, 4, 8]


@pytest.mark.parametrize("moment", ["while waiting", "before the id came back"])
def test_a_killed_batch_is_attached_to_again(project, server, api, moment):
    project.suite(IDS, provider=api, **CONTRACT)
    batches, killed = BatchApi(server), threading.Event()
    batches.ended = False
    if moment != "while waiting":
        batches.after_create = lambda: killed.wait(60)
    process = project.start("check", "--batch")
    wait_until(
        lambda: any(s.method == "GET" for s in server.requests) if moment == "while waiting" else batches.batches
    )
    process.kill()
    process.communicate()
    killed.set()
    batches.ended = True
    assert project.check("--batch", "--resume")["summary"]["pass"] == len(IDS)
    assert len(batches.batches) == 1


def test_a_batch_over_budget_is_not_sent_and_a_replay_cannot_be_batched(project, server):
    project.write("snapgold.toml", PRICES)
    project.suite(provider="openai:m", params={"max_tokens": 5}, **CONTRACT)
    assert "budget" in project.check("--batch", "--budget", "1", code=3)["reasons"][0]
    project.replies(a="x")
    assert "--batch works with" in project.refused("check", "--batch", "--provider", "replay:replies.jsonl")
    assert server.requests == []


def test_batches_are_split_by_count_and_by_size():
    assert list(split({"a": 1, "b": 1, "c": 1, "d": 9, "e": 2}, most_requests=2, most_bytes=10)) == [
        ["a", "b"],
        ["c", "d"],
        ["e"],
    ]


def sharded(project, *arguments):
    for index in (1, 2, 3):
        project.run("check", "--shard", f"{index}/3", "--json", f"{index}.json", *arguments, code=None)
    return [read_run(project.root / f"{index}.json") for index in (1, 2, 3)]


def test_three_merged_shards_equal_one_whole_run(project):
    project.suite(IDS, checks=[{"contains": "refund"}])
    project.replies(dict.fromkeys(IDS, "your refund is here"))
    project.run("update")
    project.replies(dict.fromkeys(IDS[:9], "your refund is here") | {"c9": "no", "c10": "refund"})
    project.run("check", "--max-drop", "0.05", "--json", "whole.json", code=1)
    shards, whole = sharded(project, "--max-drop", "0.05"), read_run(project.root / "whole.json")
    assert all(0 < len(shard.cases) < len(IDS) for shard in shards)
    for given, words in (
        (shards[:2], "3/3 is missing"),
        ([*shards, shards[0]], "twice"),
        ([*shards, whole], "not shards"),
    ):
        with pytest.raises(SnapgoldError, match=words):
            merge_runs(given)
    merged = merge_runs(shards[::-1])
    for field in ("cases", "summary", "verdict", "reasons", "pass_rate"):
        assert getattr(merged, field) == getattr(whole, field)


def test_adding_a_case_moves_no_other_to_another_shard(project):
    project.suite(IDS)
    before = project.check("--offline", "--shard", "1/3", code=1).statuses.keys()
    project.suite(["added", *IDS])
    assert project.check("--offline", "--shard", "1/3", code=1).statuses.keys() - {"added"} == before


def test_a_shift_that_no_shard_judges_is_found_in_the_merge(project):
    rng, ids = random.Random(4), [f"c{number}" for number in range(30)]

    def texts(start):
        return [" ".join(rng.sample([f"w{n}" for n in range(start, start + 30)], 20)) for _ in range(5)]

    project.suite(ids, samples=5)
    project.replies({case: texts(0) for case in ids})
    project.run("update")
    project.replies({case: texts(0) for case in ids})
    assert merge_runs(sharded(project)).verdict == "pass"
    project.replies({case: texts(4) for case in ids})
    shards = sharded(project)
    assert {shard.verdict for shard in shards} == {"pass"}
    merged = merge_runs(shards)
    assert (merged.verdict, "shifted as a whole" in merged.reasons[0]) == ("fail", True)
    assert json.loads(project.read("1.json"))["flags"]["shard"] == [1, 3]
