"""What changed in a case, as rows: its output (by path for JSON and tool calls) and its prompt."""

from collections.abc import Iterable, Iterator
from typing import Any

from snapgold.errors import LimitError
from snapgold.records import Output, Templates
from snapgold.reports.diff.lines import Row, text_rows, whole
from snapgold.reports.diff.words import Span, word_diff
from snapgold.run import CaseResult, Run
from snapgold.scoring.normalise import normalise, unify_line_ends
from snapgold.scoring.paths import leaves, spell
from snapgold.scoring.shape import Shape, fenced_blocks, shape_of
from snapgold.scoring.tokens import is_prose
from snapgold.scoring.trees import tool_call_tree
from snapgold.text import shorten, to_json

_NOTHING = Output("")
_TEMPLATE_TITLES = {
    "system": "system prompt",
    "prompt": "user prompt",
    "output_schema": "output schema",
    "depends_on": "files in depends_on",
}
PromptKey = tuple[str, str]


def output_rows(case: CaseResult) -> Iterator[Row]:
    """Nothing where there was no reply: an outage removed no text."""
    old, new = case.golden_output or _NOTHING, case.shown_output
    if new is None:
        return
    if old.refusal or new.refusal:
        yield from text_rows(*("(marked as a refusal)" if output.refusal else "" for output in (old, new)))
    yield from _body_rows(normalise(old.text), normalise(new.text))
    yield from _value_rows(*(_values(tool_call_tree(output)) if output.tool_calls else {} for output in (old, new)))


def _body_rows(old: str, new: str) -> Iterable[Row]:
    was, now = _shape(old), _shape(new)
    if not (was.is_json and now.is_json):
        return text_rows(old, new)
    (old_head, old_tail), (new_head, new_tail) = _surroundings(old, was), _surroundings(new, now)
    values = _value_rows(_values(was.value), _values(now.value))
    rows = [*text_rows(old_head, new_head), *values, *text_rows(old_tail, new_tail)]
    # Only the order of keys or the spacing differs, which an exact comparison minds.
    return text_rows(old, new) if old != new and all(row.kind == "same" for row in rows) else rows


def _shape(text: str) -> Shape:
    try:
        return shape_of(text)
    except LimitError:
        return Shape()


def statements(text: str) -> set[str]:
    """What an output has, in words: its values by path if it is JSON, else its lines of prose."""
    if (shape := _shape(text)).is_json:
        return {f"{path}: {to_json(value)}" for path, value in _values(shape.value).items()}
    lines = map(str.strip, text.split("\n"))
    return {f'the line "{line}"' for line in lines if not line.startswith("```") and any(map(str.isalnum, line))}


def _surroundings(text: str, shape: Shape) -> tuple[str, str]:
    if not shape.fenced:
        return shape.before, shape.after
    language = next((block.language for block in fenced_blocks(text)), "")
    return f"{shape.before}\n```{language}".strip(), f"```\n{shape.after}".strip()


def _values(tree: Any) -> dict[str, Any]:
    return {
        spell(location): int(leaf) if isinstance(leaf, float) and leaf.is_integer() else leaf
        for location, leaf in leaves(tree)
    }


def _value_rows(before: dict[str, Any], after: dict[str, Any]) -> Iterator[Row]:
    """In the golden's order, with each new path behind the one that it follows."""
    added: dict[str, list[Row]] = {}
    previous = ""
    for path, value in after.items():
        if path in before:
            previous = path
        else:
            added.setdefault(previous, []).append(whole("added", to_json(value), path))
    for path, value in before.items():
        if path in after:
            yield from added.pop("", ())
            yield from _one_value(path, value, after[path])
            yield from added.get(path, ())
        else:
            yield whole("removed", to_json(value), path)
    yield from added.get("", ())


def _one_value(path: str, old: Any, new: Any) -> Iterator[Row]:
    was, now = to_json(old), to_json(new)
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
    return key if key[0] != key[1] and all(map(run.templates.get, key)) else None


def by_prompt_change(run: Run, cases: Iterable[CaseResult]) -> dict[PromptKey | None, list[CaseResult]]:
    groups: dict[PromptKey | None, list[CaseResult]] = {}
    for case in cases:
        groups.setdefault(prompt_key(run, case), []).append(case)
    return groups


def prompt_title(cases: Iterable[CaseResult]) -> str:
    return f"Prompt change in {shorten(', '.join(dict.fromkeys(case.suite for case in cases)))}"


def prompt_rows(run: Run, key: PromptKey) -> Iterator[tuple[str, Iterator[Row]]]:
    """The title and the rows of each template that differs."""
    before, after = (_as_shown(run.templates[name]) for name in key)
    for name in {**after, **before}:
        if (old := before.get(name, "")) != (new := after.get(name, "")):
            yield _TEMPLATE_TITLES.get(name, name), text_rows(old, new)


def _as_shown(templates: Templates) -> Templates:
    """Spaces count in a prompt, so they stay. The last newline is shown only as the end of the last line."""
    return {name: unify_line_ends(text).removesuffix("\n") for name, text in templates.items()}


def input_of(case: CaseResult) -> str:
    """The conversation that was sent, without the system prompt."""
    turns = case.request.messages if case.request else ()
    if len(turns) == 1:
        return turns[0].content.strip()
    return "\n".join(f"{turn.role}: {' '.join([turn.content, *map(str, turn.tool_calls)]).strip()}" for turn in turns)
