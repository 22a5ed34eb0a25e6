"""The results of `check` and `compare` as terminal lines. Styles are stripped where there is no colour."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import zip_longest

from click import style

from snapgold.reasons import Recalled, recalled
from snapgold.reports import advice, wording
from snapgold.reports.behaviour import behaviour_line, behaviour_word, lead_lines, set_apart
from snapgold.reports.diff.changes import by_prompt_change
from snapgold.reports.patterns import SharedChange, changed_fact, find_patterns, gist, topic, varied
from snapgold.reports.tally import verdict_word
from snapgold.reports.terminal.prompt import prompt_lines
from snapgold.reports.terminal.rows import View
from snapgold.run import CaseResult, Run
from snapgold.text import and_more, count, one_line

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
_NOT_OF_OUTPUTS = ("stale", "approval", "other")
_MOST_CASES = 25
_MOST_REASONS = 6
_MOST_NOTES = 8
_MOST_PROMPT_EDITS = 3
_FOR_A_LOG = View()
_INDENT = " " * 9


def label(word: str, colour: str | None) -> str:
    return style(f"{word:<8}", fg=colour, bold=True)


def case_heading(case: CaseResult, word: str = "") -> str:
    word = word or wording.own_word(case)
    colour = _WORD_COLOURS.get(word) or STATUS_COLOURS.get(case.status)
    score = wording.score(case)
    parts = [f"{label(word, colour)} {style(one_line(case.name), bold=True)}"]
    if case.meaning and word not in ("changed", "reworded", "unclear") and (meaning := behaviour_word(case)):
        parts.append(style(meaning, fg=_BEHAVIOUR_COLOURS[case.meaning], bold=True))
    elif case.behaviour and case.status == "stale":
        parts.append(style(case.behaviour, fg=_BEHAVIOUR_COLOURS[case.behaviour], bold=True))
    return "  ".join([*parts, style(score, dim=True)] if score else parts)


def more_lines(left_out: int, noun: str = "case", hint: str = "--verbose lists all") -> list[str]:
    return [style(line, dim=True) for line in and_more(left_out, noun, hint)]


def reason_lines(reasons: Sequence[str], most: int | None = _MOST_REASONS) -> Iterator[str]:
    yield from (_INDENT + one_line(reason) for reason in reasons[:most])
    yield from (_INDENT + line for line in more_lines(len(reasons) - len(reasons[:most]), "reason"))


def case_list(cases: Sequence[CaseResult], verbose: bool, word: str = "") -> Iterator[str]:
    """What many cases share is said once, below the list. Neighbours with the same reasons share one statement."""
    patterns = find_patterns(cases)
    listed = cases if verbose else varied(cases, _MOST_CASES)
    gists = set() if verbose else {gist(reason) for case in listed for reason in recalled(case)}
    shared = [pattern.text for pattern in patterns if pattern.text in gists]
    marks = {text: f"[{number}]" for number, text in enumerate(shared, 1)}
    told = set() if verbose else {pattern.text for pattern in patterns}
    for case, following in zip_longest(listed, listed[1:]):
        see = "".join(dict.fromkeys(marks.get(gist(reason), "") for reason in recalled(case)))
        yield case_heading(case, word) + (f"  {style(see, fg='cyan')}" if see else "")
        if not (following and _told(following) == _told(case)):
            own = [each.text for each in recalled(case) if gist(each) not in marks and not _is_beside(each, case, told)]
            # A changed fact stays with its case, unless the very same words are told below.
            fact = changed_fact(case)
            first = [fact] if fact and fact not in marks else wording.on_meaning(case)
            # Every broken check is told, however many there are.
            most = None if verbose else _MOST_REASONS + len(case.broken)
            yield from reason_lines(list(dict.fromkeys([*first, *own])), most)
    yield from more_lines(len(cases) - len(listed))
    if patterns:
        yield " "
        yield from pattern_lines(patterns, marks)


def _is_beside(reason: Recalled, case: CaseResult, told: Set[str]) -> bool:
    """Next to a case's meaning, it adds nothing that its words differ as those of many others do."""
    return bool(case.meaning) and reason.cause.kind in ("wording", "shift") and (case.shifted or topic(reason) in told)


def _told(case: CaseResult) -> tuple[str, ...]:
    return case.status, *case.reasons, *wording.on_meaning(case)


def pattern_lines(patterns: Sequence[SharedChange], marks: Mapping[str, str]) -> Iterator[str]:
    """`marks` has the signs by which a list of cases refers to them."""
    sizes = [count(len(pattern.cases), "case") + ":" for pattern in patterns]
    for size, pattern in zip(sizes, patterns, strict=True):
        mark = style(marks.get(pattern.text, "").ljust(4), fg="cyan") if marks else ""
        yield f"{mark}{style(size.rjust(max(map(len, sizes))), bold=True)} {one_line(pattern.text)}"


def leading_lines(run: Run) -> list[str]:
    return [style(line, bold=True) for line in lead_lines(run)]


def finding_lines(run: Run) -> list[str]:
    colour = "red" if run.verdict == "fail" else "magenta"
    return [style(one_line(reason), fg=colour, bold=True) for reason in run.reasons]


def note_lines(notes: Sequence[str], verbose: bool) -> Iterator[str]:
    listed = notes if verbose else notes[:_MOST_NOTES]
    yield from (f"{style('note:', dim=True)} {one_line(note)}" for note in listed)
    yield from more_lines(len(notes) - len(listed), "note")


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
    verdict = style(verdict_word(run), fg=_VERDICT_COLOURS[run.verdict], bold=True)
    summary = f"{verdict}  {wording.summary_line(run)}  {style(f'({wording.cost_line(run)})', dim=True)}"
    steps = step_lines(advice.next_steps(run, saved_as=saved_as))
    return paragraphs(
        leading_lines(run),
        finding_lines(run),
        *(_prompt_edits(run, view) if behaviour_line(run) else ()),
        cases,
        note_lines(wording.all_notes(run), verbose),
        (f"{style('warning:', fg='yellow', bold=True)} {one_line(warning)}" for warning in run.warnings),
        [wording.pass_rate_line(run), summary, advice.calibration_hint(run), *steps],
    )


def _prompt_edits(run: Run, view: View) -> Iterator[Iterator[str]]:
    """Those behind the worst cases. `diff` shows all."""
    stale = wording.worst_first(case for case in run.cases if case.status == "stale")
    edits = [(key, cases) for key, cases in by_prompt_change(run, stale).items() if key]
    return (prompt_lines(run, key, cases, view) for key, cases in edits[:_MOST_PROMPT_EDITS])


def _notable_cases(run: Run) -> Iterator[str]:
    cases, folded = set_apart(wording.notable(run))
    yield from case_list(cases, verbose=False)
    yield from folded_lines(folded)


def folded_lines(folded: Sequence[CaseResult]) -> Iterator[str]:
    """The reworded cases share one entry, and so do those that behave as before, so that the others stand out."""
    if reworded := [case for case in folded if case.is_reworded]:
        yield f"{label('reworded', _WORD_COLOURS['reworded'])} {one_line(wording.some_names(reworded))}"
        # How each was reworded is left to its diff.
        others = (each.text for case in reworded for each in recalled(case) if each.cause.kind in _NOT_OF_OUTPUTS)
        yield from reason_lines(list(dict.fromkeys(others)))
    if not (as_before := [case for case in folded if not case.is_reworded]):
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
    yield from more_lines(len(cases) - len(listed))
