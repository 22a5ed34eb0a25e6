"""The child processes of `exec:` providers. None of them outlives the run."""

import atexit
import errno
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from snapgold.errors import ProviderError

_running: "set[subprocess.Popen[bytes]]" = set()


@contextmanager
def started(command: list[str], **options: Any) -> "Iterator[subprocess.Popen[bytes]]":
    try:
        # In its own session, so that Ctrl-C lets a reply that is being paid for arrive.
        process = subprocess.Popen(command, start_new_session=True, **options)
    except OSError as error:
        raise ProviderError(f"cannot run {Path(command[0]).name}: {_why(command[0], error)}", fatal=True) from None
    _running.add(process)
    try:
        with process:
            yield process
    finally:
        _running.discard(process)


def _why(program: str, error: OSError) -> str:
    """The system's own words mislead here: "no such file" is said of the interpreter, not of the script."""
    if error.errno == errno.ENOEXEC:
        return "it has no first line such as #!/bin/sh. Add one, or name the interpreter, as in `exec:sh SCRIPT`."
    first_line = b""
    with suppress(OSError), Path(program).open("rb") as file:
        first_line = file.readline(200)
    if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        return "it has Windows line ends. Save it with LF line ends."
    if first_line.startswith(b"#!") and error.errno == errno.ENOENT:
        return (
            f"its first line names {first_line[2:].decode(errors='replace').strip()}, which does not exist. Correct it."
        )
    return f"{error.strerror}."


def kill(process: "subprocess.Popen[bytes]") -> None:
    """Ends the program and all that it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


@atexit.register
def kill_all() -> None:
    for process in tuple(_running):
        kill(process)
