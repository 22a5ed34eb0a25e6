"""Addresses, keys and headers, and servers that misbehave."""

import gzip
import json
import socket
import socketserver
import threading
import time

import pytest
from batch_server import BatchApi
from model_server import ModelServer, Raw, Says, refused
from workspace import DUMMY_KEY

from snapgold.providers.http import failure, retry_after

SECRET = "dummy-secret-4711"


def one_case(project, provider, **settings):
    project.suite(provider=provider, compare="none", checks=[{"max_words": 1000}], **settings)


def stored_or_shown(project, text):
    return text.encode() + b"".join(
        path.read_bytes() for path in project.root.rglob("*.*") if path.suffix != ".yaml" and path.is_file()
    )


def test_an_azure_url_keeps_its_api_version_and_gets_the_key_where_it_wants_it(project, server):
    one_case(project, "openai:my-deployment", params={"max_tokens": 50})
    deployment = f"{server.url}/openai/deployments/d"
    for url in (f"{deployment}?api-version=1", f"{deployment}/chat/completions?api-version=1"):
        project.check(env={"OPENAI_BASE_URL": url})
        seen = server.requests[-1]
        assert (seen.path, seen.headers["api-key"]) == (
            "/openai/deployments/d/chat/completions?api-version=1",
            DUMMY_KEY,
        )
        assert seen.body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("model", "params", "name"),
    [
        ("llama", {"max_tokens": 50}, "max_tokens"),
        ("gpt-6-luna", {"max_tokens": 50}, "max_completion_tokens"),
        ("llama", {"max_tokens": 9, "max_completion_tokens": 50}, "max_completion_tokens"),
    ],
)
def test_the_token_limit_is_sent_once_under_the_name_that_the_model_takes(project, server, model, params, name):
    one_case(project, f"openai:{model}", params=params)
    project.check()
    assert {key: value for key, value in server.requests[0].body.items() if "tokens" in key} == {name: 50}


