from pathlib import Path
from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.actions import tell_actions
from snapgold.cli.outputs import Outputs, report_options
from snapgold.reports.terminal.diff import diff_lines
from snapgold.reports.terminal.results import run_lines
from snapgold.root import settings_file
from snapgold.workflows.report import is_report, saved_run


@click.command("report")
@options.selecting("arguments", "[FILE]... [SUITE[/ID]]...")
@click.option("--diff", is_flag=True, help="Print the diffs instead of the list of cases.")
@click.option("--full", is_flag=True, help="With --diff: fold nothing and cut nothing.")
@report_options
@options.verbose
def command(arguments: tuple[str, ...], diff: bool, full: bool, verbose: bool, **given: Any) -> None:
    """Render the last run again, or merge saved ones. Makes no calls.

    A FILE is a --json report. Exits as the run did.

    \b
    Examples:
      snapgold report --html report.html
      snapgold report run.json triage --diff
      snapgold report shard-*.json --json run.json --junit junit.xml
    """
    files = [argument for argument in arguments if is_report(argument)]
    merged_to = given["json"] if given["json"] != "-" else None
    outputs = Outputs(given)
    selectors = [argument for argument in arguments if argument not in files]
    run = saved_run(files, selectors)
    # The suggested `update --from` must name the merged report, because only that knows whether a suite shifted.
    saved_as = (merged_to or "run.json") if len(files) > 1 else "".join(files)
    lines = (
        diff_lines(run, outputs.view(full=verbose or full), saved_as, selectors)
        if diff
        else run_lines(run, verbose, saved_as, outputs.view())
    )
    if len(files) > 1 and not merged_to and run.verdict == "fail":
        lines.append("These need the merged run: add --json run.json to this command.")
    outputs.emit(run, lines, paged=diff)
    if files:
        settings = settings_file(Path.cwd())
        tell_actions(run, settings.parent if settings else Path.cwd(), outputs.to_stderr)
    raise SystemExit(run.exit_code)
