"""Answers a request to approve on a pull request, by committing the outputs that its comment shows."""

import io
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from snapgold import limits
from snapgold.engine.approval.outcome import Update
from snapgold.errors import SnapgoldError
from snapgold.notify.checkout import Checkout, checked_out, moved
from snapgold.notify.comment import branch_state, comment_text
from snapgold.notify.github import GitHub, Post, PullRequest
from snapgold.notify.news import job_url
from snapgold.notify.offer import Offer, offer_in, unticked
from snapgold.notify.posts import ANY_MARKER
from snapgold.notify.request import ApprovalRequest
from snapgold.notify.sending import persistently
from snapgold.reports.github.markup import bullets, code
from snapgold.run import Run
from snapgold.store.runs import read_run
from snapgold.suites.project import Project, open_project
from snapgold.suites.readers.text_file import inside
from snapgold.text import count, some
from snapgold.workflows.branch import approve_as_judged

# The name of the job in the starter workflow. A status of the same name counts as that job's check.
_CHECK = "snapgold"
_NEWER = "a newer run has replaced the outputs that were shown when you asked. Read the comment, and ask again."


class _Rights(msgspec.Struct):
    permission: str


class _Origin(msgspec.Struct):
    repository_id: int
    head_repository_id: int
    head_branch: str


class _Artifact(msgspec.Struct):
    id: int
    name: str
    expired: bool
    created_at: str
    workflow_run: _Origin


class _Artifacts(msgspec.Struct):
    artifacts: list[_Artifact]


class BotReply(NamedTuple):
    text: str
    # All that was asked for was approved.
    granted: bool