def test_the_keys_and_accounts_that_the_sdks_read_from_the_environment(project, server):
    one_case(project, "anthropic:m")
    project.check()
    project.check(env={"ANTHROPIC_API_KEY": None, "ANTHROPIC_AUTH_TOKEN": SECRET})
    project.check("--provider", "openai-responses:m", env={"OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "proj-1"})
    key, token, account = (seen.headers for seen in server.requests)
    assert key["x-api-key"] == DUMMY_KEY
    assert (token["authorization"], "x-api-key" in token) == (f"Bearer {SECRET}", False)
    assert (account["openai-organization"], account["openai-project"]) == ("org-1", "proj-1")


def test_a_named_provider_gets_its_own_key_in_its_own_header_and_nothing_from_the_environment(project, server, api):
    settings = f'provider = "{api}"\nbase_url = "{server.url}"\napi_key_env = "OURS"\napi_key_header = "X-Gateway-Key"'
    project.write("snapgold.toml", f"[providers.ours]\n{settings}")
    one_case(project, "ours")
    custom = dict.fromkeys(["ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"], f"X-Other: {SECRET}")
    project.check(env={"OURS": "dummy-of-ours", "OPENAI_ORG_ID": SECRET, **custom})
    project.check("--provider", api, env=custom)
    named, plain = (seen.headers for seen in server.requests)
    assert [name for name, value in named.items() if "dummy" in value] == ["x-gateway-key"]
    assert plain["x-other"] == SECRET


def test_a_secret_that_the_server_echoes_is_never_stored_or_shown(project, server, api):
    headers = {"X-Gateway-Token": f"Bearer {SECRET}", "X-Tenant": "dummy-tenant-7", "X-Retries": 3}
    project.suite(["reply", "error"], provider=api, params={"extra_headers": headers})
    echo = Says(f"Your token is {SECRET}", model=f"m-{DUMMY_KEY}-{SECRET}")
    server.answer = lambda seen: echo if seen.prompt == "reply" else refused(f"{SECRET} of dummy-tenant-7 is wrong")
    text = project.run("check", "--json", "run.json", code=1).text + project.run("update", code=3).text
    assert server.requests[0].headers["x-retries"] == "3"
    assert "Your token is [REDACTED]" in project.read("goldens/s/reply.golden")
    assert b"dummy-" not in stored_or_shown(project, text)


def test_a_redirect_is_followed_on_the_same_server_only(project, server, api):
    one_case(project, api)
    server.answer = lambda seen: "moved" if "moved" in seen.path else Raw(307, "", {"location": f"/moved{seen.path}"})
    assert project.check().case()["output"] == "moved"
    with ModelServer() as other:
        server.answer = lambda seen: Raw(307, "", {"location": other.url + seen.path})
        assert "The server redirects" in project.check(code=3).case()["reasons"][0]
        assert "The server redirects" in project.check("--batch", code=3).case()["reasons"][0]
        other.shutdown()
    assert other.requests == []


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BASE_URL", "http://127.0.0.1:port/v1"),
        ("BASE_URL", "http://127.0.0.1:99999"),
        ("BASE_URL", "127.0.0.1:9"),
        ("BASE_URL", "http://"),
        ("CUSTOM_HEADERS", "X-Name: Zoë"),
        ("SSL_CERT_FILE", "absent.pem"),
        ("SSL_CERT_FILE", "snapgold.toml"),
        ("ALL_PROXY", f"socks4://ana:{SECRET}@127.0.0.1:9"),
        ("HTTPS_PROXY", "http://127.0.0.1:port"),
    ],
)
def test_a_mistake_in_the_environment_is_one_line_that_names_it(project, api, variable, value):
    one_case(project, api)
    if variable in ("BASE_URL", "CUSTOM_HEADERS"):
        variable = ("ANTHROPIC_" if api.startswith("anthropic") else "OPENAI_") + variable
    (line,) = project.refused("check", env={variable: value}).splitlines()
    assert (variable in line, SECRET in line) == (True, False)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"extra_headers": "X-Team: a"}, "names and values"),
        ({"extra_headers": {"X Team": "a"}}, "a header called `X Team`"),
        ({"extra_headers": {"X-Team": "a\nb"}}, "one line of ASCII"),
        ({"n": 2}, "Use `samples`"),
        ({"extra_body": {"stream": True}}, "cannot set `stream`"),
        ({"tools": "web_search"}, "is a list"),
        ({"output_config": "high"}, "holds keys and values"),
    ],
)
def test_params_that_cannot_work_are_refused_before_any_call(project, api, params, words):
    one_case(project, api, params=params)
    assert words in project.refused()


def test_a_param_that_is_renamed_for_responses_is_never_lost_and_never_a_crash(project, server):
    one_case(project, "openai-responses:m", params={"extra_body": {"reasoning": "low"}, "reasoning_effort": "low"})
    assert "`reasoning` in `params` holds keys and values" in project.refused()
    one_case(project, "openai-responses:m", params={"max_tokens": "50"})
    project.check(code=None)
    assert server.requests[0].body["max_output_tokens"] == "50"


def test_an_ipv6_range_in_no_proxy_does_not_stop_a_batch(project, server, api):
    one_case(project, api)
    BatchApi(server)
    assert project.check("--batch", env={"NO_PROXY": "127.0.0.1,fd00::/8", "no_proxy": None}).statuses == {"a": "pass"}


@pytest.mark.parametrize("body", ["<html>", {}, [], {"id": "batch_0"}])
def test_a_batch_api_that_answers_nonsense_is_an_error_and_no_endless_wait(project, server, api, body):
    one_case(project, api)
    server.always(Raw(200, body))
    assert "the batch API failed" in project.check("--batch", code=3).case()["reasons"][0]


