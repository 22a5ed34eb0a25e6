"""The answer of `blame`: each cause, beside the change in output that it makes."""

from collections.abc import Iterator, Sequence
from typing import Any

from click import style

from snapgold.questions import reporting
from snapgold.questions.blame.answer import Blame, BlamedCase, Origin, PlacedEdit
from snapgold.questions.blame.edits import Edit
from snapgold.reports.advice import command_line
from snapgold.reports.diff.changes import input_of, output_rows
from snapgold.reports.diff.folding import Room, fold
from snapgold.reports.diff.lines import Row, text_rows, whole
from snapgold.reports.github.markup import bullets, code, details, diff_text, fenced, tag
from snapgold.reports.patterns import with_twins
from snapgold.reports.terminal.rows import View, row_lines, rule
from snapgold.run import CaseResult
from snapgold.text import count, one_line, shorten, some

_MOST_DIFFS, _MOST_REASONS = 3, 2
_ROOM = Room(rows=20, characters=2000)
_TOO = "The approved prompt gives the new behaviour too"
# The title of each origin but the edits, and what it means.
_ORIGINS: dict[Origin, tuple[str, str]] = {
    "model": ("The model changed", f"{_TOO}, so it does not come from your edit."),
    "code": ("Your code or its model changed", f"{_TOO}. snapgold keeps no copy of the code to go back to."),
    "checks": ("The checks changed", "The golden itself breaks today's checks."),
    "input": (
        "The case's input or a file changed",
        f"{_TOO}. Variables, attachments and `depends_on` files differ from the golden's.",
    ),
    "given": ("What a stage was given changed", f"{_TOO}, and a document or a tool's result is not as it was."),
    "provider": ("The provider changed", f"{_TOO}. The golden came from a recording, and not from this provider."),
    "unclear": ("No cause was found", "No edit, and no two or three together, gave this change again."),
    "unfinished": ("Not searched to the end", "The search stopped before it found the cause."),
}
_SETTINGS = {
    "description": "description of the tool {}",
    "tool": "tool {}",
    "tool_result": "result of the tool {}",
    "output_schema": "output schema",
    "param": "params.{}",
    "provider": "provider",
}

_Cause = tuple[PlacedEdit, ...]


def lines(answer: Blame, view: View, verbose: bool) -> list[str]:
    blocks: list[Sequence[str]] = []
    for cause, effects in _by_cause(answer).items():
        head = [rule(style(one_line(_title(cause, effects)), bold=True), view)]
        for place, edit in cause:
            head += [style(f"  {one_line(str(place))}", fg="cyan")] if len(cause) > 1 else []
            head += row_lines(view.fit(_edit_rows(edit), of_prompt=True), view, ("approved", "now"))
        blocks += [head, *_effect_lines(effects, view, verbose)]
    for origin, cases in _by_origin(answer).items():
        title, meaning = _ORIGINS[origin]
        head = [
            rule(style(f"{title}: {count(len(cases), 'case')}", bold=True), view),
            *reporting.prose(meaning, view, "  "),
        ]
        blocks += [head, *_effect_lines(cases, view, verbose)]
    return reporting.terminal(answer, blocks, [_headline(answer), *_remarks(answer)], _steps(answer), view)


def markdown(answer: Blame) -> bytes:
    blocks = []
    for cause, effects in _by_cause(answer).items():
        blocks.append(f"### {code(_title(cause, effects))}")
        blocks += [fenced("diff", diff_text(fold(_edit_rows(edit), _ROOM))) for _, edit in cause]
        blocks += _effect_blocks(effects)
    for origin, cases in _by_origin(answer).items():
        title, meaning = _ORIGINS[origin]
        blocks += [f"### {title}: {count(len(cases), 'case')}", meaning, *_effect_blocks(cases)]
    blocks.append(bullets([code(remark, 400) for remark in _remarks(answer)]))
    return reporting.markdown(answer, _headline(answer), blocks, _steps(answer))


def json(answer: Blame) -> bytes:
    summary = {"cases": answer.judged, "changed": len(answer.changed), "edits": answer.edits}
    return reporting.json_report(
        answer,
        {
            "summary": summary | {"calls": answer.run.spend.calls},
            "cases": list(map(_case_data, answer.changed)),
            "unclear": answer.unclear,
        },
    )


def _case_data(case: BlamedCase) -> dict[str, Any]:
    causes = [
        {
            "file": place.file,
            "line": place.line,
            "before": edit.before,
            "after": edit.after,
            "setting": _setting(edit),
            "group": number,
            "together": len(culprit.edits) > 1,
            "reasons": culprit.effect.reasons,
            "output": culprit.effect.output,
        }
        for number, culprit in enumerate(case.culprits, 1)
        for place, edit in culprit.edits
    ]
    today = case.today
    about = {"origin": case.origin, "causes": causes, "more_causes": case.more, "with_suite": case.with_suite}
    return {"suite": today.suite, "id": today.id, **about, "reasons": today.reasons, "output": today.output}


