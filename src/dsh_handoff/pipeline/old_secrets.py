"""Finding the secrets of handoffs from version 0.2.0, which kept no fingerprints. Their logs may remain."""

from collections.abc import Iterable
from contextlib import suppress

from dsh_handoff.agents.find import session_by_id
from dsh_handoff.agents.subagents import subagent_work
from dsh_handoff.errors import HandoffError
from dsh_handoff.pipeline.boundary import learning
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import SubagentStarted
from dsh_handoff.store.fingerprints import has_secrets_file, keep_secrets
from dsh_handoff.store.store import Store


def recover_secrets(store: Store, handoff_ids: Iterable[str]) -> None:
    """Gives each such handoff the fingerprints of its chain, once."""
    for handoff in filter(None, map(store.load, handoff_ids)):
        if not handoff.tag and not has_secrets_file(store, handoff.id):  # Every later version sets a tag.
            redactor = Redactor()
            for session_id in {earlier.source.id for earlier in store.chain([handoff.id])}:
                with suppress(HandoffError, OSError):  # Its log is gone.
                    _learn(session_id, redactor)
            keep_secrets(store, handoff.id, redactor, even_none=True)


def _learn(session_id: str, redactor: Redactor) -> None:
    log = session_by_id(session_id)
    children = [event.id for event in learning(log.events(), redactor) if isinstance(event, SubagentStarted)]
    subagent_work(log, children, lambda events: learning(events, redactor))
