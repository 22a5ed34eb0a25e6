"""Follows a page of the manual as a reader would, and compares what the commands print with what the page shows.

A `console` block holds commands after `$ `, each followed by all that it prints. A command must exit 0, unless it ends
in a comment such as `# exits 1`. A `diff` block is an edit to the file that its first line names.

After a change of wording, `UPDATE_DOCS=1 pytest tests/manual` writes today's outputs into the pages.
"""

import os
import re
import shlex
import subprocess

from repository import ISOLATED_GIT

_BLOCK = re.compile(r"^```(console|diff)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_SECONDS = re.compile(r"\d+\.\d s\)")
_RUN_ID = re.compile(r"(?<=run )[0-9a-f]{12}\b")


def follow(page, workspace):
    shown = page.read_text(encoding="utf-8")
    assert _BLOCK.search(shown), f"{page.name} has nothing to run"
    actual = _BLOCK.sub(lambda block: _follow_block(block, workspace), shown)
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(actual, encoding="utf-8")
    else:
        assert actual == shown, f"{page.name} is out of date. If the new output is right, rerun with UPDATE_DOCS=1."


def _follow_block(block, workspace):
    language, body = block.groups()
    if language == "diff":
        _edit(body, workspace)
        return block[0]
    commands = re.findall(r"^\$ (.*)", body, re.MULTILINE)
    return "```console\n" + "".join(f"$ {command}\n{_run(command, workspace)}" for command in commands) + "```"


def _edit(diff, workspace):
    heading, *lines = diff.splitlines(keepends=True)
    name = heading.removeprefix("# ").strip()
    before = "".join(line[1:] for line in lines if not line.startswith("+"))
    after = "".join(line[1:] for line in lines if not line.startswith("-"))
    text = workspace.read(name)
    assert text.count(before) == 1, f"{name} must hold these lines once:\n{before}"
    workspace.write(name, text.replace(before, after))


def _run(command, workspace):
    comment = re.search(r"# exits (\d)$", command)
    code = int(comment[1]) if comment else 0
    program, *arguments = shlex.split(command, comments=True)
    if program == "snapgold":
        printed = workspace.run(*arguments, code=code).text
    else:
        done = subprocess.run(
            command, shell=True, cwd=workspace.root, env=ISOLATED_GIT, capture_output=True, encoding="utf-8"
        )
        printed = done.stdout + done.stderr
        assert done.returncode == code, f"{command}\n{printed}"
    return _steady(printed)


def _steady(printed):
    """Replaces what differs from one run to the next, and drops the spaces that an editor would strip."""
    printed = _RUN_ID.sub("52cf2bad86a5", _SECONDS.sub("0.1 s)", printed))
    return "".join(line.rstrip() + "\n" for line in printed.splitlines())