class PullRequestApproval:
    def __init__(self, request: ApprovalRequest) -> None:
        self._request, self._github = request, GitHub("`pull-requests: write`, `statuses: write` and `actions: read`")
        self._comments = f"issues/{request.number}/comments"
        self._shown: Post | None = None
        self._pushed = False

    def answer(self) -> BotReply:
        """Also posts the answer, since nobody looks at the log of a job that a comment started."""
        try:
            answer = self._approve()
        except SnapgoldError as error:
            if self._pushed:
                raise
            answer = BotReply(f"Nothing was approved: {code(str(error), 600)}", False)
        text = f"@{self._request.sender.login} {answer.text}"
        self._write("POST", self._comments, body=text)
        shown = self._shown
        if shown and not self._pushed and self._request.boxes and (body := unticked(shown.body or "")) != shown.body:
            self._write("PATCH", f"issues/comments/{shown.id}", body=body)
        return answer._replace(text=text)

    def _approve(self) -> BotReply:
        request = self._request
        ours = persistently(lambda: list(self._github.marked(self._comments, ANY_MARKER)))
        self._shown = next((each for each in ours if each.id == request.comment.id), None)
        pull = self._pull_request()
        options, key = request.wishes()
        shown, offer = self._offer([each for each in ours if each is self._shown or not request.boxes], key)
        if offer.head != pull.head.sha:
            raise moved()
        run = self._report(offer, pull)
        with checked_out(pull) as branch:
            project = open_project(inside(branch.folder, offer.folder))
            outcome = approve_as_judged(project, run, options)
            if not outcome.approved:
                return BotReply("\n\n".join(["Nothing was approved.", *_refusals(outcome)]), False)
            return self._commit(branch, project, outcome, run, shown, offer)

    def _pull_request(self) -> PullRequest:
        """Raises unless the sender may write to its branch through us."""
        github, request = self._github, self._request
        rights = persistently(lambda: github.read(f"collaborators/{quote(request.sender.login)}/permission", _Rights))
        if rights.permission not in ("admin", "write"):
            raise SnapgoldError("approving takes write access to this repository. Ask a maintainer.")
        pull = persistently(lambda: github.read(f"pulls/{request.number}", PullRequest))
        if pull.is_fork:
            raise SnapgoldError("this branch is in a fork. Its owner can run `snapgold update`, and push the goldens.")
        if pull.state != "open":
            raise SnapgoldError("this pull request is closed.")
        return pull

    def _offer(self, comments: list[Post], key: str | None) -> tuple[Post, Offer]:
        offers = [
            (each, offer) for each in comments if (offer := offer_in(each.body or "")) and key in (None, offer.key)
        ]
        if not offers:
            raise SnapgoldError("no comment of snapgold here shows outputs that wait for approval.")
        if len(offers) > 1:
            keys = some([offer.key for _, offer in offers], None)
            raise SnapgoldError(f"several comments show outputs. Add --key with one of: {keys}")
        ticked = offer_in(self._request.comment.body or "") if self._request.boxes else None
        if ticked and ticked.run != offers[0][1].run:
            raise SnapgoldError(_NEWER)
        return offers[0]

    def _report(self, offer: Offer, pull: PullRequest) -> Run:
        github = self._github
        listed = persistently(lambda: github.read(f"actions/runs/{offer.job}/artifacts?per_page=100", _Artifacts))
        for artifact in listed.artifacts:
            origin = artifact.workflow_run
            of_branch = (origin.head_repository_id, origin.head_branch) == (origin.repository_id, pull.head.ref)
            if artifact.expired or not (of_branch and artifact.name.startswith("snapgold")):
                continue
            if run := next(filter(offer.is_of, self._reports_in(artifact)), None):
                # A command does not say which run it means, so it must not be older than the run.
                if not self._request.boxes and self._request.comment.created_at < artifact.created_at:
                    raise SnapgoldError(_NEWER)
                return run
        raise SnapgoldError(
            "the artifact `snapgold` has no run.json with those outputs. It may have expired: run the check again."
        )

    def _reports_in(self, artifact: _Artifact) -> list[Run]:
        content = persistently(lambda: self._github.download(f"actions/artifacts/{artifact.id}/zip"))
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive, tempfile.TemporaryDirectory() as folder:
                files = [each for each in archive.infolist() if Path(each.filename).name == "run.json"]
                fit = (each for each in files if each.file_size <= limits.FILE_BYTES)
                return [read_run(Path(archive.extract(each, folder))) for each in fit]
        except zipfile.BadZipFile:
            return []

    def _commit(
        self, branch: Checkout, project: Project, outcome: Update, run: Run, shown: Post, offer: Offer
    ) -> BotReply:
        request, cases = self._request, count(len(outcome.approved), "case")
        link = job_url(offer.job)
        # The cases are not named, as GitHub would obey an id such as "fixes #1".
        message = (
            f"Approve the outputs of {cases}\n\n"
            f"Asked for by {request.sender.login} in {request.comment.html_url}\nShown by {link}\n"
        )
        commit = branch.commit(project.goldens, message, request.sender)
        waiting, approved = branch_state(project, run, branch.base)
        text = comment_text(offer.key, waiting, approved, msgspec.structs.replace(offer, head=commit), link=link)
        branch.push(commit)
        self._pushed = True

        self._write("PATCH", f"issues/comments/{shown.id}", body=text)
        left = sum(case.needs_decision for case in waiting.cases)
        state = f"{count(left, 'case still waits', 'cases still wait')}." if left else "Nothing waits any more."
        if not left and waiting.verdict != "pass":
            state = "The run was incomplete, so the check has to run again."
        # GitHub starts no workflow by itself for a push with a job's token, so the commit would have no verdict.
        self._write(
            "POST",
            f"statuses/{commit}",
            state="success" if waiting.verdict == "pass" else "failure",
            context=_CHECK if offer.key == "default" else f"{_CHECK} ({offer.key})",
            description=state,
            target_url=shown.html_url,
        )
        return BotReply(
            "\n\n".join([f"approved {cases} in {commit}. {state}", *_refusals(outcome)]), not outcome.exit_code
        )

    def _write(self, method: str, path: str, **fields: str) -> None:
        persistently(lambda: self._github.write(method, path, **fields))


def _refusals(outcome: Update) -> list[str]:
    left = [f"{code(case.name)}: {code('; '.join(case.reasons))}" for case in (*outcome.refused, *outcome.unanswered)]
    # The check ran on the merge with the base branch, so its prompts and goldens may not be this branch's.
    hint = ["If the base branch has changed them, merge it into this one."]
    differs = any(not case.broken for case in outcome.refused)
    return ["These could not be approved:", bullets(left), *(hint if differs else ())] if left else []
