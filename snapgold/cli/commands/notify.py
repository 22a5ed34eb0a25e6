from pathlib import Path
from typing import Protocol

import click

from snapgold.cli import options
from snapgold.cli.console import show, show_error
from snapgold.notify.news import run_to_tell
from snapgold.text import visible

_shared = options.together(
    click.option(
        "--from",
        "reports",
        multiple=True,
        type=click.Path(dir_okay=False, path_type=Path),
        help="A saved --json report instead of the last run. Repeat it for every shard.",
    ),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing."),
)
_key = click.option("--key", default="default", metavar="NAME", help="Keeps this job's post apart from other jobs'.")


@click.group("notify")
def command() -> None:
    """Report the last run in an issue, in a pull request comment or to a webhook.

    Exits 0 whatever the run's verdict, 2 on bad settings or a refusal, 3 if the other side is down.

    \b
    Example:
      snapgold notify issue --dry-run
    """


@command.command()
@_key
@click.option("--label", "labels", multiple=True, metavar="NAME", help="Label a new issue. Repeatable.")
@_shared
def issue(key: str, labels: tuple[str, ...], reports: tuple[Path, ...], dry_run: bool) -> None:
    """Keep one GitHub issue: open on a regression, closed on recovery.

    Reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL.

    \b
    Example:
      snapgold notify issue --label llm
    """
    from snapgold.notify.posts import Issue

    _tell(Issue(run_to_tell(reports), key, labels), dry_run)


@command.command()
@_key
@click.option("--pr", type=click.IntRange(1), metavar="NUMBER", help="By default, the one that started the job.")
@_shared
def comment(key: str, pr: int | None, reports: tuple[Path, ...], dry_run: bool) -> None:
    """Keep one pull-request comment up to date.

    Reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL.

    \b
    Example:
      snapgold notify comment --pr 42
    """
    from snapgold.notify.posts import Comment

    _tell(Comment(run_to_tell(reports), key, pr), dry_run)


@command.command()
@click.option("--format", "shape", type=click.Choice(["slack", "teams", "json"]), default="slack", show_default=True)
@click.option("--always", is_flag=True, help="Post a passing run too.")
@_shared
def webhook(shape: str, always: bool, reports: tuple[Path, ...], dry_run: bool) -> None:
    """Post to the address in SNAPGOLD_WEBHOOK_URL.

    \b
    Example:
      snapgold notify webhook --format json --always
    """
    from snapgold.notify.webhook import Webhook

    _tell(Webhook(run_to_tell(reports), shape, always), dry_run)


class _Alert(Protocol):
    def preview(self) -> str: ...
    def deliver(self) -> str: ...


def _tell(alert: _Alert, dry_run: bool) -> None:
    from snapgold.notify.sending import Undelivered

    try:
        show([visible(alert.preview() if dry_run else alert.deliver())])
    except Undelivered as error:
        show_error(error)
        raise SystemExit(3) from None
