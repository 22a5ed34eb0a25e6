from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.outputs import Outputs, report_options
from snapgold.reports.terminal.diff import diff_lines
from snapgold.suites.project import open_project
from snapgold.workflows.diff import last_results


@click.command("diff")
@options.selectors
@click.option("--base", metavar="REV", help="Show how the prompts and goldens changed since a git revision.")
@click.option("-y", "--side-by-side", is_flag=True, help="Two columns: the golden, and the new output.")
@click.option("--full", is_flag=True, help="Fold nothing and cut nothing.")
@click.option("--no-pager", is_flag=True, help="Print it all, even if it is taller than the terminal.")
@report_options
def command(
    selectors: tuple[str, ...], base: str | None, side_by_side: bool, full: bool, no_pager: bool, **given: Any
) -> None:
    """Show what moved in the last run, word by word. Makes no calls.

    \b
    Examples:
      snapgold diff
      snapgold diff triage/outage --side-by-side
      snapgold diff --base main --markdown pr.md
    """
    options.refuse_together({**given, "base": base}, "base", "junit")
    outputs, project = Outputs(given), open_project()
    if base is None:
        run = last_results(project, selectors)
    else:
        from snapgold.workflows.diff_base import changes_since

        run = changes_since(project, base, selectors)
    outputs.emit(run, diff_lines(run, outputs.view(side_by_side, full), selectors=selectors), paged=not no_pager)
