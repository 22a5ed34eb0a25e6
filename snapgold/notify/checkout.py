"""A pull request's branch in a folder of its own, where its files are only ever read as data."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from snapgold.errors import SnapgoldError
from snapgold.notify.github import PullRequest, User
from snapgold.store.git import Git

_WANTED_BY = "approving from a pull request"
_COMMITTER = (
    "-c",
    "user.name=github-actions[bot]",
    "-c",
    "user.email=41898282+github-actions[bot]@users.noreply.github.com",
)
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null")


def moved() -> SnapgoldError:
    return SnapgoldError("the branch has moved since those outputs were made. Wait for its new check, and ask again.")


class Checkout:
    """`clone` is the job's own checkout, which has the right to fetch and push."""

    def __init__(self, clone: Git, folder: Path, pull: PullRequest) -> None:
        self.folder, self.base = folder, f"origin/{pull.base.ref}"
        self._clone, self._head, self._branch = clone, pull.head.sha, f"refs/heads/{pull.head.ref}"

    def commit(self, goldens: Path, message: str, author: User) -> str:
        """Commits that folder alone, and returns the commit's hash."""
        git, by = Git(self.folder, _WANTED_BY), f"{author.login} <{author.id}+{author.login}@users.noreply.github.com>"
        git.output("add", "--all", "--", str(goldens))
        git.output(*_COMMITTER, *_NO_HOOKS, "commit", f"--author={by}", "--file=-", given=message.encode())
        return git.commit("HEAD")

    def push(self, commit: str) -> None:
        """The lease makes the server refuse it, unless the branch is still at the commit that was checked."""
        lease = f"--force-with-lease={self._branch}:{self._head}"
        done = self._clone.run(*_NO_HOOKS, "push", "--porcelain", lease, "origin", f"{commit}:{self._branch}")
        if b"stale info" in done.stdout:
            raise moved()
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise SnapgoldError(f"the push was refused. Check that the job may write to this branch. git says: {said}")


@contextmanager
def checked_out(pull: PullRequest) -> Iterator[Checkout]:
    clone = Git(Path.cwd(), _WANTED_BY)
    refs = [f"+refs/heads/{side.ref}:refs/remotes/origin/{side.ref}" for side in (pull.head, pull.base)]
    clone.output("fetch", "--no-tags", "--no-recurse-submodules", "origin", *refs)
    if clone.commit(f"refs/remotes/origin/{pull.head.ref}") != pull.head.sha:
        raise moved()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve() / "branch"
        clone.output(*_NO_HOOKS, "worktree", "add", "--detach", str(folder), pull.head.sha)
        try:
            yield Checkout(clone, folder, pull)
        finally:
            clone.run("worktree", "remove", "--force", str(folder))
