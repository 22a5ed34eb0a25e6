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
        process = subprocess.Popen(command, **_in_its_own_group(), **options)
    except OSError as error:
        raise ProviderError(f"cannot run {Path(command[0]).name}: {_why(command[0], error)}", fatal=True) from None
    _running.add(process)
    try:
        with process:
            yield process
    finally:
        _running.discard(process)


def _in_its_own_group() -> dict[str, Any]:
    """So that Ctrl-C lets a reply that is being paid for arrive."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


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
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        return
    # Windows finds the children through their parent, so this goes first. Its path is whole, since Windows would
    # otherwise look in the project for it.
    taskkill = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "taskkill.exe")
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, timeout=30)
    process.kill()


@atexit.register
def kill_all() -> None:
    for process in tuple(_running):
        kill(process)
