import pytest
from help_desk import Desk


@pytest.fixture
def desk(project, server):
    return Desk(project, server)