@pytest.fixture
def by_socket(project):
    """Starts a server that gives each connection to a function, and returns its port."""
    servers = []

    def start(talk):
        handler = type("Handler", (socketserver.BaseRequestHandler,), {"handle": lambda self: talk(self.request)})
        servers.append(server := socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler))
        server.daemon_threads, server.handle_error = True, lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server.server_address[1]

    project.write("snapgold.toml", "max_attempts = 1")
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_socks_proxy_is_used(project, server, by_socket):
    def proxy(client):
        client.recv(3)
        client.sendall(b"\x05\x00")
        client.recv(262)
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(server.server_address) as model:
            threading.Thread(
                target=lambda: [client.sendall(data) for data in iter(lambda: model.recv(9999), b"")], daemon=True
            ).start()
            for data in iter(lambda: client.recv(9999), b""):
                model.sendall(data)

    one_case(project, "openai:m")
    project.point_at("http://127.0.0.1:9")
    direct = dict.fromkeys(["NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy", "all_proxy"])
    assert (
        project.check(env=direct | {"ALL_PROXY": f"socks5://127.0.0.1:{by_socket(proxy)}"}).case()["output"]
        == "You said: a"
    )
    not_a_proxy = by_socket(lambda client: client.sendall(b"hello"))
    project.check(code=3, env=direct | {"ALL_PROXY": f"socks5://127.0.0.1:{not_a_proxy}"})


@pytest.mark.parametrize(
    "start",
    [
        b"HTTP/1.1 200 OK\r\nx-slow: ",
        b"HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n",
        b"HTTP/1.1 400 Bad Request\r\ncontent-length: 99999\r\n\r\n",
    ],
)
def test_the_timeout_holds_when_an_answer_drips_without_end(project, by_socket, api, start):
    def drip(client):
        client.recv(9999)
        client.sendall(start)
        while True:
            time.sleep(0.05)
            client.sendall(b"x")

    one_case(project, api, timeout=0.3)
    project.point_at(f"http://127.0.0.1:{by_socket(drip)}")
    assert "no reply within 0.3 s" in project.check(code=3).case()["reasons"][0]


@pytest.mark.parametrize(("status", "words"), [(200, "reply size limit"), (400, "HTTP 400: xxx")])
def test_a_compressed_body_is_not_unpacked_past_the_limit(project, server, status, words):
    # The last member is broken, so reading that far would end in another error.
    server.always(Raw(status, gzip.compress(b"x" * 2**20) * 200 + b"\x1f\x8bbroken", {"content-encoding": "gzip"}))
    one_case(project, "anthropic:m")
    assert words in project.check(code=3).case()["reasons"][0]


@pytest.mark.parametrize(
    "value", ["Fri, 01 Jan 99999 00:00:00 GMT", "Fri, 01 Jan 99999999999999 00:00:00 GMT", "nan", "inf"]
)
def test_a_retry_after_that_is_no_time_is_ignored(value):
    assert retry_after({"retry-after": value}) is None


def answer(status, **error):
    return failure(status, {}, json.dumps({"error": error}).encode())


def test_which_errors_stop_the_run():
    assert answer(400, message="Your credit balance is too low to access the Anthropic API.").fatal
    assert answer(429, message="You exceeded your quota.", code="insufficient_quota").fatal
    assert answer(403, message="This key may not use that model.").fatal
    flagged = answer(403, message="This model requires moderation.", metadata={"flagged_input": "..."})
    assert (flagged.fatal, flagged.retry) == (False, False)


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai:m", {"error": {"code": 429, "message": "Rate limited upstream"}}),
        ("openai:m", {"choices": [{"message": {}, "finish_reason": "error", "error": {"code": 502}}]}),
        ("openai-responses:m", {"status": "failed", "output": [], "error": {"code": "server_error"}}),
    ],
)
def test_a_200_that_names_a_passing_failure_is_retried(project, server, provider, body):
    one_case(project, provider)
    server.in_turn(Raw(200, body), "fine")
    assert project.check().case()["output"] == "fine"


def test_azures_content_filter_is_a_refusal(project, server):
    project.suite(provider="openai:m")
    server.always(Raw(400, {"error": {"code": "content_filter", "message": "The response was filtered"}}))
    project.run("update")
    assert "refusal: true" in project.read("goldens/s/a.golden")


def test_advice_survives_a_long_message(project, server):
    one_case(project, "openai:m")
    server.always(refused("no " * 500, 401))
    assert project.check(code=3).case()["reasons"][0].endswith("... Check the API key.")
