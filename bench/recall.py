"""Recall on chains of real source text (this Python's standard library), in five transcripts each."""

import statistics
import sysconfig
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path

from bench.table import Row
from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.recall.search import stored_chunks
from dsh_handoff.sessions.events import SessionInfo
from dsh_handoff.store.journal import Handoff, new_handoff_id
from dsh_handoff.store.store import Store
from dsh_handoff.store.transcript import encode_passage

HOPS = 5
QUERIES = [
    "ZeroDivisionError",
    "self",
    "why did the socket timeout test fail",
    "os.path.join(root, name)",
    "数据库 连接",
    "no_such_identifier_anywhere",
    "return value error raise import class",
    "Ошибка",
]


def pieces():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-r]*/*.py"))
    sizes = cycle([80, 300, 150, 2000, 600, 6000])
    for path in cycle(files):
        text = path.read_text("utf-8", errors="replace")
        while text:
            size = next(sizes)
            yield text[:size]
            text = text[size:]


def make_chain(store, megabytes):
    texts, numbers, parents = pieces(), count(1), ()
    for hop in range(HOPS):
        source = SessionInfo("dsh", f"session-{hop}", None)
        handoff = Handoff(
            id=new_handoff_id(source.id), kind="handoff", created_at=hop, source=source, parents=parents
        )
        data = bytearray()
        while len(data) < megabytes * 1e6 / HOPS:
            data += encode_passage(f"{handoff.id[:6]}#{next(numbers)}", "read result", next(texts))
        store.save_transcript(handoff.id, [bytes(data)])
        store.save(handoff)
        parents = (handoff.id,)
    return parents


def measure(megabytes):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        tip = make_chain(store, megabytes)

        def milliseconds(query):
            began = time.perf_counter()
            recall(stored_chunks(store, store.chain(tip)), RecallArguments(query=query))
            return (time.perf_counter() - began) * 1000

        times = [min(milliseconds(query) for _ in range(3)) for query in QUERIES]
        tracemalloc.start()
        milliseconds(QUERIES[-2])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return statistics.median(times), max(times), peak / 1e6


def run() -> Iterator[Row]:
    small, usual, large = (measure(megabytes) for megabytes in (1, 10, 100))
    shown = "median {:.0f} ms, worst {:.0f} ms, {:.0f} MB allocated"
    yield Row("Recall, chain of 1 MB", shown.format(*small))
    yield Row("Recall, chain of 10 MB", shown.format(*usual), "under 100 ms", usual[1] < 100)
    growth = large[1] / usual[1]
    yield Row(
        "Recall, chain of 100 MB", f"{shown.format(*large)}; {growth:.1f} times 10 MB", "linear", growth <= 11
    )
