"""Writes the step summary and the annotations when running inside GitHub Actions."""

import os
from pathlib import Path

import click

from snapgold.cli.console import show
from snapgold.run import Run
from snapgold.suites.readers.text_file import shown

# GitHub drops the whole summary of a step if it is larger than this.
_SUMMARY_BYTES = 1 << 20


def tell_actions(run: Run, root: Path, to_stderr: bool) -> None:
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    from snapgold.reports.github.annotations import annotations
    from snapgold.reports.github.markdown import markdown

    checkout = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
    for line in annotations(run, lambda file: shown(root / file, checkout)):
        # The runner reads UTF-8, whatever the locale is.
        click.echo(line.encode(), err=to_stderr)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("ab") as summary:
                # Use only half of the remaining space, so that later commands in the same step have room too.
                if text := markdown(run, (_SUMMARY_BYTES - summary.tell()) // 2):
                    summary.write(f"\n{text}".encode())
        except OSError as error:
            show([f"note: the step summary was not written: {error.strerror}"], to_stderr=True)
