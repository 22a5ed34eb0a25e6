"""`--snapgold`: each case of a suite as a test. The first one that runs makes the calls of many, concurrently."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.errors import SnapgoldError
from snapgold.pytest_plugin import messages
from snapgold.pytest_plugin.project import project_of
from snapgold.run import CaseResult, Run
from snapgold.store.files import locked, write_atomically
from snapgold.suites.cases import Case
from snapgold.suites.loader import suite_files
from snapgold.suites.readers.text_file import shown
from snapgold.workflows.check import check_cases
from snapgold.workflows.session import Session
from snapgold.workflows.update import update

_TOKEN = "snapgold_token"


class CheckedCases(msgspec.Struct):
    """The outcome of checking several cases together."""

    run: Run | None = None
    # By name. A case whose output was recorded has None.
    results: dict[str, CaseResult | None] = {}
    # Why there is no run.
    error: str = ""


class SuiteCollector(pytest.File):
    plugin: "SuitePlugin"
    suite: str

    def collect(self) -> Iterator["CaseItem"]:
        try:
            cases = plan(self.plugin.project, RunOptions(selectors=(self.suite,)))
        except SnapgoldError as error:
            raise self.CollectError(messages.plain([str(error)])) from None
        self.plugin.sizes[self.suite] = len(cases)
        for planned in cases:
            yield CaseItem.from_parent(self, name=planned.case.id, case=planned.case, plugin=self.plugin)


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, plugin: "SuitePlugin", **node: Any) -> None:
        super().__init__(**node)
        self.case, self._plugin = case, plugin
        self.add_marker("snapgold")
        self.extra_keyword_matches.update(case.tags)

    def runtest(self) -> None:
        checked = self._plugin.checked(self.case)
        if checked.run is None:
            pytest.fail(messages.plain([checked.error]), pytrace=False)
        if (result := checked.results[self.case.name]) is None:
            return
        if result.shifted or result.status not in ("pass", "known"):
            pytest.fail(messages.of_suite_case(result, checked.run), pytrace=False)
        if result.status == "known":
            pytest.xfail(messages.plain(result.reasons))

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.case.place
        return self._plugin.project.root / place.file, max(place.line - 1, 0), self.case.name


class SuitePlugin:
    def __init__(self, config: pytest.Config, runs: list[Run]) -> None:
        """Each check that this process makes is added to `runs`."""
        self._config, self._runs = config, runs
        try:
            self.project = project_of(config)
            self._suites = {path: name for name, path in suite_files(self.project).items()}
        except SnapgoldError as error:
            raise pytest.UsageError(messages.plain([str(error)])) from None
        if not self._suites:
            raise pytest.UsageError(f"--snapgold found no suite in {self.project.fixtures}. Start one: snapgold init")
        # Each suite's number of cases.
        self.sizes: dict[str, int] = {}
        self._selected: list[Case] = []
        self._unclaimed: dict[str, CheckedCases] = {}
        self._claimed: set[str] = set()
        self._is_worker = hasattr(config, "workerinput")
        self._token: str = getattr(config, "workerinput", {}).get(_TOKEN) or os.urandom(6).hex()

        folder = self.project.fixtures
        given = [(config.invocation_params.dir / arg.partition("::")[0]).resolve() for arg in config.args]
        if not any(folder.is_relative_to(path) or path in self._suites for path in given):
            config.args = [*config.args, *map(str, self._suites)]

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> SuiteCollector | None:
        path = file_path.parent.resolve() / file_path.name if file_path.suffix != ".py" else None
        if path not in self._suites:
            return None
        # pytest would give all files outside its rootdir one empty id.
        nodeid = None if file_path.is_relative_to(self._config.rootpath) else shown(path, self.project.root)
        file = SuiteCollector.from_parent(parent, path=file_path, nodeid=nodeid)
        file.plugin, file.suite = self, self._suites[path]
        return file

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = list({item.case.name: item.case for item in session.items if type(item) is CaseItem}.values())

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_TOKEN] = self._token

    def pytest_unconfigure(self) -> None:
        if not self._is_worker:
            shutil.rmtree(self._shared_folder, ignore_errors=True)

    def checked(self, case: Case) -> CheckedCases:
        if case.name in self._claimed:
            # A rerun asks the model again.
            return self._check([case])
        if case.name not in self._unclaimed:
            number, wave = next(each for each in enumerate(self._waves) if any(c.name == case.name for c in each[1]))
            checked = self._check_once(number, wave) if self._is_worker else self._check(wave)
            self._unclaimed |= {each.name: checked for each in wave}
        self._claimed.add(case.name)
        return self._unclaimed.pop(case.name)

    @cached_property
    def _waves(self) -> list[list[Case]]:
        """All cases at once, unless the run may stop at a failure. Calibrated ones share a false-alarm rate."""
        if not (self._config.option.maxfail or self._config.getoption("stepwise", False)):
            return [self._selected]
        waves = [[case for case in self._selected if case.setup.calibrated]]
        rest, size = [case for case in self._selected if not case.setup.calibrated], self.project.settings.concurrency
        while rest:
            waves.append(rest[:size])
            rest, size = rest[size:], size * 2
        return waves

    @property
    def _shared_folder(self) -> Path:
        return self.project.state / f"xdist-{self._token}"

    def _check_once(self, number: int, wave: Sequence[Case]) -> CheckedCases:
        """Under xdist the first worker makes the calls, and the others wait and read its results."""
        path = self._shared_folder / f"{number}.json"
        with locked(self.project.state, "xdist"):
            if not path.is_file():
                write_atomically(path, msgspec.json.encode(self._check(wave)))
            return msgspec.json.decode(path.read_bytes(), type=CheckedCases)

    def _check(self, cases: Sequence[Case]) -> CheckedCases:
        options = RunOptions(selectors=self._selectors(cases))
        try:
            planned = plan(self.project, options)
            with Session(self.project, options, "check") as session:
                # With one id, the history counts all that a pytest run checks as one run.
                session.run.id = self._token
                run = check_cases(session, planned)
            self._runs.append(run)
            if session.models.interrupted:
                raise KeyboardInterrupt
            results: dict[str, CaseResult | None] = {result.name: result for result in run.cases}
            results |= dict.fromkeys(self._record(run))
        except SnapgoldError as error:
            return CheckedCases(error=str(error))
        run.cases = [result for result in run.cases if results[result.name]]
        return CheckedCases(msgspec.structs.replace(run, cases=[]), results)

    def _selectors(self, cases: Sequence[Case]) -> tuple[str, ...]:
        counts = Counter(case.suite for case in cases)
        whole = [suite for suite, number in counts.items() if number == self.sizes[suite]]
        if len(whole) == len(self._suites):
            return ()
        return (*whole, *(case.name for case in cases if case.suite not in whole))

    def _record(self, run: Run) -> list[str]:
        """Approves what syrupy's options ask for, and returns the names of those cases."""
        everything = self._config.getoption("update_snapshots", False)
        new_only = self._config.getoption("update_new_snapshots_only", False)
        due = tuple(
            case.name
            for case in run.cases
            if case.replies and ((everything and (case.change or case.shifted)) or (new_only and case.change == "new"))
        )
        if not due:
            return []
        outcome = update(self.project, RunOptions(selectors=due))
        return [case.name for case in (*outcome.approved, *outcome.unchanged)]
