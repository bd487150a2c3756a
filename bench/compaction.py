"""What a session keeps when DSH compacts it with a summary that keeps nothing, and what that costs.

Two hosts run the same session of 3,700 events, one with the plugin and one without. `requests` shows what a
session that never compacts pays.
"""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.table import Row
from dsh_handoff.brief.budget import tokens
from dsh_handoff.demo.model import Request
from tests.support import Host, call
from tests.support.compactions import KEPT_NOTHING, compact, long_step, only_note
from tests.support.long_session import work

EVENTS = 3700
COMPACTIONS = ["overflow", "command", "pressure", "command", "overflow"]
# By default DSH compacts from 678,464 tokens, and keeps the last 119,040.
FILLING_THE_WINDOW = [long_step(40_000), long_step(120_000, input_tokens=700_000)]
TIMED_RUNS = 9


class Kept(NamedTuple):
    path: str
    request: Request
    rules: list[bool]  # Whether the request holds each one.
    files: list[bool]

    def __str__(self):
        return f"{sum(self.rules)} of {len(self.rules)}, {sum(self.files)} of {len(self.files)}"


def compactions_of(session):
    """Builds the long session, then adds a rule and a file before each compaction."""
    rules, files, _ = work(session, EVENTS)
    for number, path in enumerate(COMPACTIONS, 1):
        rules.append(f"From now on, keep the reports of stage {number} under {number}00 lines.")
        files.append(f"stage_{number}.py")
        write = call("write", file_path=files[-1], content="pass\n")
        if path == "pressure":
            session.prompt(rules[-1], write, *FILLING_THE_WINDOW)
            request = session.requests()[-1]
        else:
            request = compact(session, path, rules[-1], write)
        assert len(session.requests("compaction")) == number
        text = request.text
        yield Kept(path, request, [rule in text for rule in rules], [file in text for file in files])


def wait_ms(session):
    """Compacts, and returns the time from the request for a summary to the request that follows it."""
    request = compact(session, "overflow")
    return (request.arrived - session.requests("compaction")[-1].arrived) * 1000


def run() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Host(Path(folder, "a")) as with_plugin,
        Host(Path(folder, "b"), plugin=False) as without,
    ):
        ours, plain = with_plugin.session(), without.session()
        with_plugin.model.compaction = without.model.compaction = KEPT_NOTHING
        outcomes = zip(compactions_of(ours), compactions_of(plain), strict=True)
        for number, (kept, bare) in enumerate(outcomes, 1):
            yield Row(
                f"After compaction {number} ({kept.path}): rules, changed files",
                f"{kept}, in {tokens(only_note(kept.request, ours)):,} tokens; DSH alone: {bare}",
                "all",
                all(kept.rules + kept.files),
            )
        waits = [(wait_ms(ours), wait_ms(plain)) for _ in range(TIMED_RUNS)]
    added = statistics.median(longer - shorter for longer, shorter in waits)
    alone = statistics.median(shorter for _, shorter in waits)
    yield Row(
        f"Time that the note adds to the next request, at {EVENTS:,} events",
        f"{added:.0f} ms on {alone:.0f} ms",
        "under 100 ms",
        added < 100,
    )
