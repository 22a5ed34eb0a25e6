"""Keeps text from being obeyed when it is printed in a GitHub Actions log."""

import re
from typing import Any

import msgspec

from snapgold.text import map_strings, well_formed

_LINE_COMMAND = re.compile(r"^((?:[^\S\n]|\x1b\[[\d;]*m)*)::", re.MULTILINE)


def defuse(text: str) -> str:
    """GitHub's runner obeys `##[` anywhere in a line, and `::` at the start of one."""
    text = text.replace("##[", "##\\[")
    return _LINE_COMMAND.sub(r"\1\\::", text) if "::" in text else text


def defuse_json(content: bytes) -> bytes:
    """The same JSON value. No line of it can start with `::`."""
    return content.replace(b"##[", b"##\\u005b")


def indented_json(data: dict[str, Any]) -> bytes:
    """A JSON report that is safe to print in a log."""
    return defuse_json(msgspec.json.format(msgspec.json.encode(map_strings(data, well_formed)))) + b"\n"
