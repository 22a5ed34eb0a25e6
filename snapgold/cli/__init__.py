"""The command line. Each command is a module, imported only when it is used."""

import atexit
import gc
import io
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO

import click

from snapgold import __version__
from snapgold.cli import commands
from snapgold.errors import SnapgoldError, suggest

# The headings of `--help`, and the commands under each.
_TASKS: dict[str, tuple[str, ...]] = {
    "Start a suite": ("init", "import", "suggest", "schema"),
    "Check and approve": ("check", "diff", "review", "update"),
    "Ask questions": ("facts", "blame", "coverage", "matrix", "compare", "history"),
    "Report from CI": ("report", "notify"),
    "Look after goldens": ("resolve", "prune"),
}


def _modules() -> dict[str, str]:
    """Each command's module. A module that would be named after a keyword ends in an underscore, as `import_` does."""
    from pkgutil import iter_modules

    return {module.name.rstrip("_"): f"{commands.__name__}.{module.name}" for module in iter_modules(commands.__path__)}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _modules():
            return None
        command: click.Command = import_module(_modules()[cmd_name]).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _modules()))
        tasks = dict(_TASKS)
        if others := set(_modules()).difference(*_TASKS.values()):
            tasks["Other"] = tuple(sorted(others))
        for task, names in tasks.items():
            found = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), each.get_short_help_str(200)) for name, each in found.items()])

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _modules() and not ctx.resilient_parsing and not args[0].startswith("-"):
            ctx.fail(f"No such command `{args[0]}`. {suggest(args[0], _modules())}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        # A file that cannot be read or written is no regression, so it must not end in Python's exit code 1.
        except (SnapgoldError, OSError) as error:
            from snapgold.cli.console import show_error

            show_error(error)
            ctx.exit(2)
        except UnicodeEncodeError as error:
            if sys.getfilesystemencoding() == "utf-8":
                raise
            name = f"{error.object[error.start : error.end]!a} in a file's name"
            click.echo(f"error: this locale cannot spell {name}. Set PYTHONUTF8=1, and run it again.", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(3)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="snapgold %(version)s")
def cli() -> None:
    """Snapshot testing for LLM prompts.

    \b
    Start:     snapgold init
    Every day: snapgold check, then diff, then update
    """


def _end_as_if_interrupted(number: int, frame: object) -> None:
    """A cancelled CI job keeps the replies that it has paid for, and leaves no program running."""
    from snapgold.providers.programs import kill_all

    kill_all()
    raise KeyboardInterrupt


def _skip_last_collection() -> None:
    """It takes a tenth of a second, and only the user's own code could need it, to flush a file that it left open."""
    from snapgold import user_code

    if not user_code.loaded:
        gc.freeze()


class _Pipe(io.FileIO):
    def write(self, content: Any) -> int:
        """A reader such as `head` may leave early. The command then goes on, and ends with its own exit code."""
        try:
            return super().write(content)
        except BrokenPipeError:
            return len(content)


def _forgiving(stream: TextIO) -> TextIO:
    """Neither a character that the locale lacks nor a closed pipe is a reason to fail."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    with suppress(OSError):
        if not (stream.isatty() or stream.seekable()):
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)
    return stream


def main() -> None:
    atexit.register(_skip_last_collection)
    signal.signal(signal.SIGTERM, _end_as_if_interrupted)
    # A run builds many small records and no reference cycles, so frequent garbage collection would only cost time.
    gc.set_threshold(200_000, 50, 100)
    sys.stdout, sys.stderr = map(_forgiving, (sys.stdout, sys.stderr))
    cli(prog_name="snapgold")
