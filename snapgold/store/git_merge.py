"""What git knows of a merge in the goldens folder: the files in conflict, and each side's own files."""

import os
from collections.abc import Iterable
from pathlib import Path

from snapgold.store.git import Git
from snapgold.store.golden_reader import is_named_by_content

Files = dict[str, bytes]
# In git's index, the entry of a file in conflict that holds the other side's version.
_THEIR_STAGE = b"3"


class Merge:
    """Also a rebase, a cherry-pick or a `stash pop`. Files are named by their paths within the folder."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._git = root, Git(root, "`resolve`")
        self._place, self._folder = self._git.place_of(folder), folder.relative_to(root).as_posix()
        listing = self._git.output("ls-files", "--unmerged", "-z", "--full-name", "--", self._folder)
        entries = (entry.split(b"\t", 1) for entry in listing.split(b"\0") if entry)
        self._stages = [(os.fsdecode(path)[len(self._place) :], about.split()) for about, path in entries]
        self._incoming = self._find_incoming()

    @property
    def unmerged(self) -> set[str]:
        return {name for name, _ in self._stages}

    def sides(self) -> tuple[Files, Files]:
        """Ours and theirs. Commits are trusted over the index, where git may have taken two goldens for one renamed."""
        if self._incoming:
            return self._files("HEAD"), self._files(self._incoming)
        if self._stages:
            staged = {name: blob for name, (_, blob, stage) in self._stages if stage == _THEIR_STAGE}
            # Git takes a new file of samples for an old one renamed, and stages a blend of both sides' as theirs.
            theirs = {name: blob for name, blob in staged.items() if not is_named_by_content(name)}
            return self._files("HEAD"), dict(zip(theirs, self._git.blobs(list(theirs.values())), strict=True))
        # Conflict markers may have been committed.
        parents = self._git.run("log", "-1", "--merges", "--format=%P", "--", self._folder).stdout.decode().split()
        return (self._files(parents[0]), self._files(parents[1])) if parents else ({}, {})

    def as_git_merged_them(self) -> Files:
        """What the merge left in the folder, before anyone edited it. Empty where git has kept no record."""
        recorded = self._incoming and not self._git.run("rev-parse", "--verify", "--quiet", "AUTO_MERGE").returncode
        return self._files("AUTO_MERGE") if recorded else {}

    def as_first_committed(self, name: str) -> bytes | None:
        """For a file that is never edited, so that any commit which added it will do."""
        added = ("log", "--all", "-1", "-m", "-s", "--no-renames", "--diff-filter=A", "--format=%H")
        commits = self._git.output(*added, "--", f"{self._folder}/{name}").decode().split()
        return self._git.files_under(commits[0], self._place + name).get("") if commits else None

    def mark_resolved(self, names: Iterable[str]) -> None:
        paths = b"".join(os.fsencode(f"{self._folder}/{name}") + b"\0" for name in names)
        self._git.output("update-index", "--add", "--remove", "-z", "--stdin", given=paths)

    def _files(self, tree: str) -> Files:
        return self._git.files_under(tree, self._place)

    def _find_incoming(self) -> str:
        # git can leave REBASE_HEAD behind after a rebase has ended.
        folders = self._git.output("rev-parse", "--git-path", "rebase-merge", "--git-path", "rebase-apply").splitlines()
        rebasing = any((self._root / os.fsdecode(folder)).is_dir() for folder in folders)
        heads = ("MERGE_HEAD", "CHERRY_PICK_HEAD", *(["REBASE_HEAD"] if rebasing else []))
        return next(filter(None, map(self._git.commit, heads)), "")
