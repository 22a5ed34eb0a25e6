"""What `review` draws: a title, the part of a change that fits, and the keys."""

from collections import Counter

from click import style

from snapgold.engine.approval.review import Choice, Review, Waiting
from snapgold.reports import wording
from snapgold.reports.terminal.results import paragraphs, step_lines
from snapgold.reports.terminal.rows import View, rule, wrapped
from snapgold.text import one_line

_COLOURS: dict[Choice, str] = {"accepted": "green", "rejected": "red", "skipped": "yellow"}


def _tally(review: Review) -> str:
    times = Counter(review.decisions.values())
    return ", ".join(style(f"{times[word]:,} {word}", fg=colour) for word, colour in _COLOURS.items() if times[word])


def title(review: Review, view: View) -> list[str]:
    place = f"{len(review.decisions) + 1:,} of {len(review.changes):,}" if review.waiting else "done"
    parts = [f"{style('snapgold review', bold=True)}  {place}", _tally(review)]
    return [*wrapped("   ".join(filter(None, parts)), view.width), ""]


def _keys(*keys: tuple[str, str]) -> str:
    # No-break spaces keep a key with its meaning.
    return "  ".join(f"{style(key, bold=True, fg='cyan')} {meaning}".replace(" ", "\u00a0") for key, meaning in keys)


def footer(change: Waiting | None, message: str, view: View) -> list[str]:
    if change is None:
        groups = [_keys(("u", "undo"), ("q", "quit"))]
    else:
        accept = (
            [] if change.obstacle else [("f", "accept with failed checks") if change.needs_force else ("a", "accept")]
        )
        groups = [
            _keys(*accept, ("r", "reject"), ("s", "skip"), ("A R S", "all the rest"), ("u", "undo"), ("q", "quit")),
            _keys(
                ("d", "one column" if view.side_by_side else "side by side"),
                ("e", "fold" if view.full else "expand"),
                ("j k space b", "scroll"),
            ),
        ]
    message = message or (change.obstacle if change else "")
    said = style(one_line(message), bold=True) if message else ""
    return [line.replace("\u00a0", " ") for text in (said, *groups) if text for line in wrapped(text, view.width)]


def position(top: int, shown: int, total: int, view: View) -> str:
    """The line under the diff, which says so if there is more of it."""
    if shown >= total:
        return rule(style("end", dim=True), view)
    return rule(style(f"lines {top + 1:,}-{top + shown:,} of {total:,}", fg="yellow"), view)


def decision_lines(review: Review, most: int) -> list[str]:
    """The latest decisions."""
    return [
        f"{style(word.ljust(8), fg=_COLOURS[word], bold=True)} {one_line(change.result.name)}"
        for change, word in list(review.decisions.items())[-most:]
    ]


def closing_lines(review: Review) -> list[str]:
    decided = set(review.decisions.values())
    left = f"{len(review.waiting):,} not reviewed" if review.waiting else ""
    tally = ", ".join(filter(None, [_tally(review), left])) or "Nothing waits for review."
    steps = []
    if review.waiting or "skipped" in decided:
        steps.append((wording.command_line("review", review.run), "go on with the rest"))
    if "rejected" in decided or not review.changes:
        steps.append((wording.command_line("check", review.run), "get new outputs"))
    if "accepted" in decided:
        steps.append(("git status", "commit the goldens"))
    notes = [f"{style('note:', dim=True)} {one_line(note)}" for note in review.run.notes]
    return paragraphs(notes, [tally, *step_lines(steps)])
