"""The steps at the top of a golden's body: a dash starts each step, and each value is JSON.

Steps have no numbers, so one that is added shows as its own lines alone in a pull request.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from snapgold.errors import LimitError
from snapgold.records import Step, ToolCall
from snapgold.scoring.shape import parse_json
from snapgold.text import map_strings, to_json, well_formed

_END = "--- answer ---"
_WIDEST_ARGUMENTS = 100
_BARE_NAME = r"[\w.:/-]+"
_CALL = re.compile(rf'({_BARE_NAME}|"(?:[^"\\]|\\.)*") (.*)', re.DOTALL)
# A value goes on over the lines below it that are indented further.
_ENTRY = re.compile(r"([- ]) (text|call|result): (.*(?:\n {4}.*)*)\n+")


class DamagedSteps(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        # Counted from 1, at the first line of the body.
        self.line = line


def render(steps: tuple[Step, ...]) -> str:
    blocks = ["- " + "\n  ".join(_entries(step)) for step in steps]
    return "\n".join([*blocks, _END])


def _entries(step: Step) -> Iterator[str]:
    if step.text or not step.tool_calls:
        yield from (f"text: {to_json(line)}" for line in step.text.split("\n"))
    for call in step.tool_calls:
        name = call.name if re.fullmatch(_BARE_NAME, call.name) else to_json(call.name)
        arguments = to_json(call.arguments)
        if len(arguments) > _WIDEST_ARGUMENTS:
            arguments = to_json(call.arguments, indent=2).replace("\n", "\n    ")
        yield f"call: {name} {arguments}"
        if call.has_result:
            yield f"result: {to_json(call.result)}"


def parse(body: str) -> tuple[tuple[Step, ...], str]:
    """The steps, and the rest of the body."""
    steps: list[tuple[list[str], list[ToolCall]]] = []
    position = 0
    try:
        while entry := _ENTRY.match(body, position):
            dash, key, value = entry.groups()
            if dash == "-" or not steps:
                steps.append(([], []))
            _add_entry(key, value, *steps[-1])
            position = entry.end()
        end, _, rest = body[position:].partition("\n")
        if end.rstrip() != _END:
            raise ValueError(f"a line here starts with `text:`, `call:` or `result:`, or is `{_END}`")
    except (ValueError, LimitError) as error:
        raise DamagedSteps(str(error), body.count("\n", 0, position) + 1) from None
    return tuple(Step("\n".join(lines), tuple(calls)) for lines, calls in steps), rest


def _add_entry(key: str, value: str, lines: list[str], calls: list[ToolCall]) -> None:
    if key == "text" and isinstance(line := _read_json(value), str):
        lines.append(line)
    elif key == "call" and (call := _CALL.fullmatch(value)):
        name = _read_json(call[1]) if call[1].startswith('"') else call[1]
        calls.append(ToolCall(name, _read_json(call[2])))
    elif key == "result" and calls:
        calls[-1] = replace(calls[-1], result=_read_json(value))
    else:
        raise ValueError('a step has `text: "..."`, and `call: NAME {...}` with its `result:` below it')


def _read_json(text: str) -> Any:
    return map_strings(parse_json(text), well_formed)
