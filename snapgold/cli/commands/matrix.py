from functools import partial
from pathlib import Path
from typing import Any

import click

from snapgold.cli import options, questions
from snapgold.cli.outputs import Outputs, report_option
from snapgold.engine.options import provider_from
from snapgold.questions.matrix import report
from snapgold.questions.matrix.page import matrix_page
from snapgold.questions.matrix.workflow import MatrixInquiry
from snapgold.suites.project import open_project


def _read_names(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    # An unset variable in a CI script must not quietly stand for the usual model.
    if not all(map(str.strip, values)):
        raise click.BadParameter("it is empty. Name a candidate.")
    return list(map(str.strip, values))


@click.command("matrix")
@options.selectors
@click.option(
    "--provider",
    "providers",
    multiple=True,
    metavar="SPEC",
    callback=_read_names,
    help="A candidate. Repeat it for more.",
)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    callback=_read_names,
    help="A candidate that is another model of the suite's provider, or of captured code.",
)
@questions.spending
@questions.reporting
@report_option("html")
@options.verbose
def command(providers: list[str], models: list[str], dry_run: bool, verbose: bool, **given: Any) -> None:
    """Rank other models by how closely they match the goldens.

    It never calls the model that the goldens came from, unless that is a candidate, and it writes no golden.
    Exits 0 with an answer, 2 on bad input, and 3 with a partial answer, which the same command finishes.

    \b
    Examples:
      snapgold matrix --provider openai:gpt-6-luna --provider anthropic:claude-haiku-5-5
      snapgold matrix support --model claude-haiku-5-5 --html matrix.html
    """
    if not (providers or models):
        raise click.UsageError("name the candidates, each with its own --provider SPEC or --model NAME.")
    outputs, project = Outputs(given), open_project()
    flags = [("--provider", provider_from(spec, Path.cwd(), project.root)) for spec in providers]
    flags += [("--model", name) for name in models]
    question = partial(MatrixInquiry, project, options.run_options(project, given), flags)
    reports = {
        "json": report.json,
        "markdown": report.markdown,
        "html": lambda answer: matrix_page(answer, project.root),
    }
    questions.ask(question, outputs, partial(report.lines, verbose=verbose), reports, dry_run)
