"""Commands for people to copy into a POSIX shell."""

import glob
import shlex
from collections.abc import Iterable, Sequence

from snapgold.run import CaseResult
from snapgold.suites.selection import picks_and_exclusions
from snapgold.text import one_line

# No argument can hold NUL, but a glob can match just that one character.
_ONLY_NUL = "[!\x01-\U0010ffff]"


def shell_word(text: str) -> str:
    """One word on one line, which still means `text` after a page or a log has shown it."""
    if one_line(text) == text and "\t" not in text:
        return shlex.quote(text).replace("##[", "##''[")
    spelled = "".join(
        char
        if char.isprintable() and char not in "\\#"
        else "".join(f"\\0{byte:03o}" for byte in char.encode(errors="replace"))
        for char in text
    )
    return f'"$(printf %b {shlex.quote(spelled)})"'


def selector_of(case: CaseResult) -> str:
    return glob.escape(case.name).replace("\0", _ONLY_NUL) if "\0" in case.name else case.name


def command(name: str, selectors: Sequence[str], options: Iterable[str] = ()) -> str:
    picks, exclusions = picks_and_exclusions(selectors)
    options = [*repeated("--exclude", exclusions), *options]
    words = [*options, "--", *picks] if any(each.startswith("-") for each in picks) else [*picks, *options]
    return " ".join(["snapgold", name, *map(shell_word, words)])


def repeated(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
