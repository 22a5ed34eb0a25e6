"""The end of a pytest run. Under xdist each worker hands over what it saw, and the controller concludes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pytest

from snapgold.errors import SnapgoldError
from snapgold.pytest_plugin import messages
from snapgold.pytest_plugin.project import name_of
from snapgold.run import Run
from snapgold.workflows import prune
from snapgold.workflows.pytest_run import ending as after_pytest

if TYPE_CHECKING:
    from snapgold.pytest_plugin.tracker import Tracker

_NAME_ENDS = re.compile(r"::|[/\[#]|$")


class Seen(msgspec.Struct):
    """What one process saw."""

    runs: list[Run]
    asserted: set[str]
    collected: set[str]
    ran: set[str]
    files: set[str]
    # Tests, classes, files and folders that may have stopped short of an assertion.
    cut_short: set[str]


def _seen_by(tracker: "Tracker") -> Seen:
    root = tracker.project.root
    assertions = tracker.assertions
    stopped = [*tracker.skipped_collectors, *(item for item in tracker.collected if item.nodeid in tracker.not_passed)]
    return Seen(
        runs=[
            *(tracker.suite_plugin.runs if tracker.suite_plugin else ()),
            *([assertions.finish()] if assertions else ()),
        ],
        asserted=assertions.asserted if assertions else set(),
        collected={item.nodeid for item in tracker.collected},
        ran=tracker.passed | tracker.not_passed,
        files={name_of(file, root) for file in tracker.files},
        # With an empty list of parameters, pytest skips one stand-in for all of them.
        cut_short={name_of(node, root).removesuffix("[NOTSET]") for node in stopped},
    )


def hand_over(tracker: "Tracker") -> bytes | None:
    with suppress(SnapgoldError):
        return msgspec.json.encode(_seen_by(tracker))
    return None


def conclude(tracker: "Tracker", handed_over: Sequence[bytes | None], succeeded: bool) -> list[str]:
    """Returns the lines of the summary."""
    try:
        workers = [msgspec.json.decode(each, type=Seen) for each in handed_over if each]
        seen = workers if handed_over else [_seen_by(tracker)]
        runs = [run for each in seen for run in each.runs]
        after_pytest.save_as_last_run(tracker.project, runs)
        whole = succeeded and all(handed_over) and _ran_everything(tracker.config, seen)
        return [*messages.summary(runs), *_tidy_up(tracker, seen, whole)]
    except SnapgoldError as error:
        return [messages.plain([str(error)])]


def _ran_everything(config: pytest.Config, seen: Sequence[Seen]) -> bool:
    # These two leave tests out before they count as collected.
    if config.getoption("lf", False) or any("::" in arg for arg in config.args):
        return False
    typed = config.option.file_or_dir
    if not all((config.invocation_params.dir / arg).is_dir() for arg in typed):
        return False
    ran = set[str]().union(*(each.ran for each in seen))
    return all(each.collected <= ran for each in seen)


def _tidy_up(tracker: "Tracker", seen: Sequence[Seen], whole: bool) -> list[str]:
    """Reports or removes the goldens that no test uses, and forgets saved results that wait for nothing."""
    project, option = tracker.project, tracker.config.getoption
    asserted = set[str]().union(*(each.asserted for each in seen))
    waiting = after_pytest.waiting_ids(project)
    others = after_pytest.other_goldens(project, asserted) if whole else {}
    gone = _without_a_test([*others, *set(waiting) - asserted], seen, project.root) if whole else set()
    if waiting:
        after_pytest.forget_settled(project, gone)
    unused = [path for case_id, path in others.items() if case_id in gone]
    if not unused or option("disable_unused_snapshots", False):
        return []
    remove = option("update_snapshots", False) and not option("no_cleanup")
    if remove:
        prune.delete(project, unused)
    return messages.unused(sorted(gone.intersection(others)), remove)


def _without_a_test(ids: Sequence[str], seen: Sequence[Seen], root: Path) -> set[str]:
    """Those of `ids`, none of which was asserted, that no test will assert. None if the run cannot tell."""
    files = set[str]().union(*(each.files for each in seen))
    cut_short = set[str]().union(*(each.cut_short for each in seen))
    gone = {each for each in ids if not any(each[: end.start()] in cut_short for end in _NAME_ENDS.finditer(each))}
    left_out = {each.partition("::")[0] for each in gone} - files
    return set() if any((root / file).exists() for file in left_out) else gone
