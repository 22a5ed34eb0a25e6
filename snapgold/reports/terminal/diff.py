"""`diff` as terminal lines: each prompt change, then the outputs that changed with it."""

from collections.abc import Iterable, Iterator, Sequence

from click import style

from snapgold.reports import advice, wording
from snapgold.reports.behaviour import behaviour_word, fold_title, set_apart
from snapgold.reports.diff.changes import (
    attachment_name,
    attachments_of,
    by_prompt_change,
    input_of,
    output_rows,
    prompt_key,
)
from snapgold.reports.diff.lines import Row
from snapgold.reports.diff.samples import Samples, samples_of
from snapgold.reports.patterns import find_patterns, with_twins
from snapgold.reports.terminal.prompt import divider, prompt_lines
from snapgold.reports.terminal.results import (
    case_heading,
    finding_lines,
    folded_lines,
    leading_lines,
    paragraphs,
    pattern_lines,
    step_lines,
)
from snapgold.reports.terminal.rows import View, row_lines, text_lines, wrapped
from snapgold.run import CaseResult, Run
from snapgold.suites.selection import Selection
from snapgold.text import count, one_line, shorten

_FOR_A_LOG = View()
_INPUT_CHARACTERS = 240
_FIELD_WIDTH = 9
_SAMPLE_CHARACTERS = 8000


def diff_lines(run: Run, view: View = _FOR_A_LOG, saved_as: str = "", selectors: Sequence[str] = ()) -> list[str]:
    """`saved_as` is the report that the run was read from, if it was. A case that `selectors` name is never folded."""
    cases = [
        case
        for case in wording.notable(run)
        if case.status != "known" or behaviour_word(case) or run.command == "compare"
    ]
    if not cases and not run.reasons:
        return [_nothing_moved(run)]
    named = {case.name for case in cases} if view.full else Selection(selectors).named([case.name for case in cases])
    blocks: list[Iterable[str]] = [
        leading_lines(run),
        finding_lines(run),
        pattern_lines(find_patterns(set_apart(cases)[0]), {}),
    ]
    groups = by_prompt_change(run, cases)
    for key, group in groups.items():
        if key:
            blocks += [
                prompt_lines(run, key, group, view),
                [divider(f"Its effect on {count(len(group), 'case')}", view)],
            ]
        elif len(groups) > 1:
            blocks.append([divider(f"{count(len(group), 'case')} with no template change to show", view)])
        _, folded = set_apart([case for case in group if case.name not in named])
        hidden = {case.name for case in folded}
        blocks += effects(run, [case for case in group if case.name not in hidden], view)
        blocks.append(_fold(folded, view))
    closing = [style(wording.summary_line(run), bold=True), *step_lines(advice.next_steps(run, True, saved_as))]
    return paragraphs(*blocks, closing)


def effects(run: Run, cases: Sequence[CaseResult], view: View) -> Iterator[list[str]]:
    diffs = [(case, view.fit(output_rows(case))) for case in cases]
    for case, rows, twins in [(case, rows, []) for case, rows in diffs] if view.full else with_twins(diffs):
        same = f"the same change in {count(len(twins), 'more case')}: {one_line(wording.some_names(twins))}"
        yield [*_effect_lines(run, case, rows, view), *(_field("", style(same, bold=True), view) if twins else ())]


def _fold(folded: Sequence[CaseResult], view: View) -> Iterator[str]:
    if folded:
        yield from folded_lines(folded)
        yield from _field("", style(f"{fold_title(folded)}. Name one, or add --full, to see diffs.", dim=True), view)


def case_lines(run: Run, case: CaseResult, view: View = _FOR_A_LOG, with_samples: bool = False) -> list[str]:
    """All about one case: its input, reasons, prompt change and diff, and then its samples and other outputs."""
    samples = samples_of(case, None if view.full else _SAMPLE_CHARACTERS) if with_samples else None
    key = prompt_key(run, case)
    rows = view.fit(output_rows(case))
    return paragraphs(
        [*_about(run, case, view, notes=True), *(_field("below", samples.title, view) if samples else ())],
        prompt_lines(run, key, [case], view) if key else (),
        [divider("Output", view), *row_lines(rows, view, wording.side_titles(run))] if rows else (),
        _sample_lines(samples, view),
    )


def _sample_lines(samples: Samples | None, view: View) -> Iterator[str]:
    for title, group in (("Stored samples", samples.stored), ("New outputs", samples.new)) if samples else ():
        if group:
            yield divider(title, view)
        for shown in group:
            yield f"  {style(shown.title, fg='cyan')}"
            yield from text_lines(shown.spans, view)


def _nothing_moved(run: Run) -> str:
    if wording.since_base(run):
        return f"No prompt or golden has changed since {one_line(' '.join(run.flags.base))}."
    return (
        "Both sides gave the same outputs."
        if run.command == "compare"
        else "Nothing has moved since the goldens were approved."
    )


def _effect_lines(run: Run, case: CaseResult, rows: Sequence[Row], view: View) -> list[str]:
    samples = _sample_lines(samples_of(case), view) if view.full else ()
    return [*_about(run, case, view), *row_lines(rows, view, wording.side_titles(run)), *samples]


def _about(run: Run, case: CaseResult, view: View, notes: bool = False) -> Iterator[str]:
    yield case_heading(case, wording.status_word(run, case))
    asked = input_of(case)
    texts = asked.split("\n") if view.full else [shorten(asked, _INPUT_CHARACTERS)]
    fields = {
        "input": texts if asked else [],
        "file": [attachment_name(each) for each in attachments_of(case)],
        "why": wording.why(case),
        "note": wording.other_notes(case) if notes else [],
    }
    for name, values in fields.items():
        for at, value in enumerate(values):
            yield from _field("" if at else name, one_line(value).replace("\t", " "), view)


def _field(name: str, text: str, view: View) -> Iterator[str]:
    for at, line in enumerate(wrapped(text, view.width - _FIELD_WIDTH)):
        yield style(f"  {'' if at else name}".ljust(_FIELD_WIDTH), dim=True) + line
