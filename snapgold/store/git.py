"""Reads a project's files as they were at a git revision."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from snapgold.errors import SnapgoldError

_DEEPEN = "This clone is shallow. Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."


class Revision:
    """Where the current branch left `name`, so that what landed there since is not taken for a change here."""

    def __init__(self, root: Path, name: str) -> None:
        self._root = root
        inside = self._run("rev-parse", "--show-prefix")
        if inside.returncode:
            raise SnapgoldError(f"--base reads the goldens from git, which says: {_said(inside)}")
        self._prefix = os.fsdecode(inside.stdout).removesuffix("\n")
        commit = self._commit(name)
        if not commit:
            if self._commit(f"origin/{name}"):
                raise SnapgoldError(f"git has no revision `{name}` here. Did you mean `origin/{name}`?")
            raise SnapgoldError(f"git has no revision `{name}` here. {self._advice('Check the name, or fetch it.')}")
        self._fork = self._run("merge-base", commit, "HEAD").stdout.decode().strip()
        if not self._fork:
            raise SnapgoldError(f"`{name}` and HEAD share no commit here. {self._advice('Name an ancestor of HEAD.')}")

    def files(self, folder: Path) -> dict[str, bytes]:
        """By their paths within the folder. If it has been moved since, they come from where it was."""
        place = self._prefix + folder.relative_to(self._root).as_posix() + "/"
        return self._files_under(place) or (self._files_under(former) if (former := self._moved_from(place)) else {})

    def _files_under(self, place: str) -> dict[str, bytes]:
        listing = self._output("ls-tree", "-r", "-z", "--full-tree", self._fork, "--", place)
        entries = [entry.split(b"\t", 1) for entry in listing.split(b"\0") if b" blob " in entry[:12]]
        contents = self._blobs([about.split()[2] for about, _ in entries])
        return {os.fsdecode(path)[len(place) :]: content for (_, path), content in zip(entries, contents, strict=True)}

    def _blobs(self, hashes: Sequence[bytes]) -> list[bytes]:
        stream = self._output("cat-file", "--batch", given=b"".join(each + b"\n" for each in hashes))
        blobs, at = [], 0
        for _ in hashes:
            start = stream.index(b"\n", at) + 1
            size = stream[at:start].split()[-1]
            if not size.isdigit():
                raise SnapgoldError("this clone lacks the goldens of that revision. Run: git fetch --refetch")
            blobs.append(stream[start : start + int(size)])
            at = start + int(size) + 1
        return blobs

    def _moved_from(self, place: str) -> str:
        renames = self._output(
            "diff", "-z", "-M", "--no-relative", "--name-status", "--diff-filter=R", self._fork, "--"
        )
        fields = os.fsdecode(renames).split("\0")
        for old, new in zip(fields[1::3], fields[2::3], strict=True):
            if new.startswith(place) and old.endswith("/" + new[len(place) :]):
                return old.removesuffix(new[len(place) :])
        return ""

    def _commit(self, name: str) -> str:
        found = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return "" if found.returncode else found.stdout.decode().strip()

    def _advice(self, otherwise: str) -> str:
        return _DEEPEN if self._output("rev-parse", "--is-shallow-repository").strip() == b"true" else otherwise

    def _output(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self._run(*arguments, given=given)
        if done.returncode:
            raise SnapgoldError(f"git {arguments[0]} failed: {_said(done)}")
        return done.stdout

    def _run(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            command = ["git", "--literal-pathspecs", *arguments]
            return subprocess.run(command, cwd=self._root, input=given, capture_output=True, check=False)
        except OSError as error:
            raise SnapgoldError(f"--base needs git, which did not start: {error.strerror}. Install it.") from None


def _said(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip()
