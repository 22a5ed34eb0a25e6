"""What changed in a case, as rows: its output (by path for JSON and tool calls) and its prompt."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import Any, Literal

from snapgold.errors import LimitError
from snapgold.reading.code import fenced_blocks
from snapgold.records import Attachment, GivenChange, Message, Output
from snapgold.reports.diff.lines import Row, text_rows, whole
from snapgold.reports.diff.steps import step_rows
from snapgold.reports.diff.templates import differing_parts
from snapgold.reports.diff.words import Span, word_diff
from snapgold.run import CaseResult, Run
from snapgold.scoring.json_diff import laid_out
from snapgold.scoring.normalise import normalise
from snapgold.scoring.paths import Location, leaves, spell
from snapgold.scoring.shape import Shape, shape_of
from snapgold.scoring.tokens import is_prose
from snapgold.scoring.trees import tool_call_tree
from snapgold.text import shorten, to_json

_NOTHING = Output("")
PromptKey = tuple[str, str]


def output_rows(case: CaseResult) -> Iterator[Row]:
    """Nothing where there was no reply: an outage removed no text."""
    old, new = case.golden_output or _NOTHING, case.shown_output
    if new is None:
        return
    yield from _given_rows(case.given_changes)
    if case.given_changes:
        yield _heading("what it did")
    for turn, (was, now) in enumerate(zip_longest(old.replies, new.replies, fillvalue=_NOTHING), 1):
        if old.turns or new.turns:
            yield _heading(f"the reply to turn {turn}")
        yield from _reply_rows(was, now)


def _heading(text: str) -> Row:
    return Row("fold", (Span("same", text),))


def _given_rows(changes: Iterable[GivenChange]) -> Iterator[Row]:
    for stage, of_stage in groupby(changes, lambda change: change.stage):
        yield _heading(f"what {f'the stage {stage}' if stage else 'the model'} was given")
        yield from (row for change in of_stage for row in text_rows(change.before, change.after))


def _reply_rows(old: Output, new: Output) -> Iterator[Row]:
    if old.steps or new.steps:
        yield from step_rows(old, new)
    if old.refusal or new.refusal:
        yield from text_rows(*("(marked as a refusal)" if output.refusal else "" for output in (old, new)))
    yield from _body_rows(normalise(old.text), normalise(new.text))
    yield from _tool_call_rows(old, new)
    cited = ("\n".join(f'{each.source}: "{shorten(each.claim)}"' for each in side.citations) for side in (old, new))
    yield from (row._replace(label="cites") for row in text_rows(*cited))


def _body_rows(old: str, new: str) -> Iterable[Row]:
    was, now = _shape(old), _shape(new)
    if not (was.is_json and now.is_json):
        return text_rows(old, new)
    (old_head, old_tail), (new_head, new_tail) = _surroundings(old, was), _surroundings(new, now)
    values = value_rows(was.value, now.value)
    rows = [*text_rows(old_head, new_head), *values, *text_rows(old_tail, new_tail)]
    # Only the order of keys or the spacing differs, which an exact comparison minds.
    return text_rows(old, new) if old != new and all(row.kind == "same" for row in rows) else rows


def _shape(text: str) -> Shape:
    try:
        return shape_of(text)
    except LimitError:
        return Shape()


def statements(text: str) -> set[str]:
    """What an output has: its values by path if it is JSON, else its lines."""
    if (shape := _shape(text)).is_json:
        return {f"{spell(location)}: {_spelled(leaf)}" for location, leaf in leaves(shape.value)}
    return {line for line in map(str.strip, text.split("\n")) if not line.startswith("```")}


def _surroundings(text: str, shape: Shape) -> tuple[str, str]:
    if not shape.fenced:
        return shape.before, shape.after
    language = next((block.language for block in fenced_blocks(text)), "")
    return f"{shape.before}\n```{language}".strip(), f"```\n{shape.after}".strip()


def _tool_call_rows(old: Output, new: Output) -> Iterator[Row]:
    if old.tool_calls and new.tool_calls:
        yield from value_rows(tool_call_tree(old), tool_call_tree(new))
    elif old.tool_calls:
        yield from _leaf_rows("removed", tool_call_tree(old))
    elif new.tool_calls:
        yield from _leaf_rows("added", tool_call_tree(new))


def value_rows(before: Any, after: Any, at: Location = ()) -> Iterator[Row]:
    """Two JSON values, with a row for each path. `at` is their place in a larger value."""
    for kind, within, old, new in laid_out(before, after):
        location = (*at, *within)
        if kind in ("same", "changed") and _is_leaf(old) and _is_leaf(new):
            yield from _one_value(spell(location), old, new)
            continue
        if kind != "added":
            yield from _leaf_rows("removed", old, location)
        if kind != "removed":
            yield from _leaf_rows("added", new, location)


def _is_leaf(value: Any) -> bool:
    return not (value and isinstance(value, dict | list))


def _leaf_rows(kind: Literal["removed", "added"], value: Any, at: Location = ()) -> Iterator[Row]:
    return (whole(kind, _spelled(leaf), spell(location)) for location, leaf in leaves(value, at))


def _spelled(leaf: Any) -> str:
    """1.0 and 1 are the same number."""
    return to_json(int(leaf) if isinstance(leaf, float) and leaf.is_integer() else leaf)


def _one_value(path: str, old: Any, new: Any) -> Iterator[Row]:
    was, now = _spelled(old), _spelled(new)
    texts = isinstance(old, str) and isinstance(new, str)
    if was == now:
        yield whole("same", was, path)
    elif texts and "\n" in old + new:
        yield from (row._replace(label=path) for row in text_rows(old, new))
    elif texts and (is_prose(old) or is_prose(new)):
        yield Row("edited", word_diff(was, now), path)
    elif texts and old and new:
        quote = Span("same", '"')
        yield Row("edited", (quote, Span("removed", was[1:-1]), Span("added", now[1:-1]), quote), path)
    else:
        yield Row("edited", (Span("removed", was), Span("added", now)), path)


def prompt_key(run: Run, case: CaseResult) -> PromptKey | None:
    """Names the case's prompt change, if it has one and the run holds both versions."""
    key = (case.golden_templates_digest, case.templates_digest)
    is_held = key[0] != key[1] and all(map(run.templates.get, key))
    return key if is_held and any(differing_parts(run.templates[key[0]], run.templates[key[1]])) else None


