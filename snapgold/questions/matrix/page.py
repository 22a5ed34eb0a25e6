"""The answer of `matrix` as one HTML file. It shows a diff with the scripts and styles of a run's page."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from snapgold.questions import reporting
from snapgold.questions.matrix import report
from snapgold.questions.matrix.answer import Candidate, Matrix, MatrixCell
from snapgold.reports import page
from snapgold.reports.page.data import case_data, encoded
from snapgold.reports.page.thumbnails import thumbnails
from snapgold.reports.wording import cost_line
from snapgold.text import map_strings, visible


def matrix_page(answer: Matrix, root: Path) -> bytes:
    titles, rows = report.figures(answer)
    run, shared, own = answer.run, files(page), files(__package__)
    started = run.started.replace("T", " ").replace("+00:00", " UTC")
    about = {
        "facts": [
            *report.meanings(answer),
            ("goldens from", ", ".join(answer.approved)),
            ("started", started),
            ("took", cost_line(run)),
        ],
        "warnings": reporting.warnings(answer),
        "notes": reporting.notes(answer),
        "titles": titles,
        "legend": report.LEGEND,
        "candidates": [_candidate(answer, each, row) for each, row in zip(answer.candidates, rows, strict=True)],
        "sides": ("golden", "candidate"),
    }
    cells = list(zip(*(candidate.cells for candidate in answer.candidates), strict=True))
    data = {
        **map_strings(about, visible),
        "thumbnails": thumbnails([row[0].result for row in cells], root),
        "rows": [[encoded(_cell(answer, cell)) for cell in row] for row in sorted(cells, key=_worst_first)],
    }
    return page.assembled(
        own / "matrix.html",
        [*(shared / f"{name}.js" for name in ("dom", "diff", "case", "search")), own / "prices.js", own / "matrix.js"],
        [shared / "page.css", own / "matrix.css"],
        data,
        {"headline": visible(("Partial: " if answer.partial else "") + report.headline(answer))},
    ).encode()


def _candidate(answer: Matrix, candidate: Candidate, row: list[str]) -> dict[str, Any]:
    edit, steps = report.move(answer, candidate)
    return {
        "name": candidate.provider,
        "figures": row,
        "agreement": candidate.agreement,
        "price": candidate.dollars_per_1000,
        "findings": candidate.findings,
        "steps": steps,
        "edit": edit,
    }


def _cell(answer: Matrix, cell: MatrixCell) -> dict[str, Any]:
    return case_data(answer.run, cell.result) | {"status": report.WORDS[cell.outcome]}


def _worst_first(row: tuple[MatrixCell, ...]) -> tuple[list[float], int]:
    """The cases on which the best candidate differs come first."""
    return [cell.agreement for cell in row], sum(cell.outcome == "same" for cell in row)
