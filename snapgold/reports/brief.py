"""Short JSON for scripts and coding agents: only what needs a decision, with a diff in place of whole outputs."""

from collections.abc import Iterable
from typing import Any

from snapgold.engine.approval.outcome import Update
from snapgold.reports import advice, wording
from snapgold.reports.behaviour import can_carry_over, lead_lines
from snapgold.reports.diff.changes import by_prompt_change, input_of, output_rows, prompt_rows
from snapgold.reports.diff.folding import PROMPT_ROOM, Room, fold
from snapgold.reports.diff.lines import Row
from snapgold.reports.diff.words import marked
from snapgold.reports.github.actions_log import indented_json
from snapgold.run import REPORT_VERSION, CaseResult, Run
from snapgold.text import shorten

_ROOM = Room(rows=20, characters=1200, context=60)
_INPUT_CHARACTERS = 200
_SIGNS = {"same": " ", "fold": "@", "edited": "~", "removed": "-", "added": "+"}


def brief(run: Run) -> bytes:
    cases = [case for case in wording.worst_first(run.cases) if case.needs_decision or case.status == "error"]
    if run.command in ("compare", "diff"):
        cases = wording.notable(run)
    reworded, as_before = ([case.name for case in cases if is_so(case)] for is_so in (_is_reworded, can_carry_over))
    named_only = {*reworded, *as_before}
    changes = (each for key in by_prompt_change(run, cases) if key for each in prompt_rows(run, key))
    return indented_json(
        {
            "version": REPORT_VERSION,
            "id": run.id,
            "verdict": run.verdict,
            "summary": [*lead_lines(run), wording.summary_line(run)],
            "reasons": run.reasons,
            "prompts": [{"part": title, "diff": _diff(rows, PROMPT_ROOM)} for title, rows in changes],
            "cases": [_to_decide(case) for case in cases if case.name not in named_only],
            "reworded": reworded,
            "as_before": as_before,
            "next": _commands(advice.next_steps(run, after_diff=True, pinned=True)),
        }
    )


def update_report(update: Update, steps: Iterable[tuple[str, str]]) -> bytes:
    """The cases that still need a decision come with their diffs, since the next `update` takes them as seen."""
    return indented_json(
        {
            "version": REPORT_VERSION,
            "exit_code": update.exit_code,
            "reasons": update.run.reasons,
            "notes": update.run.notes,
            "spend": update.run.spend,
            "approved": [*map(_named, update.approved)],
            "refused": [*map(_to_decide, update.refused)],
            "unanswered": [*map(_to_decide, update.unanswered)],
            "waiting": [*map(_to_decide, wording.worst_first(update.waiting))],
            "unchanged": [*map(_named, update.unchanged)],
            "next": _commands(steps),
        }
    )


def _is_reworded(case: CaseResult) -> bool:
    return case.is_reworded and not case.is_faulty


def _named(case: CaseResult) -> dict[str, Any]:
    return {"suite": case.suite, "id": case.id, "status": case.status}


def _to_decide(case: CaseResult) -> dict[str, Any]:
    about = {
        "meaning": case.meaning,
        "input": shorten(input_of(case), _INPUT_CHARACTERS),
        "diff": _diff(output_rows(case), _ROOM),
    }
    return _named(case) | {"reasons": wording.why(case)} | {name: value for name, value in about.items() if value}


def _diff(rows: Iterable[Row], room: Room) -> str:
    parts = ((_SIGNS[row.kind], row.label, marked(row.spans)) for row in fold(rows, room))
    return "\n".join(" ".join(filter(None, each)) for each in parts)


def _commands(steps: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    """`review` waits for a person."""
    return [{"command": each, "purpose": purpose} for each, purpose in steps if not each.startswith("snapgold review")]
