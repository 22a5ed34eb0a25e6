"""What the page's script is given."""

from collections.abc import Iterable
from typing import Any

from snapgold.reports import shell, wording
from snapgold.reports.diff.changes import by_prompt_change, input_of, output_rows, prompt_key, prompt_rows, prompt_title
from snapgold.reports.diff.folding import PROMPT_ROOM, Room, fold
from snapgold.reports.diff.lines import Row
from snapgold.reports.patterns import find_patterns
from snapgold.run import CaseResult, Run
from snapgold.text import map_strings, visible

_ROOM = Room(rows=300, characters=40_000, context=1500, removed=10)
_MOST_FOLDED_CHARACTERS = 20_000
_INPUT_CHARACTERS = 4000


def page_data(run: Run) -> dict[str, Any]:
    notable = [case for group in by_prompt_change(run, wording.notable(run)).values() for case in group]
    listed = {case.name for case in notable}
    cases = [*notable, *wording.worst_first(case for case in run.cases if case.name not in listed)]
    index = {case.name: at for at, case in enumerate(cases)}
    can_approve = run.command in ("check", "update", "pytest")
    provider = ["--provider", run.flags.provider] if run.flags.provider else []
    data = {
        "command": run.command,
        "verdict": "changes" if wording.since_base(run) else run.verdict,
        "summary": wording.summary_line(run),
        "facts": [*wording.setting(run), *_circumstances(run)],
        "findings": run.reasons,
        "passRate": wording.pass_rate_line(run),
        "notes": [*wording.all_notes(run), *filter(None, [wording.calibration_hint(run)])],
        "steps": wording.next_steps(run, after_diff=True),
        "sides": wording.side_titles(run),
        "options": [shell.shell_word(word) for word in provider],
        "patterns": [
            {"text": pattern.text, "cases": [index[case.name] for case in pattern.cases]}
            for pattern in find_patterns(notable)
        ],
        "prompts": {
            " ".join(key): [
                {"title": f"{prompt_title(group)}: {title}", "rows": _rows(fold(rows, PROMPT_ROOM))}
                for title, rows in prompt_rows(run, key)
            ]
            for key, group in by_prompt_change(run, cases).items()
            if key
        },
        "notable": len(notable),
        "cases": [_case(run, case, can_approve) for case in cases],
    }
    shown: dict[str, Any] = map_strings(data, visible)
    return shown


def _circumstances(run: Run) -> list[tuple[str, str]]:
    started = [("started", run.started.replace("T", " ").replace("+00:00", " UTC"))] if run.started else []
    return [] if wording.since_base(run) else [*started, ("took", wording.cost_line(run))]


def _case(run: Run, case: CaseResult, can_approve: bool) -> dict[str, Any]:
    asked = input_of(case)
    return {
        "name": case.name,
        "status": wording.status_word(run, case),
        "similarity": case.similarity,
        "score": wording.score(case),
        "tolerance": case.tolerance,
        "usual": case.usual_range,
        "input": asked[:_INPUT_CHARACTERS] + (" ..." if len(asked) > _INPUT_CHARACTERS else ""),
        "why": wording.why(case),
        "notes": [*case.notes, *(f"not checked: {label}" for label in case.unchecked)],
        "prompt": " ".join(prompt_key(run, case) or ()),
        "place": f"{case.file}:{case.line}" if case.file else "",
        "rows": _rows(fold(output_rows(case), _ROOM)),
        "selector": shell.shell_word(shell.selector_of(case)) if can_approve and wording.approvable(case) else "",
    }


def _rows(rows: Iterable[Row]) -> list[Any]:
    """Each as its kind, spans, label, and the rows that a fold opens to."""
    return [(row.kind, row.spans, row.label, _rows(row.hidden if _can_open(row) else ())) for row in rows]


def _can_open(row: Row) -> bool:
    return sum(each.size + 1 for each in row.hidden) <= _MOST_FOLDED_CHARACTERS
