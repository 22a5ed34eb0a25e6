"""`--dry-run` as terminal lines."""

from collections.abc import Sequence

from click import style

from snapgold.engine.calls.estimate import Estimate
from snapgold.reports.wording import dollars
from snapgold.text import count, one_line


def estimate_lines(rows: Sequence[Estimate]) -> list[str]:
    width = max((len(one_line(row.suite)) for row in rows if row.calls), default=0)
    lines = [
        f"{one_line(row.suite):<{width}}  {one_line(row.provider)}  {count(row.calls, 'call')}, "
        f"about {row.input_tokens:,} tokens in "
        f"and {row.output_tokens:,} out, {'cost unknown' if row.dollars is None else dollars(row.dollars)}"
        for row in rows
        if row.calls
    ]
    known = sum(row.dollars or 0.0 for row in rows)
    if any(row.dollars is None for row in rows):
        cost = f"about {dollars(known)} and some of unknown cost" if known else "cost unknown"
        lines.append("A price that is not in the table goes under [prices] in snapgold.toml.")
    else:
        cost = f"about {dollars(known)}"
    if any(row.may_grow for row in rows):
        lines.append("Calibration and retries draw more where the evidence is unclear; --budget USD caps that.")
    if any(row.has_tool_loop for row in rows):
        lines.append("A tool loop is counted with as many turns as its golden has. It may take up to `max_steps`.")
    if any(row.captured for row in rows):
        lines.append("Captured code is not run. Its prompt, model and number of calls are those of its golden.")
    return [
        *lines,
        style(f"Dry run: {count(sum(row.calls for row in rows), 'call')}, {cost}. Nothing was called.", bold=True),
    ]
