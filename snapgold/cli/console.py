"""Printing, colour, the pager and the progress bar."""

import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

import click

from snapgold.reports.github.actions_log import defuse
from snapgold.reports.terminal.rows import View
from snapgold.scrubbing.scrubber import scrub
from snapgold.text import visible

_BAR_WIDTH = 30


def colour() -> bool | None:
    """Whether to use colour. None lets click decide, and it turns colour off in a pipe."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return True if os.environ.get("FORCE_COLOR") else None


def _safe(lines: Iterable[str]) -> str:
    """Results are scrubbed long before this. An error may still quote a line of the user's files."""
    return defuse(scrub("\n".join(lines)))


def show(lines: Iterable[str], to_stderr: bool = False) -> None:
    click.echo(_safe(lines), err=to_stderr, color=colour())


def page(lines: Iterable[str]) -> None:
    """Prints the lines, through $PAGER if they are taller than the terminal."""
    lines = list(lines)
    if sys.stdout.isatty() and len(lines) >= shutil.get_terminal_size().lines:
        # `less` shows colour only when told to.
        os.environ["LESS"] = f"-R {os.environ.get('LESS', '-FX')}"
        click.echo_via_pager(_safe(lines), color=colour() is not False)
    else:
        show(lines)


def view(side_by_side: bool = False, full: bool = False, to_stderr: bool = False) -> View:
    """The width, colour and line characters to draw diffs with, chosen for the stream that they go to."""
    stream = sys.stderr if to_stderr else sys.stdout
    on_terminal = stream.isatty()
    return View(
        width=shutil.get_terminal_size((80 if on_terminal else 0, 24)).columns if on_terminal or side_by_side else 0,
        colour=on_terminal if colour() is None else bool(colour()),
        boxes=on_terminal and stream.encoding.lower().startswith("utf"),
        side_by_side=side_by_side,
        full=full,
    )


def show_error(error: Exception) -> None:
    prefix = click.style("error:", fg="red", bold=True)
    show([f"{prefix} {line}" for line in visible(str(error)).split("\n")], to_stderr=True)


class ProgressBar:
    """Drawn on standard error, and only on a terminal. The total grows when a run needs more outputs than planned."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._drawn = 0

    def update(self, done: int, total: int, unit: str = "outputs") -> None:
        if self._on_terminal:
            filled = _BAR_WIDTH * done // total
            bar = f"[{'#' * filled}{'-' * (_BAR_WIDTH - filled)}] {done:,}/{total:,} {unit}"
            self._drawn = len(bar)
            click.echo(f"\r{bar}", err=True, nl=False)

    def say(self, message: str) -> None:
        self.clear()
        show([visible(message)], to_stderr=True)

    def clear(self) -> None:
        if self._drawn:
            click.echo(f"\r{' ' * (self._drawn + 2)}\r", err=True, nl=False)
            self._drawn = 0


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    # A cancelled CI job gets SIGTERM. Treat that like Ctrl-C, so that the replies so far are saved.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    bar = ProgressBar()
    try:
        # What the user's own code prints must not end up in a report on standard output.
        with redirect_stdout(sys.stderr):
            yield bar
    finally:
        bar.clear()
