"""Through the command: secrets reach no file and no screen, a changed one is noticed, and old goldens still hold."""

import re
import shutil
import sys

import pytest
from places import FROZEN
from workspace import Workspace

CARD, OTHER_CARD, MAIL = "4111111111111111", "5555555555554444", "ann.lee@shop.example"
STRIPE = {"STRIPE_SECRET_KEY": "of-no-known-form-1"}
REPORTS = ("--json", "run.json", "--html", "run.html", "--junit", "run.xml", "--markdown", "run.md")
BOT = """
import os
def run(request):
    if request["prompt"] == "fails":
        raise OSError("GET https://api.example/v1?key=zq81hs72kd93 " + "failed " * 50 + os.environ["STRIPE_SECRET_KEY"])
    call = {"name": "pay", "arguments": {"card": int(os.environ["CARD"])}, "result": os.environ["STRIPE_SECRET_KEY"]}
    from snapgold import Output
    return Output("Paid with " + os.environ["STRIPE_SECRET_KEY"], steps=[{"tool_calls": [call]}])
"""


def leaks(project, shown, *secrets):
    """Those that are in what was shown, or in the name or content of a file that snapgold wrote."""
    own = ("fixtures", "bot.py", "__pycache__", "replies.jsonl")
    files = [path for path in project.root.rglob("*") if path.is_file() and not set(path.parts) & set(own)]
    everything = shown + "".join(f"{path.name}\n{path.read_text(errors='replace')}" for path in files)
    return [secret for secret in secrets if secret in everything]


@pytest.mark.parametrize("samples", [1, 5])
def test_with_no_setting_nothing_leaks_and_only_a_changed_value_is_drift(project, samples):
    project.write("bot.py", BOT)
    params = {"mcp_servers": [{"url": "https://mcp.example", "authorization_token": "tok-of-the-server"}]}
    project.suite([{"input": f"Pay with {CARD}"}], provider="python:bot:run", samples=samples, params=params)
    shown = project.run("update", "--record", "tape.jsonl", env={**STRIPE, "CARD": CARD}).text
    elsewhere = {"STRIPE_SECRET_KEY": "on-another-machine-2", "CARD": CARD}
    assert project.check(env=elsewhere).case()["status"] == "pass"
    assert project.check("--provider", "replay:tape.jsonl").case()["status"] == "pass"

    project.suite(["fails"], name="t", provider="python:bot:run")
    shown += project.run("check", *REPORTS, env={**STRIPE, "CARD": OTHER_CARD}, code=None).text
    assert re.search(r'"status": ?"drift"', project.read("run.json"))
    shown += project.run("diff", code=None).text
    assert leaks(project, shown, CARD, OTHER_CARD, "of-no-known", "tok-of-the", "zq81hs72kd93") == []


def test_a_rule_reaches_tools_schemas_params_checks_and_ids(project, server):
    schema = {"type": "object", "properties": {"to": {"type": "string", "description": f"Not {MAIL}"}}}
    cases = [{"input": f"Write to {MAIL}"}, {"input": "Write to bob@shop.example"}, {"id": MAIL, "input": "Hi"}]
    settings = {"tools": [{"name": "send", "description": f"Ask {MAIL}", "input_schema": schema}]}
    settings |= {"params": {"user": MAIL}, "checks": [{"not_contains": MAIL}], "output_schema": schema}
    server.answer = lambda seen: '{"to": "nobody"}'
    project.suite(cases, provider="openai:m", redact=["email"], samples=1, **settings)
    shown = project.run("update").text + project.run("check", *REPORTS).text + project.run("facts").text
    assert leaks(project, shown, "ann.lee", "ann-lee", "ann_lee", "bob") == []
    assert len([name for name in project.goldens() if name.endswith(".golden")]) == 3
    assert {seen.body["user"] for seen in server.requests} == {MAIL}


def test_a_recording_and_a_template_know_a_case_by_its_own_id(project):
    project.suite([{"id": MAIL}], prompt_text="{{ id }}", redact=["email"], compare="none", checks=[{"contains": "Hi"}])
    project.replies({MAIL: "Hi"})
    assert project.check().case()["id"].startswith("redacted-")


def test_a_judge_is_sent_no_secret(project, server):
    server.answer = lambda seen: '{"reason": "It is.", "pass": true}'
    project.suite(compare="none", judge="openai:m", checks=[{"judge": "It is polite."}])
    project.replies(a=f"Thank you for {CARD}.")
    project.run("check")
    assert "Thank you for [REDACTED:" in str(server.requests[0].body)


@pytest.fixture
def old(tmp_path):
    """Its goldens hold cards, a key in params, bare placeholders, and an address in a file's name."""
    shutil.copytree(FROZEN / "unscrubbed-f0ffdae", tmp_path / "old")
    return Workspace(tmp_path / "old")


def test_goldens_from_before_the_scrubber_still_hold_with_no_byte_rewritten(old):
    stored = old.goldens()
    report = old.check()
    assert [case["status"] for case in report["cases"]] == ["pass"] * 5
    assert "one/pay" in next(note for note in report["notes"] if "update --fresh" in note)
    old.run("prune", "--yes", code=None)
    assert old.goldens() == stored
    old.run("update", "--fresh")
    assert [name for name, content in old.goldens().items() if re.search(rb"41111|key-in-params", content)] == []
    assert not [note for note in old.check()["notes"] if "update --fresh" in note]


def test_against_such_a_golden_another_card_is_noticed_and_neither_is_shown(old):
    old.write("replies.jsonl", old.read("replies.jsonl").replace(CARD, "4242424242424242"))
    report = old.check(code=1)
    moved = {f"{case['suite']}/{case['id']}": case["status"] for case in report["cases"] if case["status"] != "pass"}
    assert moved == {"one/pay": "drift", "several/pay": "drift", "captured/code": "stale"}
    shown = str(report) + report.text + old.run("diff").text
    assert [secret for secret in (CARD, "4242424242424242", "key-in-params", MAIL) if secret in shown] == []


def test_a_key_in_a_providers_address_is_in_no_file(project):
    project.write("bot.py", "import sys\nprint(len(sys.argv[1]))")
    provider = ("--provider", f"exec:{sys.executable} bot.py https://bot.example/?key=zq81hs72kd93")
    project.suite(samples=1)
    shown = project.run("update", *provider).text
    assert project.read("goldens/s/a.golden").endswith("---\n37\n")
    project.write("bot.py", f"print('Charged {CARD}')")
    shown += project.run("check", *provider, *REPORTS, code=1).text
    assert leaks(project, shown, "zq81hs72kd93", CARD) == []
