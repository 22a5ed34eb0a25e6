import sys
from pathlib import Path

import click

from snapgold.cli import options
from snapgold.cli.console import show
from snapgold.cli.outputs import write_report
from snapgold.history.as_json import history_json
from snapgold.history.page import history_page
from snapgold.history.terminal import ASCII_BARS, BARS, history_lines
from snapgold.history.trends import add_report, history
from snapgold.suites.project import open_project

_REPORT_PATH = click.Path(dir_okay=False, allow_dash=True)


@click.command("history")
@options.selectors
@click.option("--add", type=click.Path(dir_okay=False, path_type=Path), help="First add this saved --json report.")
@click.option("--html", type=_REPORT_PATH, metavar="PATH", help="Write a page with charts; - is standard output.")
@click.option("--json", type=_REPORT_PATH, metavar="PATH", help="Write every result; - is standard output.")
@options.verbose
def command(selectors: tuple[str, ...], add: Path | None, html: str | None, json: str | None, verbose: bool) -> None:
    """Show each case over time: when a drift began, what is flaky, and when --screen was wrong. Makes no calls.

    \b
    Examples:
      snapgold history
      snapgold history triage/outage
      snapgold history --html history.html
    """
    if html and html == json:
        raise click.UsageError("two reports would go to the same place. Give each its own path.")
    project = open_project()
    if add and (note := add_report(project, add)):
        show([note], to_stderr=True)
    found = history(project, selectors)
    bars = BARS if sys.stdout.encoding.lower().startswith("utf") else ASCII_BARS
    show(history_lines(found, verbose, bars), to_stderr="-" in (html, json))
    if html:
        write_report(html, history_page(found))
    if json:
        write_report(json, history_json(found))
