"""`notify`, against a loopback GitHub and webhook."""

import json
import time

import httpx2
import pytest
from github_server import REPOSITORY, STRANGER, TOKEN, refusal, serving
from model_server import ModelServer, Raw

from snapgold.notify.sending import rate_limit_wait

SAME, OTHER = "the refund takes five days", "the refund is denied"
MARKER = "<!-- snapgold: default -->"


github = pytest.fixture(serving, autouse=True)


@pytest.fixture
def night(project):
    """Runs a check that comes out as named, and then `notify issue`."""
    project.suite([{"id": "a", "input": "a", "tags": ["t"]}, "b"])
    project.replies(a=SAME, b=SAME)
    project.run("update")

    def run(outcome, *flags, notify=("issue",)):
        project.replies({"green": {"a": SAME}, "red": {"a": OTHER}, "outage": {}}[outcome], b=SAME)
        project.run("check", *flags, code={"green": 0, "red": 1, "outage": 3}[outcome])
        return project.run("notify", *notify).out if notify else ""

    return run


@pytest.fixture
def red(project):
    """A last run that is red."""
    project.suite(compare="none", checks=[{"contains": "five"}])
    project.replies(a=OTHER)
    project.run("check", code=1)


def test_green_red_red_green_leaves_one_closed_issue_with_its_comments(night, github):
    def crowd():
        for _ in range(130):
            github.add_issue()

    github.add_issue(body=MARKER, pull_request={"url": "a pull request"})
    github.add_issue(body=MARKER, **STRANGER)
    github.add_issue(body=f"> {MARKER} quoted")
    crowd()
    assert "no issue is open" in night("green")
    github.before = [refusal(429, "slow down", retry_after=0), None, None, refusal(403, "secondary", retry_after=0)]
    assert "Opened" in night("red", notify=("issue", "--label", "llm"))
    crowd()
    assert "Commented on" in night("red")
    assert "Closed" in night("green")

    (issue,) = [issue for issue in github.issues if issue["title"] != "other"]
    assert (issue["state"], issue["labels"], "regression" in issue["title"]) == ("closed", ["llm"], True)
    assert "denied" in issue["body"]
    assert [(c["issue"], "denied" in c["body"], "Recovered" in c["body"]) for c in github.comments] == [
        (issue["number"], True, False),
        (issue["number"], False, True),
    ]
    assert sum(issue["state"] == "closed" for issue in github.issues) == 1

    assert "Reopened" in night("red")
    assert (issue["state"], len(github.issues)) == ("open", 264)


def test_an_outage_is_worded_as_one_and_hides_no_regression(night, github):
    night("outage")
    (issue,) = github.issues
    assert "outage" in issue["title"]
    assert "1 of 2 cases got no reply. That is an outage, not drift." in issue["body"]
    night("red")
    night("outage")
    assert (issue["state"], "regression" in issue["title"]) == ("open", True)
    assert "outage, not drift" in github.comments[-1]["body"]
    issue["title"] = "A person's title"
    night("red")
    assert issue["title"] == "A person's title"


def test_a_partial_run_is_no_recovery(project, night, github):
    night("red")
    for flags in (["--offline"], ["s/b"], ["--tag", "t"], ["--changed"], ["--shard", "1/2", "--json", "1.json"]):
        assert "stays open" in night("green", *flags)
    assert "stays open" in project.run("notify", "issue", "--from", "1.json").out
    project.run("compare", "--candidate", "params.seed=1")
    assert "snapgold check" in project.refused("notify", "issue")
    assert (github.issues[0]["state"], github.comments) == ("open", [])

    project.run("check", "--shard", "2/2", "--json", "2.json")
    (project.root / "snapgold.toml").unlink()
    project.run("notify", "issue", "--from", "1.json", "--from", "2.json")
    assert github.issues[0]["state"] == "closed"


def test_each_key_has_its_own_issue_also_with_a_personal_token(project, red, github):
    github.author = STRANGER
    for key in ("eu", "eu-west", "eu"):
        project.run("notify", "issue", "--key", key)
    assert [issue["title"].split()[-1] for issue in github.issues] == ["(eu)", "(eu-west)"]
    assert [comment["issue"] for comment in github.comments] == [1]
    assert "--key takes" in project.refused("notify", "issue", "--key", "x --> y")


