"""Keeps one comment on a pull request: what its branch has approved, and what still waits."""

import os
from pathlib import Path

import msgspec

from snapgold.errors import SnapgoldError
from snapgold.notify.github import GitHub, PullRequest, job_event
from snapgold.notify.news import job_url
from snapgold.notify.offer import COMMAND, Offer, offer_blocks
from snapgold.notify.posts import body, marker
from snapgold.notify.sending import persistently
from snapgold.reasons import recalled
from snapgold.reports import wording
from snapgold.reports.github.markdown import next_steps
from snapgold.reports.github.markup import code
from snapgold.reports.reasons import set_reasons
from snapgold.run import Run
from snapgold.suites.project import Project, open_project
from snapgold.workflows.branch import without_approved
from snapgold.workflows.diff_base import changes_since


class _Event(msgspec.Struct):
    pull_request: PullRequest


def comment_text(key: str, run: Run, approved: Run | None, offer: Offer | None, link: str, lead: str = "") -> str:
    """`run` has the cases that still wait, and `approved` those that the branch has approved."""
    ending = offer_blocks(offer, run)
    steps = next_steps(run, to_approve=len(ending) == 1)
    return body(run, marker(key), lead, link=link, approved=approved, steps=[*steps, *ending])


def branch_state(project: Project, run: Run, base: str) -> tuple[Run, Run]:
    """What still waits of the run, and what has been approved since `base`."""
    waiting, approved = without_approved(project, run), changes_since(project, base)
    # A golden that is only out of date has approved nothing, and the run tells of it.
    told = {case.name for case in waiting.cases}
    approved.cases = [
        case for case in approved.cases if case.replies or case.status != "stale" or case.name not in told
    ]
    set_reasons(approved, [each for each in recalled(approved) if each.cause.kind == "shift"])
    return waiting, approved


class Comment:
    def __init__(self, run: Run, key: str, number: int | None, base: str | None = None) -> None:
        event = job_event(_Event)
        self._marker, self._number = marker(key), number or (event and event.pull_request.number)
        offer = _offer(run, key, event.pull_request) if event and event.pull_request.number == self._number else None
        approved, lead = None, ""
        # A base that cannot be read is an error, but only once the rest has been told.
        self.trouble: SnapgoldError | None = None
        try:
            if base:
                run, approved = branch_state(open_project(), run, base)
        except SnapgoldError as error:
            self.trouble, lead = error, f"**What this branch has approved is not shown:** {code(str(error), 400)}"
        self._text = comment_text(key, run, approved, offer, job_url(), lead)
        # Most pull requests change no prompt and no golden. They should get no comment.
        called = any(case.status != "skipped" for case in run.cases)
        self._is_news = run.verdict != "pass" or called or bool(approved and wording.notable(approved))

    def preview(self) -> str:
        action = "post or update the comment" if self._is_news else "update the comment, if there is one"
        return f"Would {action}:\n\n{self._text}"

    def deliver(self) -> str:
        if not (number := self._number):
            raise SnapgoldError("this job was not started by a pull request. Name one with: --pr NUMBER")
        github = GitHub("`pull-requests: write`")
        return persistently(lambda: self._keep(github, number))

    def _keep(self, github: GitHub, number: int) -> str:
        if comment := next(github.marked(f"issues/{number}/comments", self._marker), None):
            return f"Updated {github.write('PATCH', f'issues/comments/{comment.id}', body=self._text).html_url}"
        if not self._is_news:
            return "No case was called, so there is nothing to comment."
        return f"Posted {github.write('POST', f'issues/{number}/comments', body=self._text).html_url}"


def _offer(run: Run, key: str, pull: PullRequest) -> Offer | None:
    """None unless this is a job of a repository that has the workflow which approves."""
    job, checkout = os.environ.get("GITHUB_RUN_ID", ""), Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve()
    workflows = checkout.glob(".github/workflows/*.y*ml")
    if not (job.isdecimal() and run.command == "check" and not run.flags.shard and pull.head.sha and not pull.is_fork):
        return None
    if not any(COMMAND.encode() in path.read_bytes() for path in workflows if path.is_file()):
        return None
    folder = Path(os.path.relpath(Path.cwd().resolve(), checkout)).as_posix()
    return Offer(key, run.id, len(run.cases), int(job), pull.head.sha, folder)
