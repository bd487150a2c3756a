"""Copying and moving long sessions in the real DSH, with every event compared afterwards."""

import statistics
import tempfile
import time
from collections.abc import Iterator

from bench.memory import peak_megabytes
from bench.table import Row
from tests.engine.relocation.helpers import ended, relocation_call
from tests.support import Host
from tests.support.stored_logs import log_of, long_session, records

SMALL, LARGE = 3_700, 37_000
ROUNDS = 3


def _relocate(host, source, mode: str) -> tuple[float, bool]:
    """From the model's call until the journal says done, and whether the new log has every event."""
    target = host.workspace()
    source.command("/handoff")  # Loads the session, and waits until the engine has read it.
    before = records(log_of(source))[1:]
    asked = len(source.requests())
    source.send("Take this elsewhere.", relocation_call(target, mode=mode))
    source.wait_idle()
    done = ended(source) == "done"
    # The journal's file has the wall clock, and the request the performance counter.
    journals = host.home.glob("dsh-handoff/handoffs/*/journal.json")
    finished = max(path.stat().st_mtime for path in journals) - time.time() + time.perf_counter()
    (row,) = host.sessions(target)
    after = records(log_of(host.open(row["sessionId"])))[1:]
    # A copy is made inside the call, and a move after the turn's last request.
    began = source.requests()[asked if mode == "copy" else -1].arrived
    return finished - began, done and after[: len(before)] == before


def run() -> Iterator[Row]:
    seconds: dict[tuple[str, int], list[float]] = {}
    all_equal = True
    with tempfile.TemporaryDirectory() as folder, Host(folder) as host:
        sources = {size: long_session(host, size) for size in (SMALL, LARGE)}
        for _ in range(ROUNDS):
            for size, source in sources.items():
                for mode in ("copy", "move"):
                    took, equal = _relocate(host, source, mode)
                    seconds.setdefault((mode, size), []).append(took)
                    all_equal &= equal
        megabytes = peak_megabytes(host.engine_pid())
    yield Row("The engine's peak memory over all copies and moves", f"{megabytes:.0f} MB")
    for mode in ("copy", "move"):
        small, large = (statistics.median(seconds[mode, size]) for size in (SMALL, LARGE))
        yield Row(
            f"Time to {mode} {LARGE:,} events ÷ {SMALL:,} events",
            f"{large / small:.1f} ({large:.2f} s ÷ {small:.2f} s)",
            f"at most {LARGE // SMALL}",
            large / small <= LARGE / SMALL,
        )
    count = sum(map(len, seconds.values()))
    yield Row(
        f"Every event equal after each of {count} copies and moves",
        "yes" if all_equal else "no",
        "yes",
        all_equal,
    )
