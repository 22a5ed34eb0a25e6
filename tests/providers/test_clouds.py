"""Gemini, Bedrock, and Claude on the clouds, through the real command and a server that refuses what they refuse."""

import json
import os
import sys
from contextlib import closing
from unittest import mock

import cloud_replies
import pytest
from media_files import image, pdf
from model_server import ModelServer, Raw, Says, cloud_error
from workspace import AWS_KEY_ID, DUMMY_KEY, NOWHERE

from snapgold.providers.registry import read_spec
from snapgold.suites.project import Project
from snapgold.wire.gemini import respelled

GEMINI, NOVA, CLAUDE = "gemini:gemini-3.8-flash", "bedrock:us.amazon.nova-pro-v1:0", "claude-haiku-5-5"
ON_BEDROCK, ON_VERTEX = f"anthropic-bedrock:global.anthropic.{CLAUDE}", f"anthropic-vertex:{CLAUDE}"
GEMINI_ON_VERTEX = "gemini-vertex:gemini-3.8-flash"
TOKEN = "dummy-token-from-google-1"
FIND = {"name": "find", "description": "Finds an order.", "input_schema": {"type": "object", "required": ["order"]}}


@pytest.fixture(scope="module")
def private_key():
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048)
    formats = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*formats).decode()


@pytest.fixture
def google(project, private_key):
    """A dummy service account, and the loopback server at which it gets its tokens."""
    with ModelServer() as tokens:
        tokens.always(Raw(200, {"access_token": TOKEN, "expires_in": 3600}))
        account = {"type": "service_account", "project_id": "shop", "client_email": "tests@shop.example"}
        account |= {"private_key": private_key, "token_uri": f"{tokens.url}/token"}
        path = project.write("account.json", json.dumps(account))
        project.env |= {"GOOGLE_APPLICATION_CREDENTIALS": str(path), "GOOGLE_CLOUD_LOCATION": "global"}
        project.env |= {"HTTPS_PROXY": NOWHERE}
        yield tokens
        tokens.shutdown()


@pytest.fixture(params=[GEMINI, NOVA, ON_BEDROCK, ON_VERTEX, GEMINI_ON_VERTEX], ids=lambda spec: spec.split(":")[0])
def cloud(request, server):
    if "vertex" in request.param:
        request.getfixturevalue("google")
    return request.param


def ask(project, provider, cases=("a",), **settings):
    project.suite(cases, provider=provider, compare="none", checks=[{"max_words": 1000}], **settings)


def refusing(server, status, message, **more):
    server.answer = lambda seen: cloud_error(seen.path, status, message, **more)


def test_a_suite_is_recorded_priced_and_then_drifts(project, server, cloud):
    params = {"max_tokens": 50, "stop_sequences": ["END"]}
    project.suite(provider=cloud, system_text="Be brief", params=params, samples=1)
    server.always(Says("Refunds take five days.", tokens=(1000, 100), thinking="hm"))
    project.run("update")
    report = project.check()
    assert report.case()["output"] == "Refunds take five days."
    assert (report["spend"]["input_tokens"], report["spend"].get("unpriced_calls", 0)) == (1000, 0)
    assert 0.0001 < report["spend"]["dollars"] < 0.01
    server.always("I cannot help with that.")
    assert project.check(code=1).statuses == {"a": "drift"}


def test_each_is_called_at_its_own_path_with_its_own_credentials(project, server, cloud):
    ask(project, cloud)
    project.check()
    vertex = "/v1/projects/shop/locations/global/publishers"
    signed = f"AWS4-HMAC-SHA256 Credential={AWS_KEY_ID}/"
    path, header, start = {
        GEMINI: ("/v1/models/gemini-3.8-flash:generateContent", "x-goog-api-key", DUMMY_KEY),
        NOVA: ("/model/us.amazon.nova-pro-v1%3A0/converse", "authorization", signed),
        ON_BEDROCK: (f"/model/global.anthropic.{CLAUDE}/invoke", "authorization", signed),
        ON_VERTEX: (f"{vertex}/anthropic/models/{CLAUDE}:rawPredict", "authorization", f"Bearer {TOKEN}"),
        GEMINI_ON_VERTEX: (f"{vertex}/google/models/gemini-3.8-flash:generateContent", "authorization", "Bearer dummy"),
    }[cloud]
    (seen,) = server.requests
    assert seen.path == path
    assert seen.headers[header].startswith(start)