def test_200_long_diffs_alerted_twice_fit_one_issue_and_leave_the_verdict(project, github):
    names = [f"c{number}" for number in range(200)]
    project.suite(names)
    project.replies({name: " ".join(f"{name}old{at}" for at in range(100)) for name in names})
    project.run("update")
    project.replies({name: " ".join(f"{name}née{at}" for at in range(100)) for name in names})
    project.run("check", code=1)
    saved = project.read(".snapgold/last-run.json")
    job = {"GITHUB_SERVER_URL": github.url, "GITHUB_RUN_ID": "77"}
    project.run("notify", "issue", env=job)
    project.run("notify", "issue")
    ((issue,), (comment,)) = github.issues, github.comments
    assert all(40_000 < len(post["body"].encode()) <= 65_536 for post in (issue, comment))
    assert f"{github.url}/{REPOSITORY}/actions/runs/77" in issue["body"]

    project.run("notify", "webhook")
    assert len(github.hooks[0]["text"]) < 3000
    assert "and 190 more" in github.hooks[0]["text"]

    github.read_only = True
    message = project.refused("notify", "issue")
    assert "read-only" in message
    assert "`issues: write`" in message
    assert project.read(".snapgold/last-run.json") == saved


def test_one_comment_is_kept_up_to_date(project, night, github):
    github.add_issue(pull_request={})
    for _ in range(120):
        github.add_comment(1, body="looks good")
    theirs = github.add_comment(1, body=MARKER, **STRANGER)
    assert "nothing to comment" in night("green", "--changed", notify=("comment", "--pr", 1))
    assert "--pr NUMBER" in project.refused("notify", "comment")
    project.env["GITHUB_EVENT_PATH"] = str(project.write("event.json", '{"pull_request": {"number": 1}}'))
    night("red", notify=("comment",))
    assert "FAIL" in github.comments[-1]["body"]
    night("green", "--changed", notify=("comment",))
    assert (len(github.comments), "PASS" in github.comments[-1]["body"], theirs["body"]) == (122, True, MARKER)
    github.read_only = True
    assert "`pull-requests: write`" in project.refused("notify", "comment")


