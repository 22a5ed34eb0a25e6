from collections.abc import Iterator

import click

from snapgold.cli import options
from snapgold.cli.console import show
from snapgold.reports.terminal.results import label, paragraphs, step_lines
from snapgold.suites.project import open_project
from snapgold.text import count, one_line
from snapgold.workflows.resolve import Kept, Resolution, resolve


@click.command("resolve")
@options.selectors
@click.option("--ours", is_flag=True, help="Keep the goldens of HEAD. This is the default.")
@click.option("--theirs", is_flag=True, help="Keep the goldens of the commit that is being merged in.")
def command(selectors: tuple[str, ...], ours: bool, theirs: bool) -> None:
    """End git's conflicts in the goldens folder. Makes no calls.

    Each golden becomes one side's, whole and with its samples, and is staged. As in git, the two sides are swapped
    during a rebase: --theirs is then your own commit.

    \b
    Examples:
      snapgold resolve
      snapgold resolve --theirs triage/outage
    """
    options.refuse_together({"ours": ours, "theirs": theirs}, "ours", "theirs")
    resolution = resolve(open_project(), "theirs" if theirs else "ours", selectors)
    show(paragraphs(map(_line, resolution.kept), _closing(resolution)))


def _line(kept: Kept) -> str:
    remark = "the other side has no such golden" if kept.is_survivor else ""
    remark = "kept as you left it" if kept.side == "edited" else remark
    return f"{label(kept.side, 'green')} {one_line(kept.name)}" + (remark and click.style(f"  {remark}", dim=True))


def _closing(resolution: Resolution) -> Iterator[str]:
    kept, other_files, left = resolution
    if not (kept or other_files):
        yield "No golden has a conflict."
        return
    files = f", and {count(other_files, 'file')} of samples and prompts" if other_files else ""
    yield click.style(f"Resolved {count(len(kept), 'golden')}{files}.", bold=True)
    if left:
        yield from step_lines([("snapgold resolve", f"resolve the {count(left, 'golden')} still in conflict")])
    else:
        yield from step_lines([("snapgold check", "judge the merged prompt against these goldens")])
