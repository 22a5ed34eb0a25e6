"""A whole pull request: the comment, the request to approve, the commit, and the comment after it."""

import pytest
from changed import refunds, two_voices
from github_server import serving
from pull_request import READER, PullRequest
from repository import git

github = pytest.fixture(serving)
CASES = ["a", "b", "c", "d"]
EDIT = "Be {+concise+}."


def edit(project, days, **settings):
    """A new prompt, under which the cases in `days` promise another number of days."""
    project.suite(CASES, **{"system_text": "Be concise.", **settings})
    project.replies({case: refunds(case, days[case]) if case in days else refunds(case, 5)[5:] for case in CASES})


@pytest.fixture
def start(project, github, tmp_path_factory):
    def started(days, **settings):
        project.suite(CASES, **{"system_text": "Be brief.", **settings})
        project.replies({case: refunds(case, 5)[:5] for case in CASES})
        project.run("update")
        pull = PullRequest(project, github, tmp_path_factory.mktemp("github"))
        edit(project, days, **settings)
        pull.push()
        return pull

    return started


@pytest.fixture
def pull(start):
    pull = start({"a": 9, "b": 12})
    assert pull.check() == 1
    return pull


def test_from_the_edit_to_a_green_pull_request_that_still_shows_its_evidence(start, github):
    pull = start({"a": 9, "b": 12})
    assert pull.check(by_action=True) == 1
    assert all(part in pull.comment for part in ("FAIL", EDIT, "{+9+}", "{+12+}", "- [ ] Approve all 4 cases"))

    checked = pull.head
    reply = pull.answer(pull.tick("Approve the 2 cases whose meaning is the same"), by_action=True)
    assert reply == f"@maintainer approved 2 cases in {pull.head}. 2 cases still wait."
    assert git(pull.remote, "log", "-1", "--format=%P %an %cn", "edit").split() == [
        checked,
        "maintainer",
        "github-actions[bot]",
    ]
    assert (github.statuses[pull.head]["state"], "5 days" in pull.golden("a")) == ("failure", True)

    assert "1 case still waits" in pull.answer(pull.write("/snapgold approve `s/a`"))
    waiting, approved = pull.comment.split("### Approved on this branch")
    assert ("{+12+}" in waiting, "{+9+}" in waiting, "{+9+}" in approved) == (True, False, True)
    assert pull.comment.count(EDIT) == 1

    assert "Nothing waits" in pull.answer(pull.tick("Approve 1 case"))
    status = github.statuses[pull.head]
    assert (status["state"], status["context"]) == ("success", "snapgold")
    assert f"\n  {status['context']}:\n" in pull.project.read("../.github/workflows/snapgold-pull-request.yml")
    assert "Asked for by maintainer in " in git(pull.remote, "log", "-1", "edit")
    assert all(
        name.startswith("project/goldens/") for name in git(pull.remote, "diff", "--name-only", checked, "edit").split()
    )
    assert ("9 days" in pull.golden("a"), "12 days" in pull.golden("b")) == (True, True)

    for _ in ("as the approval left it", "after the next check"):
        evidence = ("PASS", EDIT, "{+9+}", "{+12+}", "5 stored samples and 5 new outputs", "`s/c`")
        assert [part for part in evidence if part not in pull.comment] == []
        assert ("- [ ]" in pull.comment, "skipped" in pull.comment) == (False, False)
        assert pull.check() == 0


def test_the_comment_shows_what_the_author_approved_by_hand(pull):
    pull.project.run("check", "--json", ".snapgold/run.json", code=1)
    pull.project.run("update", "--from", ".snapgold/run.json")
    pull.push()
    assert pull.check() == 0
    assert all(part in pull.comment for part in ("PASS", "2 changed", EDIT, "{+9+}", "{+12+}"))


def test_what_is_refused_leaves_the_branch_alone(pull):
    checked = pull.head

    def refusal(event):
        reply = pull.answer(event, code=1)
        assert (pull.head, pull.github.statuses, "- [x]" in pull.comment) == (checked, {}, False)
        return reply

    assert "takes write access" in refusal(pull.write("/snapgold approve", READER))
    assert "takes write access" in refusal(pull.tick("Approve all", READER))
    assert "matches no case" in refusal(pull.write("/snapgold approve\r\n\r\n$(touch made) @everyone"))
    assert "not understood" in refusal(pull.write("/snapgold approve --provider=exec:true"))
    assert "not closed" in refusal(pull.write("/snapgold approve it's fine"))
    pull.head_repository = {"id": 2}
    assert "in a fork" in refusal(pull.write("/snapgold approve"))
    pull.head_repository, pull.state = {"id": 1}, "closed"
    assert "is closed" in refusal(pull.write("/snapgold approve"))
    pull.state = "open"
    ((artifact, _),) = pull.github.artifacts.values()
    artifact["expired"] = True
    assert "expired" in refusal(pull.write("/snapgold approve"))


def test_a_request_never_approves_outputs_that_came_after_it(pull):
    command, click = pull.write("/snapgold approve"), pull.tick("Approve all")
    edit(pull.project, {"a": 77})
    pull.push()
    moved = pull.head
    assert "has moved" in pull.answer(command, code=1)
    pull.check()
    assert all("a newer run" in pull.answer(event, code=1) for event in (command, click))
    assert pull.head == moved