@pytest.mark.parametrize(
    ("status", "headers", "text", "seconds"),
    [
        (429, {"retry-after": "7", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}, "", 7),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1030"}, "", 31),
        (403, {"x-ratelimit-remaining": "9"}, "You have exceeded a secondary rate limit", 120),
        (429, {}, "", 120),
        (403, {"x-ratelimit-remaining": "9", "x-ratelimit-reset": "1030"}, "Resource not accessible", None),
        (201, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1030"}, "", None),
    ],
)
def test_the_second_wait_follows_the_documented_order(monkeypatch, status, headers, text, seconds):
    monkeypatch.setattr(time, "time", lambda: 1000)
    assert rate_limit_wait(httpx2.Response(status, headers=headers, text=text), waits=1) == seconds


def test_a_rate_limit_is_waited_out_unless_it_is_long(project, red, github):
    github.before = [refusal(403, "limit", x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 3600)]
    assert "limits the rate" in project.run("notify", "issue", code=3).err
    assert len(github.requests) == 1

    arrivals = []
    answer, github.before = github.answer, [refusal(429, "limit", retry_after=1)]
    github.answer = lambda seen: arrivals.append(time.monotonic()) or answer(seen)
    project.run("notify", "issue")
    assert arrivals[1] - arrivals[0] >= 1


def test_an_issue_that_was_created_behind_a_502_is_not_created_again(project, red, github):
    def answer(seen):
        real = github.route(seen)
        return Raw(502, "Bad Gateway") if seen.method == "POST" and seen.path.endswith("/issues") else real

    github.answer = answer
    project.run("notify", "issue")
    assert len(github.issues) == 1


def test_refusals_name_the_cause_and_never_the_token(project, red, github):
    def message(*before, **env):
        github.before = list(before)
        text = project.run("notify", "issue", code=2, env=env).text
        assert TOKEN not in text
        return text

    assert "Check GITHUB_TOKEN" in message(refusal(401, f"Bad credentials {TOKEN}"), GITHUB_TOKEN=f"{TOKEN}\r\n")
    assert "GITHUB_TOKEN is not set" in message(GITHUB_TOKEN="")
    assert "holds a space" in message(GITHUB_TOKEN=f"{TOKEN}\nmore")
    assert "OWNER/NAME" in message(GITHUB_REPOSITORY="example-owner/..")
    assert "Turn on issues" in message(None, None, refusal(410, "Issues are disabled"))
    assert "has moved" in message(refusal(301, "Moved Permanently", location=f"{github.url}/elsewhere"))
    assert "Check GITHUB_API_URL" in message(Raw(200, f"<html>{TOKEN}</html>"))
    with ModelServer() as elsewhere:
        assert "another host" in message(Raw(200, [], {"link": f'<{elsewhere.url}/issues>; rel="next"'}))
        elsewhere.shutdown()
    assert (elsewhere.requests, github.issues) == ([], [])


def test_a_dry_run_sends_nothing_and_needs_no_token(project, red, github):
    for channel in ("issue", "comment", "webhook"):
        shown = project.run("notify", channel, "--dry-run", env={"GITHUB_TOKEN": None}).out
        assert (shown.startswith("Would"), "s/a" in shown, "dummy_secret" in shown) == (True, True, False)
    assert github.requests == []


def test_the_webhook_posts_slack_text_or_plain_json(project, night, github):
    assert "nothing is sent" in night("green", notify=("webhook",))
    project.run("notify", "webhook", "--always")
    night("outage", notify=("webhook",))
    night("red", notify=("webhook", "--format", "json"))
    passing, outage, plain = github.hooks
    assert ("passes" in passing["text"], "outage, not drift" in outage["text"]) == (True, True)
    assert (plain["version"], plain["kind"], plain["verdict"]) == (1, "regression", "fail")
    assert [(case["id"], case["status"]) for case in plain["cases"]] == [("a", "drift")]
    assert not any("authorization" in seen.headers for seen in github.requests)


def test_a_request_that_is_refused_for_good_is_not_called_an_outage(project, github):
    project.suite(provider="anthropic:m", params={"temperature": 0}, compare="none", checks=[{"contains": "five"}])
    with ModelServer() as model:
        project.run("check", code=3, env={"ANTHROPIC_BASE_URL": model.url})
        model.shutdown()
    project.run("notify", "webhook")
    assert "rejected 1 request" in github.hooks[0]["text"]
    assert "outage" not in github.hooks[0]["text"]


def test_teams_gets_an_adaptive_card_in_which_a_reply_stays_text(project, github):
    project.suite(compare="none", checks=[{"contains": "five"}])
    project.replies(a="[click](http://127.0.0.1:9)")
    project.run("check", code=1)
    project.run("notify", "webhook", "--format", "teams")
    (attachment,) = github.hooks[0]["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    runs = [run for block in attachment["content"]["body"] for run in block["inlines"]]
    assert {run["type"] for run in runs} == {"TextRun"}
    assert "[click]" in runs[-1]["text"]


@pytest.mark.parametrize("env", [{"ALL_PROXY": "gopher://127.0.0.1:9"}, {"SSL_CERT_FILE": "absent.pem"}])
def test_a_mistake_in_the_environment_is_named(project, red, github, env):
    assert next(iter(env)) in project.refused("notify", "webhook", env=env)


def test_a_new_case_is_not_called_a_regression(project, github):
    project.suite()
    project.replies(a=SAME)
    project.run("check", code=1)
    project.run("notify", "webhook", "--format", "json")
    assert github.hooks[0]["kind"] == "approval"


def test_a_reply_cannot_ping_anyone_on_slack(project, github):
    project.suite(compare="none", checks=[{"contains": "five"}])
    project.replies(a="``` <!channel> @here &")
    project.run("check", code=1)
    project.run("notify", "webhook")
    text = github.hooks[0]["text"]
    assert "&lt;!channel&gt;" in text
    assert ("@here" in text, text.count("```")) == (False, 2)


def test_the_address_of_the_webhook_is_never_shown(project, red, github):
    def message(code, *before, **env):
        github.before = list(before)
        text = project.run("notify", "webhook", code=code, env=env).text
        assert "dummy_secret" not in text
        assert "127.0.0.1" not in text
        return text

    assert "HTTP 404 (no_service)" in message(2, Raw(404, "no_service"))
    assert "HTTP 404" in message(2, Raw(404, "dummy_secret"))
    assert "HTTP 302" in message(2, Raw(302, f"see {github.url}", {"location": f"{github.url}/hook/other"}))
    assert "is not set" in message(2, SNAPGOLD_WEBHOOK_URL="")
    assert "not an address" in message(2, SNAPGOLD_WEBHOOK_URL="127.0.0.1/dummy_secret")
    assert "Posted" in message(0, Raw(429, "", {"retry-after": 0}))
    assert "HTTP 503" in message(3, *[Raw(503, "dummy_secret")] * 3)


def test_an_edited_report_is_refused(project, red):
    report = json.loads(project.read(".snapgold/last-run.json"))
    rate = dict.fromkeys(["answered", "passed_before", "passed_now", "p_value"], 0)
    edits = [
        {"pass_rate": rate | {"newly_failing": [], "newly_passing": []}},
        {"cases": [report["cases"][0] | {"similarity": 1e308}]},
    ]
    for edit in edits:
        project.write("run.json", json.dumps(report | edit))
        assert "not a whole snapgold report" in project.refused("notify", "issue", "--from", "run.json")
