"""Functions and programs that exit, hang or cannot start."""

import os
import signal
import sys
import time

import pytest

on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs scripts and signals")
BOT = """
import multiprocessing, os, time
from os import _exit
def quits(request): _exit(0)
async def quits_later(request): os._exit(0)
def forks(request):
    child = multiprocessing.get_context("fork").Process(target=os._exit, args=(7,))
    child.start()
    child.join()
    return str(child.exitcode)
def hangs(output): time.sleep(600)
"""


def checks_only(project, **settings):
    project.write("bot.py", BOT)
    project.suite(**{"compare": "none", "checks": [{"max_words": 9}], **settings})


@pytest.mark.parametrize("function", ["quits", "quits_later"])
def test_os_exit_in_a_provider_is_an_error_and_never_a_pass(project, function):
    checks_only(project, provider=f"python:bot:{function}")
    assert "os._exit(0)" in project.check(code=3, own_process=True).case()["reasons"][0]


@on_posix
def test_a_child_that_the_provider_forks_may_still_exit(project):
    checks_only(project, provider="python:bot:forks")
    assert project.check(own_process=True).case()["output"] == "7"


@pytest.mark.parametrize(
    "settings",
    [
        {"checks": [{"python": "bot:hangs"}]},
        {"extract": {"total": {"python": "bot:hangs"}}, "checks": [{"contains": "1", "field": "total"}]},
    ],
)
def test_a_check_or_an_extractor_that_hangs_is_held_to_the_timeout(project, settings):
    checks_only(project, timeout=0.2, **settings)
    project.replies(a="1")
    assert "gave no result within 0.2 s" in project.check(code=3).case()["reasons"][0]


@on_posix
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("#!/bin/sh\r\necho hi\r\n", "Windows line ends"),
        ("#!/usr/bin/env sh\r\necho hi\r\n", "Windows line ends"),
        ("echo hi\n", "no first line such as #!/bin/sh"),
        ("#!/absent/sh\necho hi\n", "names /absent/sh, which does not exist"),
    ],
)
def test_a_script_that_cannot_start_says_why(project, script, words):
    project.write("bot.sh", script).chmod(0o755)
    checks_only(project, provider="exec:./bot.sh")
    assert words in project.check(code=3).case()["reasons"][0]


@on_posix
def test_sigterm_ends_the_program_and_what_it_started(project):
    import fcntl

    script = "import fcntl, os, time\nfcntl.flock(lock := open('lock', 'w'), fcntl.LOCK_EX)\n"
    project.write("slow.py", script + "if not os.fork(): open('started', 'w')\ntime.sleep(120)")
    checks_only(project, provider=f'exec:"{sys.executable}" slow.py')
    with project.start("check") as run:
        while not (project.root / "started").exists():
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(signal.SIGTERM)
        _, errors = run.communicate(timeout=60)
    assert (run.returncode, b"Traceback" in errors) == (3, False)
    # The lock is free only once both processes have ended.
    with open(project.root / "lock") as lock:
        for _ in range(500):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                time.sleep(0.02)
    pytest.fail("the program is still running")
