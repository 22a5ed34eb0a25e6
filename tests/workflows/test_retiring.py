"""The warning for a model that is about to be shut down."""

import re
from datetime import date, timedelta

import pytest
from github_server import serving
from model_server import Says

from snapgold.providers import retirement
from snapgold.providers.retirement import retirement_of

github = pytest.fixture(serving)
LAST_DAY = date(2027, 1, 14)
# Gone before these tests were written, so that they do not depend on the day.
GONE = "OpenAI retired o4-mini on 2026-10-23"


@pytest.fixture
def fresh_dates():
    retirement._dates.cache_clear()
    yield
    retirement._dates.cache_clear()


@pytest.mark.parametrize("has_sdk", [True, False])
def test_the_notice_starts_90_days_before(has_sdk, monkeypatch, fresh_dates):
    if not has_sdk:
        monkeypatch.setattr(retirement, "find_spec", lambda name: None)
    assert retirement_of("gpt-4o-mini", LAST_DAY - timedelta(91)) is None
    assert retirement_of("gpt-4o-mini", LAST_DAY - timedelta(90)) == ("OpenAI", "gpt-4o-mini", LAST_DAY)
    assert retirement_of("llama3", LAST_DAY) is None


def test_the_installed_sdks_are_read_and_have_the_last_word(monkeypatch, fresh_dates):
    from anthropic.resources.messages.messages import DEPRECATED_MODELS

    assert dict(retirement._from_sdk("Anthropic")).keys() == DEPRECATED_MODELS.keys()
    source = retirement._source("openai", "types/shared/chat_model.py")
    days = set(re.findall(r"shutdown\s+date:\s+([\d-]+)", source))
    assert {str(day) for _, day in retirement._from_sdk("OpenAI")} == days != set()
    monkeypatch.setattr(retirement, "_source", lambda *_: '- "gpt-4o-mini": Announced shutdown date: 2030-01-01.')
    assert retirement_of("gpt-4o-mini", LAST_DAY) is None


def ask(project, provider, **settings):
    project.suite(provider=provider, **{"compare": "none", "checks": [{"contains": "said"}], **settings})


def test_check_warns_once_and_still_passes(project, server):
    project.write("snapgold.toml", '[providers.ours]\nprovider = "openai:o4-mini"\n')
    ask(project, "ours", cases=["a", "b"])
    report = project.check()
    (warning,) = report["warnings"]
    assert warning.startswith(GONE)
    assert report.text.count(f"warning: {GONE}") == 1
    assert "snapgold matrix" in warning
    ask(project, "openai:gpt-6-luna")
    assert project.check()["warnings"] == []


def test_a_judge_and_the_model_of_captured_code_count_too(project, server):
    server.in_turn("Kindly.", '{"reason": "It is.", "pass": true}', Says("I said so.", model="o4-mini"))
    ask(project, "openai:m", judge="openai:o4-mini", checks=[{"judge": "It is kind."}])
    assert GONE in project.check().text
    call = "openai.OpenAI().chat.completions.create(model='o4-mini', messages=request['messages'])"
    project.write("app.py", f"import openai\ndef ask(request): return {call}")
    ask(project, "python:app:ask", capture=True)
    assert GONE in project.check().text


def test_an_offline_check_warns_too_and_needs_no_provider(project, server):
    project.suite(provider="openai:o4-mini", samples=1)
    project.run("update")
    assert GONE in project.check("--offline").text
    project.suite(provider=None, samples=1)
    report = project.check("--offline", code=None)
    assert (report["summary"]["cases"], report["warnings"]) == (1, [])


def test_a_passing_night_opens_one_issue_that_ends_with_the_move(project, server, github):
    def night(provider, code=0):
        ask(project, provider)
        project.run("check", code=code)
        return project.run("notify", "issue").out

    project.env["OPENAI_BASE_URL"] = f"{server.url}/v1"
    assert "Opened" in night("openai:o4-mini")
    night("openai:o4-mini")
    (issue,) = github.issues
    assert (GONE in issue["body"], issue["state"], github.comments) == (True, "open", [])
    night("openai:o3-mini")
    assert "o3-mini" in github.comments[0]["body"]
    night("openai:gpt-6-luna")
    assert issue["state"] == "closed"
    night("openai:o3-mini")
    assert (len(github.issues), issue["state"]) == (1, "closed")
    server.always("No.")
    night("openai:o4-mini", code=1)
    assert GONE in github.issues[1]["body"]
