"""Watches a pytest run, and wakes the rest of the plugin when there is work for it. PYTEST_DONT_REWRITE"""

from typing import Any

import pytest

from snapgold.pytest_plugin.observed import Observed
from snapgold.root import is_pytest_root, settings_file

_HANDOVER = "snapgold"


class Tracker:
    def __init__(self, observed: Observed) -> None:
        self.config, self._observed = observed.config, observed
        self._collectors: dict[str, pytest.Collector] = {}
        self._handed_over: list[bytes | None] = []
        self._summary: list[str] = []

    def _is_in_use(self) -> bool:
        root = self.config.rootpath
        return bool(is_pytest_root(root) or settings_file(self.config.invocation_params.dir) or settings_file(root))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if self.config.getoption("update_snapshots", False) and self._is_in_use():
            from snapgold.pytest_plugin.project import refuse_shared_folder

            refuse_shared_folder(self.config)
        if self.config.option.snapgold:
            from snapgold.pytest_plugin.suites import SuitePlugin

            self.config.pluginmanager.register(SuitePlugin(self.config, self._observed.suite_runs), "snapgold-suites")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._collectors[collector.nodeid] = collector

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        collector = self._collectors.get(report.nodeid)
        if collector and report.skipped:
            self._observed.skipped_collectors.append(collector)
        elif isinstance(collector, pytest.File):
            self._observed.files.append(collector)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._observed.collected.append(item)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self._observed.not_passed.add(report.nodeid)
        elif report.when == "call":
            self._observed.passed.add(report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._handed_over.append(getattr(node, "workeroutput", {}).get(_HANDOVER))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not (
            self._observed.assertions or self.config.option.snapgold or any(self._handed_over) or self._is_in_use()
        ):
            return
        from snapgold.pytest_plugin import ending

        if (output := getattr(self.config, "workeroutput", None)) is not None:
            output[_HANDOVER] = ending.hand_over(self._observed)
        else:
            self._summary = ending.conclude(self._observed, self._handed_over, session.exitstatus == pytest.ExitCode.OK)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary:
            terminalreporter.write_sep("-", "snapgold")
            terminalreporter.write_line("\n".join(self._summary))
