from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.outputs import Outputs, report_option
from snapgold.suites.project import open_project


@click.command("facts")
@options.selectors
@options.tags
@click.option("-v", "--verbose", is_flag=True, help="List every fact, however many there are.")
@report_option("json")
def command(selectors: tuple[str, ...], tags: tuple[str, ...], verbose: bool, **given: Any) -> None:
    """Show what each golden protects. Makes no calls.

    It lists the facts that all of a case's stored samples agree on, and marks the cases that protect almost nothing.

    \b
    Examples:
      snapgold facts
      snapgold facts support/returns --verbose
    """
    from snapgold.reports.protection import protection_json, protection_lines
    from snapgold.workflows.facts import facts

    outputs = Outputs(given)
    cases = facts(open_project(), selectors, tags)
    outputs.deliver(protection_lines(cases, outputs.view(), verbose), lambda name: [protection_json(cases)], paged=True)
