"""Takes over the terminal for `review`: reads single key presses, and redraws the whole screen."""

import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from snapgold.cli.console import colour
from snapgold.errors import SnapgoldError

_KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
# _ENTER switches to the alternate screen, hides the cursor and turns line wrapping off. _LEAVE undoes all three.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"


def require_terminal(message: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise SnapgoldError(message)


def _is_dumb() -> bool:
    return os.environ.get("TERM") == "dumb"


def draw(lines: Sequence[str]) -> None:
    shown = [click.unstyle(line) if colour() is False else line for line in lines]
    frame = (
        "\n".join(["", *shown]) if _is_dumb() else "\x1b[H" + "\n".join(f"\x1b[2K{line}" for line in shown) + "\n\x1b[J"
    )
    click.echo(frame, nl=_is_dumb(), color=True)


@contextmanager
def full_screen() -> Iterator[Iterator[str]]:
    """Yields an iterator over the keys as they are pressed. The terminal is restored whatever happens."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _keyboard() as keys:
        click.echo("" if _is_dumb() else _ENTER, nl=False, color=True)
        try:
            yield keys
        finally:
            click.echo("" if _is_dumb() else _LEAVE, nl=False, color=True)


@contextmanager
def _keyboard() -> Iterator[Iterator[str]]:
    if sys.platform == "win32":
        yield iter(click.getchar, "")
        return
    import termios
    import tty

    # Set the terminal's mode once. click.getchar would set it again for each key, and lose any key that was pressed in
    # between.
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        chunks = iter(lambda: os.read(terminal, 1024), b"")
        yield (key for chunk in chunks for key in _KEY.findall(chunk.decode(errors="ignore")))
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
