from functools import partial
from typing import Any

import click

from snapgold.cli import options, questions
from snapgold.cli.outputs import Outputs
from snapgold.questions.coverage import report
from snapgold.questions.coverage.workflow import CoverageInquiry
from snapgold.suites.project import open_project


@click.command("coverage")
@options.selectors
@options.provider
@questions.spending
@questions.reporting
@options.verbose
def command(dry_run: bool, verbose: bool, **given: Any) -> None:
    """Find the sentences of a prompt that no case would miss.

    It deletes sentences, in groups first, and sees which cases notice. It changes no file.
    Exits 0 with an answer, 2 on bad input, and 3 with a partial answer, which the same command finishes.

    \b
    Examples:
      snapgold coverage support --dry-run
      snapgold coverage support --budget 2 --markdown coverage.md
    """
    outputs, project = Outputs(given), open_project()
    question = partial(CoverageInquiry, project, options.run_options(project, given))
    reports = {"json": report.json, "markdown": report.markdown}
    questions.ask(question, outputs, partial(report.lines, verbose=verbose), reports, dry_run)