def _by_cause(answer: Blame) -> dict[_Cause, list[CaseResult]]:
    """The cause of the most cases comes first."""
    effects: dict[_Cause, list[CaseResult]] = {}
    for culprit in (culprit for case in answer.changed for culprit in case.culprits):
        effects.setdefault(culprit.edits, []).append(culprit.effect)
    return dict(sorted(effects.items(), key=lambda item: -len(item[1])))


def _by_origin(answer: Blame) -> dict[Origin, list[CaseResult]]:
    cases = {origin: [case.today for case in answer.changed if case.origin == origin] for origin in _ORIGINS}
    return {origin: results for origin, results in cases.items() if results}


def _title(cause: _Cause, effects: Sequence[CaseResult]) -> str:
    if len(cause) > 1:
        return f"{len(cause)} edits change {count(len(effects), 'case')}, but only together"
    return f"{cause[0].place} changes {count(len(effects), 'case')}"


def _setting(edit: Edit) -> str:
    """Empty for the text of a template."""
    return _SETTINGS.get(edit.part.kind, "").format(edit.part.name)


def _edit_rows(edit: Edit) -> list[Row]:
    if edit.before == edit.after:
        return [whole("same", edit.after.partition("\n")[0], "moved or spaced anew:")]
    return [row._replace(label=_setting(edit)) for row in text_rows(edit.before, edit.after)]


def _diffs(cases: Sequence[CaseResult]) -> list[tuple[CaseResult, list[Row], list[CaseResult]]]:
    return with_twins((case, fold(output_rows(case), _ROOM)) for case in cases)


def _effect_lines(cases: Sequence[CaseResult], view: View, verbose: bool) -> Iterator[list[str]]:
    diffs = [(case, view.fit(output_rows(case)), []) for case in cases] if verbose else _diffs(cases)
    for case, rows, twins in diffs[: None if verbose else _MOST_DIFFS]:
        asked = shorten(input_of(case), max(20, (view.width or 100) - len(case.name) - 4))
        reasons = case.reasons[: None if verbose else _MOST_REASONS]
        same = f"the same change in {one_line(some([twin.name for twin in twins]))}"
        yield [
            f"  {style(one_line(case.name), bold=True)}  {style(one_line(asked), dim=True)}",
            *(line for reason in reasons for line in reporting.prose(style(one_line(reason), fg="yellow"), view, "  ")),
            *row_lines(rows, view, ("golden", "output")),
            *(reporting.prose(style(same, dim=True), view, "  ") if twins else ()),
        ]
    if others := [] if verbose else _names(diffs[_MOST_DIFFS:]):
        yield reporting.prose(style(f"Also {one_line(some(others))} (--verbose shows all)", dim=True), view, "  ")


def _effect_blocks(cases: Sequence[CaseResult]) -> Iterator[str]:
    diffs = _diffs(cases)
    for at, (case, rows, twins) in enumerate(diffs[: 3 * _MOST_DIFFS]):
        yield details(
            tag(case.name) + (f" and {len(twins):,} more with the same change" if twins else ""),
            f"Input: {code(text, 300)}" if (text := input_of(case)) else "",
            bullets([code(reason) for reason in case.reasons]),
            fenced("diff", diff_text(rows)) if rows else "",
            opened=not at,
        )
    if others := _names(diffs[3 * _MOST_DIFFS :]):
        yield f"Also {code(some(others))}"


def _names(diffs: Sequence[tuple[CaseResult, list[Row], list[CaseResult]]]) -> list[str]:
    return [each.name for case, _, twins in diffs for each in (case, *twins)]


def _headline(answer: Blame) -> str:
    changed = f"{len(answer.changed):,} of {count(answer.judged, 'case')} changed"
    if guilty := {placed.edit for cause in _by_cause(answer) for placed in cause}:
        explained = sum(bool(case.culprits) for case in answer.changed)
        share = "" if explained == len(answer.changed) else f"{explained:,} of them "
        return f"{changed}, {share}through {len(guilty):,} of {count(answer.edits, 'edit')}"
    if answer.changed and answer.edits:
        return f"{changed}, and no edit was found to cause that"
    return (
        f"{changed}, after {count(answer.edits, 'edit')}" if answer.edits else f"{changed}, and the prompt has no edit"
    )


def _remarks(answer: Blame) -> list[str]:
    remarks = {
        "Other edits seem to change these too": [case.today.name for case in answer.changed if case.more],
        "These moved with their suite, so the cause was found for the suite as a whole": [
            case.today.name for case in answer.changed if case.with_suite and case.culprits
        ],
        "These may have changed, but too little to search": answer.unclear,
    }
    return [f"{remark}: {some(names)}." for remark, names in remarks.items() if names]


def _steps(answer: Blame) -> reporting.Steps:
    run = answer.run
    if answer.partial or not (answer.changed or answer.edits):
        return []
    if not answer.changed:
        return [(command_line("update", run, "--unchanged"), "approve the new prompt")]
    mend = "judge again, once you have mended or accepted that"
    return [(command_line("check", run), mend), (command_line("review", run), "then approve what you meant")]
