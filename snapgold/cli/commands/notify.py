from collections.abc import Iterator
from contextlib import contextmanager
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
@click.option("--base", metavar="REV", help="Also show what the branch has approved since this git revision.")
@_shared
def comment(key: str, pr: int | None, base: str | None, reports: tuple[Path, ...], dry_run: bool) -> None:
    """Keep one pull-request comment up to date.

    Reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL.

    \b
    Example:
      snapgold notify comment --pr 42 --base origin/main
    """
    from snapgold.notify.comment import Comment

    alert = Comment(run_to_tell(reports), key, pr, base)
    _tell(alert, dry_run)
    if alert.trouble:
        raise alert.trouble


@command.command()
def approve() -> None:
    """Answer a request to approve on a pull request: commit the outputs that its comment shows.

    For the workflow snapgold-approve.yml. Runs none of the branch's code. Exits 1 if anything was refused.

    \b
    Example:
      snapgold notify approve
    """
    from snapgold.notify.approval import PullRequestApproval
    from snapgold.notify.request import request_of_job

    if (request := request_of_job()) is None:
        show(["Nobody asked for an approval."])
        return
    with _unless_down():
        answer = PullRequestApproval(request).answer()
    show([visible(answer.text)])
    raise SystemExit(0 if answer.granted else 1)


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
    with _unless_down():
        show([visible(alert.preview() if dry_run else alert.deliver())])


@contextmanager
def _unless_down() -> Iterator[None]:
    from snapgold.notify.sending import Undelivered

    try:
        yield
    except Undelivered as error:
        show_error(error)
        raise SystemExit(3) from None
