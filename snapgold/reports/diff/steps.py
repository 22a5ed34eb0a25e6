"""Two runs of an agent as rows: their steps side by side, with a mark where they first part."""

from collections.abc import Iterator
from itertools import chain

from snapgold.records import Output, Step, ToolCall
from snapgold.reports.diff.lines import Row, text_rows, whole
from snapgold.reports.diff.words import Span, word_diff
from snapgold.scoring.normalise import normalise
from snapgold.scoring.trajectory.align import Pair, align_steps, pair_calls, step_identity
from snapgold.text import canonical_json, count, to_json

_NO_STEP = Step()
_PARTS = {"calls": "arguments", "gets": "results", "says": "remarks"}


def step_rows(old: Output, new: Output) -> Iterator[Row]:
    """Steps carry their number in the new run. One that is gone has its number in the old run."""
    before, after = old.with_short_results().steps, new.with_short_results().steps
    pairs = align_steps(before, after)
    steps = [(_step_at(before, pair.old), _step_at(after, pair.new)) for pair in pairs]
    parting = next((at for at, (was, now) in enumerate(steps) if step_identity(was) != step_identity(now)), None)
    rows = [list(_rows_of_step(*both, _name(pair, *both))) for pair, both in zip(pairs, steps, strict=True)]
    lead = max(0, (parting or 0) - 1)
    yield from _before_the_parting(rows[:lead])
    for at in range(lead, len(pairs)):
        if at == parting and not (old.is_empty or new.is_empty):
            yield _heading(f"the runs part here, at step {_number(pairs[at])}")
        yield from rows[at]
    if pairs and any(output.text.strip() or output.tool_calls for output in (old, new)):
        yield _heading("the answer")


def _before_the_parting(steps: list[list[Row]]) -> Iterator[Row]:
    """Their calls are the same, and all else that differs in them would bury the parting.

    So only the first result that differs is shown, as it may be the cause. The rest is folded, and counted.
    """
    first = next((at for at, step in enumerate(steps) if _differs(step, "gets")), len(steps))
    yield from _folded(steps[:first])
    yield from chain(*steps[first : first + 1])
    yield from _folded(steps[first + 1 :])


def _folded(steps: list[list[Row]]) -> list[Row]:
    rows = list(chain(*steps))
    times = {noun: sum(_differs(step, verb) for step in steps) for verb, noun in _PARTS.items()}
    told = " and ".join(f"the {noun} differ in {number:,}" for noun, number in times.items() if number)
    title = Span("gap", f"{count(len(steps), 'step')} with the same tools, where {told}")
    return [Row("fold", (title,), hidden=rows, is_cut=True)] if told else rows


def _differs(step: list[Row], verb: str) -> bool:
    return any(row.kind != "same" and row.label.endswith(verb) for row in step)


def _heading(text: str) -> Row:
    return Row("fold", (Span("same", text),))


def _step_at(steps: tuple[Step, ...], at: int | None) -> Step:
    return _NO_STEP if at is None else steps[at]


def _name(pair: Pair, old: Step, new: Step) -> str:
    return new.stage or old.stage or f"step {_number(pair)}"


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
