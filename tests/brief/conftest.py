import pytest

from dsh_handoff.config import Config
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import BriefReceived, SessionInfo
from dsh_handoff.store.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def brief_of(store):
    """Publishes events as the next session of one chain, and returns the brief's text."""
    made = []

    def publish(events, narrative=None, **settings):
        config = Config(**settings)
        digest = Digest(SessionInfo("dsh", f"session-{len(made)}", "/nowhere"), config, Redactor())
        digest.feed([*(BriefReceived(handoff.id) for handoff in made[-1:]), *events])
        publisher = Publisher(store, config, digest)
        made.append(publisher.open("handoff"))
        return publisher.publish(made[-1], publisher.compose(narrative), None).brief.text

    return publish
