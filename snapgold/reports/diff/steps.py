"""Two runs of an agent as rows: their steps side by side, with a mark where they first part."""

from collections.abc import Iterator

from snapgold.records import Output, Step, ToolCall
from snapgold.reports.diff.lines import Row, text_rows, whole
from snapgold.reports.diff.words import Span, word_diff
from snapgold.scoring.normalise import normalise
from snapgold.scoring.trajectory.align import Pair, align_steps, pair_calls, step_identity
from snapgold.text import canonical_json, to_json

_NO_STEP = Step()


def step_rows(old: Output, new: Output) -> Iterator[Row]:
    """Steps carry their number in the new run. One that is gone has its number in the old run."""
    before, after = old.with_short_results().steps, new.with_short_results().steps
    pairs = align_steps(before, after)
    steps = [(_step_at(before, pair.old), _step_at(after, pair.new)) for pair in pairs]
    parting = next((at for at, (was, now) in enumerate(steps) if step_identity(was) != step_identity(now)), None)
    for at, (pair, (was, now)) in enumerate(zip(pairs, steps, strict=True)):
        if at == parting and not (old.is_empty or new.is_empty):
            yield _heading(f"the runs part here, at step {_number(pair)}")
        rows = _rows_of_step(was, now, f"step {_number(pair)}")
        # Up to the step that led to the parting, the calls are the same. Reworded remarks there would bury it.
        yield from (row for row in rows if row.kind == "same" or parting is None or at >= parting - 1)
    if pairs and any(output.text.strip() or output.tool_calls for output in (old, new)):
        yield _heading("the answer")


def _heading(text: str) -> Row:
    return Row("fold", (Span("same", text),))


def _step_at(steps: tuple[Step, ...], at: int | None) -> Step:
    return _NO_STEP if at is None else steps[at]


def _number(pair: Pair) -> int:
    return 1 + next(at for at in (pair.new, pair.old) if at is not None)


def _rows_of_step(old: Step, new: Step, label: str) -> Iterator[Row]:
    yield from (row._replace(label=f"{label} says") for row in text_rows(normalise(old.text), normalise(new.text)))
    for pair in pair_calls(old.tool_calls, new.tool_calls):
        was = None if pair.old is None else old.tool_calls[pair.old]
        now = None if pair.new is None else new.tool_calls[pair.new]
        if was and now and canonical_json(was.arguments) == canonical_json(now.arguments):
            yield whole("same", str(now), f"{label} calls")
        else:
            yield from _one_line(str(was or ""), str(now or ""), f"{label} calls")
        yield from _one_line(_result(was), _result(now), f"{label} gets")


def _result(call: ToolCall | None) -> str:
    if call is None or not call.has_result:
        return ""
    return call.result if isinstance(call.result, str) and call.result.strip() else to_json(call.result)


def _one_line(old: str, new: str, label: str) -> Iterator[Row]:
    if old and new:
        yield whole("same", new, label) if old == new else Row("edited", word_diff(old, new), label)
    elif old or new:
        yield whole("removed" if old else "added", old or new, label)
