"""Updates that are disturbed. benchmarks/faults.py does the same at length, with kills at random moments."""

import sys

import pytest

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project

IDS = [f"c{number}" for number in range(20)]


def two_versions(project):
    project.suite(IDS, samples=2)
    for version in ("old", "new"):
        filler = " long" * 2000 if version == "new" else ""
        project.replies(
            {case: [f"{version} {case} {n}{filler * (case > 'c5')}" for n in "12"] for case in IDS},
            file=f"{version}.jsonl",
        )
    project.run("update", "--provider", "replay:old.jsonl")


def versions(project):
    """Fails unless every golden is whole, with its samples."""
    goldens = [golden for _, golden in GoldenStore(Project(project.root)).read_all()]
    assert [(len(golden.samples), golden.edited) for golden in goldens] == [(2, False)] * len(IDS)
    return {golden.output.text[:3] for golden in goldens}


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files with setrlimit")
def test_a_write_that_fails_leaves_every_golden_whole(project):
    import resource

    two_versions(project)
    update = ("update", "--fresh", "--provider", "replay:new.jsonl")
    # Under the limit, Python would leave cut-off bytecode behind for other tests to load.
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"
    message = project.refused(*update, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert "cannot write" in message
    assert versions(project) == {"old", "new"}
    assert not any("tmp" in name for name in project.goldens())
    project.run(*update)
    assert versions(project) == {"new"}


def test_two_updates_at_once_leave_every_golden_whole(project):
    two_versions(project)
    both = [project.start("update", "--fresh", "--provider", f"replay:{version}.jsonl") for version in ("new", "old")]
    assert [(process.communicate()[1], process.returncode) for process in both] == [(b"", 0), (b"", 0)]
    assert len(versions(project)) == 1


def test_a_state_folder_that_cannot_be_written_costs_no_verdict(project):
    project.suite(compare="none", checks=[{"contains": "x"}])
    project.replies(a="x")
    project.write(".snapgold", "a file in the way")
    assert "the results were not saved" in project.run("check").out


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_colour(project, server):
    import pexpect

    project.suite(IDS, provider="openai:m")
    command = [sys.executable, "-m", "snapgold", "check"]
    shown = pexpect.spawn(
        command[0], command[1:], cwd=project.root, env=project.env | {"TERM": "xterm"}, timeout=120
    ).read()
    assert b"/20 outputs" in shown
    assert b"\x1b[" in shown
