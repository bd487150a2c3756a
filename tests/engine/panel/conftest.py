import pytest

from tests.support.handoffs import held


@pytest.fixture
def source(session):
    """DSH shows no dock in a session that has had no turn."""
    session.prompt("Fix the login bug.", "Working on it.")
    return session


@pytest.fixture
def hanging():
    """A reply that the model gives only if the test sets its `gate`."""
    reply = held(text="## State\nThe refresh is written.")
    yield reply
    reply.gate.set()
