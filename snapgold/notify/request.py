"""Reads a request to approve from the event that started the job: a comment, or a box that was ticked."""

import shlex
from typing import NamedTuple

import msgspec

from snapgold.engine.options import RunOptions
from snapgold.errors import SnapgoldError
from snapgold.notify.github import Post, User, job_event
from snapgold.notify.offer import COMMAND, offer_in, ticked_in
from snapgold.suites.selection import excluding

_USAGE = f"Write `{COMMAND}`, and after it only cases, `--reworded`, `--exclude CASE`, `--force` or `--key NAME`."
_SWITCHES = ("--reworded", "--force")


class _Changes(msgspec.Struct):
    body: dict[str, str] = {}


class _Event(msgspec.Struct):
    action: str
    issue: Post
    comment: Post
    # Who wrote the comment, or who ticked the box.
    sender: User
    changes: _Changes = msgspec.field(default_factory=_Changes)


class ApprovalRequest(NamedTuple):
    number: int
    sender: User
    comment: Post
    # The boxes that were ticked in our own comment. Empty for a command.
    boxes: set[str]

    def wishes(self) -> tuple[RunOptions, str | None]:
        """What is to be approved, and the key of the comment that shows it, if the request tells that."""
        if self.boxes:
            offer = offer_in(self.comment.body or "")
            return RunOptions(reworded="all" not in self.boxes), offer.key if offer else None
        return _read_command("".join((self.comment.body or "").split(maxsplit=2)[2:]))


def request_of_job() -> ApprovalRequest | None:
    """None if the event asks for nothing."""
    if (event := job_event(_Event)) is None:
        raise SnapgoldError("this job was not started by a comment. Run it from a workflow with `on: issue_comment`.")
    text = event.comment.body or ""
    boxes = ticked_in(text) - ticked_in(event.changes.body.get("from", text)) if event.action == "edited" else set()
    is_command = event.action == "created" and text.lower().split()[:2] == COMMAND.split()
    if event.issue.pull_request is None or not (boxes or is_command):
        return None
    return ApprovalRequest(event.issue.number, event.sender, event.comment, boxes)


def _read_command(text: str) -> tuple[RunOptions, str | None]:
    """Every word counts, also on later lines: to pass over a name would approve more than was asked for."""
    try:
        words = iter([word.strip("`,") or word for word in shlex.split(text)])
    except ValueError:
        raise SnapgoldError(f"the comment has a quote that is not closed. {_USAGE}") from None
    picks, switches = [], set()
    values: dict[str, list[str]] = {"--exclude": [], "--key": []}
    for word in words:
        flag, _, value = word.partition("=")
        if flag in values and (value := value or next(words, "")):
            values[flag].append(value)
        elif word in (*_SWITCHES, "reworded", "all"):
            switches.add(word.removeprefix("--"))
        elif word.startswith("-"):
            raise SnapgoldError(f"`{word}` is not understood. {_USAGE}")
        else:
            picks.append(word)
    selectors = (*picks, *excluding(values["--exclude"]))
    options = RunOptions(selectors=selectors, reworded="reworded" in switches, force="force" in switches)
    return options, next(iter(values["--key"]), None)
