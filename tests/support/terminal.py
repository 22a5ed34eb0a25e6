"""The real command on a real pseudo-terminal, and the screen that a person would see."""

import sys
import time

import pytest

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")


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
