"""Images and PDFs, from a suite to each kind of provider."""

import base64
import json
import sys

import pytest
from loading import load, mistakes
from media_files import image, pdf
from model_server import Says
from PIL import Image

from snapgold.records import Attachment
from snapgold.suites.attachments import bytes_of
from snapgold.wire import formats

FILES = {"png": (image("red"), image("blue")), "pdf": (pdf(1), pdf(2))}


def sent_turns(seen):
    return formats.format_of_path(seen.path).decode_request(seen.body).request.messages


@pytest.mark.parametrize("ending", FILES)
def test_update_check_and_stale(project, server, api, ending):
    first, second = FILES[ending]
    project.write(f"receipts/a.{ending}", first)
    project.suite(provider=api, attachments=[f"receipts/{{{{ id }}}}.{ending}"])
    project.run("update")
    (turn,) = sent_turns(server.requests[0])
    assert (turn.content, [each.read() for each in turn.attachments]) == ("a", [first])

    project.write("moved/other-name", first)
    project.suite(provider=api, attachments="moved/other-name")
    assert project.check().statuses == {"a": "pass"}
    assert server.requests[1].body == server.requests[0].body

    project.write("moved/other-name", second)
    case = project.check(code=1).case()
    assert (case["status"], case["reasons"][0]) == ("stale", "the attachments changed")
    project.run("update")
    project.run("check", "--json", "run.json")

    kept = [project.root / "run.json", *(project.root / "goldens").rglob("*"), *(project.root / ".snapgold").rglob("*")]
    stored = b"".join(path.read_bytes() for path in kept if path.is_file())
    assert not any(form in stored for content in (first, second) for form in (content, base64.b64encode(content)[:80]))


def test_they_go_with_the_last_user_turn_or_make_one(project):
    project.write("a.png", image())
    project.write("b.jpg", image(kind="PNG", colour="blue"))
    answered = [{"user": "Hi"}, {"assistant": "Yes?"}, {"user": "Read it"}]
    answered += [{"role": "assistant", "tool_calls": [{"name": "look"}]}, {"tool": "nothing"}]
    cases = [
        {"id": "conversation", "messages": answered, "vars": {"scans": ["a.png"]}},
        {"id": "alone", "vars": {"scans": ["a.png", "b.jpg"]}},
        {"id": "without", "input": "Hi", "vars": {"scans": []}},
    ]
    project.suite(cases, attachments=["{% for scan in scans %}{{ scan }}\n{% endfor %}"])
    conversation, alone, without = (case.request.messages for case in load(project))
    assert [len(turn.attachments) for turn in conversation] == [0, 0, 1, 0, 0]
    assert [(each.path, each.media_type) for each in alone[0].attachments] == [
        ("a.png", "image/png"),
        ("b.jpg", "image/png"),
    ]
    assert (len(alone), alone[0].content, without[0].attachments) == (1, "", ())


