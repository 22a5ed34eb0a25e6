import os
import shutil
import signal
import sysconfig
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test, settings
from model_server import ModelServer
from places import REPOSITORY
from shop_model import install_apps
from workspace import NO_CLOUD, Workspace

import snapgold

pytest.register_assert_rewrite("browser", "day", "pytest_day", "suite_day", "team_day")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")
# Google's library reads these as it is imported.
os.environ |= NO_CLOUD
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A test that needs a project on disk, a server or a browser is slow, and so is all in these folders and files.
SLOW_FIXTURES = {"project", "example", "app", "server", "browser"}
SLOW_PLACES = {"capture", "manual", "notify", "plugin", "test_release.py", "test_sequences.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every other test is `quick`, so a new one finds its tier with no mark. Property tests count as slow."""
    for item in items:
        place = item.path.relative_to(REPOSITORY / "tests").parts[0]
        is_marked = item.get_closest_marker("slow") or is_hypothesis_test(item.obj)
        if not (is_marked or place in SLOW_PLACES or SLOW_FIXTURES & set(item.fixturenames)):
            item.add_marker("quick")


def pytest_addoption(parser):
    parser.addoption("--installed", action="store_true", help="Refuse to test anything but an installed wheel.")


def pytest_configure(config):
    package = Path(snapgold.__file__).parent
    if config.getoption("installed") and not package.parent.samefile(sysconfig.get_path("purelib")):
        raise pytest.UsageError(f"snapgold is imported from {package}, which is no installed wheel.")


@pytest.fixture
def project(tmp_path):
    workspace = Workspace(tmp_path / "project")
    workspace.write("snapgold.toml", "")
    return workspace


@pytest.fixture
def example(tmp_path):
    """A copy of the example project at the top of the repository."""
    root = tmp_path / "example"
    for folder in ("agent", "prompts", "fixtures", "goldens", "recordings"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    shutil.copy(REPOSITORY / "snapgold.toml", root)
    return Workspace(root)


@pytest.fixture
def server(project):
    """A model server that `project` is pointed at."""
    with ModelServer() as running:
        project.point_at(running.url)
        yield running
        running.shutdown()


@pytest.fixture
def shop(project, server):
    """A project with the agents of tests/capture/apps, and a model that looks an order up and then refunds it."""
    install_apps(project, server)
    return project


@pytest.fixture(params=["anthropic:m", "openai:m", "openai-responses:m"])
def api(request):
    """Runs a test once through each HTTP provider."""
    return request.param
