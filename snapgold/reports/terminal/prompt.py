"""An edit of a prompt as terminal lines."""

from collections.abc import Iterator, Sequence

from click import style

from snapgold.reports.diff.changes import PromptKey, prompt_rows, prompt_title
from snapgold.reports.terminal.rows import View, row_lines, rule
from snapgold.run import CaseResult, Run
from snapgold.text import one_line


def divider(title: str, view: View) -> str:
    return rule(style(title, bold=True), view)


def prompt_lines(run: Run, key: PromptKey, cases: Sequence[CaseResult], view: View) -> Iterator[str]:
    for title, rows in prompt_rows(run, key):
        yield divider(one_line(f"{prompt_title(cases)}: {title}"), view)
        yield from row_lines(view.fit(rows, of_prompt=True), view, ("before", "now"))
