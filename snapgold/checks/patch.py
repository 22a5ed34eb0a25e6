"""The check that an output is a unified diff and nothing else."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath, PureWindowsPath

from snapgold.checks.base import Check, Subject, quote
from snapgold.reading.code import fenced_blocks
from snapgold.scoring.normalise import unify_line_ends
from snapgold.text import shorten

_HEADER = re.compile(
    r"diff |index |--- |\+\+\+ |@@ -\d+(,\d+)? \+\d+(,\d+)? @@|\\ No newline"
    r"|(new|deleted) file mode |(old|new) mode |(dis)?similarity index |(rename|copy) (from|to) "
)
_MOVED_FILE = re.compile(r"^(?:rename|copy) (?:from|to) (.+)", re.MULTILINE)


class Patch(Check, frozen=True):
    """The output must be a unified diff. Give globs of the files that it may touch, or true for any file."""

    files: bool | str | list[str]

    def __post_init__(self) -> None:
        if not self.files:
            raise ValueError("write `true`, or the files that the patch may touch")

    def test(self, subject: Subject) -> str | None:
        from unidiff.errors import UnidiffParseError
        from unidiff.patch import PatchSet

        # Use the raw text: in a diff, a blank line of context is one space, which normalising would remove.
        text = unify_line_ends(subject.raw_text).lstrip("\n")
        blocks = fenced_blocks(text) if text.startswith(("```", "~~~")) else []
        if len(blocks) == 1 and not text[blocks[0].end :].strip():
            text = blocks[0].code
        try:
            files = PatchSet(text.removesuffix("\n") + "\n")
        except UnidiffParseError as error:
            return f"not a valid diff: {shorten(str(error), 100)}"
        if not any(file.added or file.removed or file.is_rename for file in files):
            return f"{subject.found}, which changes no file"

        # unidiff silently skips what it does not understand, such as prose or lines beyond a hunk's count. So look for
        # lines that it left out.
        in_hunks = {line.diff_line_no for file in files for hunk in file for line in hunk}
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip() and number not in in_hunks and not _HEADER.match(line):
                return f"line {number} is not part of the diff: {quote(line)}"

        names = {name for file in files for name in (file.source_file, file.target_file)} - {"/dev/null"}
        paths = {re.sub("^[ab]/", "", name.strip('"')) for name in names}
        # git takes file names from `rename` and `copy` lines in preference to those that unidiff reads.
        paths |= {name.strip('"') for name in _MOVED_FILE.findall(text)}
        forbidden = sorted(path for path in paths if not self._allows(path))
        return f"it touches {', '.join(map(quote, forbidden))}" if forbidden else None

    def _allows(self, path: str) -> bool:
        if PureWindowsPath(path).anchor or ".." in PureWindowsPath(path).parts:
            return False
        globs = [self.files] if isinstance(self.files, str) else self.files
        return isinstance(globs, bool) or any(fnmatchcase(str(PurePosixPath(path)), glob) for glob in globs)
