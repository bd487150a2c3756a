import pytest

from dsh_handoff.store.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")
