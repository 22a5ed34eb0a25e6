"""`diff --base`, on real repositories."""

import shutil

import pytest
from repository import commit, git
from workspace import Workspace

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def repo(project):
    """The project is a subfolder of it, on a branch that has just left main."""
    project.write("prompts/p.md", "Be brief.\n")
    project.suite(["a", "b", "c"], system="prompts/p.md")
    project.replies(a="one two three four", b="five six seven", c="eight")
    project.run("update")
    git(project.root.parent, "init", "-b", "main")
    commit(project.root.parent)
    git(project.root, "checkout", "-b", "work")
    return project.root.parent


def test_a_prompt_change_then_its_goldens_by_drift_and_those_left_stale(project, repo):
    (project.root / "prompts/p.md").unlink()
    project.write("prompts/renamed.md", "Be wordy.\n")
    project.suite(["a", "b", "c"], system="prompts/renamed.md")
    project.replies(a="one two three more", b="all is new")
    project.run("update", "s/a", "s/b")
    shutil.rmtree(project.root / ".snapgold")
    (project.root / "replies.jsonl").unlink()
    out = project.run("diff", "--base", "main", cwd="prompts").out
    order = [
        "1 golden left stale",
        "[-brief-]{+wordy+}",
        "changed  s/b",
        "changed  s/a",
        "[-four-]{+more+}",
        "stale    s/c",
    ]
    assert sorted(order, key=out.index) == order
    report = project.report("diff", "--base", "main", "s/a", "--markdown", "d.md", "--html", "d.html")
    assert (report.case()["golden"]["text"], report.case()["output"]) == ("one two three four", "one two three more")
    assert "{+wordy+}" in project.read("d.md")
    assert "1 golden: 1 changed" in project.read("d.html")
    assert "do not go together" in project.refused("diff", "--base", "main", "--junit", "j.xml")


def test_renamed_added_and_removed_goldens(project, repo):
    (project.root / "fixtures/s.yaml").unlink()
    cases = ["a", {"id": "b2", "input": "b"}, "d"]
    project.suite(cases, name="t", system="prompts/p.md", checks=[{"not_contains": "oops"}])
    project.replies(a="one two three four", b2="five six ten", d="oops")
    project.run("update", "--force")
    project.run("prune", "--yes")
    report = project.report("diff", "--base", "main")
    assert "4 goldens: 1 changed, 1 added, 1 removed, 1 same" in report.text
    assert report.case("a")["reasons"] == ["renamed from s/a"]
    assert "[-seven-]{+ten+}" in report.text
    assert "approved although this check breaks" in report.case("d")["reasons"][0]


def test_line_ends_a_moved_project_and_later_work_on_main_are_no_change(project, repo):
    git(repo, "checkout", "main")
    project.replies(a="moved on main", b="five six seven", c="eight")
    project.run("update", "--fresh")
    commit(repo)
    git(repo, "checkout", "work")
    git(repo, "mv", "project", "moved")
    commit(repo)
    moved = Workspace(repo / "moved")
    moved.write("goldens/s/b.golden", moved.read("goldens/s/b.golden").replace("\n", "\r\n"))
    assert moved.run("diff", "--base", "main").out == "No prompt or golden has changed since main.\n"


def test_what_git_cannot_answer_gets_a_clear_message(project, repo, tmp_path_factory):
    assert "no revision `nope`" in project.refused("diff", "--base", "nope")
    assert "no revision `--output=x`" in project.refused("diff", "--base=--output=x")
    assert "needs git" in project.refused("diff", "--base", "main", env={"PATH": str(repo)})
    project.write("note", "")
    commit(repo)
    clone = tmp_path_factory.mktemp("clone")
    git(repo, "clone", "--depth", "1", "--no-single-branch", repo.as_uri(), clone)
    shallow = Workspace(clone / "project")
    assert "Did you mean `origin/main`" in shallow.refused("diff", "--base", "main")
    assert "fetch-depth: 0" in shallow.refused("diff", "--base", "origin/main")
    assert "shallow" in shallow.refused("diff", "--base", "HEAD~1")
    (clone / ".git").rename(clone / "was-git")
    assert "from git" in shallow.refused("diff", "--base", "main", env={"GIT_CEILING_DIRECTORIES": str(clone.parent)})
