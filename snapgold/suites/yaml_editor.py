"""Adds to a YAML file that people edit, and leaves its comments and layout as they are.

ruamel.yaml says where each key is, and rewrites a value that new lines cannot simply follow. It would also respell
lines that it was not asked to touch, so only the lines of that one key are taken from what it writes.
"""

import io
import json
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError, YAMLWarning

from snapgold.errors import SnapgoldError
from snapgold.suites.readers.text_file import decoded, read_bytes, shown
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.yaml_writer import to_yaml
from snapgold.text import canonical_json, to_json
from snapgold.typed import plain

_BYTE_ORDER_MARK = "\ufeff"


class Addition(NamedTuple):
    """Items for the end of the list under a top-level key. The list is made if there is none."""

    key: str
    items: list[Any]


def with_additions(path: Path, root: Path, additions: Sequence[Addition]) -> bytes:
    """The file's new content, with its own line ends."""
    content, file = read_bytes(path, root), shown(path, root)
    text = decoded(content, file).removesuffix("\n") + "\n"
    for addition in additions:
        text = _checked_edit(text, file, addition)
    start = _BYTE_ORDER_MARK if content.startswith(_BYTE_ORDER_MARK.encode()) else ""
    return (start + (text.replace("\n", "\r\n") if b"\r\n" in content else text)).encode()


def _checked_edit(text: str, file: str, addition: Addition) -> str:
    """snapgold's own reader must find the new items in the result, and no comment or other value may be lost."""
    before, key = read_yaml(text, file), addition.key
    with suppress(YAMLError, ValueError, AttributeError, SnapgoldError), warnings.catch_warnings():
        warnings.simplefilter("ignore", YAMLWarning)
        expected = {**before, key: [*as_list(before.get(key)), *read_yaml(to_yaml(addition.items), file)]}
        edited = _edited(text, addition, before.get(key))
        if _meaning(read_yaml(edited, file)) == _meaning(expected) and edited.count("#") >= text.count("#"):
            return edited
    raise SnapgoldError(f"{file}: `{key}` cannot be added to without changing the rest. Write it as a plain list.")


def _meaning(document: Any) -> str:
    return canonical_json(plain(document, as_typed=True))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _edited(text: str, addition: Addition, inherited: Any) -> str:
    editor, key, lines = YAML(), addition.key, io.StringIO(text).readlines()
    editor.preserve_quotes, editor.width = True, sys.maxsize
    document = editor.load(text)
    if document.fa.flow_style():
        return _with_json_items(text, addition)
    dash = _dash_column(document, key, lines)
    if key not in (starts := _key_lines(lines)):
        # A key of the suite's own hides one that comes through `<<:`, so the new list starts as a copy of that.
        new_lines = indent(to_yaml([*as_list(inherited), *addition.items]), " " * dash)
        at = _above_comments(lines, starts.get("cases", len(lines)))
        return "".join([*lines[:at], f"{key}:\n", new_lines, *lines[at:]])
    start, end = _span(key, lines)
    if _is_block_list(document[key], starts[key]):
        new_lines = indent(to_yaml(addition.items), " " * dash)
        # Cases that stand apart from each other stay so.
        gap = "\n" * (f"\n\n{' ' * dash}- " in "".join(lines[start:end]))
        return "".join([*lines[:end], gap, new_lines, *lines[end:]])

    editor.indent(mapping=2, sequence=dash + 2, offset=dash)
    present, items = document[key], editor.load(to_yaml(addition.items))
    if isinstance(present, CommentedSeq) and present and not present.anchor.value:
        present.extend(items)
        if any(isinstance(item, dict) for item in items):
            present.fa.set_block_style()
    else:
        # A list with an anchor is copied, since others may share it.
        document[key] = CommentedSeq([*deepcopy(list(as_list(present))), *items])
    editor.dump(document, stream := io.StringIO())
    written = io.StringIO(stream.getvalue()).readlines()
    own_start, own_end = _span(key, written)
    return "".join([*lines[:start], *written[own_start:own_end], *lines[end:]])


def _with_json_items(text: str, addition: Addition) -> str:
    """A suite may be written as JSON, which has no comments to keep."""
    document, second_line = json.loads(text), text.split("\n")[1]
    document[addition.key] = [*as_list(document.get(addition.key)), *addition.items]
    return to_json(document, indent=len(second_line) - len(second_line.lstrip()) or None) + "\n"


def _key_lines(lines: list[str]) -> dict[str, int]:
    """Of the keys as they are written: `<<` is one, and those that come through it are not."""
    return {key.value: key.start_mark.line for key, _ in YAML().compose("".join(lines)).value}


def _span(key: str, lines: list[str]) -> tuple[int, int]:
    """The lines of a key and its value."""
    starts = _key_lines(lines)
    end = min((line for line in starts.values() if line > starts[key]), default=len(lines))
    return starts[key], _above_comments(lines, end)


def _above_comments(lines: list[str], at: int) -> int:
    """Blank lines and comments belong to the key below them, unless they open the file."""
    start = at
    while start and (not lines[start - 1].strip() or lines[start - 1].startswith(("#", "...\n"))):
        start -= 1
    return start or at


def _is_block_list(value: Any, key_line: int) -> bool:
    """An alias is not, though it loads as the list that it names."""
    is_block = isinstance(value, CommentedSeq) and bool(value) and not value.fa.flow_style()
    return is_block and value.lc.line >= key_line


def _dash_column(document: CommentedMap, key: str, lines: list[str]) -> int:
    """How far this list is indented, or else the file's other lists."""
    starts = _key_lines(lines)
    for name in (key, *starts):
        if name in starts and _is_block_list(document.get(name), starts[name]):
            start, end = _span(name, lines)
            return next(line.index("-") for line in lines[start + 1 : end] if line.lstrip().startswith("-"))
    return 2
