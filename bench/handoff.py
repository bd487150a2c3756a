"""The handoff in the real host: its time against an empty session's, recall, and many at once."""

import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from bench.memory import peak_megabytes
from bench.table import Row
from bench.timing import seconds_of
from tests.support import Host, Reply, call, wait_until
from tests.support.handoffs import (
    BRIEF_KIND,
    hand_off,
    handoff_call,
    held,
    messages,
    started,
    successors,
    until_asked,
)
from tests.support.long_session import work

ROUNDS = 15
FIRST_ROUNDS = 7
# A model takes seconds to answer, in which the engine catches up; the scripted one would take none.
THINKING_SECONDS = 0.3


def empty_session_seconds(host, workspace_id):
    began = time.perf_counter()
    session = host.open(host.client.create_session(workspace_id))
    session.send("Hello.")
    seconds = session.first_request().arrived - began
    session.wait_idle()
    return seconds


def handoff_seconds(source):
    """From the model's reply that calls the tool, to the successor's first request."""
    model = source.host.model
    model.forget()
    reply = held(handoff_call(forceNew=True))
    source.send("Hand off.", reply)
    until_asked(source, 1)
    time.sleep(THINKING_SECONDS)
    began = time.perf_counter()
    reply.gate.set()
    request = model.wait_for(lambda request: request.session_id != source.id)
    assert request.texts[0].startswith("[dsh-handoff")
    source.wait_idle()
    source.host.open(request.session_id).wait_idle()
    return request.arrived - began


def first_handoff_seconds(events, seed):
    """The first handoff of a DSH and an engine, of a session that has done all its work in them."""
    with tempfile.TemporaryDirectory() as folder, Host(folder) as host:
        source = host.session()
        work(source, events, facts=100, seed=seed)
        workspace_id = host.client.add_workspace(source.workspace)
        return handoff_seconds(source), empty_session_seconds(host, workspace_id)


def handoff_seconds_after_restart(source):
    """The first too, in a DSH that has just started and has yet to run any tool."""
    host = source.host.restart()
    workspace_id = host.client.add_workspace(source.workspace)
    empty_session_seconds(host, workspace_id)  # A user's DSH has made a session before.
    fork = source.fork()
    fork.prompt("One more thing.")
    engine = psutil.Process(host.engine_pid())
    wait_until(lambda: engine.cpu_percent(THINKING_SECONDS) == 0, "the engine to catch up")
    return handoff_seconds(fork), empty_session_seconds(host, workspace_id)


def ratio_row(work, pairs, target):
    handoff, empty = (statistics.median(column) for column in zip(*pairs, strict=True))
    measured = f"{handoff / empty:.2f} ({handoff * 1000:.0f} ms, {empty * 1000:.0f} ms)"
    return Row(work, measured, str(target or ""), handoff / empty <= target if target else None)


def timing(host, events, target):
    source = host.session()
    planted = work(source, events, facts=100 if events > 1000 else 3, seed=events)
    work_done = f"÷ creating and prompting an empty session, {events:,} events"
    if events == 3700:
        firsts = [first_handoff_seconds(events, seed) for seed in range(FIRST_ROUNDS)]
        yield ratio_row(f"First handoff of a fresh engine {work_done}", firsts, target)
        firsts = [handoff_seconds_after_restart(source) for _ in range(FIRST_ROUNDS)]
        yield ratio_row(f"First handoff just after DSH's restart {work_done}", firsts, target)
    workspace_id = host.client.add_workspace(source.workspace)
    pairs = [(handoff_seconds(source), empty_session_seconds(host, workspace_id)) for _ in range(ROUNDS)]
    yield ratio_row(f"Later handoffs {work_done}", pairs, target)
    empty = statistics.median(seconds for _, seconds in pairs)
    yield from other_interfaces(source, events, empty, next(iter(planted.facts)))
    if events == 3700:
        yield from facts_kept(source, planted)


def other_interfaces(source, events, empty, query):
    host = source.host

    def now():
        source.prompt("One more thing.")
        source.script("## State\nHalf done.")
        return seconds_of(lambda: source.command("/handoff now"))

    def recall():
        host.model.forget()
        source.prompt("Look.", call("handoff_recall", query=query))
        called, returned = (source.events(kind)[-1]["time"] for kind in ("tool/call", "tool/result"))
        return (returned - called) / 1000

    def status():
        return seconds_of(lambda: source.command("/handoff"))

    cases = {"`/handoff`": status, "`/handoff now`": now, "`handoff_recall`": recall}
    seconds = {name: statistics.median(case() for _ in range(3)) for name, case in cases.items()}
    engine = psutil.Process(host.engine_pid())
    megabytes = peak_megabytes(engine.pid)
    engine.kill()
    wait_until(lambda: host.engine_pid() != engine.pid)
    seconds["`/handoff` just after the engine's restart"] = status()
    measured = "; ".join(f"{name} {value / empty:.2f}" for name, value in seconds.items())
    yield Row(f"Commands ÷ the same, {events:,} events", f"{measured}; engine {megabytes:.0f} MB")


def facts_kept(source, planted):
    session, found, round_trips = source, [], 0
    for _ in range(2):
        session = hand_off(session, forceNew=True)
        document = Path(session.result["handoffPath"]).read_text("utf-8")
        round_trips += [document in request.text for request in session.requests()].index(True)
        session.prompt("Look.", Reply(calls=[call("handoff_recall", query=query) for query in planted.facts]))
        answers = zip(planted.facts.values(), session.tool_results(), strict=True)
        found.append(sum(value in result["text"] for value, result in answers))
    yield Row(
        "100 planted facts, found after one / two handoffs",
        "{} / {}".format(*found),
        "100 / 100",
        found == [100, 100],
    )
    yield Row(
        "Model round trips before the successor has the whole brief", str(round_trips), "0", not round_trips
    )


def many_at_once(host, count=20):
    gate = threading.Event()
    sources = [host.session() for _ in range(count)]
    for source in sources:
        source.send(
            f"Rule of {source.id}.", Reply(calls=[handoff_call(summary=f"State of {source.id}.")], gate=gate)
        )
        until_asked(source, 1)
    began = time.perf_counter()
    gate.set()

    def arrival(source):
        source.wait_idle()
        successor = started(host, source.tool_results()[-1]["meta"])
        own = f"Rule of {source.id}." in successor.brief and f"State of {source.id}." in successor.brief
        crossed = any(other.id in successor.brief for other in sources if other is not source)
        once = len(successors(source)) == len(messages(successor, BRIEF_KIND)) == 1
        return successor.first_request().arrived if own and once and not crossed else None

    host.model.wait_for(lambda _: len(host.model.requests()) >= 2 * count)
    with ThreadPoolExecutor(2) as pool:
        right = [arrived for arrived in pool.map(arrival, sources) if arrived]
    measured = f"{len(right)} of {count} right, in {max(right) - began:.1f} s"
    yield Row(f"{count} sessions handing off at once", measured, "none crossed or lost", len(right) == count)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Host(folder) as host:
        for events, target in ((37, None), (3700, 1.5), (37_000, 2.5)):
            yield from timing(host, events, target)
        host.model.forget()
        yield from many_at_once(host)
