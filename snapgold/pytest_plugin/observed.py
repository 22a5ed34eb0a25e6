"""What the plugin has seen of one pytest process. PYTEST_DONT_REWRITE"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from snapgold.run import Run
    from snapgold.workflows.pytest_run.assertions import Assertions


@dataclass
class Observed:
    config: pytest.Config
    collected: list[pytest.Item] = field(default_factory=list)
    # Files that were collected whole, and files and classes that were skipped as they were collected.
    files: list[pytest.Collector] = field(default_factory=list)
    skipped_collectors: list[pytest.Collector] = field(default_factory=list)
    # Node ids: tests that ran to a pass, and tests that were skipped or failed, even in part or as expected.
    passed: set[str] = field(default_factory=set)
    not_passed: set[str] = field(default_factory=set)
    # Opened when the first test asks for the `golden` fixture.
    assertions: "Assertions | None" = None
    # The checks of suites that `--snapgold` made.
    suite_runs: "list[Run]" = field(default_factory=list)
