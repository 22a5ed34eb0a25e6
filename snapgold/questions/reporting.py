"""What the three answers say in the same way, in every format."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from click import style

from snapgold.engine.calls.estimate import Estimate
from snapgold.questions.answers import Answer, LeftOut, Obstacle
from snapgold.reports import wording
from snapgold.reports.github.actions_log import defuse, indented_json
from snapgold.reports.github.markup import bullets, code, fenced
from snapgold.reports.terminal.results import paragraphs, step_lines
from snapgold.reports.terminal.rows import View, wrapped
from snapgold.run import REPORT_VERSION
from snapgold.text import count, one_line, some

# Commands, each with what it is for.
Steps = Sequence[tuple[str, str]]

_OBSTACLES: dict[Obstacle, str] = {
    "no golden": "there is no golden to compare with. Record one with `snapgold update`",
    "recording": "a recording cannot answer another prompt. Add --provider with a live model",
    "no stored prompt": "the approved prompt is missing from the goldens folder. Restore it with git",
    "broken prompt": "the approved prompt cannot be rendered any more",
    "no prompt": "its prompt has no sentence to delete",
    "not passing": "the outputs differ from the golden with nothing deleted. Settle that first with `snapgold check`",
    "no reply": "a call failed",
}
_PARTIAL = "This answer is partial. The same command goes on from here, and pays for no reply twice."


def left_out_lines(left_out: Iterable[LeftOut]) -> list[str]:
    names: dict[str, list[str]] = {}
    for each in left_out:
        names.setdefault(why_left_out(each), []).append(each.name)
    return [one_line(f"{some(cases)}: {why.rstrip('.')}.") for why, cases in names.items()]


def why_left_out(case: LeftOut) -> str:
    return ": ".join(filter(None, [_OBSTACLES[case.obstacle], case.detail]))


def notes(answer: Answer) -> list[str]:
    return [*(f"left out {line}" for line in left_out_lines(answer.left_out)), *answer.run.notes]


def warnings(answer: Answer) -> list[str]:
    return [*answer.run.reasons, *([_PARTIAL] if answer.partial else [])]


def estimate_line(rows: Sequence[Estimate]) -> str:
    known = sum(row.dollars or 0.0 for row in rows)
    cost = wording.dollars(known)
    if any(row.dollars is None for row in rows):
        cost = f"{cost} and some of unknown cost" if known else "cost unknown"
    return f"Estimate: about {count(sum(row.calls for row in rows), 'call')}, {cost}."


def prose(text: str, view: View, indent: str = "") -> list[str]:
    return [indent + line for line in wrapped(text, view.width - len(indent))]


def terminal(
    answer: Answer, blocks: Iterable[Iterable[str]], summary: Sequence[str], steps: Steps, view: View
) -> list[str]:
    """The blocks, then the notes, the summary and the next commands. The summary's first line is the headline."""
    headline, *rest = summary
    lead = style("PARTIAL  ", fg="magenta", bold=True) if answer.partial else ""
    closing = [
        *(style(one_line(warning), fg="magenta") for warning in warnings(answer)),
        f"{lead}{style(one_line(headline), bold=True)}  {style(f'({wording.cost_line(answer.run)})', dim=True)}",
        *map(one_line, rest),
    ]
    remarks = [f"{style('note:', dim=True)} {one_line(note)}" for note in notes(answer)]
    return paragraphs(
        *blocks,
        (line for text in remarks for line in prose(text, view)),
        [*(line for text in closing for line in prose(text, view)), *step_lines(steps)],
    )


def markdown(answer: Answer, headline: str, blocks: Iterable[str], steps: Steps, then: str = "") -> bytes:
    parts = [
        f"## snapgold {answer.run.command}: {'partial, ' if answer.partial else ''}{headline}",
        "\n>\n".join(f"> {code(warning, 400)}" for warning in warnings(answer)),
        *blocks,
        bullets([code(note, 400) for note in notes(answer)]),
        # No comments in the block: an interactive zsh would pass them on as arguments.
        *(f"**Next:** {purpose}\n\n{fenced('sh', [command])}" for command, purpose in steps),
        then,
        f"_{wording.cost_line(answer.run)}_",
    ]
    return defuse("\n\n".join(filter(None, parts)) + "\n").encode(errors="backslashreplace")


def json_report(answer: Answer, own: dict[str, Any]) -> bytes:
    run = answer.run
    left_out = [{"case": each.name, "obstacle": each.obstacle, "why": why_left_out(each)} for each in answer.left_out]
    data = {
        "version": REPORT_VERSION,
        "command": run.command,
        "started": run.started,
        "partial": answer.partial,
        "reasons": run.reasons,
        "notes": run.notes,
        **own,
        "left_out": left_out,
        "false_alarm_rate": run.false_alarm_rate,
        "spend": msgspec.to_builtins(run.spend),
        "seconds": run.seconds,
    }
    return indented_json(data)
