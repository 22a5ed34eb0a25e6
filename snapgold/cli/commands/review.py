import signal
import sys
from typing import Any

import click

from snapgold.cli import options
from snapgold.cli.console import show
from snapgold.cli.reviewing import Reviewer
from snapgold.cli.screen import require_terminal
from snapgold.engine.approval.review import Review
from snapgold.reports.terminal.review import closing_lines
from snapgold.reports.wording import severity
from snapgold.suites.project import Project, open_project
from snapgold.text import count
from snapgold.workflows.review import waiting_changes


@click.command("review")
@options.selectors
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only the cases with this tag.")
@click.option("--provider", metavar="SPEC", help="Review the outputs of `check --provider SPEC`.")
@click.option("--model", metavar="NAME", help="Review the outputs of `check --model NAME`.")
@click.option("--force", is_flag=True, help="Let a and A accept outputs that break checks, as known failures.")
@click.option("-y", "--side-by-side", is_flag=True, help="Start with two columns.")
@click.option("--web", is_flag=True, help="Review in the browser, where a button approves the ticked cases.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="With --web: listen on this port.")
def command(side_by_side: bool, web: bool, port: int, **given: Any) -> None:
    """Accept, reject or skip each change, at the terminal or in the browser.

    Shows the outputs that `check` or pytest left, worst first. Each decision is saved at once.

    \b
    Keys:
      a r s   accept, reject, skip
      A R S   the same for all that remain
      f       accept an output that breaks checks
      c       carry over the goldens of all the cases that behave as before
      u q     undo, quit
    """
    if port and not web:
        raise click.UsageError("--port is for --web. Add that, or leave it out.")
    if not web:
        require_terminal(
            "`review` needs a terminal, or --web. In a script, read the changes with `snapgold diff`, "
            "and approve them with `snapgold update SUITE/ID`."
        )
    project = open_project()
    run, changes = waiting_changes(project, options.run_options(project, given))
    review = Review(project, run, sorted(changes, key=lambda change: severity(change.result)))
    if changes and web:
        _in_browser(review, project, port)
    elif changes:
        Reviewer(review, side_by_side).run()
    show(closing_lines(review))


def _in_browser(review: Review, project: Project, port: int) -> None:
    from snapgold.cli.web_review import ReviewServer
    from snapgold.reports.page import review_page

    # Links are printed as they are: the scrubber would take the token for a secret, and hide it.
    with ReviewServer(review, review_page(review, project.root), port, click.echo) as server:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.echo(f"Review {count(len(review.changes), 'case')} at {server.link}\nPress Ctrl-C to end.")
        if sys.stdout.isatty():
            click.launch(server.link)
        server.serve_until_finished()
