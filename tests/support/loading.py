"""Shared by the tests of what snapgold reads."""

import pytest

from snapgold.errors import SnapgoldError
from snapgold.suites.loader import load_cases
from snapgold.suites.project import open_project


def write_suite(project, text, name="s"):
    """A suite as it would be typed. Its provider has no replies, so every case is `new`."""
    project.write("replies.jsonl", "")
    project.write(f"fixtures/{name}.yaml", f"{text}\nprovider: replay:replies.jsonl\n")


def requests(project, *arguments, **options):
    """By id, the requests that the real command reports."""
    return {case["id"]: case["request"] for case in project.check(*arguments, code=1, **options)["cases"]}


def prompts(project, *arguments, **options):
    return {name: each["messages"][-1]["content"] for name, each in requests(project, *arguments, **options).items()}


def load(project):
    """In this process, for the many small variants that would be slow through the command."""
    return load_cases(open_project(project.root))


def loaded_prompts(project):
    return {case.id: case.request.messages[-1].content for case in load(project)}


def mistakes(project):
    with pytest.raises(SnapgoldError) as raised:
        load(project)
    return str(raised.value)


PLUGIN = """
from snapgold.checks.base import Check
from snapgold.checks.registry import register_check

class Polite(Check, frozen=True):
    expected: bool

    def test(self, subject):
        return None

register_check("polite", Polite)
"""
