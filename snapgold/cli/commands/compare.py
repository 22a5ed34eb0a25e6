from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.console import progress_bar
from snapgold.cli.outputs import Outputs, report_options
from snapgold.reports.terminal.results import run_lines
from snapgold.suites.project import open_project
from snapgold.workflows.compare import compare


@click.command("compare")
@options.selectors
@click.option(
    "--base", multiple=True, metavar="SETTING=VALUE", help="Override a suite setting for the base. Repeatable."
)
@click.option("--candidate", multiple=True, metavar="SETTING=VALUE", help="The same for the candidate.")
@options.calling
@report_options
@options.verbose
def command(base: tuple[str, ...], candidate: tuple[str, ...], verbose: bool, **given: Any) -> None:
    """Run two prompt versions or two providers on the same cases.

    Exits 1 only if a case that meets its checks on the base breaks them on the candidate.

    \b
    Examples:
      snapgold compare reply --base system=prompts/reply_v1.md
      snapgold compare --candidate provider=openai:gpt-6-luna --candidate params.seed=1
    """
    outputs, project = Outputs(given), open_project()
    with progress_bar() as progress:
        run = compare(project, options.run_options(project, given), base, candidate, progress)
    outputs.emit(run, run_lines(run, verbose))
    raise SystemExit(run.exit_code)
