"""What the page's script is given. Every text in it has its control characters spelled out."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from snapgold.reports import shell, wording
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
from snapgold.reports.diff.samples import Shown, samples_of
from snapgold.reports.diff.words import Span
from snapgold.reports.page.thumbnails import thumbnails
from snapgold.reports.patterns import find_patterns
from snapgold.reports.tally import headline, labels
from snapgold.run import CaseResult, Run
from snapgold.text import map_strings, visible

_ROOM = Room(rows=300, characters=40_000, context=1500, removed=10)
_MOST_FOLDED_CHARACTERS = 20_000
_INPUT_CHARACTERS = 4000


def page_data(run: Run, root: Path | None) -> dict[str, Any]:
    notable = [case for group in by_prompt_change(run, _notable(run)).values() for case in group]
    listed = {case.name for case in notable}
    cases = [*notable, *wording.worst_first(case for case in run.cases if case.name not in listed)]
    index = {case.name: at for at, case in enumerate(cases)}
    provider = ["--provider", run.flags.provider] if run.flags.provider else []
    about = {
        "id": run.id,
        "command": run.command,
        "verdict": "changes" if wording.since_base(run) else run.verdict,
        "summary": headline(run),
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
        "notable": len(notable),
    }
    return {
        **map_strings(about, visible),
        "prompts": _prompts(run, cases),
        "thumbnails": thumbnails(cases, root) if root else {},
        # Encoded one by one, so that the rows of thousands of cases are never in memory together.
        "cases": [msgspec.Raw(msgspec.json.encode(_case(run, case))) for case in cases],
    }


def _notable(run: Run) -> list[CaseResult]:
    """In a comparison, what the candidate broke or fixed comes before what it only worded anew."""
    order = {"REGRESSION": 0, "fixed": 1}
    return sorted(wording.notable(run), key=lambda case: order.get(wording.outcome(case), len(order)))


def _circumstances(run: Run) -> list[tuple[str, str]]:
    started = [("started", run.started.replace("T", " ").replace("+00:00", " UTC"))] if run.started else []
    return [] if wording.since_base(run) else [*started, ("took", wording.cost_line(run))]


def _prompts(run: Run, cases: Iterable[CaseResult]) -> dict[str, Any]:
    return {
        visible(" ".join(key)): [
            {"title": visible(f"{prompt_title(group)}: {title}"), "rows": _rows(fold(rows, PROMPT_ROOM))}
            for title, rows in prompt_rows(run, key)
        ]
        for key, group in by_prompt_change(run, cases).items()
        if key
    }


def _case(run: Run, case: CaseResult) -> dict[str, Any]:
    asked = input_of(case)
    can_approve = run.command in ("check", "update", "pytest") and wording.approvable(case)
    texts = {
        "name": case.name,
        "status": wording.status_word(run, case),
        "score": wording.score(case),
        "input": asked[:_INPUT_CHARACTERS] + (" ..." if len(asked) > _INPUT_CHARACTERS else ""),
        "attachments": [(each.sha256, each.media_type, attachment_name(each)) for each in attachments_of(case)],
        "why": wording.why(case),
        "notes": [*case.notes, *(f"not checked: {label}" for label in case.unchecked)],
        "prompt": " ".join(prompt_key(run, case) or ()),
        "place": f"{case.file}:{case.line}" if case.file else "",
        "selector": shell.shell_word(shell.selector_of(case)) if can_approve else "",
    }
    return {
        **map_strings(texts, visible),
        "labels": labels(run, case),
        "similarity": case.similarity,
        "tolerance": case.tolerance,
        "usual": case.usual_range,
        "rows": _rows(fold(output_rows(case), _ROOM)),
        "samples": _samples(case),
    }


def _samples(case: CaseResult) -> dict[str, Any] | None:
    def texts(group: Iterable[Shown]) -> list[Any]:
        return [(shown.title, _spans(shown.spans)) for shown in group]

    samples = samples_of(case, _ROOM.characters)
    return {"title": samples.title, "stored": texts(samples.stored), "new": texts(samples.new)} if samples else None


def _rows(rows: Iterable[Row]) -> list[Any]:
    """Each as its kind, spans, label, and the rows that a fold opens to."""
    return [
        (row.kind, _spans(row.spans), visible(row.label), _rows(row.hidden) if _can_open(row) else ()) for row in rows
    ]


def _spans(spans: Iterable[Span]) -> list[tuple[str, str]]:
    return [(kind, visible(text)) for kind, text in spans]


def _can_open(row: Row) -> bool:
    return bool(row.hidden) and sum(each.size + 1 for each in row.hidden) <= _MOST_FOLDED_CHARACTERS
