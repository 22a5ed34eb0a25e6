"""All that stands above the answer in a golden's body: steps, earlier replies and citations.

A dash starts each block, and each value is JSON. Blocks have no numbers, so one that is added shows as its own lines
alone in a pull request.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from snapgold.errors import LimitError
from snapgold.records import Citation, Output, Step, ToolCall
from snapgold.scoring.shape import parse_json
from snapgold.text import map_strings, to_json, well_formed

_END = "--- answer ---"
_WIDEST_ARGUMENTS = 100
_BARE_NAME = r"[\w.:/-]+"
_CALL = re.compile(rf'({_BARE_NAME}|"(?:[^"\\]|\\.)*") (.*)', re.DOTALL)
# A value goes on over the lines below it that are indented further.
_ENTRY = re.compile(r"([- ]) (text|call|result|stage|after|reply|refusal|cites): (.*(?:\n {4}.*)*)\n+")
_KINDS: dict[str, Any] = {
    **dict.fromkeys(("text", "stage", "reply"), str),
    "after": tuple[int, ...],
    "refusal": bool,
    "cites": Citation,
}


class DamagedSteps(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        # Counted from 1, at the first line of the body.
        self.line = line


def is_needed(output: Output) -> bool:
    return bool(output.steps or output.turns or output.citations)


def render(output: Output) -> str:
    blocks: list[list[str]] = []
    for turn in output.turns:
        blocks += map(_step, turn.steps)
        refusal = ["refusal: true"] if turn.refusal else []
        blocks.append([*_lines("reply", turn.text), *refusal, *_calls(turn.tool_calls), *_citations(turn)])
    blocks += [*map(_step, output.steps), _citations(output)]
    return "\n".join([*("- " + "\n  ".join(block) for block in blocks if block), _END])


def _step(step: Step) -> list[str]:
    lines = [f"stage: {to_json(step.stage)}"] if step.stage else []
    # People count steps from 1.
    lines += [] if step.after is None else [f"after: {to_json([at + 1 for at in step.after])}"]
    lines += _lines("text", step.text) if step.text or not step.tool_calls else []
    return [*lines, *_calls(step.tool_calls)]


def _lines(key: str, text: str) -> list[str]:
    return [f"{key}: {to_json(line)}" for line in text.split("\n")]


def _calls(calls: tuple[ToolCall, ...]) -> Iterator[str]:
    for call in calls:
        name = call.name if re.fullmatch(_BARE_NAME, call.name) else to_json(call.name)
        arguments = to_json(call.arguments)
        if len(arguments) > _WIDEST_ARGUMENTS:
            arguments = to_json(call.arguments, indent=2).replace("\n", "\n    ")
        yield f"call: {name} {arguments}"
        if call.has_result:
            yield f"result: {to_json(call.result)}"


def _citations(output: Output) -> list[str]:
    return [f"cites: {to_json({'source': each.source, 'claim': each.claim})}" for each in output.citations]


def parse(body: str) -> tuple[Output, str]:
    """An output with its steps, turns and citations alone, and the rest of the body."""
    blocks: list[dict[str, list[Any]]] = []
    position = 0
    try:
        while entry := _ENTRY.match(body, position):
            dash, key, value = entry.groups()
            if dash == "-" or not blocks:
                blocks.append({})
            _add_entry(key, value, blocks[-1])
            position = entry.end()
        end, _, rest = body[position:].partition("\n")
        if end.rstrip() != _END:
            raise ValueError(f"a line here starts with a key such as `text:`, `call:` or `result:`, or is `{_END}`")
    except (ValueError, LimitError, msgspec.ValidationError) as error:
        raise DamagedSteps(str(error), body.count("\n", 0, position) + 1) from None
    return _put_together(blocks), rest


def _add_entry(key: str, value: str, block: dict[str, list[Any]]) -> None:
    if key in _KINDS:
        block.setdefault(key, []).append(msgspec.convert(_read_json(value), _KINDS[key]))
    elif key == "call" and (call := _CALL.fullmatch(value)):
        name = _read_json(call[1]) if call[1].startswith('"') else call[1]
        block.setdefault("call", []).append(ToolCall(name, _read_json(call[2])))
    elif key == "result" and (calls := block.get("call")):
        calls[-1] = replace(calls[-1], result=_read_json(value))
    else:
        raise ValueError('a step has `text: "..."`, and `call: NAME {...}` with its `result:` below it')


def _put_together(blocks: list[dict[str, list[Any]]]) -> Output:
    turns: list[Output] = []
    steps: list[Step] = []
    citations: list[Citation] = []
    for block in blocks:
        calls = tuple(block.get("call", ()))
        citations += block.get("cites", ())
        if "reply" in block:
            refusal = any(block.get("refusal", ()))
            turns.append(Output("\n".join(block["reply"]), calls, refusal, tuple(steps), tuple(citations)))
            steps, citations = [], []
        elif block.keys() != {"cites"}:
            after = tuple(at - 1 for each in block["after"] for at in each) if "after" in block else None
            steps.append(Step("\n".join(block.get("text", ())), calls, "".join(block.get("stage", ())), after))
    return Output("", steps=tuple(steps), citations=tuple(citations), turns=tuple(turns))


def _read_json(text: str) -> Any:
    return map_strings(parse_json(text), well_formed)
