"""Our posts on GitHub, each found again by a hidden marker in its body, and the issue that is kept for a watch."""

import re
from collections.abc import Sequence

from snapgold.errors import SnapgoldError
from snapgold.notify.github import GitHub, Post
from snapgold.notify.news import TITLES, job_url, kind_of, outage_words, why_no_recovery
from snapgold.notify.retiring import RetirementIssue
from snapgold.notify.sending import persistently
from snapgold.reports.github.markdown import markdown
from snapgold.run import Run

ANY_MARKER = "<!-- snapgold: "
_BODY_BYTES = 65_536


def marker(key: str) -> str:
    """The hidden text that marks our post. Existing posts are found by it, so its spelling must never change."""
    if not re.fullmatch(r"[\w./:@ -]{1,100}", key) or "--" in key:
        raise SnapgoldError("--key takes up to 100 letters, digits, spaces and . / : @ _ - but no double hyphen.")
    return f"{ANY_MARKER}{key} -->"


def body(run: Run, *leads: str, link: str, approved: Run | None = None, steps: Sequence[str] | None = None) -> str:
    """`link` is the page of the job that made the run."""
    lead = "".join(
        f"{part}\n\n" for part in (*leads, outage_words(run), link and f"[The job that ran it]({link})") if part
    )
    return lead + markdown(run, _BODY_BYTES - len(lead.encode()), approved, steps)


class Issue:
    def __init__(self, run: Run, key: str, labels: Sequence[str]) -> None:
        if run.command in ("compare", "diff"):
            raise SnapgoldError(f"this run is a `{run.command}`, which finds no regression. Run: snapgold check")
        self._run, self._labels, self._marker = run, list(labels), marker(key)
        self._suffix = "" if key == "default" else f" ({key})"
        self._title = TITLES[kind_of(run)] + self._suffix
        self._passes = run.verdict == "pass"
        doubt = why_no_recovery(run) if self._passes else ""
        self._nothing_to_do = f"The run passes, but {doubt}, so an open issue stays open." if doubt else ""
        self._retirement = RetirementIssue(run, self._marker, self._suffix, labels)

    def preview(self) -> str:
        if self._passes:
            closing = self._nothing_to_do or f"Would close the issue, if it is open, with:\n\n{self._comment()}"
            return f"{closing}\n\n{self._retirement.preview()}".rstrip()
        return f"Would open the issue, or comment on it if it exists:\n\n{self._title}\n\n{self._opening()}"

    def deliver(self) -> str:
        if self._nothing_to_do and not self._run.warnings:
            return self._nothing_to_do
        github = GitHub("`issues: write`")
        if not self._passes:
            return persistently(lambda: self._raise(github))
        closed = self._nothing_to_do or persistently(lambda: self._close(github))
        return f"{closed}\n{persistently(lambda: self._retirement.deliver(github))}".rstrip()

    def _opening(self) -> str:
        promise = "snapgold adds later failures here, and closes this when a check passes."
        return body(self._run, self._marker, promise, link=job_url())

    def _comment(self) -> str:
        return body(self._run, "Recovered: the whole check passes again." if self._passes else "", link=job_url())

    def _open_issues(self, github: GitHub) -> list[Post]:
        """Our open issues, oldest first, so that an issue opened meanwhile does not shift the pages being read."""
        return list(github.marked("issues?state=open&sort=created&direction=asc", self._marker))

    def _close(self, github: GitHub) -> str:
        # There can be several, if two jobs that ran at the same time each opened one.
        issues = self._open_issues(github)
        for issue in issues:
            github.write("POST", f"issues/{issue.number}/comments", body=self._comment())
            github.write("PATCH", f"issues/{issue.number}", state="closed", state_reason="completed")
        return "\n".join(f"Closed {issue.html_url}" for issue in issues) or "The run passes, and no issue is open."

    def _raise(self, github: GitHub) -> str:
        if issues := self._open_issues(github):
            issue, changes = issues[0], {}
        else:
            closed = github.closed(self._marker)
            if (earlier := next((issue for issue in closed if not issue.locked), None)) is None:
                opened = github.write("POST", "issues", title=self._title, body=self._opening(), labels=self._labels)
                return f"Opened {opened.html_url}"
            issue, changes = earlier, {"state": "open"}
        # Never replace a title that a person wrote. Nor may an outage retitle an open issue, because that would hide a
        # regression that is still unfixed.
        ours = issue.title != self._title and issue.title.removesuffix(self._suffix) in TITLES.values()
        if ours and (self._run.verdict == "fail" or not issues):
            changes["title"] = self._title
        if changes:
            github.write("PATCH", f"issues/{issue.number}", **changes)
        github.write("POST", f"issues/{issue.number}/comments", body=self._comment())
        return f"{'Commented on' if issues else 'Reopened'} {issue.html_url}"
