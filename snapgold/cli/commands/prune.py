import shlex

import click

from snapgold.cli import options
from snapgold.cli.console import show
from snapgold.reports.terminal.results import step_lines
from snapgold.suites.project import open_project
from snapgold.suites.readers.text_file import shown
from snapgold.text import count, one_line
from snapgold.workflows import prune


@click.command("prune")
@options.selectors
@click.option("--yes", is_flag=True, help="Delete them.")
def command(selectors: tuple[str, ...], yes: bool) -> None:
    """List the goldens that no case declares. The goldens of pytest tests are left alone.

    \b
    Example:
      snapgold prune triage --yes
    """
    project = open_project()
    paths = prune.orphans(project, selectors)
    if not paths:
        show(["Every golden belongs to a case."])
        return
    names = [one_line(shown(path, project.root)) for path in paths]
    if yes:
        prune.delete(project, paths)
        show([*names, f"Deleted {count(len(paths), 'golden')}."])
    else:
        step = (shlex.join(["snapgold", "prune", *selectors, "--yes"]), "delete")
        show([*names, f"No case declares {count(len(paths), 'golden')}.", *step_lines([step])])
