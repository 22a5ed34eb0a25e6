"""The results of `check` and `compare` as terminal lines. Styles are stripped where there is no colour."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from click import style

from snapgold.reasons import recalled
from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_line, set_apart
from snapgold.reports.diff.changes import by_prompt_change
from snapgold.reports.patterns import Pattern, find_patterns, gist, varied
from snapgold.reports.terminal.prompt import prompt_lines
from snapgold.reports.terminal.rows import View
from snapgold.run import CaseResult, Run
from snapgold.text import count, one_line

STATUS_COLOURS = {
    "fail": "red",
    "new": "cyan",
    "stale": "yellow",
    "error": "magenta",
    "drift": "red",
    "known": "yellow",
    "pass": "green",
}
_BEHAVIOUR_COLOURS = {"same": "green", "changed": "red", "unclear": "yellow"}
_WORD_COLOURS = {
    "reworded": "green",
    "flaky": "yellow",
    "unclear": "yellow",
    "shifted": "yellow",
    "changed": "blue",
    "removed": "red",
}
_VERDICT_COLOURS = {"pass": "green", "fail": "red", "error": "magenta"}
_MOST_CASES = 25
_MOST_REASONS = 6
_MOST_NOTES = 8
_MOST_PROMPT_EDITS = 3
_FOR_A_LOG = View()
_INDENT = " " * 9


def label(word: str, colour: str | None) -> str:
    return style(f"{word:<8}", fg=colour, bold=True)


def case_heading(case: CaseResult, word: str = "") -> str:
    word = word or (case.status if case.status != "pass" else "flaky" if case.flaky else case.behaviour or "pass")
    colour = _WORD_COLOURS.get(word) or STATUS_COLOURS.get(case.status)
    score = wording.score(case)
    parts = [f"{label(word, colour)} {style(one_line(case.name), bold=True)}"]
    if case.behaviour and case.status == "stale":
        parts.append(style(case.behaviour, fg=_BEHAVIOUR_COLOURS[case.behaviour], bold=True))
    return "  ".join([*parts, style(score, dim=True)] if score else parts)


def reason_lines(reasons: Sequence[str], most: int | None = _MOST_REASONS) -> Iterator[str]:
    yield from (_INDENT + one_line(reason) for reason in reasons[:most])
    if most and len(reasons) > most:
        yield style(f"{_INDENT}and {len(reasons) - most} more (--verbose shows all)", dim=True)


def case_list(cases: Sequence[CaseResult], verbose: bool, word: str = "") -> Iterator[str]:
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


def note_lines(notes: Sequence[str], verbose: bool) -> Iterator[str]:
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


def run_lines(run: Run, verbose: bool = False, saved_as: str = "", view: View = _FOR_A_LOG) -> list[str]:
    """`saved_as` is the report that the run was read from, if it was."""
    if run.command == "compare":
        cases = _comparison_table(run, verbose)
    elif verbose:
        cases = case_list(wording.worst_first(run.cases), verbose)
    else:
        cases = _notable_cases(run)
    verdict = style(run.verdict.upper(), fg=_VERDICT_COLOURS[run.verdict], bold=True)
    summary = f"{verdict}  {wording.summary_line(run)}  {style(f'({wording.cost_line(run)})', dim=True)}"
    steps = step_lines(wording.next_steps(run, saved_as=saved_as))
    return paragraphs(
        [style(headline, bold=True)] if (headline := behaviour_line(run)) else [],
        finding_lines(run),
        *(_prompt_edits(run, view) if headline else ()),
        cases,
        note_lines(wording.all_notes(run), verbose),
        [wording.pass_rate_line(run), summary, wording.calibration_hint(run), *steps],
    )


def _prompt_edits(run: Run, view: View) -> Iterator[Iterator[str]]:
    """Those behind the worst cases. `diff` shows all."""
    stale = wording.worst_first(case for case in run.cases if case.status == "stale")
    edits = [(key, cases) for key, cases in by_prompt_change(run, stale).items() if key]
    return (prompt_lines(run, key, cases, view) for key, cases in edits[:_MOST_PROMPT_EDITS])


def _notable_cases(run: Run) -> Iterator[str]:
    cases, as_before = set_apart(wording.notable(run))
    yield from case_list(cases, verbose=False)
    yield from folded_lines(as_before)


def folded_lines(as_before: Sequence[CaseResult]) -> Iterator[str]:
    """The cases that behave as before share one entry, so that those which changed stand out."""
    if not as_before:
        return
    same = style("same", fg=_BEHAVIOUR_COLOURS["same"], bold=True)
    names = one_line(wording.some_names(as_before))
    if as_before[0].status == "stale":
        yield f"{label('stale', STATUS_COLOURS['stale'])} {names}  {same}"
    else:
        yield f"{label('same', _BEHAVIOUR_COLOURS['same'])} {names}"
    yield from reason_lines(list(dict.fromkeys(reason for case in as_before for reason in case.reasons)))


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
