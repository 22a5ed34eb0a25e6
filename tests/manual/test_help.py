import re

import click

from snapgold.cli import cli


def test_help_lists_every_command_once_under_a_task(project):
    out = project.run("--help").out
    assert "Other:" not in out, "add the new command to _TASKS in snapgold/cli/__init__.py"
    listed = re.findall(r"^  (\w+)  +\w", out.partition("Start a suite:")[2], re.MULTILINE)
    assert sorted(listed) == cli.list_commands(click.Context(cli))