def test_a_conversation_with_calls_files_and_a_schema_is_taken(project, server, cloud):
    for name, content in {"a.png": image(), "a.pdf": pdf(), "b.pdf": pdf(2)}.items():
        project.write(name, content)
    calls = [{"name": "find", "arguments": {"order": number}} for number in (1, 2)]
    messages = [{"user": "Hi"}, {"user": "Orders 1 and 2"}, {"role": "assistant", "tool_calls": calls}]
    messages += [{"tool": "paid"}, {"tool": ""}]
    schema = {"properties": {"total": {"$ref": "#/definitions/sum", "description": "In euros"}}}
    schema["definitions"] = {"sum": {"type": "number", "minimum": 0}}
    case = {"id": "a", "input": "Total?", "messages": messages}
    tools = [FIND | {"strict": True}]
    ask(project, cloud, [case], tools=tools, output_schema=schema, attachments=["a.png", "a.pdf", "b.pdf"])
    server.always('{"total": 5}')
    assert project.check().case()["output"] == '{"total": 5}'
    assert all(text in server.requests[0].content for text in (b"Orders 1 and 2", b"paid", b"Total?", b"JVBER", b"sum"))
    server.always('{"total": -5}')
    assert project.check(code=1).statuses == {"a": "fail"}


@pytest.mark.parametrize("thinking", ["", "hm"])
def test_the_tool_loop_sends_back_the_models_own_turn(project, server, cloud, thinking):
    ask(project, cloud, tools=[FIND], tool_results={"find": {"paid": True}})
    server.in_turn(Says(calls=[("find", {"order": 1}), ("find", {"order": 2})], thinking=thinking), "Both are paid.")
    (reply,) = project.check().case()["replies"]
    assert [call["arguments"]["order"] for call in reply["output"]["steps"][0]["tool_calls"]] == [1, 2]
    assert (reply["output"]["text"], server.requests[1].content.count(b"paid")) == ("Both are paid.", 2)


def test_a_cut_off_reply_fails_and_a_filter_is_a_refusal(project, server, cloud):
    project.suite(provider=cloud, samples=1)
    server.always(Says("Refunds take", stop="max_tokens"))
    assert "Raise `max_tokens`" in project.run("update", code=1).text
    assert project.goldens() == {}
    server.always("Refunds take five days.")
    project.run("update")
    server.always(Says("", stop="refusal"))
    assert "refusal" in project.check(code=1).case()["reasons"][0]


def test_a_throttle_is_retried_and_then_an_error_in_one_line(project, server, cloud):
    project.write("snapgold.toml", "max_attempts = 2\n")
    ask(project, cloud)
    refusing(server, 429, "Too many requests, please wait before trying again.")
    reasons = project.check(code=3).case()["reasons"]
    assert (reasons, len(server.requests)) == (["HTTP 429: Too many requests, please wait before trying again."], 2)


def test_credentials_that_a_server_echoes_are_not_shown(project, server, cloud):
    ask(project, cloud)
    server.answer = lambda seen: cloud_error(seen.path, 403, f"Denied: {sorted(seen.headers.values())[::-1]}"[:4000])
    shown = project.run("check", code=3, env={"AWS_SESSION_TOKEN": "session-of-a-dummy-role"}).text
    assert "HTTP 403" in shown
    assert not any(secret in shown for secret in (DUMMY_KEY, TOKEN, "session-of-a-dummy-role"))


def test_batches_are_refused_before_any_call(project, server, cloud):
    ask(project, cloud)
    assert "--batch works with" in project.refused("check", "--batch")
    assert server.requests == []


NO_AWS_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}


