"""snapgold for scripts and notebooks. Every function blocks, and works inside a running event loop."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from snapgold.engine.approval.outcome import Update
from snapgold.engine.options import RunOptions, provider_from
from snapgold.errors import Place, Problems, SnapgoldError
from snapgold.reports.reasons import sentences
from snapgold.run import Run
from snapgold.scoring import compare as comparing
from snapgold.scoring.rules import DEFAULT_TOLERANCE, Share
from snapgold.store.runs import read_run
from snapgold.suites.options import Settings
from snapgold.suites.project import Project, open_project, read_layer
from snapgold.suites.selection import excluding
from snapgold.suites.setup import build_setup
from snapgold.suites.templates.rendering import Renderer
from snapgold.typed import convert, plain, read_settings
from snapgold.workflows import check as checking
from snapgold.workflows.pytest_run.assertions import read_value
from snapgold.workflows.update import update


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. It is true if the outputs count as the same, and otherwise `reasons` says why not."""

    similarity: float
    reasons: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.passed


def compare(
    golden: object,
    output: object,
    *,
    method: Literal["auto", "exact", "jaccard", "structural", "semantic"] = "auto",
    tolerance: float = DEFAULT_TOLERANCE,
    masks: Sequence[str | Mapping[str, str]] = (),
    ignore: Sequence[str] = (),
    unordered: bool | Sequence[str] = False,
    numeric_tolerance: float = 0.0,
    paths: Mapping[str, Mapping[str, Any]] | None = None,
) -> Comparison:
    """Compares two outputs: text, JSON-like data, pydantic models or response objects. Needs no project."""
    given = {
        "compare": convert(method, Literal["auto", "exact", "jaccard", "structural", "semantic"], "method"),
        "tolerance": convert(tolerance, Share, "tolerance"),
        "masks": masks,
        "ignore": ignore,
        "unordered": unordered,
        "numeric_tolerance": numeric_tolerance,
        "paths": paths,
    }
    place, problems, project = Place("snapgold.compare"), Problems(), Project(Path.cwd())
    layer = read_layer(plain(given), place, problems)
    setup = build_setup(project, Renderer(project.root, project.settings.prompts_dir), layer, place, problems)
    problems.raise_any()
    similarity, reasons = comparing.compare(read_value(golden).output, read_value(output).output, setup.rules)
    return Comparison(similarity, sentences(reasons))


def check(
    *selectors: str,
    root: str | os.PathLike[str] = ".",
    exclude: Sequence[str] = (),
    tags: Sequence[str] = (),
    provider: str | None = None,
    tolerance: float | Literal["auto"] | None = None,
    concurrency: int | None = None,
    retries: int | None = None,
    allow_stale: bool = False,
    offline: bool = False,
    changed: bool = False,
    model: str | None = None,
) -> Run:
    """Runs suites as `snapgold check` does.

    A regression raises no exception: read the run's `verdict`. Bad input raises `SnapgoldError`.
    """
    problems = Problems()
    given = {"provider": provider, "tolerance": tolerance, "concurrency": concurrency, "retries": retries}
    settings = read_settings(given, Settings, Place("snapgold.check"), problems)
    problems.raise_any()
    project = _open(root)
    if provider:
        settings["provider"] = provider_from(provider, Path.cwd(), project.root)
    options = RunOptions(
        selectors=(*selectors, *_exclusions(exclude)),
        tags=convert(plain(tags), tuple[str, ...], "tags"),
        allow_stale=allow_stale,
        offline=offline,
        changed=changed,
        model=model,
        **settings,
    )
    return checking.check(project, options)


def approve(
    run: Run | str | os.PathLike[str],
    *selectors: str,
    root: str | os.PathLike[str] = ".",
    exclude: Sequence[str] = (),
    force: bool = False,
    unchanged: bool = False,
    reworded: bool = False,
) -> Update:
    """Stores the outputs of a run, or of a `--json` report, as goldens. It never asks the model for a new output."""
    report = run if isinstance(run, Run) else read_run(Path(run))
    flags = report.flags
    # The provider named in a report file is ignored: the file may come from anyone, and an `exec:` or `python:`
    # provider would run code.
    provider = flags.provider if report is run else None
    selected = (*(selectors or flags.selectors), *_exclusions(exclude))
    options = RunOptions(
        selectors=selected,
        tags=flags.tags,
        provider=provider,
        model=flags.model,
        force=force,
        unchanged=unchanged,
        reworded=reworded,
    )
    return update(_open(root), options, report=report)


def _exclusions(exclude: Sequence[str]) -> tuple[str, ...]:
    return excluding(convert(plain(exclude), tuple[str, ...], "exclude"))


def _open(root: str | os.PathLike[str]) -> Project:
    if not os.path.isdir(root):
        raise SnapgoldError(f"there is no folder {os.fspath(root)}. Give the project's folder as `root`.")
    return open_project(Path(root))
