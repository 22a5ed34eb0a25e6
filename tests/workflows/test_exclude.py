"""`--exclude`, wherever selectors are taken."""

import shlex

import pytest

import snapgold
from snapgold.cli import cli

OLD, NEW = "the refund takes five days", "the refund is denied"


@pytest.fixture
def moved(project):
    """Two suites, of which every case has drifted."""
    for suite in "st":
        project.suite(["a1", "a2", "b"], name=suite, samples=1)
    project.replies(a1=OLD, a2=OLD, b=OLD)
    project.run("update")
    project.replies(a1=NEW, a2=NEW, b=NEW)
    return project


def names(report):
    return [f"{case['suite']}/{case['id']}" for case in report["cases"]]


def test_every_command_with_selectors_has_it():
    commands = [cli.get_command(None, name) for name in cli.list_commands(None)]
    selecting = [each for each in commands if any("SUITE" in (param.metavar or "") for param in each.params)]
    assert len(selecting) > 10
    assert [each.name for each in selecting if not any("--exclude" in param.opts for param in each.params)] == []


@pytest.mark.parametrize(
    ("typed", "left"),
    [
        ("--exclude t", "s/a1 s/a2 s/b"),
        ("--exclude */a? --exclude s/b", "t/b"),
        ("--exclude s/a1 s --exclude t/b", "s/a2 s/b"),
        ("s/b t/b --exclude fixtures/t.yaml", "s/b"),
    ],
)
def test_what_is_left(moved, typed, left):
    assert names(moved.check(*typed.split(), code=1)) == left.split()
    moved.check(code=1)
    assert names(moved.report("diff", *typed.split())) == left.split()
    assert names(moved.report("report", *typed.split(), code=1)) == left.split()


def test_the_suggested_commands_keep_it(moved):
    lines = moved.run("check", "--exclude", "s/b", code=1).out.splitlines()
    for name in ("diff", "update"):
        command = next(line[line.index("snapgold ") :] for line in lines if f"snapgold {name}" in line)
        moved.run(*shlex.split(command.split("  ")[0])[1:])
    assert [name for name, golden in moved.goldens().items() if OLD.encode() in golden] == ["goldens/s/b.golden"]


def test_a_mistyped_exclusion_approves_nothing(moved):
    moved.check(code=1)
    before = moved.goldens()
    assert "`s/a3` matches no case" in moved.refused("update", "--exclude", "s/a3")
    assert "matches no case" in moved.refused("update", "--exclude", "_pytest/x")
    assert "leaves no case" in moved.refused("update", "s", "--exclude", "s")
    assert moved.goldens() == before


def test_in_python(moved):
    run = snapgold.check(root=moved.root, exclude=["t"])
    approved = snapgold.approve(run, root=moved.root, exclude=["s/a*"]).approved
    assert [case.name for case in approved] == ["s/b"]
