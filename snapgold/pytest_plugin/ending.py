"""The end of a pytest run. Under xdist each worker hands over what it saw, and the controller concludes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest

from snapgold.engine.approval.saved import SavedResults
from snapgold.errors import SnapgoldError
from snapgold.pytest_plugin import messages
from snapgold.pytest_plugin.observed import Observed
from snapgold.pytest_plugin.project import name_of, project_of
from snapgold.run import Run
from snapgold.workflows import prune
from snapgold.workflows.pytest_run import ending as after_pytest

_NAME_ENDS = re.compile(r"::|[/\[#]|$")


class ProcessReport(msgspec.Struct):
    """What one process saw."""

    runs: list[Run]
    asserted: set[str]
    collected: set[str]
    ran: set[str]
    files: set[str]
    # Tests, classes, files and folders that may have stopped short of an assertion.
    cut_short: set[str]


def _seen_by(observed: Observed) -> ProcessReport:
    root = project_of(observed.config).root
    assertions = observed.assertions
    stopped = [
        *observed.skipped_collectors,
        *(item for item in observed.collected if item.nodeid in observed.not_passed),
    ]
    return ProcessReport(
        runs=[
            *observed.suite_runs,
            *([assertions.finish()] if assertions else ()),
        ],
        asserted=assertions.asserted if assertions else set(),
        collected={item.nodeid for item in observed.collected},
        ran=observed.passed | observed.not_passed,
        files={name_of(file, root) for file in observed.files},
        # With an empty list of parameters, pytest skips one stand-in for all of them.
        cut_short={name_of(node, root).removesuffix("[NOTSET]") for node in stopped},
    )


def hand_over(observed: Observed) -> bytes | None:
    with suppress(SnapgoldError):
        return msgspec.json.encode(_seen_by(observed))
    return None


def conclude(observed: Observed, handed_over: Sequence[bytes | None], succeeded: bool) -> list[str]:
    """Returns the lines of the summary."""
    try:
        workers = [msgspec.json.decode(each, type=ProcessReport) for each in handed_over if each]
        seen = workers if handed_over else [_seen_by(observed)]
        runs = [run for each in seen for run in each.runs]
        after_pytest.save_as_last_run(project_of(observed.config), runs)
        whole = succeeded and all(handed_over) and _ran_everything(observed.config, seen)
        return [*messages.summary(runs), *_tidy_up(observed, seen, whole)]
    except SnapgoldError as error:
        return [messages.plain([str(error)])]


def _ran_everything(config: pytest.Config, seen: Sequence[ProcessReport]) -> bool:
    # These two leave tests out before they count as collected.
    if config.getoption("lf", False) or any("::" in arg for arg in config.args):
        return False
    typed = config.option.file_or_dir
    if not all((config.invocation_params.dir / arg).is_dir() for arg in typed):
        return False
    ran = set[str]().union(*(each.ran for each in seen))
    return all(each.collected <= ran for each in seen)


def _tidy_up(observed: Observed, seen: Sequence[ProcessReport], whole: bool) -> list[str]:
    """Reports or removes the goldens that no test uses, and forgets saved results that wait for nothing."""
    project, option = project_of(observed.config), observed.config.getoption
    asserted = set[str]().union(*(each.asserted for each in seen))
    saved = SavedResults(project)
    waiting = [each.result.id for each in saved.of_tests()]
    others = after_pytest.other_goldens(project, asserted) if whole else {}
    gone = _without_a_test([*others, *set(waiting) - asserted], seen, project.root) if whole else set()
    if waiting:
        saved.keep_after_tests(gone)
    unused = [path for case_id, path in others.items() if case_id in gone]
    if not unused or option("disable_unused_snapshots", False):
        return []
    remove = option("update_snapshots", False) and not option("no_cleanup")
    if remove:
        prune.delete(project, unused)
    return messages.unused(sorted(gone.intersection(others)), remove)


def _without_a_test(ids: Sequence[str], seen: Sequence[ProcessReport], root: Path) -> set[str]:
    """Those of `ids`, none of which was asserted, that no test will assert. None if the run cannot tell."""
    files = set[str]().union(*(each.files for each in seen))
    cut_short = set[str]().union(*(each.cut_short for each in seen))
    gone = {each for each in ids if not any(each[: end.start()] in cut_short for end in _NAME_ENDS.finditer(each))}
    left_out = {each.partition("::")[0] for each in gone} - files
    return set() if any((root / file).exists() for file in left_out) else gone
