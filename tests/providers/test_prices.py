"""Prices by server and tier, and a budget that holds when attempts are lost."""

import random
import threading

import pytest
from batch_server import BatchApi
from model_server import Says
from workspace import DUMMY_KEY

from snapgold.providers import prices
from snapgold.providers.prices import Seller, cost
from snapgold.records import Usage

# The addresses are only looked up in the table.
OPENAI, ANTHROPIC = Seller("https://api.openai.com/v1"), Seller("https://api.anthropic.com")
LOCAL = Seller("http://127.0.0.1:9/v1")


def price(model, seller, **usage):
    return cost(Usage(1000, 1000, **usage), (model,), {}, seller)


def test_a_tier_has_its_own_price_or_an_unknown_one():
    standard = price("gpt-6-luna", OPENAI)
    assert price("gpt-6-luna", OPENAI, tier="flex") < standard < price("gpt-6-luna", OPENAI, tier="priority")
    assert price("gpt-6-luna", OPENAI, tier="new-tier") is None
    assert price("claude-opus-5-5", ANTHROPIC, tier="fast") > price("claude-opus-5-5", ANTHROPIC)


def test_cache_writes_and_web_searches_are_charged():
    model, written = "claude-opus-5-5", {"cache_write_tokens": 1000}
    for_an_hour = price(model, ANTHROPIC, **written, cache_write_1h_tokens=1000)
    assert price(model, ANTHROPIC) < price(model, ANTHROPIC, **written) < for_an_hour
    assert price(model, ANTHROPIC) < price(model, ANTHROPIC, web_searches=1)
    assert price("gpt-6-luna", OPENAI) < price("gpt-6-luna", OPENAI, **written)


def test_a_price_belongs_to_a_server():
    assert price("deepseek/deepseek-r1-distill-qwen-32b", Seller("https://openrouter.ai/api/v1"))
    assert price("deepseek-chat", Seller("https://api.deepseek.com"))
    assert [price(model, LOCAL) for model in ("deepseek-chat", "gpt-oss-20b", "mistral-7b")] == [None] * 3
    assert price("gpt-6-luna", LOCAL) == price("gpt-6-luna", OPENAI)


def test_a_server_that_gets_no_key_has_no_list_price(project, server):
    project.write("snapgold.toml", f'[providers.local]\nprovider = "openai:gpt-6-luna"\nbase_url = "{server.url}"')
    project.suite(provider="local", params={"max_tokens": 9})
    assert "cost unknown" in project.run("update").text
    assert "needs the price" in project.refused("check", "--budget", "1")


def test_a_budget_reserves_at_the_price_of_the_tier_that_is_asked_for(project, server):
    budget = f"{price('claude-opus-5-5', ANTHROPIC):f}"
    project.suite(provider="anthropic:claude-opus-5-5", params={"max_tokens": 1000, "speed": "fast"})
    project.run("update", "--budget", budget, code=3)
    assert server.requests == []
    project.suite(provider="anthropic:claude-opus-5-5", params={"max_tokens": 1000})
    project.run("update", "--budget", budget)


def test_a_batch_is_halved_once(project, server):
    BatchApi(server).reply = lambda prompt: Says("Yes", tokens=(1000, 1000), usage={"service_tier": "batch"})
    project.suite(provider="anthropic:claude-opus-5-5", samples=1)
    spend = project.check("--batch", code=1)["spend"]
    assert spend["dollars"] == pytest.approx(price("claude-opus-5-5", ANTHROPIC) / 2)


def test_an_attempt_that_timed_out_is_counted_and_held_to_the_budget(project, server):
    project.write("snapgold.toml", "[prices.m]\ninput = 0\noutput = 1e6")
    project.suite(provider="openai:m", params={"max_tokens": 5}, timeout=0.5, compare="none", checks=[{"max_words": 9}])
    release = threading.Event()
    server.answer = lambda seen: "Yes" if seen.number > 1 or release.wait(60) else ""
    assert project.check("--budget", "9", code=3)["spend"]["dollars"] == 5
    assert len(server.requests) == 1
    spend = project.check()["spend"]
    release.set()
    assert (spend["calls"], spend["unpriced_calls"], spend["dollars"]) == (2, 1, 5)


@pytest.mark.parametrize("checks", [[], [{"max_cost": 1}]])
def test_replies_that_arrive_while_the_price_table_loads_are_priced_like_the_rest(project, server, checks):
    project.suite([f"c{n}" for n in range(40)], provider="anthropic:claude-haiku-5-5", checks=checks, samples=1)
    server.always(f"The key is {DUMMY_KEY}")
    report = project.check(code=1, own_process=True)
    (each,) = {case["replies"][0]["cost"] for case in report["cases"]}
    assert (report["spend"]["unpriced_calls"], report["spend"]["dollars"]) == (0, pytest.approx(40 * each))
    assert {tuple(case["reasons"]) for case in report["cases"]} == {tuple(report.case("c39")["reasons"])}


def test_flat_rates_give_the_tables_own_price_for_every_model_that_it_has():
    from genai_prices.data import providers

    rng = random.Random(0)
    for model in sorted(
        {model.id for provider in providers for model in provider.models if provider.id != "openrouter"}
    ):
        for read in (rng.randint(1, 30_000), rng.randint(30_000, 300_000)):
            usage, seller = Usage(read, rng.randint(0, 4000), rng.randint(0, read)), prices.Seller()
            if prices._listing(model, seller):
                assert prices.cost(usage, (model,), {}) == pytest.approx(prices._from_table(usage, model, seller)), (
                    model
                )
