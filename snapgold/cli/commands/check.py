from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.actions import tell_actions
from snapgold.cli.console import progress_bar
from snapgold.cli.outputs import Outputs, report_options
from snapgold.reports.terminal.results import run_lines
from snapgold.suites.project import open_project
from snapgold.workflows.check import check


@click.command("check")
@options.selectors
@click.option(
    "--tolerance", metavar="0..1|auto", callback=options.read_tolerance, help="The least similarity that passes."
)
@click.option("--allow-stale", is_flag=True, help="Judge the output even where the prompt changed.")
@click.option(
    "--offline", is_flag=True, help="Call nothing and run no code: find stale goldens, and run the checks on them."
)
@click.option("--changed", is_flag=True, help="Skip the cases for which nothing has changed since their golden.")
@click.option(
    "--max-drop",
    type=options.Number(0, 1),
    metavar="RATE",
    help="Allow broken checks until the pass rate falls by more than this.",
)
@click.option("--judge", metavar="SPEC", help="The provider that settles the cases whose meaning is unclear.")
@click.option("--screen", metavar="SPEC", help="Run the checks on this cheap provider first, and stop if they break.")
@click.option("--past-screen", is_flag=True, help="Call the production model even if the screen fails.")
@click.option(
    "--shard", metavar="I/N", callback=options.read_shard, help="Run the I-th of N parts; `report` merges them."
)
@options.model
@options.calling
@options.keeping
@report_options
@options.verbose
def command(dry_run: bool, verbose: bool, **given: Any) -> None:
    """Call the model and judge its outputs. Never writes a golden.

    Exits 0 with nothing to act on, 1 on a regression or something to approve, 2 on bad input, 3 if a case could
    not be judged.

    \b
    Examples:
      snapgold check
      snapgold check triage/outage --provider openai:gpt-6-luna
      snapgold check --changed --json run.json
    """
    options.refuse_together(given, "offline", "screen", "record", "resume", "batch")
    options.refuse_together(given, "batch", "retries")
    outputs, project = Outputs(given), open_project()
    wanted = options.run_options(project, given)
    if dry_run:
        options.show_estimate(project, wanted, "check")
        return
    with progress_bar() as progress:
        run = check(project, wanted, progress)
    outputs.emit(run, run_lines(run, verbose, view=outputs.view()))
    tell_actions(run, project.root, outputs.to_stderr)
    raise SystemExit(run.exit_code)
