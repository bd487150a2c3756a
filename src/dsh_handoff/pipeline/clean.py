"""Choosing the handoffs that `clean` offers to delete."""

import time

from dsh_handoff.agents.find import stored_ids, stored_sessions
from dsh_handoff.store.cleaning import removable
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store


def stale_handoffs(store: Store, older_than_days: float | None, gone: bool) -> list[Handoff]:
    """Those that meet every condition given. A handoff is as young as the last use of its DSH successor."""
    existing = stored_ids() if gone else set()
    last_used = {log.info.id: log.modified for log in stored_sessions()}

    def unwanted(handoff: Handoff) -> bool:
        age = time.time() - max(handoff.created_at, last_used.get(handoff.successor_id or "", 0))
        is_old = older_than_days is None or age >= older_than_days * 86_400
        return is_old and not existing & {handoff.source.id, handoff.successor_id}

    return removable(store, unwanted)
