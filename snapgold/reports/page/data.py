"""What the page's script is given. Every text in it has its control characters spelled out."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from snapgold.engine.approval.review import Waiting
from snapgold.reports import advice, shell, wording
from snapgold.reports.behaviour import behaviour_word, can_carry_over, lead_lines, set_apart
from snapgold.reports.diff.changes import (
    attachment_name,
    attachments_of,
    by_prompt_change,
    input_of,
    output_rows,
    prompt_key,
    prompt_rows,
    prompt_title,
)
from snapgold.reports.diff.folding import PROMPT_ROOM, Room, fold
from snapgold.reports.diff.lines import Row
from snapgold.reports.diff.samples import samples_of
from snapgold.reports.page.thumbnails import thumbnails
from snapgold.reports.patterns import find_patterns
from snapgold.reports.tally import labels, verdict_word
from snapgold.run import CaseResult, Run
from snapgold.text import map_strings, visible

_ROOM = Room(rows=300, characters=40_000, context=1500, removed=10)
_MOST_FOLDED_CHARACTERS = 20_000
_INPUT_CHARACTERS = 4000
_ESCAPED_CONTROL = re.compile(r"\\[ubfr]")


def page_data(run: Run, root: Path | None, to_review: Sequence[Waiting] = ()) -> dict[str, Any]:
    """With changes `to_review`, it is the page of `review --web`."""
    one_by_one, as_before = set_apart(_notable(run))
    notable = [
        case for cases in (one_by_one, as_before) for group in by_prompt_change(run, cases).values() for case in group
    ]
    listed = {case.name for case in notable}
    cases = [*notable, *wording.worst_first(case for case in run.cases if case.name not in listed)]
    index = {case.name: at for at, case in enumerate(cases)}
    lead, *details = *lead_lines(run), wording.summary_line(run)
    about = {
        "id": run.id,
        "command": run.command,
        "verdict": "changes" if wording.since_base(run) else run.verdict,
        "verdictWord": "changes" if wording.since_base(run) else verdict_word(run).lower(),
        "summary": lead,
        "details": " · ".join(details),
        "facts": [*wording.setting(run), *_circumstances(run)],
        "findings": run.reasons,
        "passRate": wording.pass_rate_line(run),
        "notes": [*run.warnings, *wording.all_notes(run), *filter(None, [advice.calibration_hint(run)])],
        "steps": advice.next_steps(run, after_diff=True, pinned=True),
        "sides": wording.side_titles(run),
        "options": [shell.shell_word(word) for word in run.flags.who_was_asked],
        "patterns": [
            {"text": pattern.text, "cases": [index[case.name] for case in pattern.cases]}
            for pattern in find_patterns(one_by_one)
        ],
        "hasMeanings": any(case.meaning for case in cases),
        "notable": len(notable),
        "folded": len(as_before),
        "prompts": _prompts(run, cases),
    }
    if to_review:
        about |= {"command": "review", "live": True, "steps": [], "facts": wording.setting(run)}
        about |= {"verdict": "changes", "verdictWord": "to review"}
    reviewed = {change.result.name: (number, change) for number, change in enumerate(to_review)}

    def of_case(case: CaseResult) -> dict[str, Any]:
        data = case_data(run, case)
        if case.name in reviewed:
            return _under_review(*reviewed[case.name], data)
        return data | {"selector": ""} if to_review else data

    return {
        **map_strings(about, visible),
        "thumbnails": thumbnails(cases, root) if root else {},
        # Encoded one by one, so that the rows of thousands of cases are never in memory together.
        "cases": [encoded(of_case(case)) for case in cases],
    }


def encoded(data: dict[str, Any]) -> msgspec.Raw:
    """Few cases have a control character, and one look at the JSON is far quicker than a look at each text."""
    with suppress(UnicodeEncodeError):
        text = msgspec.json.encode(data).decode()
        if visible(text) == text and not _ESCAPED_CONTROL.search(text):
            return msgspec.Raw(text)
    return msgspec.Raw(msgspec.json.encode(map_strings(data, visible)))


def _notable(run: Run) -> list[CaseResult]:
    """In a comparison, what the candidate broke or fixed comes before what it only worded anew."""
    order = {"REGRESSION": 0, "fixed": 1}
    return sorted(wording.notable(run), key=lambda case: order.get(wording.outcome(case), len(order)))


def _under_review(number: int, change: Waiting, data: dict[str, Any]) -> dict[str, Any]:
    """The review knows what can be approved, since it has judged the outputs again."""
    return data | {
        "number": number,
        "selector": "" if change.obstacle else change.result.name,
        "needsForce": change.needs_force,
        "unchanged": bool(change.unchanged),
        "notes": [*data["notes"], *filter(None, [change.obstacle])],
    }


def _circumstances(run: Run) -> list[tuple[str, str]]:
    started = [("started", run.started.replace("T", " ").replace("+00:00", " UTC"))] if run.started else []
    return [] if wording.since_base(run) else [*started, ("took", wording.cost_line(run))]


def _prompts(run: Run, cases: Iterable[CaseResult]) -> dict[str, Any]:
    return {
        " ".join(key): [
            {"title": f"{prompt_title(group)}: {title}", "rows": _rows(fold(rows, PROMPT_ROOM))}
            for title, rows in prompt_rows(run, key)
        ]
        for key, group in by_prompt_change(run, cases).items()
        if key
    }


def case_data(run: Run, case: CaseResult) -> dict[str, Any]:
    asked = input_of(case)
    samples = samples_of(case, _ROOM.characters)
    can_approve = run.command in ("check", "update", "pytest") and wording.approvable(case)
    return {
        "name": case.name,
        "status": wording.status_word(run, case),
        "needsForce": case.is_faulty,
        "behaviour": behaviour_word(case)
        if case.status == "stale" or (case.meaning and not wording.since_base(run))
        else "",
        "reworded": case.is_reworded,
        "score": wording.score(case),
        "input": asked[:_INPUT_CHARACTERS] + (" ..." if len(asked) > _INPUT_CHARACTERS else ""),
        "attachments": [(each.sha256, each.media_type, attachment_name(each)) for each in attachments_of(case)],
        "why": wording.why(case),
        "notes": [*wording.other_notes(case), *(f"not checked: {label}" for label in case.unchecked)],
        "prompt": " ".join(prompt_key(run, case) or ()),
        "place": f"{case.file}:{case.line}" if case.file else "",
        "selector": shell.shell_word(shell.selector_of(case)) if can_approve else "",
        "runs": list(map(shell.shell_word, run.ids_behind(case))) if can_approve else [],
        "unchanged": can_carry_over(case),
        "labels": labels(run, case),
        "similarity": case.similarity,
        "tolerance": case.tolerance,
        "usual": case.usual_range,
        "rows": _rows(fold(output_rows(case), _ROOM)),
        "samples": samples and samples._asdict(),
    }


def _rows(rows: Iterable[Row]) -> list[Row]:
    """In JSON a row is a list of its fields. A fold that hides too much cannot be opened."""
    return [row._replace(hidden=()) if row.hidden and not _can_open(row) else row for row in rows]


def _can_open(row: Row) -> bool:
    return sum(each.size + 1 for each in row.hidden) <= _MOST_FOLDED_CHARACTERS
