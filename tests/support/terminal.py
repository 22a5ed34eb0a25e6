"""The real command on a real pseudo-terminal, and the screen that a person would see."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import in_process
import pytest

from snapgold.cli import main

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")


def type_into(project, *arguments, keys):
    """All that the command printed. It runs in this process, and gets the keys as soon as it has printed anything."""
    keyboard, terminal = os.openpty()

    def watch():
        printed = b""
        # Reading fails once the other end is closed.
        with open(keyboard, "r+b", buffering=0) as person, suppress(OSError):
            printed = person.read(65536)
            person.write(keys.encode())
            while chunk := person.read(65536):
                printed += chunk
        return printed.decode()

    env = project.environment({"NO_COLOR": "1", "COLUMNS": "200", "LINES": "60"})
    with ThreadPoolExecutor() as pool, open(terminal, "r+b", buffering=0) as screen:
        watching = pool.submit(watch)
        code = in_process.run_with_streams(
            main, ["snapgold", *arguments], project.root, env, project.root, [screen] * 3
        )
    assert code == 0, watching.result()
    return watching.result()


class Terminal:
    def __init__(self, project, *arguments, size=(30, 100), env=None):
        if sys.platform == "win32":
            pytest.skip("there are no pseudo-terminals on Windows")
        self.screen = pyte.Screen(size[1], size[0])
        self._stream = pyte.ByteStream(self.screen)
        self.raw = b""
        inherited = {name: value for name, value in project.env.items() if name not in ("COLUMNS", "LINES")}
        self.process = pexpect.spawn(
            sys.executable,
            ["-P", "-m", "snapgold", *arguments],
            cwd=project.root,
            env=inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | (env or {}),
            dimensions=size,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.close(force=True)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def _read_until(self, done):
        """Whether the program is still there."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            try:
                chunk = self.process.read_nonblocking(65536, timeout=0.05)
            except pexpect.TIMEOUT:
                if done():
                    return True
            except pexpect.EOF:
                return False
            else:
                self.raw += chunk
                self._stream.feed(chunk)
        raise AssertionError(f"it never came:\n{self.text}")

    def shows(self, text):
        assert self._read_until(lambda: text in self.text) or text in self.text, self.text
        return self.text

    def press(self, keys, then):
        self.process.send(keys)
        return self.shows(then)

    def ends(self, keys=""):
        """The exit code."""
        if keys:
            self.process.send(keys)
        self._read_until(lambda: False)
        self.process.close()
        assert b"Traceback" not in self.raw, self.raw.decode()
        return self.process.exitstatus