def by_prompt_change(run: Run, cases: Iterable[CaseResult]) -> dict[PromptKey | None, list[CaseResult]]:
    groups: dict[PromptKey | None, list[CaseResult]] = {}
    for case in cases:
        groups.setdefault(prompt_key(run, case), []).append(case)
    return groups


def prompt_title(cases: Iterable[CaseResult]) -> str:
    return f"Prompt change in {shorten(', '.join(dict.fromkeys(case.suite for case in cases)))}"


def prompt_rows(run: Run, key: PromptKey) -> Iterator[tuple[str, Iterator[Row]]]:
    """The title and the rows of each template that differs."""
    for title, old, new in differing_parts(run.templates[key[0]], run.templates[key[1]]):
        yield title, text_rows(old, new)


def input_of(case: CaseResult) -> str:
    """The conversation that was sent, without the system prompt."""
    turns = case.request.messages if case.request else ()
    if case.request and case.request.turns:
        turns += tuple(Message("user", text) for text in case.request.turns)
    if len(turns) == 1:
        return turns[0].content.strip()
    return "\n".join(f"{turn.role}: {' '.join([turn.content, *map(str, turn.tool_calls)]).strip()}" for turn in turns)


def attachments_of(case: CaseResult) -> list[Attachment]:
    return [each for turn in (case.request.messages if case.request else ()) for each in turn.attachments]


def attachment_name(attachment: Attachment) -> str:
    """One that was captured from the user's code has neither a path nor an address."""
    return attachment.path or shorten(attachment.url) or attachment.media_type
