"""Runs git in a project, and reads the project's files as they were at a revision."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from snapgold.errors import SnapgoldError

_DEEPEN = "This clone is shallow. Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."


class Git:
    """`wanted_by` is the command or flag that errors name."""

    def __init__(self, root: Path, wanted_by: str) -> None:
        self._root, self._wanted_by = root, wanted_by
        inside = self.run("rev-parse", "--show-prefix")
        if inside.returncode:
            raise SnapgoldError(f"{wanted_by} reads the goldens from git, which says: {_said(inside)}")
        self._prefix = os.fsdecode(inside.stdout).removesuffix("\n")

    def place_of(self, folder: Path) -> str:
        """The folder's path from the top of the repository, with a slash at its end."""
        return self._prefix + folder.relative_to(self._root).as_posix() + "/"

    def commit(self, name: str) -> str:
        """Its hash, or "" if there is no such commit."""
        found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return "" if found.returncode else found.stdout.decode().strip()

    def files_under(self, tree: str, place: str) -> dict[str, bytes]:
        """By their paths within `place`."""
        listing = self.output("ls-tree", "-r", "-z", "--full-tree", tree, "--", place)
        entries = [entry.split(b"\t", 1) for entry in listing.split(b"\0") if b" blob " in entry[:12]]
        contents = self.blobs([about.split()[2] for about, _ in entries])
        return {os.fsdecode(path)[len(place) :]: content for (_, path), content in zip(entries, contents, strict=True)}

    def blobs(self, hashes: Sequence[bytes]) -> list[bytes]:
        stream = self.output("cat-file", "--batch", given=b"".join(each + b"\n" for each in hashes))
        blobs, at = [], 0
        for _ in hashes:
            start = stream.index(b"\n", at) + 1
            size = stream[at:start].split()[-1]
            if not size.isdigit():
                raise SnapgoldError("this clone lacks the goldens of that revision. Run: git fetch --refetch")
            blobs.append(stream[start : start + int(size)])
            at = start + int(size) + 1
        return blobs

    def output(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self.run(*arguments, given=given)
        if done.returncode:
            raise SnapgoldError(f"git {arguments[0]} failed: {_said(done)}")
        return done.stdout

    def run(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            command = ["git", "--literal-pathspecs", *arguments]
            return subprocess.run(command, cwd=self._root, input=given, capture_output=True, check=False)
        except OSError as error:
            raise SnapgoldError(
                f"{self._wanted_by} needs git, which did not start: {error.strerror}. Install it."
            ) from None


class Revision:
    """Where the current branch left `name`, so that what landed there since is not taken for a change here."""

    def __init__(self, root: Path, name: str) -> None:
        self._git = git = Git(root, "--base")
        commit = git.commit(name)
        if not commit:
            if git.commit(f"origin/{name}"):
                raise SnapgoldError(f"git has no revision `{name}` here. Did you mean `origin/{name}`?")
            raise SnapgoldError(f"git has no revision `{name}` here. {self._advice('Check the name, or fetch it.')}")
        self._fork = git.run("merge-base", commit, "HEAD").stdout.decode().strip()
        if not self._fork:
            raise SnapgoldError(f"`{name}` and HEAD share no commit here. {self._advice('Name an ancestor of HEAD.')}")

    def files(self, folder: Path) -> dict[str, bytes]:
        """By their paths within the folder. If it has been moved since, they come from where it was."""
        place = self._git.place_of(folder)
        if files := self._git.files_under(self._fork, place):
            return files
        return self._git.files_under(self._fork, former) if (former := self._moved_from(place)) else {}

    def _moved_from(self, place: str) -> str:
        renames = self._git.output(
            "diff", "-z", "-M", "--no-relative", "--name-status", "--diff-filter=R", self._fork, "--"
        )
        fields = os.fsdecode(renames).split("\0")
        for old, new in zip(fields[1::3], fields[2::3], strict=True):
            if new.startswith(place) and old.endswith("/" + new[len(place) :]):
                return old.removesuffix(new[len(place) :])
        return ""

    def _advice(self, otherwise: str) -> str:
        return _DEEPEN if self._git.output("rev-parse", "--is-shallow-repository").strip() == b"true" else otherwise


def has_stash(root: Path) -> bool:
    try:
        return bool(Git(root, "").commit("refs/stash"))
    except SnapgoldError:
        return False


def _said(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip()
