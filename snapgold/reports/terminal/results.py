"""The results of `check`, `compare` and `update` as terminal lines. Styles are stripped where there is no colour."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from click import style

from snapgold.reasons import recalled
from snapgold.reports import wording
from snapgold.reports.patterns import Pattern, find_patterns, gist, varied
from snapgold.run import PYTEST_SUITE, CaseResult, Run
from snapgold.text import count, one_line

if TYPE_CHECKING:
    from snapgold.engine.approval.outcome import Update

STATUS_COLOURS = {
    "fail": "red",
    "new": "cyan",
    "stale": "yellow",
    "error": "magenta",
    "drift": "red",
    "known": "yellow",
    "pass": "green",
}
_WORD_COLOURS = {"flaky": "yellow", "shifted": "yellow", "changed": "blue", "removed": "red"}
_VERDICT_COLOURS = {"pass": "green", "fail": "red", "error": "magenta"}
_MOST_CASES = 25
_MOST_REASONS = 6
_MOST_NOTES = 8
_INDENT = " " * 9


def label(word: str, colour: str | None) -> str:
    return style(f"{word:<8}", fg=colour, bold=True)


def case_heading(case: CaseResult, word: str = "") -> str:
    word = word or ("flaky" if case.flaky and case.status == "pass" else case.status)
    colour = _WORD_COLOURS.get(word) or STATUS_COLOURS.get(case.status)
    score = wording.score(case)
    return f"{label(word, colour)} {style(one_line(case.name), bold=True)}" + (
        f"  {style(score, dim=True)}" if score else ""
    )


def reason_lines(reasons: Sequence[str], most: int | None = _MOST_REASONS) -> Iterator[str]:
    yield from (_INDENT + one_line(reason) for reason in reasons[:most])
    if most and len(reasons) > most:
        yield style(f"{_INDENT}and {len(reasons) - most} more (--verbose shows all)", dim=True)


def _case_list(cases: Sequence[CaseResult], verbose: bool, word: str = "") -> Iterator[str]:
    """What many cases share is said once, below the list. Neighbours with the same reasons share one statement."""
    patterns = find_patterns(cases)
    listed = cases if verbose else varied(cases, _MOST_CASES)
    gists = set() if verbose else {gist(reason) for case in listed for reason in recalled(case)}
    shared = [pattern.text for pattern in patterns if pattern.text in gists]
    marks = {text: f"[{number}]" for number, text in enumerate(shared, 1)}
    for case, following in zip_longest(listed, listed[1:]):
        see = "".join(dict.fromkeys(marks.get(gist(reason), "") for reason in recalled(case)))
        yield case_heading(case, word) + (f"  {style(see, fg='cyan')}" if see else "")
        if not (following and (following.status, following.reasons) == (case.status, case.reasons)):
            own = [reason.text for reason in recalled(case) if gist(reason) not in marks]
            # Every broken check is told, however many there are.
            yield from reason_lines(own, None if verbose else _MOST_REASONS + len(case.broken))
    if len(cases) > len(listed):
        yield style(f"... and {count(len(cases) - len(listed), 'more case')} (--verbose lists all)", dim=True)
    if patterns:
        yield " "
        yield from pattern_lines(patterns, marks)


def pattern_lines(patterns: Sequence[Pattern], marks: Mapping[str, str]) -> Iterator[str]:
    """`marks` has the signs by which a list of cases refers to them."""
    sizes = [count(len(pattern.cases), "case") + ":" for pattern in patterns]
    for size, pattern in zip(sizes, patterns, strict=True):
        mark = style(marks.get(pattern.text, "").ljust(4), fg="cyan") if marks else ""
        yield f"{mark}{style(size.rjust(max(map(len, sizes))), bold=True)} {one_line(pattern.text)}"


def finding_lines(run: Run) -> list[str]:
    colour = "red" if run.verdict == "fail" else "magenta"
    return [style(one_line(reason), fg=colour, bold=True) for reason in run.reasons]


def _notes(notes: Sequence[str], verbose: bool) -> Iterator[str]:
    listed = notes if verbose else notes[:_MOST_NOTES]
    yield from (f"{style('note:', dim=True)} {one_line(note)}" for note in listed)
    if len(notes) > len(listed):
        yield style(f"... and {count(len(notes) - len(listed), 'more note')} (--verbose lists all)", dim=True)


def step_lines(steps: Sequence[tuple[str, str]]) -> Iterator[str]:
    width = max((len(command) for command, _ in steps), default=0)
    for index, (command, purpose) in enumerate(steps):
        lead = "     " if index else "Next:"
        yield f"{lead} {style(command.ljust(width), fg='cyan')}  {style('# ' + purpose, dim=True)}"


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """The blocks that have lines, with an empty line between each two."""
    filled = [lines for block in blocks if (lines := [line for line in block if line])]
    return [line for block in filled for line in ("", *block)][1:]


def run_lines(run: Run, verbose: bool = False, saved_as: str = "") -> list[str]:
    """`saved_as` is the report that the run was read from, if it was."""
    if run.command == "compare":
        cases = _comparison_table(run, verbose)
    else:
        cases = _case_list(wording.worst_first(run.cases) if verbose else wording.notable(run), verbose)
    verdict = style(run.verdict.upper(), fg=_VERDICT_COLOURS[run.verdict], bold=True)
    summary = f"{verdict}  {wording.summary_line(run)}  {style(f'({wording.cost_line(run)})', dim=True)}"
    steps = step_lines(wording.next_steps(run, saved_as=saved_as))
    return paragraphs(
        finding_lines(run),
        cases,
        _notes(wording.all_notes(run), verbose),
        [wording.pass_rate_line(run), summary, wording.calibration_hint(run), *steps],
    )


def _comparison_table(run: Run, verbose: bool) -> Iterator[str]:
    def cell(passed: bool | None, width: int) -> str:
        word = "error" if passed is None else "pass" if passed else "fail"
        return style(word.ljust(width), fg=STATUS_COLOURS[word])

    for side, overrides in (("base", run.flags.base), ("candidate", run.flags.candidate)):
        yield f"{style(f'{side}:'.ljust(10), dim=True)} {one_line(' '.join(overrides)) or 'the suite as it is'}"
    order = {"REGRESSION": 0, "fixed": 2}
    cases = sorted(run.cases, key=lambda case: order.get(wording.outcome(case), 1 if case.status == "error" else 3))
    listed = cases if verbose else cases[: 2 * _MOST_CASES]
    width = max(4, *(len(one_line(case.name)) for case in listed)) if listed else 4
    yield " "
    yield style(f"{'case':<{width}}  base   candidate  similarity", bold=True)
    for case in listed:
        outcome, similarity = wording.outcome(case), wording.score(case).removeprefix("similarity ")
        mark = style(outcome, fg="green" if outcome == "fixed" else "red", bold=True) if outcome else ""
        base = cell(case.base.passed if case.base else None, 5)
        row = f"{one_line(case.name):<{width}}  {base}  {cell(case.meets_checks, 9)}"
        yield f"{row}  {similarity:<10}  {mark}".rstrip()
        if verbose or case.status in ("fail", "error"):
            yield from (style(f"  {one_line(reason)}", dim=True) for reason in case.reasons)
    if len(cases) > len(listed):
        yield style(f"... and {count(len(cases) - len(listed), 'more case')} (--verbose lists all)", dim=True)


def update_lines(update: "Update", verbose: bool = False) -> list[str]:
    run = update.run
    approved = update.approved if verbose else update.approved[:_MOST_CASES]
    written = [
        f"{label('approved', 'green')} {one_line(case.name)}  {style(_why_approved(case), dim=True)}"
        for case in approved
    ]
    if len(update.approved) > len(approved):
        written.append(style(f"... and {len(update.approved) - len(approved):,} more", dim=True))
    counts = {
        "approved": update.approved,
        "refused": update.refused,
        "without a reply": update.unanswered,
        "unchanged": update.unchanged,
    }
    tally = ", ".join(f"{len(cases):,} {word}" for word, cases in counts.items() if cases or word == "approved")
    seen = f"{update.seen_before:,} as shown before, " if update.seen_before else ""
    return paragraphs(
        [style(one_line(reason), bold=True) for reason in run.reasons],
        _case_list(update.refused, verbose, "refused"),
        _case_list(update.unanswered, verbose, "no reply"),
        written,
        _notes(run.notes, verbose),
        [
            f"{style(tally, bold=True)}  {style(f'({seen}{wording.spend_line(run.spend)})', dim=True)}",
            *step_lines(_after_update(update)),
        ],
    )


def _why_approved(case: CaseResult) -> str:
    why = case.change or ("its suite shifted" if case.shifted else "recorded")
    return f"{why}, with {count(len(case.broken), 'known failure')}" if case.broken else why


def _after_update(update: "Update") -> list[tuple[str, str]]:
    run = update.run
    steps = []
    if any(case.broken for case in update.refused):
        steps.append(
            (wording.command_line("update", run, "--force"), "or mend the prompt; this records failed checks as known")
        )
    if any(case.suite != PYTEST_SUITE for case in update.refused):
        steps.append((wording.command_line("update", run, "--fresh"), "ask the model again"))
    if update.unanswered:
        steps.append((wording.command_line("update", run), "try again; the replies so far are kept"))
    if update.approved:
        steps.append(("git status", "review the goldens and commit them"))
    return steps
