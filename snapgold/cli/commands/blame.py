from functools import partial
from typing import Any

import click

from snapgold.cli import options, questions
from snapgold.cli.outputs import Outputs
from snapgold.questions.blame import report
from snapgold.questions.blame.workflow import BlameInquiry
from snapgold.suites.project import open_project


@click.command("blame")
@options.selectors
@options.provider
@questions.spending
@questions.reporting
@options.verbose
def command(dry_run: bool, verbose: bool, **given: Any) -> None:
    """Find which part of a prompt edit changed which cases.

    It tries mixtures of the approved prompt and the new one, on the changed cases only. It writes no golden.
    Exits 0 with an answer, 2 on bad input, and 3 with a partial answer, which the same command finishes.

    \b
    Examples:
      snapgold blame
      snapgold blame support/refund --budget 0.50
    """
    outputs, project = Outputs(given), open_project()
    question = partial(BlameInquiry, project, options.run_options(project, given))
    reports = {"json": report.json, "markdown": report.markdown}
    questions.ask(question, outputs, partial(report.lines, verbose=verbose), reports, dry_run)
