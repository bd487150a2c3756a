"""The panel's calls in the real host, against a call of DSH's own that reads a session's state."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial

from bench.memory import peak_megabytes
from bench.table import Row
from bench.timing import seconds_of
from tests.engine.panel.routes import ask
from tests.support import Host
from tests.support.long_session import work

ROUNDS = 21
CALLS = {
    "status": ("status", {}),
    "what a handoff frees": ("saving", {}),
    "preview, as it is edited": ("preview", {"narrative": "## State\nHalf done."}),
    "a preview's narrative, from the scripted model": ("writeNarrative", {}),
}


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Host(folder) as host:
        for events in (37, 3700, 37_000):
            session = host.session()
            work(session, events, facts=3, seed=events)
            for name, (route, params) in CALLS.items():
                call = partial(ask, host, route, sessionId=session.id, **params)
                pairs = [(seconds_of(call), seconds_of(session.projections)) for _ in range(ROUNDS)]
                ours, own = (statistics.median(column) for column in zip(*pairs, strict=True))
                host.model.forget()
                yield Row(
                    f"Panel: {name} ÷ DSH's `session/projections`, {events:,} events",
                    f"{ours / own:.1f} ({ours * 1000:.0f} ms, {own * 1000:.0f} ms)",
                )
            yield Row(
                f"Panel: the engine's peak memory, {events:,} events",
                f"{peak_megabytes(host.engine_pid()):.0f} MB",
            )
