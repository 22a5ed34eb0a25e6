"""snapgold beside the Anthropic SDK: the same requests, its sign-in, and its oldest release."""

import os
import re
import subprocess
import sys
import tomllib

import anthropic
import pytest
from batch_server import BatchApi
from media_files import image
from model_server import Raw, refused
from places import REPOSITORY
from workspace import DUMMY_KEY

SCHEMA = {"type": "object", "properties": {"total": {"type": "number", "minimum": 0}}, "required": ["total"]}
TOOLS = [{"name": "order", "description": "Looks one up", "input_schema": {"type": "object"}}]
# A folder that holds the oldest release that pyproject.toml allows. .ci/run makes it.
OLDEST = os.environ.get("OLDEST_ANTHROPIC")


def test_a_call_is_the_request_that_the_sdk_would_send(project, server, monkeypatch, tmp_path):
    project.write("a.png", image())
    params = {"max_tokens": 99, "stop_sequences": ["é"], "extra_headers": {"anthropic-beta": "new-thing"}}
    settings = {"system_text": "Be brief", "tools": TOOLS, "output_schema": SCHEMA, "attachments": ["a.png"]}
    project.suite(provider="anthropic:m", params=params, samples=1, **settings)
    server.always('{"total": 1}')
    project.run("update", env={"ANTHROPIC_CUSTOM_HEADERS": "X-Team: support"})

    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: support")
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": project.root / "a.png"}}
    with anthropic.Anthropic(api_key=DUMMY_KEY, base_url=server.url) as client:
        client.messages.create(
            model="m",
            system="Be brief",
            messages=[{"role": "user", "content": [picture, {"type": "text", "text": "a"}]}],
            tools=TOOLS,
            output_config={"format": {"type": "json_schema", "schema": anthropic.transform_schema(SCHEMA)}},
            **params,
        )
    ours, sdks = server.requests
    assert (ours.method, ours.path, ours.body) == (sdks.method, sdks.path, sdks.body)
    # The SDK also describes itself and the machine.
    meant = {name: value for name, value in sdks.headers.items() if not name.startswith(("x-stainless", "user-agent"))}
    assert {name: ours.headers.get(name) for name in meant} == meant


def test_a_plain_call_does_not_import_the_sdk(project, server):
    project.suite(provider="anthropic:m")
    imports = project.run("update", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert re.search(r"\| +httpx2$", imports, re.MULTILINE)
    assert not re.search(r"\| +anthropic$", imports, re.MULTILINE)


def test_workload_identity_federation_signs_in_through_the_sdk(project, server, tmp_path):
    token = "dummy-token-4711"
    identity = {
        "ANTHROPIC_IDENTITY_TOKEN": "dummy",
        "ANTHROPIC_FEDERATION_RULE_ID": "r",
        "ANTHROPIC_ORGANIZATION_ID": "o",
    }
    env = {"ANTHROPIC_API_KEY": None, "ANTHROPIC_CONFIG_DIR": str(tmp_path), **identity}
    signed_in = Raw(200, {"access_token": token, "token_type": "Bearer", "expires_in": 3600})
    project.suite(["a", "b"], provider="anthropic:m", samples=1)
    server.in_turn(signed_in, "Hello", refused(f"{token} is not allowed to"))
    shown = project.run("update", "--concurrency", "1", code=3, env=env).text
    assert [seen.path for seen in server.requests] == ["/v1/oauth/token", "/v1/messages", "/v1/messages"]
    assert server.requests[1].headers["authorization"] == f"Bearer {token}"
    assert "[REDACTED] is not allowed to" in shown
    env = {"ANTHROPIC_API_KEY": None, "ANTHROPIC_CONFIG_DIR": str(tmp_path), "ANTHROPIC_PROFILE": "absent"}
    assert "cannot sign in to Anthropic" in project.refused("check", env=env)


@pytest.mark.skipif(not OLDEST, reason="OLDEST_ANTHROPIC is not set; .ci/run sets it")
def test_the_oldest_release_that_is_allowed_works(project, server):
    env = {"PYTHONPATH": os.pathsep.join(filter(None, [OLDEST, project.env.get("PYTHONPATH")]))}
    asked = [sys.executable, "-c", "import anthropic; print(anthropic.__version__, end='')"]
    version = subprocess.check_output(asked, env=project.env | env, text=True)
    allowed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert f"anthropic>={version.removesuffix('.0')}" in allowed

    project.suite(provider="anthropic:m", output_schema=SCHEMA, params={"extra_headers": {"X-Team": "a"}})
    server.always('{"total": 1}')
    project.run("update", env=env)
    BatchApi(server).reply = lambda prompt: '{"total": 1}'
    assert project.check("--batch", env=env).statuses == {"a": "pass"}
    sent = {tuple(map(seen.headers.get, ("authorization", "anthropic-version", "x-team"))) for seen in server.requests}
    assert len(sent) == 1


@pytest.mark.skipif(not OLDEST, reason="OLDEST_ANTHROPIC is not set; .ci/run sets it")
def test_the_oldest_release_reaches_claude_on_both_clouds(project, server):
    env = {"PYTHONPATH": os.pathsep.join(filter(None, [OLDEST, project.env.get("PYTHONPATH")]))}
    env |= {"VERTEX_TOKEN": "dummy-token-1", "GOOGLE_CLOUD_PROJECT": "shop", "CLOUD_ML_REGION": "global"}
    project.write("snapgold.toml", '[providers.vertex]\nprovider = "anthropic-vertex:m"\napi_key_env = "VERTEX_TOKEN"')
    for name, provider in {"a": "anthropic-bedrock:m", "b": "vertex"}.items():
        project.suite(name=name, provider=provider, compare="none", checks=[{"contains": "You said: a"}])
    assert project.check(env=env)["summary"]["pass"] == 2
