"""Outputs that the user already has, as JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from snapgold.errors import OutOfReplies, Place, Problems, SnapgoldError, nearest
from snapgold.providers.base import Call, Provider, Target
from snapgold.records import Citation, Output, Reply, Request, SentPrompt, Step, ToolCall
from snapgold.suites.conversation import read_calls
from snapgold.suites.readers.json_file import json_items
from snapgold.suites.readers.text_file import read_text, shown
from snapgold.text import count, nfc
from snapgold.typed import as_text, convert, plain
from snapgold.wire.reasoning import answer_of
from snapgold.wire.replies import finished
from snapgold.wire.turns import shaped

_EXAMPLE = 'A row looks like {"id": "outage", "output": "..."}.'
_DETAILS = {
    "suite": str,
    "model": str,
    "prompt_hash": str,
    "refusal": bool,
    "keep_reasoning": bool,
    "cut_off": str,
    "latency": float,
    "cost": float,
}
_RECORDS: dict[str, Any] = {
    "citations": tuple[Citation, ...],
    "turns": tuple[Output, ...],
    "captured_request": Request,
    "captured_prompts": tuple[SentPrompt, ...],
}


class ReplayRow(msgspec.Struct, omit_defaults=True):
    id: str
    output: str
    suite: str | None = None
    model: str | None = None
    prompt_hash: str | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    refusal: bool = False
    cut_off: str = ""
    latency: float | None = None
    cost: float | None = None
    steps: tuple[Step, ...] = ()
    citations: tuple[Citation, ...] = ()
    turns: tuple[Output, ...] = ()
    captured_request: Request | None = None
    captured_prompts: tuple[SentPrompt, ...] = ()
    # The output is an application's, so what looks like reasoning is a part of it.
    keep_reasoning: bool = False

    def reply(self) -> Reply:
        output = Output(self.output, self.tool_calls, self.refusal, self.steps, self.citations, self.turns)
        return Reply(
            output,
            self.model or "",
            self.cut_off,
            latency=self.latency,
            cost=self.cost,
            request=self.captured_request,
            prompts=self.captured_prompts,
        )


def read_rows(path: Path, root: Path) -> Iterator[tuple[ReplayRow, dict[str, Any]]]:
    """Each row, and the object that it was read from."""
    problems = Problems()
    if path.suffix.lower() in (".csv", ".tsv", ".yaml", ".yml", ".xlsx"):
        raise SnapgoldError(f"{shown(path, root)} is not JSON Lines, as a replay file must be. {_EXAMPLE}")
    text = read_text(path, root)
    with problems.at(Place(shown(path, root))):
        for place, item in json_items(text, shown(path, root)):
            try:
                yield read_row(item), item
            except SnapgoldError as error:
                problems.add_error(place, error)
    problems.raise_any()


def read_row(item: Any) -> ReplayRow:
    if not isinstance(item, dict):
        raise SnapgoldError(f"this is not an object. {_EXAMPLE}")
    given = {key.strip().lower(): value for key, value in item.items() if value is not None}
    if isinstance(refusal := given.get("refusal"), str) and refusal.lower() not in ("true", "false"):
        # OpenAI puts the words of a refusal there.
        given = {"output": refusal, **given, "refusal": bool(refusal)}
    if given.get("tool_calls") or given.get("steps") or given.get("refusal"):
        given.setdefault("output", "")
    for key in ("id", "output"):
        if key not in given:
            other = nearest(key, given)
            raise SnapgoldError(
                f"this row has no `{key}`" + (f", but has `{other}`" if other else "") + f". {_EXAMPLE}"
            )
    row = ReplayRow(nfc(as_text(given["id"]).strip()), as_text(given["output"]))
    if len(given) > 2:
        for key, kind in _DETAILS.items():
            if key in given:
                setattr(row, key, given[key] if type(given[key]) is kind else convert(given[key], kind, key))
        row.tool_calls = read_calls(given.get("tool_calls"))
        if isinstance(given.get("turns"), list):
            given["turns"] = [turn if isinstance(turn, dict) else {"text": as_text(turn)} for turn in given["turns"]]
        else:
            given.pop("turns", None)
        for key in _RECORDS.keys() & given.keys():
            setattr(row, key, shaped(plain(given[key]), _RECORDS[key], f"`{key}`"))
        try:
            row.steps = Output("", steps=plain(given.get("steps"))).steps
        except ValueError as error:
            raise SnapgoldError(f"{error}.") from None
        reason = as_text(given.get("stop_reason") or given.get("finish_reason") or "")
        output, cut_off = finished(row.reply().output, reason)
        row.refusal, row.cut_off = output.refusal, row.cut_off or cut_off
    return row


class ReplayProvider(Provider):
    live = False

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._rows: dict[str, list[ReplayRow]] = {}
        for row, _ in read_rows(target.root / target.argument.replace("\\", "/"), target.root):
            self._rows.setdefault(row.id, []).append(row)

    def reply(self, call: Call) -> Reply:
        file, of_id = self.target.argument, self._rows.get(call.scrubbed_id) or self._rows.get(call.id, [])
        rows = [row for row in of_id if row.suite in (None, call.suite) and row.prompt_hash in (None, call.prompt_hash)]
        if call.draw < len(rows):
            row = rows[call.draw]
            return row.reply() if row.keep_reasoning else answer_of(row.reply())
        if rows:
            raise OutOfReplies(f"{file} has only {count(len(rows), 'output')} for this case, and more are needed.")
        if any(row.suite in (None, call.suite) for row in of_id):
            raise OutOfReplies(
                f"{file} was recorded for another prompt. For a live answer, add --provider anthropic:MODEL "
                f"(or openai:MODEL), and --record {file} to keep it."
            )
        raise OutOfReplies(f"{file} has no row for this case. Add one, or ask a live model with --provider.")