def test_a_table_of_cases_needs_no_input_column(project, server, api):
    project.write("r/1.png", image())
    project.write("cases.csv", "id,scan\nfirst,r\\1.png\n")
    project.suite("cases.csv", provider=api, system_text="Read the total.", attachments=["{{ scan }}"])
    server.always("41.00")
    project.run("update")
    assert len(sent_turns(server.requests[0])[0].attachments) == 1


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("receipt.pgn", None, "Did you mean receipt.png?"),
        ("notes.txt", b"hello", "notes.txt is not a PNG, JPEG, GIF, WebP or PDF"),
        ("empty.png", b"", "empty.png is not a PNG"),
        ("photo.png", image(kind="BMP"), "photo.png is not a PNG"),
        ("large.png", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("../outside.png", image(), "outside the project"),
        ("https://127.0.0.1:9/a.png", None, "not a URL"),
        ("{{ scan }}", None, "`scan`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_sent_is_a_mistake_of_the_suite(project, name, content, words):
    project.write("receipt.png", image())
    if content is not None:
        project.write(name, content)
    project.suite(attachments=[name])
    assert words in mistakes(project)


@pytest.mark.parametrize(
    ("provider", "content", "words"),
    [
        ("anthropic:m", lambda: image() + bytes(8 * 2**20), "has 8.0 MB, and Anthropic takes at most 7.5 MB an image"),
        ("anthropic:m", lambda: image(size=(8001, 2)), "is 8001 by 2 pixels"),
        ("anthropic:m", lambda: pdf(601), "has 601 pages"),
        ("openai:m", lambda: pdf() + bytes(51 * 2**20), "past the attachment limit of 50 MB"),
        ("openai:m", lambda: image(kind="GIF", save_all=True, append_images=[Image.new("RGB", (40, 30))]), "animated"),
        ("openai-responses:m", lambda: image()[:60], "is damaged"),
        ("openai-responses:m", lambda: pdf(password="open"), "locked by a password"),
    ],
)
def test_a_file_that_the_vendor_would_refuse_is_reported_before_any_call(project, server, provider, content, words):
    project.write("a", image())
    project.write("b", content())
    project.suite(["a", "b"], provider=provider, attachments=["{{ id }}"])
    assert words in project.refused()
    assert words in project.refused("check", "--dry-run")
    assert server.requests == []


def test_a_file_that_changes_during_the_run_is_not_sent_under_its_old_hash(project, server):
    project.write("a.png", image())
    project.suite(["a", "b"], provider="openai:m", attachments=["a.png"])
    server.answer = lambda seen: project.write("a.png", image("blue")) and "red"
    report = project.check("--concurrency", "1", code=1)
    assert "a.png changed during the run" in report.case("b")["reasons"][-1]


def test_the_users_code_gets_the_path_and_the_bytes(project):
    project.write("a.png", image())
    script = """import base64, json, sys
def answer(request):
    (file,) = request["attachments"]
    with open(file["path"], "rb") as opened:
        is_same = opened.read() == base64.b64decode(file["data"])
    return f"{file['media_type']} {is_same} {request['messages'][-1]['attachments'] == [file]}"
if __name__ == "__main__":
    print(answer(json.load(sys.stdin)), end="")
"""
    project.write("bot.py", script)
    project.suite(attachments=["a.png"])
    for provider in ("python:bot:answer", f'exec:"{sys.executable}" bot.py'):
        assert project.check("--provider", provider, code=1, cwd="fixtures").case()["output"] == "image/png True True"


def test_an_image_in_a_tool_result_is_sent_as_an_image(project, server, api):
    block = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": base64.b64encode(image()).decode()},
    }
    turns = [{"user": "Look"}, {"role": "assistant", "tool_calls": [{"name": "screenshot"}]}]
    project.suite(
        [{"id": "a", "messages": [*turns, {"tool": [{"type": "text", "text": "Here"}, block]}]}], provider=api
    )
    server.always("A red box")
    report = project.check(code=1)
    sent = sent_turns(server.requests[0])
    assert (sent[2].content, [each.read() for turn in sent for each in turn.attachments]) == ("Here", [image()])
    assert block["source"]["data"] not in json.dumps(report)


def test_a_file_url_in_the_input_points_to_attachments(project):
    project.suite([{"id": "a", "input": "file://receipt.png"}])
    project.replies(a="Which receipt?")
    assert "`attachments`" in project.run("check", code=1).text


def test_the_judge_sees_what_the_model_saw(project, server):
    project.write("a.png", image())
    project.suite(
        provider="openai:m", attachments=["a.png"], judge="anthropic:m", compare="none", checks=[{"judge": "True"}]
    )
    server.in_turn("It is red", '{"reason": "so it is", "pass": true}')
    project.check()
    assert [each.read() for each in sent_turns(server.requests[1])[0].attachments] == [image()]


def test_a_budget_counts_a_picture_by_its_pixels_and_not_by_its_bytes(project, server):
    project.write("snapgold.toml", "[prices.m]\ninput = 1\noutput = 1")
    project.write("a.png", image(size=(1000, 750)) + bytes(2**20))
    project.suite(provider="anthropic:m", attachments=["a.png"], params={"max_tokens": 100}, samples=1)
    assert "1,002" in project.run("update", "--dry-run").text
    server.always(Says("Red", tokens=(1020, 1)))
    project.run("update", "--budget", "0.001", code=3)
    assert server.requests == []
    project.run("update", "--budget", "0.005")


def test_a_saved_runs_picture_is_shown_only_while_the_project_has_that_very_file(project):
    project.write("a.png", image())
    project.suite(attachments=["a.png"])
    project.replies(a="Red")
    (saved,) = project.check(code=1).case()["request"]["messages"][0]["attachments"]
    assert bytes_of(Attachment(**saved), project.root) == image()
    project.write("../outside.png", image())
    assert bytes_of(Attachment(**saved | {"path": "../outside.png"}), project.root) is None
    project.write("a.png", image("blue"))
    assert bytes_of(Attachment(**saved), project.root) is None
