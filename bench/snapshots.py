"""`/handoff save` and `/handoff load` through the real DSH, against one plain turn in the same session."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.memory import peak_megabytes
from bench.table import Row
from bench.timing import seconds_of
from tests.engine.snapshot.helpers import DOCUMENT, NO_DRIFT, NOTES, commit, load, write
from tests.engine.snapshot.strict import read_strictly
from tests.support import Host, Session, git
from tests.support.stored_logs import long_session

RUNS = 5
# Events, tracked files, and how many of those are modified.
SIZES = {"small": (60, 50, 3), "usual": (3_700, 2_000, 30), "ten times": (37_000, 20_000, 300)}


def fill(root: Path, files: int) -> list[Path]:
    paths = [root / f"package{number // 100}" / f"module{number}.py" for number in range(files)]
    for path in paths:
        write(path, f"NAME = {path.name!r}\n" * 80)
    git(root, "config", "gc.auto", "0")  # It would run beside the measurement.
    commit(root, "Add the code")
    return paths


def command(session: Session, word: str, *replies: str) -> float:
    """Until the command answers. The assistant's confirmation comes after that, and is not counted."""
    session.script(*replies)
    start = time.perf_counter()
    result = session.command(f"/handoff {word}")
    taken = time.perf_counter() - start
    assert result["kind"] == "success", result
    session.wait_idle()
    return taken


def measure(host: Host, name: str, events: int, files: int, modified: int) -> Iterator[Row]:
    session = long_session(host, events)
    root = session.workspace
    paths = fill(root, files)  # Before its next turn, or they would all count as the session's own work.
    session.prompt("Go on.")
    for path in paths[:modified]:
        write(path, f"EDITED = {path.name!r}\n" * 80)
    command(session, "save", NOTES)  # Loads the scanner, and lets the engine catch up with the session.
    rounds = [
        (
            seconds_of(lambda: session.prompt("Go on.")),
            command(session, "save", NOTES),
            seconds_of(lambda: host.session(root).prompt("Start.")),
            command(host.session(root), "load"),
            seconds_of(lambda: git(root, "status", "--porcelain", "--untracked-files=all")),
        )
        for _ in range(RUNS)
    ]
    turn, saving, first_turn, loading, status = map(statistics.median, zip(*rounds, strict=True))
    document = (root / DOCUMENT).read_bytes()
    read_strictly(document)
    assert load(host.session(root)) == NO_DRIFT
    memory = peak_megabytes(host.engine_pid())
    size = f"{name} ({events:,} events; {files:,} files, {modified} modified)"
    yield Row(
        f"Save, {size}",
        f"{saving * 1000:.0f} ms, {saving / turn:.1f}× a turn of that session; {len(document):,} bytes; "
        f"engine {memory:.0f} MB",
    )
    yield Row(
        f"Load, {size}",
        f"{loading * 1000:.0f} ms, {loading / first_turn:.1f}× creating and prompting a session; "
        f"`git status` alone {status * 1000:.0f} ms",
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Host(folder) as host:
        for name, size in SIZES.items():
            yield from measure(host, name, *size)
