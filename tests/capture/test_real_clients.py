"""Agents on the real client libraries, with no line of them changed for snapgold."""

import shutil
import threading

import pytest
from pytest_workspace import PytestWorkspace
from shop_model import (
    APPS,
    DOUBLED,
    REORDERED,
    USUAL,
    answer_for,
    calling,
    captured,
    edit,
    install_apps,
    orders,
    steps_of,
)
from workspace import DUMMY_KEY

WAYS = ("plain", "streaming", "awaiting", "awaiting_stream")
CLIENTS = ("on_anthropic", "on_openai", "on_genai", "on_litellm")
FRAMEWORKS = ("on_pydantic_ai", "on_agents_sdk")
FUNCTIONS = [
    f"{module}:{way}" for module in (*CLIENTS, *FRAMEWORKS) for way in WAYS if module in CLIENTS or way != "streaming"
]
# The libraries warn of their own deprecations.
pytestmark = pytest.mark.filterwarnings("ignore")
needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (APPS / "node_modules").is_dir()),
    reason="needs Node, and: npm install --no-package-lock --prefix tests/capture/apps",
)


def assert_each_case_has_its_own_steps(report):
    for case in report["cases"]:
        number = int(case["id"].removeprefix("order-"))
        (found, refunded) = steps_of(case)
        assert (found[:2], refunded[:2]) == (("find_order", {"number": number}), ("refund", {"number": number}))
        assert f"order {number} is paid" in found[2]
        assert f"refunded {number}" in refunded[2]
        assert case["output"] == answer_for(number)
        assert case["replies"][0]["usage"] == {"input_tokens": 30, "output_tokens": 15}
    assert report["spend"]["calls"] == 3 * len(report["cases"])


def live_through_a_week(shop, server, file, comment):
    shop.run("update")
    green = shop.check()
    assert set(green.statuses.values()) == {"pass"}
    assert_each_case_has_its_own_steps(green)

    for behaviour in (DOUBLED, REORDERED):
        server.answer = calling(*behaviour)
        report = shop.check("s/order-41", code=1)
        assert report.statuses == {"order-41": "drift"}
        assert "refund" in " ".join(report.case()["reasons"])
    server.answer = calling(*USUAL)

    shop.write(file, f"{shop.read(file)}\n{comment} A new comment.\n")
    assert shop.check("s/order-41").statuses == {"order-41": "pass"}

    edit(shop, file, "Look an order up", "Always look an order up")
    stale = shop.check("s/order-41", code=1).case()
    assert (stale["status"], stale["reasons"][0]) == ("stale", "the system prompt changed")


@pytest.mark.parametrize("module", [*CLIENTS, *FRAMEWORKS])
def test_a_python_agent(shop, server, module):
    captured(shop, f"python:{module}:plain", orders(41, 42))
    live_through_a_week(shop, server, "shop.py", "#")


@needs_node
@pytest.mark.parametrize("flag", ["", "--stream"])
def test_a_node_agent(shop, server, flag):
    (shop.root / "node_modules").symlink_to(APPS / "node_modules")
    captured(shop, f"exec:node agent.mjs {flag}", orders(41, 42))
    live_through_a_week(shop, server, "agent.mjs", "//")
    assert {seen.headers["authorization"] for seen in server.requests} == {f"Bearer {DUMMY_KEY}"}


@pytest.mark.parametrize("way", ["plain", "awaiting_stream"])
@pytest.mark.parametrize("vendor", ["openai", "gemini", "bedrock"])
def test_litellm_on_its_other_vendors(shop, vendor, way):
    captured(shop, f"python:on_litellm:{way}", orders(41, 42), params={"vendor": vendor}, samples=1)
    assert_each_case_has_its_own_steps(shop.check("--model", "next-model", code=1))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_cases_that_run_at_once_are_kept_apart_and_ask_another_model(shop, server, function):
    captured(shop, f"python:{function}", orders(41, 42, 43, 44), samples=1)
    all_four, answer = threading.Barrier(4, timeout=60), server.answer

    def once_all_have_asked(seen):
        all_four.wait()
        return answer(seen)

    server.answer = once_all_have_asked
    assert_each_case_has_its_own_steps(shop.check("--model", "next-model", code=1))
    asked = [seen.body.get("model") or seen.path.partition("/models/")[2].partition(":")[0] for seen in server.requests]
    assert asked == ["next-model"] * 12


@pytest.mark.parametrize("function", ["on_anthropic:streaming", "on_openai:awaiting", "on_genai:awaiting"])
def test_an_agent_in_a_pytest_test(tmp_path, server, function):
    app = PytestWorkspace(tmp_path / "app")
    app.point_at(server.url)
    install_apps(app, server)
    module, way = function.split(":")
    app.tests(f"""
        from {module} import {way}

        def test_refund(golden):
            assert (lambda: {way}({{"prompt": "Please refund order 41."}})) == golden(capture=True)
    """)
    app.record(passed=1)
    app.pytest(passed=1)

    server.answer = calling(*DOUBLED)
    assert "calls `refund` twice, not once" in app.pytest(failed=1).text
    server.answer = calling(*REORDERED)
    assert "`refund` now comes before `find_order`" in app.pytest(failed=1).text
    server.answer = calling(*USUAL)

    app.write("shop.py", app.read("shop.py") + "# A new comment.\n")
    app.pytest(passed=1)
    edit(app, "shop.py", "Look an order up", "Always look an order up")
    assert "the system prompt changed" in app.pytest(failed=1).text
    assert "{+Always look+}" in app.run("diff").out
    app.run("update", "--unchanged")
    app.pytest(passed=1)
