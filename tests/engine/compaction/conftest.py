import pytest

from tests.support import Host, call
from tests.support.compactions import KEPT_NOTHING, PATHS, window_row


@pytest.fixture(scope="module")
def shared_host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("host"), rows=[window_row()]) as running:
        running.model.compaction = KEPT_NOTHING
        yield running


@pytest.fixture(params=PATHS)
def path(request):
    return request.param


@pytest.fixture
def at_work(session):
    """A session in which the user has stated a rule, and a file was written."""
    write = call("write", file_path="cache.py", content="x")
    session.prompt("Never touch migrations/.", write, "The cache is keyed by tenant.")
    return session
