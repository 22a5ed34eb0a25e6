"""What `import` prints about logs."""

from click import style

from snapgold.importers.logs.importing import LogImport
from snapgold.reports.terminal.results import paragraphs, step_lines
from snapgold.text import count, one_line


def import_lines(imported: LogImport) -> list[str]:
    scan = imported.scan
    read = [f"read {count(calls, f'{title} call')}" for title, calls in scan.calls.most_common()]
    skipped = scan.skipped_lines()
    if not imported.suites:
        return paragraphs([*read, *skipped], ["Nothing is new: the suites already stand for every call in this log."])
    return paragraphs(
        [*read, *skipped],
        [f"wrote {one_line(name)}" for name in imported.written],
        [f"{style('note:', dim=True)} {one_line(note)}" for note in imported.notes],
        [
            f"{'Imported' if suite.is_new else 'Added'} {count(suite.cases, 'case')} "
            f"{'into' if suite.is_new else 'to'} {one_line(suite.name)}."
            for suite in imported.suites
        ],
        step_lines(_steps(imported)),
    )


def _steps(imported: LogImport) -> list[tuple[str, str]]:
    selector = f" {imported.suites[0].name}" if len(imported.suites) == 1 else ""
    return [
        (f"snapgold update{selector}", "call the model and approve its outputs"),
        (f"snapgold suggest{selector}", "propose checks that those outputs support"),
    ]
