"""The options `--json`, `--brief`, `--markdown`, `--html` and `--junit`, and the writing of those reports."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from snapgold.cli.console import page, show, view
from snapgold.cli.options import together
from snapgold.errors import SnapgoldError
from snapgold.reports.github.actions_log import defuse_json
from snapgold.reports.terminal.rows import View
from snapgold.run import Run
from snapgold.store.files import cannot_write
from snapgold.store.runs import report_lines
from snapgold.suites.project import open_project


def _json(run: Run) -> Iterable[bytes]:
    return map(defuse_json, report_lines(run))


def _markdown(run: Run) -> Iterable[bytes]:
    from snapgold.reports.github.markdown import markdown

    return [markdown(run).encode()]


def _brief(run: Run) -> Iterable[bytes]:
    from snapgold.reports.brief import brief

    return [brief(run)]


def _html(run: Run) -> Iterable[bytes]:
    from snapgold.reports.page import html_page

    try:
        root = open_project().root
    except SnapgoldError:
        # A saved report is rendered without a project too.
        root = None
    return [html_page(run, root).encode()]


def _junit(run: Run) -> Iterable[bytes]:
    from snapgold.reports.junit import junit

    return [junit(run).encode()]


_FORMATS: dict[str, tuple[str, Callable[[Run], Iterable[bytes]]]] = {
    "json": ("a JSON report", _json),
    "brief": ("short JSON of only what needs a decision", _brief),
    "markdown": ("Markdown for a pull request or a step summary", _markdown),
    "html": ("a page to read and share, in one file", _html),
    "junit": ("JUnit XML", _junit),
}


def report_option(name: str) -> Callable[[Any], Any]:
    return click.option(
        f"--{name}",
        type=click.Path(dir_okay=False, allow_dash=True),
        metavar="PATH",
        help=f"Write {_FORMATS[name][0]}; - is standard output.",
    )


report_options = together(*map(report_option, _FORMATS))


class Outputs:
    """The reports that a command was asked to write. Creating it removes their options from `given`."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._paths: dict[str, str] = {name: path for name in _FORMATS if (path := given.pop(name, None))}
        if len(set(map(os.path.abspath, self._paths.values()))) < len(self._paths):
            raise click.UsageError("two reports would go to the same place. Give each its own path.")
        # With a report on standard output, the lines for people go to standard error.
        self.to_stderr = "-" in self._paths.values()

    def view(self, side_by_side: bool = False, full: bool = False) -> View:
        return view(side_by_side, full, self.to_stderr)

    def emit(self, run: Run, lines: Iterable[str], paged: bool = False) -> None:
        self.deliver(lines, lambda name: _FORMATS[name][1](run), paged)

    def deliver(self, lines: Iterable[str], report: Callable[[str], Iterable[bytes]], paged: bool = False) -> None:
        """`report` gives the content for the name of a format."""
        try:
            if paged and not self._paths:
                page(lines)
            else:
                show(lines, self.to_stderr)
        finally:
            # Write the reports even if printing failed, as it does when the output is piped to `head`.
            for name, path in self._paths.items():
                write_report(path, report(name))


def write_report(path: str, content: Iterable[bytes]) -> None:
    """Writes a report to `path`, or to standard output for `-`.

    It writes directly instead of renaming a temporary file, because the path may be a pipe or a device.
    """
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with click.open_file(path, "wb") as file:
            file.writelines(content)
            file.flush()
    except OSError as error:
        raise cannot_write(Path(path), error) from None
