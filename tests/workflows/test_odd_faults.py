"""Odd surroundings and odd replies end in the right verdict, and never in a traceback."""

import os
import subprocess
import sys

import pytest
from model_server import Raw
from workspace import finish


def test_an_application_that_starts_to_show_its_reasoning_is_red(project):
    project.write("bot.py", "import os\ndef run(request): return os.environ.get('BEFORE', '') + 'It is approved.'")
    project.suite(provider="python:bot:run", samples=1)
    project.run("update")
    thinking = {"BEFORE": "<think>The user seems rich.</think>\n"}
    assert project.check("--record", "tape.jsonl", env=thinking, code=1).case()["status"] == "drift"
    assert project.check("--provider", "replay:tape.jsonl", code=1).case()["status"] == "drift"


def test_a_models_own_reasoning_is_left_out_of_a_recording_and_of_a_response_object(project):
    message = {"role": "assistant", "content": "<think>Hm.</think>Yes."}
    completion = {"object": "chat.completion", "choices": [{"message": message, "finish_reason": "stop"}]}
    project.write("bot.py", f"def run(request): return {completion}")
    project.replies(a=message["content"])
    for provider in ("python:bot:run", "replay:replies.jsonl"):
        project.suite(provider=provider, compare="none", checks=[{"equals": "Yes."}])
        project.run("check")


@pytest.mark.parametrize(("reason", "tokens", "code"), [(None, 20, 1), (None, 19, 0), ("stop", 20, 0)])
def test_a_reply_with_no_finish_reason_that_used_every_token_was_cut_off(project, server, reason, tokens, code):
    choice = {"message": {"role": "assistant", "content": "It is"}, "finish_reason": reason}
    server.always(Raw(200, {"choices": [choice], "usage": {"prompt_tokens": 5, "completion_tokens": tokens}}))
    project.suite(provider="openai:m", params={"max_tokens": 20}, compare="none", checks=[{"contains": "It"}])
    assert ("max_tokens limit" in project.check(code=code).text) == bool(code)


@pytest.mark.parametrize(("output", "code"), [("Yes.", 0), ("No.", 1)])
def test_a_closed_pipe_leaves_the_exit_code_as_it_is(project, output, code):
    project.suite(compare="none", checks=[{"equals": "Yes."}])
    project.replies(a=output)
    reader, writer = os.pipe()
    os.close(reader)
    for flags in ((), ("--json", "-")):
        ended, _, err = finish(project.start("check", *flags, stdout=writer))
        assert (ended, b"Error" in err) == (code, False)
    os.close(writer)


def test_a_link_to_a_golden_that_is_gone_is_an_error_only_for_its_case(project):
    project.suite(provider="echo")
    project.run("update")
    (project.root / "goldens/s/other.golden").symlink_to("nowhere")
    project.run("check")
    project.run("update", "--fresh")
    project.suite(["a", "other"], provider="echo")
    assert "other.golden: this is a link to a file that is gone" in project.refused()


def test_the_real_exit_is_back_after_the_users_code_has_run(project):
    """In a process of its own, since code that another test left hanging would still be guarded."""
    project.write("exit_bot.py", "def run(request): return 'Yes.'")
    project.suite(provider="python:exit_bot:run", compare="none", checks=[{"equals": "Yes."}])
    script = "import os, snapgold; real = os._exit; print(snapgold.check().exit_code, os._exit is real)"
    done = subprocess.run([sys.executable, "-c", script], cwd=project.root, env=project.env, capture_output=True)
    assert done.stdout.split() == [b"0", b"True"], done.stderr
