"""Watches a pytest run, and wakes the rest of the plugin when there is work for it. PYTEST_DONT_REWRITE"""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pytest

from snapgold.root import is_pytest_root, settings_file

if TYPE_CHECKING:
    from snapgold.pytest_plugin.suites import SuitePlugin
    from snapgold.suites.project import Project
    from snapgold.workflows.pytest_run.assertions import Assertions

_HANDOVER = "snapgold"


class Tracker:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.collected: list[pytest.Item] = []
        # Files that were collected whole, and files and classes that were skipped as they were collected.
        self.files: list[pytest.Collector] = []
        self.skipped_collectors: list[pytest.Collector] = []
        # Node ids: tests that ran to a pass, and tests that were skipped or failed, even in part or as expected.
        self.passed: set[str] = set()
        self.not_passed: set[str] = set()
        self.assertions: Assertions | None = None
        self.suite_plugin: SuitePlugin | None = None
        self._collectors: dict[str, pytest.Collector] = {}
        self._handed_over: list[bytes | None] = []
        self._summary: list[str] = []

    @cached_property
    def project(self) -> "Project":
        from snapgold.pytest_plugin.project import project_of

        return project_of(self.config)

    def _is_in_use(self) -> bool:
        root = self.config.rootpath
        return bool(is_pytest_root(root) or settings_file(self.config.invocation_params.dir) or settings_file(root))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if self.config.getoption("update_snapshots", False) and self._is_in_use():
            from snapgold.pytest_plugin.project import refuse_shared_folder

            refuse_shared_folder(self)
        if self.config.option.snapgold:
            from snapgold.pytest_plugin.suites import SuitePlugin

            self.suite_plugin = SuitePlugin(self)
            self.config.pluginmanager.register(self.suite_plugin, "snapgold-suites")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._collectors[collector.nodeid] = collector

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        collector = self._collectors.get(report.nodeid)
        if collector and report.skipped:
            self.skipped_collectors.append(collector)
        elif isinstance(collector, pytest.File):
            self.files.append(collector)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.collected.append(item)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self.not_passed.add(report.nodeid)
        elif report.when == "call":
            self.passed.add(report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._handed_over.append(getattr(node, "workeroutput", {}).get(_HANDOVER))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not (self.assertions or self.suite_plugin or any(self._handed_over) or self._is_in_use()):
            return
        from snapgold.pytest_plugin import ending

        if (output := getattr(self.config, "workeroutput", None)) is not None:
            output[_HANDOVER] = ending.hand_over(self)
        else:
            self._summary = ending.conclude(self, self._handed_over, session.exitstatus == pytest.ExitCode.OK)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary:
            terminalreporter.write_sep("-", "snapgold")
            terminalreporter.write_line("\n".join(self._summary))
