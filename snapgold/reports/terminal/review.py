"""What `review` draws: a title, the part of a change that fits, and the keys."""

from collections import Counter
from collections.abc import Sequence

from click import style

from snapgold.engine.approval.review import Choice, Review, Waiting
from snapgold.engine.approval.writer import CarryOver
from snapgold.reports import advice
from snapgold.reports.behaviour import lead_lines, unclear_line, unclear_passes
from snapgold.reports.terminal.results import case_list, paragraphs, step_lines
from snapgold.reports.terminal.rows import View, rule, wrapped
from snapgold.text import count, one_line

_COLOURS: dict[Choice, str] = {"accepted": "green", "carried over": "green", "rejected": "red", "skipped": "yellow"}


def _tally(review: Review) -> str:
    times = Counter(review.decisions.values())
    return ", ".join(style(f"{times[word]:,} {word}", fg=colour) for word, colour in _COLOURS.items() if times[word])


def title(review: Review, view: View) -> list[str]:
    place = f"{len(review.decisions) + 1:,} of {len(review.changes):,}" if review.waiting else "done"
    parts = [f"{style('snapgold review', bold=True)}  {place}", _tally(review)]
    verdicts = "; ".join(filter(None, [*lead_lines(review.run), unclear_line(review.run)]))
    lines = ["   ".join(filter(None, parts)), *([style(verdicts, bold=True)] if verdicts else [])]
    return [*(line for text in lines for line in wrapped(text, view.width)), ""]


def _keys(*keys: tuple[str, str]) -> str:
    # No-break spaces keep a key with its meaning.
    return "  ".join(f"{style(key, bold=True, fg='cyan')} {meaning}".replace(" ", "\u00a0") for key, meaning in keys)


def _accept_key(change: Waiting) -> list[tuple[str, str]]:
    if change.obstacle:
        return []
    if change.needs_force:
        return [("f", "accept with failed checks")]
    return [("a", "accept the prompt" if isinstance(change.approval, CarryOver) else "accept")]


def footer(review: Review, message: str, view: View) -> list[str]:
    waiting = review.waiting
    if not waiting:
        groups = [_keys(("u", "undo"), ("q", "quit"))]
    else:
        accept = _accept_key(waiting[0])
        groups = [
            _keys(*accept, ("r", "reject"), ("s", "skip"), ("A R S", "all the rest"), ("u", "undo"), ("q", "quit")),
            _keys(
                ("d", "one column" if view.side_by_side else "side by side"),
                ("e", "fold" if view.full else "expand"),
                ("j k space b", "scroll"),
            ),
        ]
    if unchanged := sum(bool(change.unchanged) for change in waiting):
        cases = count(unchanged, "case that behaves", "cases that behave")
        groups.insert(0, f"{_keys(('c', ''))}carry over the goldens of the {cases} as before")
    message = message or (_advice(waiting) if waiting else "")
    said = style(one_line(message), bold=True) if message else ""
    return [line.replace("\u00a0", " ") for text in (said, *groups) if text for line in wrapped(text, view.width)]


def _advice(waiting: Sequence[Waiting]) -> str:
    if len(waiting) > 1 and all(change.unchanged for change in waiting):
        return "All that are left behave as before. Press c to approve the new prompt for them."
    return waiting[0].obstacle


def position(top: int, shown: int, total: int, view: View) -> str:
    """The line under the diff, which says so if there is more of it."""
    if shown >= total:
        return rule(style("end", dim=True), view)
    return rule(style(f"lines {top + 1:,}-{top + shown:,} of {total:,}", fg="yellow"), view)


def decision_lines(review: Review, most: int) -> list[str]:
    """The latest decisions."""
    width = max(map(len, ["accepted", *review.decisions.values()]))
    return [
        f"{style(word.ljust(width), fg=_COLOURS[word], bold=True)} {one_line(change.result.name)}"
        for change, word in list(review.decisions.items())[-most:]
    ]


def closing_lines(review: Review) -> list[str]:
    decided = set(review.decisions.values())
    left = f"{len(review.waiting):,} not reviewed" if review.waiting else ""
    tally = ", ".join(filter(None, [_tally(review), left])) or "Nothing waits for review."
    steps = []
    if review.waiting or "skipped" in decided:
        steps.append((advice.command_line("review", review.run), "go on with the rest"))
    if "rejected" in decided or not review.changes:
        steps.append((advice.command_line("check", review.run), "get new outputs"))
    if unclear := unclear_passes(review.run):
        steps.append((advice.command_line("diff", review.run), "see what is unclear"))
    if decided & {"accepted", "carried over"}:
        steps.append(("git status", "commit the goldens"))
    notes = [f"{style('note:', dim=True)} {one_line(note)}" for note in review.run.notes]
    return paragraphs(case_list(unclear, verbose=False), notes, [tally, unclear_line(review.run), *step_lines(steps)])
