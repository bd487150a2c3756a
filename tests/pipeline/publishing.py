"""Publishing made-up events, as every entry point does."""

from dsh_handoff.config import Config
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import BriefReceived, SessionInfo
from dsh_handoff.store.passages import passages_of_session


def publisher_of(store, session_id, events, cwd="/nowhere", **settings):
    config, stored = Config(**settings), passages_of_session(store, session_id)
    digest = Digest(SessionInfo("dsh", session_id, str(cwd)), config, Redactor(), stored=stored)
    digest.feed(events)
    return Publisher(store, config, digest)


def publish(store, session_id, *events, after=None, **settings):
    received = [BriefReceived(after.handoff.id)] if after else []
    publisher = publisher_of(store, session_id, [*received, *events], **settings)
    return publisher.publish(publisher.open("document"), publisher.compose(None), None)
