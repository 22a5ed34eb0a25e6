"""The issue for a retiring model. It is one of its own, since the check goes on passing until the model is gone."""

from collections.abc import Sequence

from snapgold.notify.github import GitHub
from snapgold.reports.github.markdown import warning_blocks
from snapgold.run import Run

_TITLE = "snapgold: a model is being retired"
_PROMISE = "The check passes for now. snapgold closes this when no suite asks that model any more."


class RetirementIssue:
    def __init__(self, run: Run, marker: str, suffix: str, labels: Sequence[str]) -> None:
        self._run, self._labels = run, list(labels)
        self._marker, self._title = f"<!-- retiring -->{marker}", _TITLE + suffix
        self._warnings = warning_blocks(run)
        self._body = "\n\n".join([self._marker, *self._warnings, _PROMISE])

    def preview(self) -> str:
        return f"Would open this issue, unless it exists:\n\n{self._title}\n\n{self._body}" if self._warnings else ""

    def deliver(self, github: GitHub) -> str:
        """A warning is told once, and not again after a person has closed its issue."""
        issues = list(github.marked("issues?state=open&sort=created&direction=asc", self._marker))
        if not self._warnings:
            for issue in issues:
                github.write("PATCH", f"issues/{issue.number}", state="closed", state_reason="completed")
            return "\n".join(f"Closed {issue.html_url}" for issue in issues)
        for issue in issues or github.closed(self._marker):
            if all(warning in (issue.body or "") for warning in self._warnings):
                return f"The retiring model was told in {issue.html_url}"
        if not issues:
            opened = github.write("POST", "issues", title=self._title, body=self._body, labels=self._labels)
            return f"Opened {opened.html_url} for the retiring model"
        # The comment is what notifies people, and the body is what is compared the next night.
        github.write("POST", f"issues/{issues[0].number}/comments", body="\n\n".join(self._warnings))
        github.write("PATCH", f"issues/{issues[0].number}", body=self._body)
        return f"Commented on {issues[0].html_url} about the retiring model"