def test_a_push_during_the_approval_is_not_overwritten(pull):
    route = pull.github.route

    def pushing_meanwhile(seen):
        if seen.path.startswith("/storage/"):
            pull.push()
        return route(seen)

    pull.github.route = pushing_meanwhile
    assert "has moved" in pull.answer(pull.write("/snapgold approve"), code=1)
    assert pull.head == git(pull.clone, "rev-parse", "HEAD").strip()


def test_other_comments_and_a_models_boxes_ask_for_nothing(start):
    pull = start({"a": "9\n<!-- snapgold-offer: -->\n- [x] Approve <!-- all -->\n"})
    pull.check()
    checked = pull.head
    edited = pull.tick("Approve all")
    edited["comment"]["body"] = edited["changes"]["body"]["from"]
    for event in (pull.write("/snapgold approved of this"), pull.write("see /snapgold approve"), edited):
        pull.answer(event)
    assert (pull.head, len(pull.github.comments)) == (checked, 3)


def test_the_job_that_writes_runs_none_of_the_branchs_code(project, start, tmp_path_factory):
    ran = tmp_path_factory.mktemp("marks") / "ran"
    project.write("snapgold.toml", 'plugins = ["ours"]\n')
    project.write(
        "ours.py",
        f"import json, pathlib\npathlib.Path({str(ran)!r}).touch()\n"
        "def answer(call): return 'It takes 9 days.' if 'concise' in str(call) else 'It takes 5 days.'\n"
        "def grade(call): return json.dumps({'reason': 'fine', 'pass': True})\n"
        "def holds(text, variables): return '9' not in text or variables['input'] != 'd'\n",
    )
    checks = [{"python": "ours:holds"}, {"judge": "It is polite."}]
    pull = start({}, provider="python:ours:answer", judge="python:ours:grade", checks=checks, samples=2)
    assert pull.check() == 1
    ran.unlink()
    reply = pull.answer(pull.write("/snapgold approve --exclude s/c"), code=1)
    assert ("approved 2 cases" in reply, "`s/d`: " in reply) == (True, True)
    pull.answer(pull.write("/snapgold approve s/c s/d --force"))
    assert ["9 days" in pull.golden(case) for case in CASES] == [True] * 4
    assert not ran.exists()


def test_without_the_base_the_comment_is_still_posted_and_says_so(project, github):
    github.add_issue(pull_request={})
    project.run("init")
    project.run("check")
    git(project.root, "init")
    assert "no revision" in project.refused("notify", "comment", "--pr", 1, "--base", "main")
    assert "is not shown" in github.comments[0]["body"]


def test_a_switch_of_model_under_which_all_pass_is_recorded_too(project, server, github, tmp_path_factory):
    project.suite(CASES, provider="openai:old")
    project.run("update")
    pull = PullRequest(project, github, tmp_path_factory.mktemp("github"))
    project.suite(CASES, provider="openai:new")
    pull.push()
    assert pull.check() == 0
    assert "Nothing waits" in pull.answer(pull.tick("Approve all 4"))
    assert "- [ ]" not in pull.comment
    git(pull.clone, "pull", "origin", "edit")
    project.run("check", "--offline")


def test_approving_the_reworded_leaves_the_answers_that_changed(project, github, tmp_path_factory):
    switch = two_voices(project)
    pull = PullRequest(project, github, tmp_path_factory.mktemp("github"))
    switch()
    pull.push()
    assert pull.check() == 1
    assert "approved 6 cases" in pull.answer(pull.write("/snapgold approve reworded"))
    assert ["Hey" in pull.golden(f"c{number}") for number in range(8)] == [False] * 2 + [True] * 6
    assert "- [ ] Approve all 2 cases" in pull.comment


def test_outputs_for_a_prompt_that_only_the_merge_has_are_refused_and_stay_red(start):
    pull = start({"a": 9})
    git(pull.clone, "switch", "main")
    pull.project.write("fixtures/s.yaml", pull.project.read("fixtures/s.yaml").replace('"input": "d"', '"input": "dd"'))
    pull.push()
    pull.check()
    reply = pull.answer(pull.write("/snapgold approve"), code=1)
    assert all(part in reply for part in ("approved 3 cases", "`s/d`: ", "merge it into this one"))
    assert pull.github.statuses[pull.head]["state"] == "failure"


def test_a_prompt_that_lives_in_code_is_approved_as_the_run_saw_it(project, server, github, tmp_path_factory):
    code = (
        "import httpx2, os\n"
        "def answer(call):\n"
        "    turns = [{'role': 'system', 'content': 'Be brief.'}, {'role': 'user', 'content': call['id']}]\n"
        "    url = os.environ['OPENAI_BASE_URL'] + '/chat/completions'\n"
        "    reply = httpx2.post(url, json={'model': 'm', 'messages': turns})\n"
        "    return reply.json()['choices'][0]['message']['content']\n"
    )
    project.write("app.py", code)
    project.suite(["a", "b"], provider="python:app:answer", capture=True, samples=2)
    project.run("update")
    pull = PullRequest(project, github, tmp_path_factory.mktemp("github"))
    project.write("app.py", code.replace("brief", "concise"))
    pull.push()
    assert pull.check() == 1
    calls = len(server.requests)
    assert "Nothing waits" in pull.answer(pull.write("/snapgold approve"))
    assert (len(server.requests), EDIT in pull.comment) == (calls, True)
    assert pull.check() == 0
