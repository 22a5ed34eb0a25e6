"""The answer of `matrix`: a row for each candidate, where it differs, and the commands that make the move."""

from collections.abc import Iterator, Sequence
from typing import Any

from click import style

from snapgold.questions import reporting
from snapgold.questions.matrix.answer import Candidate, CellOutcome, Matrix, MatrixCell
from snapgold.reports import shell
from snapgold.reports.behaviour import meaning_line
from snapgold.reports.github.markup import bullets, code, details, table, tag
from snapgold.reports.terminal.results import more_lines
from snapgold.reports.terminal.rows import View
from snapgold.reports.wording import dollars, on_meaning
from snapgold.text import count, one_line, some

# `fact` and `wording` are the two kinds of change.
WORDS: dict[CellOutcome, str] = {
    "same": "same",
    "changed": "fact",
    "reworded": "wording",
    "unclear": "unclear",
    "failed": "failed",
    "error": "error",
    "skipped": "skipped",
}
LEGEND = (
    "fact: changed in meaning or form. wording: only reworded. "
    "agrees: met its checks and kept its meaning; a case in doubt counts half."
)
_COLOURS = {"same": "green", "fact": "red", "wording": "cyan", "unclear": "yellow", "failed": "red", "error": "magenta"}
_MOST_CASES = 3


def figures(answer: Matrix) -> tuple[list[str], list[list[str]]]:
    """The titles of the table's columns after the name, and each candidate's row."""
    always = ("same", "changed", "reworded", "unclear", "failed")
    outcomes = [each for each in WORDS if each in always or any(row.counts[each] for row in answer.candidates)]
    rows = [
        [
            percent(candidate.agreement),
            *(f"{counts[outcome]:,}" for outcome in outcomes),
            *map(_seconds, (candidate.latency_p50, candidate.latency_p95)),
            "unknown" if candidate.dollars_per_1000 is None else _price(candidate.dollars_per_1000),
        ]
        for candidate in answer.candidates
        for counts in [candidate.counts]
    ]
    return ["agrees", *(WORDS[outcome] for outcome in outcomes), "p50", "p95", "per 1,000"], rows


def percent(share: float) -> str:
    """One case in a thousand must not be rounded away."""
    return f"{share:.0%}" if share <= 0.99 or share == 1 else f"{min(share, 0.999):.1%}"


def headline(answer: Matrix) -> str:
    if not (best := next(iter(answer.candidates), None)) or not best.agreement:
        return "No candidate agrees with the goldens"
    level = [each.provider for each in answer.candidates if each.agreement == best.agreement]
    agrees = f"agrees on {percent(best.agreement)} of {count(len(best.cells), 'case')}"
    if len(level) == 1:
        return f"{best.provider} is closest: it {agrees}"
    return f"{', '.join(level[:-1])} and {level[-1]} tie: each {agrees}"


def meanings(answer: Matrix) -> list[tuple[str, str]]:
    """Each candidate on which cases moved, with what they did."""
    told = ((each.provider, meaning_line(cell.result for cell in each.cells)) for each in answer.candidates)
    return [(provider, line) for provider, line in told if line]


def move(answer: Matrix, candidate: Candidate) -> tuple[str, reporting.Steps]:
    """What to edit, and the commands to run before that."""
    flags = answer.run.flags
    options = [*(word for each in flags.tags for word in ("--tag", each)), *candidate.flag]
    steps = [
        (shell.command("check", flags.selectors, options), "get outputs to approve"),
        (shell.command("update", flags.selectors, [*options, "--reworded"]), "approve those that say the same"),
        (shell.command("review", flags.selectors, options), "decide on the rest"),
    ]
    if answer.captured and candidate.flag[0] == "--model":
        return f"Then change the model in your code to {candidate.flag[1]}.", steps
    places = some([str(place) for place in answer.provider_places]) or "the suite"
    setting = (
        f"`provider` to {candidate.provider}" if ":" in candidate.provider else f"the model to {candidate.provider}"
    )
    return f"Then set {setting} in {places}.", steps


def lines(answer: Matrix, view: View, verbose: bool) -> list[str]:
    leading = (f"{one_line(provider)}  {style(line, bold=True)}" for provider, line in meanings(answer))
    blocks = [
        [line for text in leading for line in reporting.prose(text, view)],
        [*_table_lines(answer, view), *reporting.prose(style(LEGEND, dim=True), view)],
        *(list(_difference_lines(each, view, verbose)) for each in answer.candidates),
    ]
    edit, steps = _best_move(answer)
    return [
        *reporting.terminal(answer, blocks, [headline(answer)], steps, view),
        *(reporting.prose(one_line(edit), view, " " * 6) if edit else ()),
    ]


