"""Writes commands.md from the command line's own help: python docs/generate_commands.py"""

from collections.abc import Iterator
from pathlib import Path

import click

from snapgold.cli import cli

PAGE = Path(__file__).with_name("commands.md")
_INTRODUCTION = """# Commands

This page is generated from each command's `--help` by `docs/generate_commands.py`.

Most commands take selectors, which pick the cases to work on: a suite such as `support`, a case such as
`support/returns`, or a glob such as `'support/re*'`. Without a selector, a command covers every case. The
usual exit codes are listed in [Goldens](goldens.md#exit-codes).
"""


def _sections(group: click.Group, parent: click.Context) -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = click.Context(command, parent, name, terminal_width=100, max_content_width=100)
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
        if isinstance(command, click.Group):
            yield from _sections(command, context)


def page() -> str:
    return "\n".join([_INTRODUCTION, *_sections(cli, click.Context(cli, info_name="snapgold", **cli.context_settings))])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
