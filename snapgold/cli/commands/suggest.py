import click

from snapgold.cli import options
from snapgold.cli.console import show
from snapgold.suites.project import open_project


@click.command("suggest")
@options.selectors
@click.option("--apply", is_flag=True, help="Write them into the suites, keeping comments and layout.")
def command(selectors: tuple[str, ...], apply: bool) -> None:
    """Propose the checks and settings that the stored samples support. Makes no calls.

    Each proposal shows its evidence, and every stored output of its suite passes it.

    \b
    Examples:
      snapgold suggest
      snapgold suggest triage --apply
    """
    from snapgold.suggest import workflow
    from snapgold.suggest.report import suggestion_lines

    project = open_project()
    suggestions = workflow.suggest(project, selectors)
    if apply:
        workflow.apply(project, suggestions)
    show(suggestion_lines(suggestions, selectors, apply))