@pytest.mark.parametrize(
    ("provider", "env", "words"),
    [
        (GEMINI, {"GEMINI_API_KEY": None}, "GEMINI_API_KEY is not set"),
        (GEMINI, {"GOOGLE_GEMINI_BASE_URL": "localhost"}, "GOOGLE_GEMINI_BASE_URL must start with"),
        *((spec, NO_AWS_KEYS, "no AWS credentials were found") for spec in (NOVA, ON_BEDROCK)),
        *((spec, {"AWS_REGION": None}, "Set AWS_REGION") for spec in (NOVA, ON_BEDROCK)),
        (NOVA, {"AWS_PROFILE": "gone"}, "(gone) could not be found"),
        (NOVA, {"AWS_SECRET_ACCESS_KEY": None}, "missing: AWS_SECRET_ACCESS_KEY"),
        *((spec, {}, "Set GOOGLE_CLOUD_LOCATION") for spec in (ON_VERTEX, GEMINI_ON_VERTEX)),
        (ON_VERTEX, {"CLOUD_ML_REGION": "global"}, "Google's credentials were not found"),
        (
            ON_VERTEX,
            {"CLOUD_ML_REGION": "eu", "GOOGLE_APPLICATION_CREDENTIALS": "gone.json"},
            "was not found",
        ),
    ],
)
def test_what_is_missing_is_told_in_one_line_before_any_call(project, server, provider, env, words):
    ask(project, provider)
    (line,) = project.refused("check", env=env).splitlines()
    assert words in line
    assert server.requests == []


@pytest.mark.parametrize(
    ("spec", "env", "host", "is_vendor"),
    [
        ("openai:m", {}, "api.openai.com", True),
        ("openai:m", {"OPENAI_BASE_URL": "https://eu.api.openai.com/v1"}, "eu.api.openai.com", True),
        ("openai:m", {"OPENAI_BASE_URL": NOWHERE}, "127.0.0.1", False),
        ("anthropic:m", {}, "api.anthropic.com", True),
        (GEMINI, {}, "generativelanguage.googleapis.com", True),
        (NOVA, {"AWS_REGION": "cn-north-1"}, "bedrock-runtime.cn-north-1.amazonaws.com.cn", False),
        (NOVA, {"AWS_BEARER_TOKEN_BEDROCK": DUMMY_KEY}, "bedrock-runtime.us-east-1.amazonaws.com", False),
    ],
)
def test_the_server_that_a_provider_would_call(project, spec, env, host, is_vendor):
    """The provider is only opened, which makes no call."""
    without_urls = {name: value for name, value in project.env.items() if "_URL" not in name}
    with mock.patch.dict(os.environ, without_urls | {"HTTPS_PROXY": NOWHERE, **env}, clear=True):
        _, kind, target = read_spec(spec, Project(project.root))
        with closing(kind(target)) as provider:
            assert (provider.url.host, provider.is_vendor) == (host, is_vendor)


