"""What `import` prints."""

from click import style

from snapgold.importers.importing import Imported
from snapgold.reports.terminal.results import paragraphs, step_lines
from snapgold.text import count, one_line


def import_lines(imported: Imported) -> list[str]:
    dropped = [f"{style('dropped:', fg='red', bold=True)} {one_line(each)}" for each in imported.dropped]
    summary = f"Imported {count(imported.cases, 'case')} into {count(len(imported.suites), 'suite')}."
    if dropped:
        summary += f" Not carried over: {count(len(dropped), 'part')}. A pass here may prove less than it did before."
    selector = f" {imported.suites[0]}" if len(imported.suites) == 1 else ""
    steps = [(f"snapgold check{selector}", "call the model and judge")]
    if imported.without_golden:
        steps.append((f"snapgold update{selector}", f"approve the {count(imported.without_golden, 'new case')}"))
    return paragraphs(
        [f"wrote {one_line(name)}" for name in imported.written],
        [f"{style('note:', dim=True)} {one_line(note)}" for note in imported.notes],
        dropped,
        [summary],
        step_lines(steps),
    )
