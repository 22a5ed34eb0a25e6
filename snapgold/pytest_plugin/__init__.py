"""The pytest plugin. Every pytest run loads this, so all else waits until a project uses it. PYTEST_DONT_REWRITE"""

from typing import TYPE_CHECKING

import pytest

from snapgold.pytest_plugin.observed import Observed
from snapgold.pytest_plugin.tracker import Tracker

if TYPE_CHECKING:
    from snapgold.pytest_plugin.fixture import GoldenFixture

_OBSERVED = pytest.StashKey[Observed]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("snapgold").addoption(
        "--snapgold", action="store_true", help="Also run the cases of snapgold's suites, each as a test."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "snapgold: a case of a snapgold suite, collected by --snapgold")
    config.stash[_OBSERVED] = observed = Observed(config)
    config.pluginmanager.register(Tracker(observed), "snapgold-tracker")


@pytest.fixture
def golden(request: pytest.FixtureRequest) -> "GoldenFixture":
    """Compares a model's output with its approved golden: `assert reply == golden(prompt=..., tolerance=...)`."""
    from snapgold.pytest_plugin.fixture import fixture_for, open_assertions

    observed = request.config.stash[_OBSERVED]
    observed.assertions = observed.assertions or open_assertions(request.config)
    return fixture_for(request.node, observed.assertions)
