from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.console import show
from snapgold.cli.reviewing import Reviewer
from snapgold.cli.screen import require_terminal
from snapgold.engine.approval.review import Review
from snapgold.reports.terminal.review import closing_lines
from snapgold.reports.wording import severity
from snapgold.suites.project import open_project
from snapgold.workflows.review import waiting_changes


@click.command("review")
@options.selectors
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only the cases with this tag.")
@click.option("--provider", metavar="SPEC", help="Review the outputs of `check --provider SPEC`.")
@click.option("--model", metavar="NAME", help="Review the outputs of `check --model NAME`.")
@click.option("--force", is_flag=True, help="Let a and A accept outputs that break checks, as known failures.")
@click.option("-y", "--side-by-side", is_flag=True, help="Start with two columns.")
def command(side_by_side: bool, **given: Any) -> None:
    """Accept, reject or skip each change at the terminal.

    Shows the outputs that `check` or pytest left, worst first. Each decision is saved at once.

    \b
    Keys:
      a r s   accept, reject, skip
      A R S   the same for all that remain
      f       accept an output that breaks checks
      c       carry over the goldens of all the cases that behave as before
      u q     undo, quit
    """
    require_terminal(
        "`review` needs a terminal. In a script, read the changes with `snapgold diff`, "
        "and approve them with `snapgold update SUITE/ID`."
    )
    project = open_project()
    run, changes = waiting_changes(project, options.run_options(project, given))
    review = Review(project, run, sorted(changes, key=lambda change: severity(change.result)))
    if changes:
        Reviewer(review, side_by_side).run()
    show(closing_lines(review))