@pytest.mark.parametrize(
    ("provider", "module", "extra"),
    [(NOVA, "botocore.session", "bedrock"), (GEMINI_ON_VERTEX, "google.auth.transport.requests", "vertex")],
)
def test_a_missing_extra_is_named(project, server, monkeypatch, provider, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    ask(project, provider)
    (line,) = project.refused("check", env={"GOOGLE_CLOUD_LOCATION": "global"}).splitlines()
    assert f'pip install ".[{extra}]"' in line


def test_api_keys_load_no_library_of_either_vendor(project, server):
    ask(project, GEMINI)
    ask(project, NOVA, name="t")
    env = {"AWS_BEARER_TOKEN_BEDROCK": "dummy-bedrock-key", "PYTHONPROFILEIMPORTTIME": "1", **NO_AWS_KEYS}
    imported = {line.rpartition("|")[2].strip() for line in project.run("check", env=env).err.splitlines()}
    assert "httpx2" in imported
    assert not imported & {"botocore", "boto3", "google.auth", "google.genai", "anthropic"}
    assert "Bearer dummy-bedrock-key" in [seen.headers.get("authorization") for seen in server.requests]


def test_google_refuses_the_sign_in(project, server, google):
    google.always(Raw(400, {"error": "invalid_grant", "error_description": "account not found"}))
    ask(project, ON_VERTEX)
    assert "cannot sign in to Google (invalid_grant: account not found)" in project.refused()


def test_a_token_that_runs_out_is_renewed(project, server, google):
    google.answer = lambda seen: Raw(200, {"access_token": f"dummy-token-{seen.number}", "expires_in": 1})
    ask(project, GEMINI_ON_VERTEX, ["a", "b"])
    project.check()
    assert len({seen.headers["authorization"] for seen in server.requests}) == 2


def test_a_server_of_ones_own_is_sent_no_key_of_the_environment(project, server, cloud):
    project.write("snapgold.toml", f'[providers.own]\nprovider = "{cloud}"\nbase_url = "{server.url}/gateway"\n')
    server.strict = False
    ask(project, "own")
    env = {"AWS_BEARER_TOKEN_BEDROCK": DUMMY_KEY, "ANTHROPIC_CUSTOM_HEADERS": f"X-Team-Key: {DUMMY_KEY}"}
    project.check(env=env | {"GOOGLE_CLOUD_PROJECT": "shop"})
    (seen,) = server.requests
    assert seen.path.startswith("/gateway/")
    assert not any(secret in value for value in seen.headers.values() for secret in (DUMMY_KEY, TOKEN))


COMMON = {"max_tokens": 9, "temperature": 0.5, "top_p": 0.9, "top_k": 3, "stop": "END", "tool_choice": {"name": "find"}}


def test_gemini_is_sent_what_googles_own_client_sends(project, server):
    from google import genai

    native = {"thinking_config": {"thinking_budget": 0}, "labels": {"cost_centre": "a"}, "service_tier": "flex"}
    ask(project, GEMINI, system_text="Be brief", tools=[FIND], params=COMMON | native)
    project.check()
    declaration = {"name": "find", "description": FIND["description"]}
    declaration["parameters_json_schema"] = server.requests[0].body["tools"][0]["functionDeclarations"][0][
        "parametersJsonSchema"
    ]
    config = {"max_output_tokens": 9, "temperature": 0.5, "top_p": 0.9, "top_k": 3, "stop_sequences": ["END"], **native}
    config["tool_config"] = {"function_calling_config": {"mode": "ANY", "allowed_function_names": ["find"]}}
    config |= {
        "system_instruction": {"parts": [{"text": "Be brief"}]},
        "tools": [{"function_declarations": [declaration]}],
    }
    with genai.Client(api_key=DUMMY_KEY, http_options={"base_url": server.url}) as client:
        assert (
            client.models.generate_content(model="gemini-3.8-flash", contents="a", config=config).text == "You said: a"
        )
    ours, theirs = server.requests
    assert (ours.path, respelled(ours.body)) == (theirs.path, respelled(theirs.body))


def test_a_reply_of_gemini_that_comes_in_parts_is_joined_and_paid_for_whole(project, server):
    first = cloud_replies.gemini(Says("Refunds take ", stop="continuation"), 0)
    first["candidates"][0]["continuationToken"] = "bmV4dA=="
    server.in_turn(Raw(200, first), "five days.")
    ask(project, GEMINI)
    report = project.check()
    assert (report.case()["output"], report["spend"]["output_tokens"]) == ("Refunds take five days.", 10)
    assert server.requests[1].body == server.requests[0].body | {"continuationToken": "bmV4dA=="}


def test_bedrock_is_sent_what_boto3_sends(project, server):
    import boto3

    model = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc"
    params = COMMON | {"service_tier": "flex", "inferenceConfig": {"topP": 0.8}}
    ask(project, f"bedrock:{model}", system_text="Be brief", cache_system=True, tools=[FIND], params=params)
    assert project.check()["spend"]["unpriced_calls"] == 1
    keys = project.env["AWS_ACCESS_KEY_ID"], project.env["AWS_SECRET_ACCESS_KEY"]
    spec = {"name": "find", "description": FIND["description"], "inputSchema": {"json": FIND["input_schema"]}}
    answer = (
        boto3.Session(*keys, region_name="us-east-1")
        .client("bedrock-runtime", endpoint_url=server.url)
        .converse(
            modelId=model,
            system=[{"text": "Be brief"}, {"cachePoint": {"type": "default"}}],
            messages=[{"role": "user", "content": [{"text": "a"}]}],
            inferenceConfig={"maxTokens": 9, "temperature": 0.5, "topP": 0.8, "stopSequences": ["END"]},
            toolConfig={"tools": [{"toolSpec": spec}], "toolChoice": {"tool": {"name": "find"}}},
            additionalModelRequestFields={"top_k": 3},
            serviceTier={"type": "flex"},
        )
    )
    assert answer["output"]["message"]["content"] == [{"text": "You said: a"}]
    ours, theirs = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body)


