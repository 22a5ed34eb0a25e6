from pathlib import Path

import click

from snapgold.cli.console import show
from snapgold.reports.shell import shell_word
from snapgold.reports.terminal.results import paragraphs, step_lines
from snapgold.workflows.init import ACTION_PLACEHOLDER, scaffold, workflows, write_missing


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--provider", metavar="SPEC", help="Start with this live model instead of the sample replies.")
@click.option("--workflows", "for_github", is_flag=True, help="Also write GitHub workflows: pull requests and nightly.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Where the workflows find snapgold. Implies --workflows.")
def command(folder: Path, provider: str | None, for_github: bool, action: str | None) -> None:
    """Write a small working project. Overwrites nothing.

    \b
    Examples:
      snapgold init
      snapgold init --provider anthropic:claude-haiku-5-5
      snapgold init --workflows
    """
    wanted = workflows(folder, action) if for_github or action else {}
    project, added = scaffold(folder, provider), write_missing(wanted, folder)
    advice = ["Add ANTHROPIC_API_KEY or OPENAI_API_KEY to the repository's secrets."] if added else []
    if added and not action:
        advice.append(f"In the workflows, replace {ACTION_PLACEHOLDER} with the repository that holds snapgold.")
    lines = paragraphs(
        [f"wrote {name}" for name in (*project, *added)],
        advice,
        step_lines(_steps(folder, provider) if project else []),
    )
    show(lines or ["This project is already set up."])


def _steps(folder: Path, provider: str | None) -> list[tuple[str, str]]:
    enter = [] if folder == Path() else [(f"cd {shell_word(str(folder))}", "go to the project")]
    if provider:
        return [*enter, ("snapgold update", "record the first goldens")]
    return [
        *enter,
        ("snapgold check", "it passes at once, on sample replies"),
        ("snapgold check --provider anthropic:claude-haiku-5-5", "ask a live model"),
    ]
