"""A script stands in for the `taskkill` of Windows, and shows what it is asked."""

import subprocess
import sys
from types import SimpleNamespace

from snapgold.providers import programs


def test_a_program_is_ended_with_its_children_while_it_still_lives(tmp_path, monkeypatch):
    taskkill = tmp_path / "System32" / "taskkill.exe"
    taskkill.parent.mkdir()
    taskkill.write_text(f'#!/bin/sh\nkill -0 "$4" && echo "$@" > "{tmp_path}/asked"\n')
    taskkill.chmod(0o755)
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    monkeypatch.setattr(programs, "sys", SimpleNamespace(platform="win32"))
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]) as process:
        programs.kill(process)
    assert (tmp_path / "asked").read_text() == f"/F /T /PID {process.pid}\n"
    assert process.returncode
