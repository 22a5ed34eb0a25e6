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
    """List the goldens that no case declares, and the carry-overs that no longer apply.

    The goldens of pytest tests are left alone.

    \b
    Example:
      snapgold prune triage --yes
    """
    project = open_project()
    goldens, carry_overs, data = prune.leftovers(project, selectors)
    if not (paths := [*goldens, *carry_overs, *data]):
        show(["Every golden belongs to a case."])
        return
    names = [one_line(shown(path, project.root)) for path in paths]
    orphaned = count(len(goldens), "golden") if goldens else ""
    files = {"carry-over file": carry_overs, "data file": data}
    spent = " and ".join(count(len(found), noun) for noun, found in files.items() if found)
    if yes:
        prune.delete(project, paths)
        show([*names, f"Deleted {' and '.join(filter(None, (orphaned, spent)))}."])
    else:
        findings = [orphaned and f"No case declares {orphaned}.", spent and f"No golden needs {spent}."]
        step = (shlex.join(["snapgold", "prune", *selectors, "--yes"]), "delete")
        show([*names, *filter(None, findings), *step_lines([step])])
