import pytest

from tests.engine.relocation.helpers import at_work
from tests.support import make_repository


@pytest.fixture
def source(host, workspace):
    return at_work(host, workspace)


@pytest.fixture
def target(tmp_path):
    return make_repository(tmp_path / "目标 project")