@pytest.mark.parametrize(
    ("provider", "settings", "env", "words"),
    [
        (GEMINI, {"params": {"temprature": 1}}, {}, "HTTP 400: Invalid JSON payload received at temprature"),
        (NOVA, {"params": {"temperature": 1.5}}, {}, "HTTP 400: Value '1.5' failed"),
        (NOVA, {}, {"AWS_SECRET_ACCESS_KEY": "another-dummy"}, "HTTP 403: The request signature"),
        (ON_BEDROCK, {"params": {"seed": 1}}, {}, "HTTP 400: seed: Extra inputs"),
    ],
)
def test_the_server_refuses_what_the_vendor_would(project, server, provider, settings, env, words):
    ask(project, provider, **settings)
    assert project.check(code=3, env=env).case()["reasons"][0].startswith(words)


LINK = {"user": [{"type": "image_url", "image_url": {"url": "https://shop.example/a.png"}}]}
CALLED = [{"user": "Hi"}, {"role": "assistant", "tool_calls": [{"name": "find"}]}, {"tool": "paid"}]


@pytest.mark.parametrize(
    ("provider", "settings", "words"),
    [
        (GEMINI, {"params": {"generationConfig": {"candidateCount": 2}}}, "`candidate_count`"),
        (GEMINI, {"params": {"systemInstruction": "Hi"}}, "Use `system`"),
        (GEMINI, {"params": {"generationConfig": 1}}, "holds keys and values"),
        (GEMINI, {"params": {"tool_choice": "always"}}, "`tool_choice` in `params` is"),
        (NOVA, {"params": {"max_tokens": "many"}}, "whole number"),
        (NOVA, {"params": {"tool_choice": "none"}}, "Bedrock has no `tool_choice: none`"),
        (NOVA, {"cases": [{"id": "a", "messages": [LINK]}]}, "fetches no links"),
        (ON_BEDROCK, {"cases": [{"id": "a", "messages": [LINK]}]}, "fetches no links"),
        (NOVA, {"cases": [{"id": "a", "messages": CALLED}]}, "Add `tools`"),
        (NOVA, {"cases": [{"id": "a"}], "attachments": ["a.pdf"]}, "only with text beside it"),
        (NOVA, {"attachments": ["a.pdf"] * 6}, "6 PDFs, and Bedrock takes at most 5"),
    ],
)
def test_what_cannot_work_is_told_before_any_call(project, server, provider, settings, words):
    project.write("a.pdf", pdf())
    ask(project, provider, **settings)
    assert words in project.refused()
    assert server.requests == []


PER_DAY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]


@pytest.mark.parametrize(
    ("provider", "status", "message", "more", "advice"),
    [
        (GEMINI, 400, "API key not valid.", {"details": [{"reason": "API_KEY_INVALID"}]}, "Check the API key."),
        (GEMINI, 429, "You exceeded your current quota.", {"details": PER_DAY}, "--resume"),
        (GEMINI, 429, "You exceeded your current quota.", {"details": [{"retryDelay": "500s"}]}, "wait 500 s"),
        (NOVA, 429, "Too many tokens per day, please wait before trying again.", {}, "--resume"),
        (NOVA, 400, "The provided model identifier is invalid.", {}, "model's id and the region"),
        (NOVA, 400, "Invocation of model ID m with on-demand throughput isn’t supported.", {}, "`global.`"),
    ],
)
def test_an_error_that_every_call_would_get_stops_the_run(project, server, provider, status, message, more, advice):
    ask(project, provider, ["a", "b"])
    refusing(server, status, message, **more)
    report = project.check("--concurrency", "1", code=3)
    assert (report.statuses, len(server.requests)) == ({"a": "error", "b": "skipped"}, 1)
    assert advice in report.case("a")["reasons"][0]


@pytest.mark.parametrize(
    ("provider", "params"),
    [(GEMINI, {"generationConfig": {"maxOutputTokens": 9}}), (NOVA, {"inferenceConfig": {"maxTokens": 9}})],
)
def test_a_budget_finds_the_limit_in_the_vendors_own_words(project, server, provider, params):
    ask(project, provider)
    assert "needs a bound" in project.refused("check", "--budget", "1")
    ask(project, provider, params=params)
    assert project.check("--budget", "1").statuses == {"a": "pass"}
