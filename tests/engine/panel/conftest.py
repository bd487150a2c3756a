import pytest


@pytest.fixture
def source(session):
    """DSH shows no dock in a session that has had no turn."""
    session.prompt("Fix the login bug.", "Working on it.")
    return session
