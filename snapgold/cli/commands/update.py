from pathlib import Path
from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.console import progress_bar
from snapgold.cli.outputs import Outputs, report_option
from snapgold.engine.approval.outcome import Update
from snapgold.reports import shell
from snapgold.reports.terminal.update import next_steps, update_lines
from snapgold.store.runs import read_run
from snapgold.suites.project import open_project
from snapgold.workflows.update import update


@click.command("update")
@options.selectors
@click.option(
    "--unchanged", is_flag=True, help="Only approve the new prompt, for the stale cases that behave as before."
)
@click.option(
    "--reworded",
    is_flag=True,
    help="Only approve the cases that say the same in other words, and those that behave as before.",
)
@click.option("--run", "runs", multiple=True, metavar="ID", help="Approve only outputs of this run. Makes no calls.")
@click.option("--fresh", is_flag=True, help="Call again, and replace passing goldens too.")
@click.option("--force", is_flag=True, help="Approve outputs that break checks, as known failures.")
@click.option(
    "--from",
    "report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Approve the outputs of a --json report. Makes no calls.",
)
@options.model
@options.calling
@options.keeping
@report_option("json")
@options.verbose
def command(report: Path | None, dry_run: bool, verbose: bool, **given: Any) -> None:
    """Approve new, stale and drifted cases.

    Stores the outputs that `check` last showed, and calls the model for the rest. A drift that it finds by itself is
    only shown, and the next update approves it. Exits 1 for that or a refused output, 3 if a case got no reply.

    \b
    Examples:
      snapgold update
      snapgold update --unchanged
      snapgold update --reworded
      snapgold update triage/outage --force
      snapgold update --from run.json
    """
    flags = {**given, "from": report, "run": given["runs"], "dry_run": dry_run}
    for without_calls in ("from", "run"):
        options.refuse_together(flags, without_calls, "fresh", "batch", "resume", "dry_run")
    for only in ("unchanged", "reworded"):
        options.refuse_together(given, only, "fresh", "force")
    options.refuse_together(given, "batch", "retries")
    options.refuse_together(flags, "dry_run", "json")
    outputs, project = Outputs(given), open_project()
    wanted = options.run_options(project, given)
    if dry_run:
        options.show_estimate(project, wanted, "update")
        return
    with progress_bar() as progress:
        outcome = update(project, wanted, progress, read_run(report) if report else None)
    source = [*shell.repeated("--from", [str(report)] if report else []), *shell.repeated("--run", wanted.runs)]
    outputs.deliver(update_lines(outcome, verbose, source, outputs.view()), lambda _: [_as_json(outcome, source)])
    raise SystemExit(outcome.exit_code)


def _as_json(outcome: Update, source: list[str]) -> bytes:
    from snapgold.reports.brief import update_report

    return update_report(outcome, next_steps(outcome, source))
