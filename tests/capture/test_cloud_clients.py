"""Agents on boto3, AnthropicBedrock, Gemini's Interactions API, requests and urllib3. The server checks signatures."""

import gzip
import json
import sys
from urllib.parse import unquote

import pytest
from model_server import Raw, cloud_error
from shop_model import DOUBLED, answer_for, calling, captured, edit, orders, steps_of, stored_bytes

WAYS = ["converse", "converse_stream", "invoke_model", "anthropic_bedrock", "anthropic_bedrock_stream"]
WAYS += ["interactions", "interactions_stream", "on_requests", "on_urllib3"]
PROGRAM = f"exec:{sys.executable} on_clouds.py"
NOVA = "us.amazon.nova-pro-v1:0"
pytestmark = pytest.mark.filterwarnings("ignore")


def assert_has_its_steps(case):
    found, refunded = steps_of(case)
    assert (found, refunded[0]) == (("find_order", {"number": 41}, "order 41 is paid"), "refund")
    assert (case["output"], case["replies"][0]["usage"]) == (answer_for(41), {"input_tokens": 30, "output_tokens": 15})


@pytest.mark.parametrize("provider", [*(f"python:on_clouds:{way}" for way in WAYS), PROGRAM], ids=[*WAYS, "program"])
def test_the_calls_are_steps_and_go_to_another_model_on_request(shop, server, provider):
    captured(shop, provider, orders(41), samples=1)
    assert_has_its_steps(shop.check(code=1).case())
    del server.requests[:]
    assert_has_its_steps(shop.check("--model", NOVA, code=1).case())
    assert [seen.body.get("model") or unquote(seen.path.split("/")[2]) for seen in server.requests] == [NOVA] * 3


@pytest.mark.parametrize("way", ["converse", "interactions"])
def test_another_trajectory_drifts_and_an_edit_is_stale(shop, server, way):
    captured(shop, f"python:on_clouds:{way}", orders(41), samples=1)
    shop.run("update")
    server.answer = calling(*DOUBLED)
    assert shop.check(code=1).statuses == {"order-41": "drift"}
    edit(shop, "shop.py", "Looks up an order.", "Finds an order.")
    assert shop.check(code=1).statuses == {"order-41": "stale"}


def test_a_call_to_bedrock_is_priced_and_its_session_token_is_kept_secret(shop, server):
    captured(shop, "python:on_clouds:converse", orders(41), samples=1)
    assert shop.check("--model", NOVA, code=1)["spend"]["dollars"] > 0
    server.answer = lambda seen: cloud_error(seen.path, 403, f"Bad token {seen.headers['x-amz-security-token']}")
    report = shop.run("update", code=3, env={"AWS_SESSION_TOKEN": "session-of-a-dummy-role"})
    assert "Bad token" in report.text
    assert b"dummy-role" not in report.text.encode() + stored_bytes(shop)


def test_a_program_that_signs_with_other_credentials_is_refused_before_the_call(shop, server):
    captured(shop, f"{PROGRAM} --own-key", orders(41), samples=1)
    assert "cannot sign it again" in shop.run("update", code=3, own_process=True).text
    assert server.requests == []


def test_a_compressed_reply_is_read(shop, server):
    answer = server.answer
    server.answer = lambda seen: Raw(
        200, gzip.compress(json.dumps(answer(seen).anthropic(seen.number)).encode()), {"content-encoding": "gzip"}
    )
    for way in ("on_requests", "on_urllib3"):
        captured(shop, f"python:on_clouds:{way}", orders(41), samples=1)
        assert_has_its_steps(shop.check(code=1).case())


def test_an_embedding_is_no_model_call_and_keeps_its_model(shop, server):
    shop.write(
        "search.py",
        "import on_clouds\n"
        "def answer(request):\n"
        "    on_clouds.bedrock_client().invoke_model(modelId='amazon.titan-embed', body='{\"inputText\": \"a\"}')\n"
        "    return on_clouds.converse(request)\n",
    )
    answer, server.strict = server.answer, False
    server.answer = lambda seen: Raw(200, {"embedding": [1]}) if "embed" in seen.path else answer(seen)
    captured(shop, "python:search:answer", orders(41), samples=1)
    assert_has_its_steps(shop.check("--model", NOVA, code=1).case())
    assert server.requests[0].path == "/model/amazon.titan-embed/invoke"
