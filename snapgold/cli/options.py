"""Options that several commands take."""

import math
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

import click

from snapgold.cli.console import show
from snapgold.engine.options import RunOptions, provider_from
from snapgold.suites.project import Project
from snapgold.suites.selection import excluding

CommandFunction = TypeVar("CommandFunction", bound=Callable[..., Any])

_MANY_THREADS = 64


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a number.", param, ctx)


def read_tolerance(ctx: click.Context, param: click.Parameter, value: str | None) -> Any:
    return value if value in (None, "auto") else Number(0, 1).convert(value, param, ctx)


def read_model(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    # An unset variable in a CI script must not quietly test the usual model.
    if value is not None and not value.strip():
        raise click.BadParameter("it is empty. Give a model's name.")
    return value and value.strip()


def read_shard(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write it as I/N, from 1/3 to 3/3.")
    return int(match[1]), int(match[2])


def together(*decorators: Callable[[Any], Any]) -> Callable[[CommandFunction], CommandFunction]:
    def apply(command: CommandFunction) -> CommandFunction:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from snapgold.suites import completion

    return completion.tags(typed) if param.name == "tags" else completion.selectors(typed)


def _keep_exclusions(ctx: click.Context, param: click.Parameter, patterns: tuple[str, ...]) -> None:
    ctx.meta["exclusions"] = excluding(patterns)


def _with_exclusions(ctx: click.Context, param: click.Parameter, typed: tuple[str, ...]) -> tuple[str, ...]:
    return (*typed, *ctx.meta.get("exclusions", ()))


def selecting(name: str, metavar: str) -> Callable[[CommandFunction], CommandFunction]:
    """The command gets the selectors and every `--exclude` as one argument."""
    return together(
        click.argument(name, nargs=-1, metavar=metavar, shell_complete=_complete, callback=_with_exclusions),
        click.option(
            "--exclude",
            multiple=True,
            metavar="SUITE[/ID]",
            is_eager=True,
            expose_value=False,
            callback=_keep_exclusions,
            shell_complete=_complete,
            help="Leave these cases out. Repeat it for more.",
        ),
    )


selectors: Callable[[Any], Any] = selecting("selectors", "[SUITE[/ID]]...")
model = click.option(
    "--model",
    metavar="NAME",
    callback=read_model,
    help="Ask another model of the same provider. Under `capture`, it replaces the one that your code asks.",
)
verbose = click.option("-v", "--verbose", is_flag=True, help="List every case and every reason.")
tags = click.option(
    "--tag",
    "tags",
    multiple=True,
    metavar="TAG",
    shell_complete=_complete,
    help="Only the cases with this tag. Repeat it for more.",
)
provider = click.option("--provider", metavar="SPEC", help="Ask this provider instead of the suite's.")
concurrency = click.option(
    "--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Calls at once (default 8)."
)
budget = click.option("--budget", type=Number(min=0), metavar="USD", help="Stop before spending more than this.")
dry_run = click.option("--dry-run", is_flag=True, help="Show the calls and an estimate of their cost, and make none.")
calling = together(
    tags,
    provider,
    concurrency,
    click.option("--retries", type=click.IntRange(0, 20), metavar="N", help="Call a failing case up to N more times."),
    budget,
)
keeping = together(
    click.option("--record", type=click.Path(dir_okay=False, path_type=Path), help="Save the replies for replay:FILE."),
    click.option("--resume", is_flag=True, help="Finish an interrupted or partly errored run without paying twice."),
    click.option("--batch", is_flag=True, help="Use the provider's batch API: half the price, and up to a day's wait."),
    dry_run,
)


def run_options(project: Project, given: dict[str, Any]) -> RunOptions:
    for name in ("provider", "screen"):
        if given.get(name):
            given[name] = provider_from(given[name], Path.cwd(), project.root)
    _pace_threads(given.get("concurrency") or project.settings.concurrency)
    return RunOptions(**given)


def _pace_threads(threads: int) -> None:
    """A call hands the interpreter over a dozen times, and by default waits 5 ms each time if another thread is busy.

    But every waiting thread wakes once in each interval, so with hundreds of them a short one would use up a core.
    """
    sys.setswitchinterval(0.02 if threads > _MANY_THREADS else 0.0005)


def show_estimate(project: Project, options: RunOptions, command: Literal["check", "update"]) -> None:
    from snapgold.reports.terminal.estimate import estimate_lines
    from snapgold.workflows.dry_run import estimate

    show(estimate_lines(estimate(project, options, command)))


def refuse_together(given: dict[str, Any], flag: str, *others: str) -> None:
    for other in others if given.get(flag) else ():
        if given.get(other):
            raise click.UsageError(f"--{flag} and --{other} do not go together. Leave one out.".replace("_", "-"))