def markdown(answer: Matrix) -> bytes:
    titles, rows = figures(answer)
    named = [(code(each.provider), *row) for each, row in zip(answer.candidates, rows, strict=True)]
    leading = bullets([f"{code(provider)} {line}" for provider, line in meanings(answer)])
    blocks = [
        code(headline(answer), 400),
        leading,
        table(("candidate", *titles), "---" + "|--:" * len(titles), named),
        LEGEND,
    ]
    for candidate in answer.candidates:
        cases = [
            f"**{WORDS[cell.outcome]}** {code(cell.result.name)} {code(_why(cell))}" for cell in _notable(candidate)
        ]
        if cases or candidate.findings:
            summary = f"{tag(candidate.provider)}: {count(len(cases), 'case')} to look at"
            blocks.append(details(summary, *(code(each, 400) for each in candidate.findings), bullets(cases)))
    edit, steps = _best_move(answer)
    return reporting.markdown(answer, count(len(rows), "candidate"), blocks, steps, code(edit, 400) if edit else "")


def json(answer: Matrix) -> bytes:
    summary = {"cases": len(answer.candidates[0].cells) if answer.candidates else 0, "calls": answer.run.spend.calls}
    return reporting.json_report(
        answer, {"summary": summary, "candidates": list(map(_candidate_data, answer.candidates))}
    )


def _candidate_data(candidate: Candidate) -> dict[str, Any]:
    counts = candidate.counts
    return {
        "provider": candidate.provider,
        "agreement": round(candidate.agreement, 4),
        "same": counts["same"],
        "changed": counts["changed"] + counts["reworded"],
        "changed_fact": counts["changed"],
        "changed_wording": counts["reworded"],
        "unclear": counts["unclear"],
        "failed": counts["failed"],
        "errors": counts["error"],
        "skipped": counts["skipped"],
        "latency_p50": candidate.latency_p50,
        "latency_p95": candidate.latency_p95,
        "dollars_per_1000": candidate.dollars_per_1000,
        "reasons": candidate.findings,
        "cases": [
            {
                "suite": case.suite,
                "id": case.id,
                "outcome": WORDS[outcome],
                "meaning": case.meaning,
                "reasons": case.reasons,
                "output": case.output,
            }
            for outcome, case, _ in candidate.cells
        ],
    }


def _best_move(answer: Matrix) -> tuple[str, reporting.Steps]:
    has_winner = not answer.partial and answer.candidates[0].agreement
    return move(answer, answer.candidates[0]) if has_winner else ("", [])


def _seconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def _price(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else dollars(amount)


def _notable(candidate: Candidate) -> list[MatrixCell]:
    """The cases that cost the candidate its agreement, worst first."""
    order = ("failed", "changed", "error", "unclear")
    cells = (cell for cell in candidate.cells if cell.agreement < 1 and cell.outcome in order)
    return sorted(cells, key=lambda cell: order.index(cell.outcome))


def _why(cell: MatrixCell) -> str:
    return next(
        iter([*on_meaning(cell.result), *cell.result.reasons, *cell.result.notes]), "its suite shifted as a whole"
    )


def _table_lines(answer: Matrix, view: View) -> Iterator[str]:
    titles, rows = figures(answer)
    names = [f"{rank} {one_line(each.provider)}" for rank, each in enumerate(answer.candidates, 1)]
    widths = [max(map(len, column)) for column in zip(titles, *rows, strict=True)]
    name_width = max(map(len, [*names, "  candidate"]))
    # Where the table is too wide, each name gets a line of its own.
    stacked = 0 < view.width < name_width + sum(widths) + 2 * len(widths)

    def columns(texts: Sequence[str]) -> Iterator[str]:
        return (text.rjust(width) for text, width in zip(texts, widths, strict=True))

    yield style("  ".join(["" if stacked else "  candidate".ljust(name_width), *columns(titles)]), bold=True)
    for name, row in zip(names, rows, strict=True):
        cells = [
            style(cell, dim=True)
            if cell.strip() == "0"
            else style(cell, fg=_COLOURS.get(title), bold=title == "agrees")
            for cell, title in zip(columns(row), titles, strict=True)
        ]
        yield from [name, "  ".join(["", *cells])] if stacked else ["  ".join([name.ljust(name_width), *cells])]


def _difference_lines(candidate: Candidate, view: View, verbose: bool) -> Iterator[str]:
    told: dict[tuple[str, str], list[str]] = {}
    for cell in _notable(candidate):
        told.setdefault((WORDS[cell.outcome], _why(cell)), []).append(cell.result.name)
    if told or candidate.findings:
        yield style(one_line(candidate.provider), bold=True)
    for finding in candidate.findings:
        yield from reporting.prose(one_line(finding), view, "  ")
    shown = list(told.items())[: None if verbose else _MOST_CASES]
    for (word, why), names in shown:
        text = f"{one_line(some(names, None if verbose else 2))}  {style(one_line(why), dim=True)}"
        first, *rest = reporting.prose(text, view, " " * 10)
        yield from [f"  {style(word.ljust(8), fg=_COLOURS[word])}{first.lstrip()}", *rest]
    more = sum(map(len, told.values())) - sum(len(names) for _, names in shown)
    yield from (f"  {line}" for line in more_lines(more, hint="--verbose lists all, and --html shows each diff"))
