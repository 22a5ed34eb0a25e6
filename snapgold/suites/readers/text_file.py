"""Reads the user's text files, and keeps a suite's paths inside its project."""

import glob
import io
import os
import re
from pathlib import Path

from snapgold import limits
from snapgold.errors import LimitError, Place, PlacedError, SnapgoldError, nearest
from snapgold.scoring.normalise import unify_line_ends
from snapgold.text import one_line

_ENDING = re.compile(r"\.([A-Za-z0-9]+)$")
_PASTED = (
    ("(?m)^```", "Remove the ``` lines around the content."),
    ("(?m)(?:^|[:=,-]) ?\xa0", "There is a no-break space here or just above: type a plain space in its place."),
    ("(?m)(?:^|[:=,{\\[]) ?[“‘]", 'Replace the curly quotes with straight ones (").'),
)


def shown(path: Path, root: Path) -> str:
    """How messages name a file."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def read_text(path: Path, root: Path) -> str:
    """UTF-8 with or without a byte order mark, and with any line ends. A `.gz` file is unzipped."""
    content, name = read_bytes(path, root), shown(path, root)
    return decoded(_unzipped(content, name) if path.suffix.lower() == ".gz" else content, name)


def decoded(content: bytes, name: str) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_utf8(Place(name, error.object.count(b"\n", 0, error.start) + 1)) from None
    # UTF-16 without a mark can be valid UTF-8, with a NUL beside each letter.
    if "\0" in text[:4]:
        raise _not_utf8(Place(name, 1))
    # Files that were joined end to end keep their marks.
    return unify_line_ends(text).replace("\n\ufeff", "\n")


def _unzipped(content: bytes, name: str) -> bytes:
    import gzip
    import zlib

    try:
        unzipped = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise SnapgoldError(
            f"{name} is not a whole gzip file. Fetch it again, or remove `.gz` from its name."
        ) from None
    if len(unzipped) > limits.FILE_BYTES:
        raise _too_large(name)
    return unzipped


def _too_large(name: str) -> LimitError:
    return LimitError(f"{name} is past the file size limit of {limits.FILE_BYTES >> 20} MB. Split it.")


def _not_utf8(place: Place) -> PlacedError:
    return PlacedError(place, 'this file is not UTF-8. Save it as UTF-8 (in Excel, "CSV UTF-8").')


def read_bytes(path: Path, root: Path) -> bytes:
    name = shown(path, root)
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise _too_large(name)
        return path.read_bytes()
    except FileNotFoundError:
        match = nearest(path.name, os.listdir(path.parent) if os.path.isdir(path.parent) else [])
        found = match and match != path.name and shown(path.with_name(match), root)
        hint = f"Did you mean {found}?" if found else "Paths start at the project root."
        raise SnapgoldError(f"there is no file {name}. {hint}") from None
    except OSError as error:
        raise SnapgoldError(f"cannot read {name}: {error.strerror}.") from None


def pasting_hint(text: str, line: int) -> str | None:
    """What a chat window, a web page or a word processor left at a syntax error or on the line above it."""
    near = "\n".join(text.split("\n", line)[max(0, line - 2) : line])
    return next((hint for sign, hint in _PASTED if re.search(sign, near)), None)


def inside(root: Path, relative: str) -> Path:
    """The file that a suite names. Links are followed before the project's edge is tested."""
    path = Path(os.path.normpath(root / relative.replace("\\", "/")))
    try:
        real = Path(os.path.realpath(path))
    except ValueError:
        raise SnapgoldError(f"`{one_line(relative)}` cannot be a file's name here. Rename it.") from None
    if not real.is_relative_to(root):
        raise SnapgoldError(f"{relative} is outside the project. Move it under the folder that holds the settings.")
    return path


def matching(root: Path, pattern: str) -> list[Path]:
    """The files of a path, a folder or a glob, the same on every system and in the same order."""
    path = inside(root, pattern)
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        wanted = glob.escape(shown(path, root)) + "/**"
    elif glob.has_magic(pattern):
        # On Windows *.csv matches A.CSV, so it must everywhere.
        wanted = _ENDING.sub(lambda end: "." + "".join(f"[{c}{c.swapcase()}]" for c in end[1]), shown(path, root))
    else:
        read_bytes(path, root)
        return [path]
    # Python's caches and Office's lock files come and go by themselves.
    names = glob.iglob(wanted, root_dir=root, recursive=True)
    kept = (name for name in names if "__pycache__" not in name and not os.path.basename(name).startswith("~$"))
    found = {file for name in kept if os.path.isfile(file := inside(root, name))}
    if not found:
        raise SnapgoldError(f"no file matches {pattern}. Paths start at the project root.")
    return sorted(found, key=Path.as_posix)
