"""git, with none of the machine's settings."""

import os
import subprocess

ISOLATED_GIT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


def git(folder, *arguments, check=True):
    """What it printed."""
    done = subprocess.run(["git", *arguments], cwd=folder, env=ISOLATED_GIT, capture_output=True, encoding="utf-8")
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout


def unmerged(folder):
    return git(folder, "diff", "--name-only", "--diff-filter=U").splitlines()


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "step")
