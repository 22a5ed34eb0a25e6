"""The part of GitHub's REST API that issues, comments and approvals need."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import httpx2
import msgspec

from snapgold.errors import SnapgoldError
from snapgold.notify.sending import Sender, checked_url
from snapgold.text import shorten

T = TypeVar("T")

_MOST_PAGES = 1000
# Reading all the closed issues of a large repository would exceed the rate limit. If ours is not within this many
# pages, a new issue is opened.
_PAGES_OF_CLOSED_ISSUES = 50
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


class User(msgspec.Struct):
    id: int = 0
    login: str = ""
    type: str = ""


class Post(msgspec.Struct):
    """An issue or a comment."""

    id: int = 0
    number: int = 0
    title: str = ""
    body: str | None = None
    html_url: str = ""
    created_at: str = ""
    locked: bool = False
    user: User | None = None
    author_association: str | None = None
    pull_request: dict[str, Any] | None = None


class _Repository(msgspec.Struct):
    id: int


class _Branch(msgspec.Struct):
    ref: str = ""
    sha: str = ""
    # None for a fork that was deleted.
    repo: _Repository | None = None


class PullRequest(msgspec.Struct):
    number: int
    state: str = ""
    head: _Branch = msgspec.field(default_factory=_Branch)
    base: _Branch = msgspec.field(default_factory=_Branch)

    @property
    def is_fork(self) -> bool:
        return self.head.repo is None or self.head.repo != self.base.repo


class _Refusal(msgspec.Struct):
    message: str


def job_event(shape: type[T]) -> T | None:
    """The event that started this job, if there is one of that shape."""
    try:
        return msgspec.json.decode(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes(), type=shape)
    except (KeyError, OSError, msgspec.DecodeError):
        return None


class GitHub:
    """A client for one repository. `permission` is what a workflow must grant, and is named in errors."""

    def __init__(self, permission: str) -> None:
        self._permission = permission
        self._token = os.environ.get("GITHUB_TOKEN", "").strip()
        if not re.fullmatch("[!-~]+", self._token):
            fault = "holds a space or a character that no token has" if self._token else "is not set"
            raise SnapgoldError(f"GITHUB_TOKEN {fault}. In a workflow, add `GITHUB_TOKEN: ${{{{ github.token }}}}`.")
        self._repository = os.environ.get("GITHUB_REPOSITORY", "").strip()
        if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", self._repository, re.ASCII):
            raise SnapgoldError("GITHUB_REPOSITORY must name the repository as OWNER/NAME. Set it.")
        address = os.environ.get("GITHUB_API_URL", "").strip() or "https://api.github.com"
        self._api = checked_url(f"{address.rstrip('/')}/", "GITHUB_API_URL")
        headers = {"Authorization": f"Bearer {self._token}", "Accept": "application/vnd.github+json"}
        self._sender = Sender("GitHub", headers)

    def write(self, method: str, path: str, **fields: Any) -> Post:
        return self._read(self._sender.send(method, self._url(path), fields), Post)

    def read(self, path: str, shape: type[T]) -> T:
        return self._read(self._sender.send("GET", self._url(path)), shape)

    def download(self, path: str) -> bytes:
        """GitHub redirects to its storage, which gets no token."""
        response = self._sender.send("GET", self._url(path))
        if response.has_redirect_location:
            url = checked_url(response.headers["location"], "GitHub's link to the file")
            response = Sender("GitHub's storage").send("GET", url)
        if not response.is_success:
            raise SnapgoldError(f"GitHub answered HTTP {response.status_code} for the artifact. Run the check again.")
        return response.content

    def marked(self, path: str, marker: str, most_pages: int = _MOST_PAGES) -> Iterator[Post]:
        """The posts that start with the marker and that we wrote.

        The author matters because, in a public repository, anyone can copy the marker into a post of their own.
        """
        url = self._url(path).copy_merge_params({"per_page": 100})
        for _ in range(most_pages):
            response = self._sender.send("GET", url)
            for post in self._read(response, list[Post]):
                # GitHub's list of issues includes pull requests.
                if post.pull_request is None and (post.body or "").startswith(marker) and self._is_ours(post):
                    yield post
            if "next" not in response.links:
                return
            url = checked_url(response.links["next"]["url"], "GitHub's link to the next page")
            if (url.scheme, url.netloc) != (self._api.scheme, self._api.netloc):
                raise SnapgoldError("GitHub's next page is on another host, which gets no token. Check GITHUB_API_URL.")

    def closed(self, marker: str) -> Iterator[Post]:
        return self.marked("issues?state=closed&sort=updated", marker, _PAGES_OF_CLOSED_ISSUES)

    def _is_ours(self, post: Post) -> bool:
        if not post.user or post.user.type != "User" or post.author_association in _INSIDERS:
            return True
        # The author is an outsider, so the post is ours only if the token belongs to that user. GitHub refuses this
        # request for a workflow's token, but such a token posts as a bot, which was accepted above.
        response = self._sender.send("GET", self._api.join("user"))
        return response.is_success and self._read(response, User).login == post.user.login

    def _url(self, path: str) -> httpx2.URL:
        return self._api.join(f"repos/{self._repository}/{path}")

    def _read(self, response: httpx2.Response, shape: type[T]) -> T:
        try:
            if response.is_success:
                return msgspec.json.decode(response.content, type=shape)
            message = msgspec.json.decode(response.content, type=_Refusal).message
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise SnapgoldError(
                f"the answer (HTTP {response.status_code}) is not one of GitHub's API. Check GITHUB_API_URL."
            ) from None
        message = shorten(message.replace(self._token, "***"), 200).rstrip(".")
        raise SnapgoldError(f"GitHub answered HTTP {response.status_code}: {message}. {self._next_step(response)}")

    def _next_step(self, response: httpx2.Response) -> str:
        if response.is_redirect:
            return f"{self._repository} has moved. Correct GITHUB_REPOSITORY."
        return {
            401: "Check GITHUB_TOKEN.",
            403: f"The token is read-only or lacks a permission: grant the job {self._permission}. "
            "A pull request from a fork or from Dependabot gets a read-only token; the step summary still shows it.",
            404: f"Check that the token can see {self._repository}, and that the issue or pull request exists.",
            410: "Turn on issues in the repository's settings, or use `notify webhook`.",
        }.get(response.status_code, "Use --dry-run to see what was sent.")
