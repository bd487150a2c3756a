"""Choosing what `clean` offers to delete.

The store does not know who took a brief: it can be pasted anywhere, and a successor in another agent gets
its id from that agent. So the logs of the sessions in use are read for the briefs that they received.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dsh_handoff.agents.find import Warn, stored_ids, stored_sessions
from dsh_handoff.agents.protocol import Log
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions.events import BriefReceived
from dsh_handoff.store.cleaning import leftovers, removable
from dsh_handoff.store.journal import Handoff, compaction_id
from dsh_handoff.store.store import Store

_DAY_SECONDS = 86_400
# However young the handoffs that are to go, a session counts as in use for this long after its last event.
_IN_USE_DAYS = 30


class Stale(NamedTuple):
    handoffs: list[Handoff]
    leftovers: list[Path]


def find_stale(store: Store, older_than_days: float | None, gone: bool, warn: Warn) -> Stale:
    """The handoffs that meet every condition given, and the files that belong to nothing."""
    now, existing, handoffs = time.time(), stored_ids(), store.handoffs()

    def unwanted(handoff: Handoff) -> bool:
        is_old = older_than_days is None or now - handoff.created_at >= older_than_days * _DAY_SECONDS
        return is_old and not (gone and existing & {handoff.source.id, handoff.successor_id})

    used_since = 0 if gone else now - max(older_than_days or 0, _IN_USE_DAYS) * _DAY_SECONDS
    in_use: set[str] = set()
    if removable(store, unwanted) or any(path.is_dir() for path in leftovers(store, existing, ())):
        logs = [log for log in stored_sessions(warn) if log.modified >= used_since]
        in_use.update(id for log in logs for id in _received_by(log, warn))
        session_ids = {log.info.id for log in logs}
        in_use.update(handoff.id for handoff in handoffs if handoff.successor_id in session_ids)
    stale = removable(store, unwanted, in_use)
    going = {handoff.id for handoff in stale}
    parents = {id for handoff in handoffs if handoff.id not in going for id in handoff.parents}
    return Stale(stale, leftovers(store, existing, in_use | parents))


def _received_by(log: Log, warn: Warn) -> Iterator[str]:
    yield compaction_id(log.info.id)
    try:
        yield from (event.handoff_id for event in log.events() if isinstance(event, BriefReceived))
    except (BadInput, OSError) as error:
        warn(str(error))
