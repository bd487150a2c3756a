"""Handing off in the real host, and looking at the result."""

import json
import threading
import time
from pathlib import Path

from tests.support import Reply, call, wait_until

BRIEF_KIND = "session-handoff"


def handoff_call(**arguments):
    return call("session_handoff", **{"summary": "Half done.", "nextPrompt": "Finish it.", **arguments})


def attempt(session, **arguments):
    """The tool's result, which may be an error."""
    session.prompt("Hand off.", handoff_call(**arguments))
    return session.tool_results()[-1]


def hand_off(session, **arguments):
    """The successor, idle after its first turn, with the tool's `result` and the `brief` that it got."""
    result = attempt(session, **arguments)
    assert not result["isError"], result["text"]
    return started(session.host, json.loads(result["text"]))


def started(host, result):
    successor = host.open(result["newSessionId"])
    successor.result = result
    successor.brief = successor.first_request().texts[0]
    successor.wait_idle()
    return successor


def successors(source):
    """Other sessions of its workspace that have been given work."""
    rows = source.host.sessions(source.workspace)
    return [
        source.host.open(row["sessionId"])
        for row in rows
        if row["sessionId"] != source.id and not row["blank"] and row.get("origin") != "subagent"
    ]


def only_successor(source):
    (successor,) = wait_until(lambda: successors(source), "a successor")
    return started(source.host, {"newSessionId": successor.id})


def messages(session, kind):
    """The texts of the messages of one source kind that the session's model was given."""
    return [
        "".join(block.get("text", "") for block in event["data"]["content"])
        for event in session.events("user/message")
        if event["data"]["source"]["kind"] == kind
    ]


def section(brief, heading):
    assert f"\n## {heading}" in brief
    return brief.partition(f"\n## {heading}")[2].partition("\n## ")[0].partition("\n\n[/dsh-handoff]")[0]


def journal(host, source):
    records = (json.loads(path.read_text()) for path in host.home.glob("dsh-handoff/handoffs/*/journal.json"))
    return sorted((r for r in records if r["source"]["id"] == source.id), key=lambda r: r["createdAt"])


def held(*calls, text=""):
    """A reply that the model gives only once `reply.gate` is set."""
    return Reply(text, calls=calls, gate=threading.Event())


def until_asked(session, count):
    wait_until(lambda: len(session.requests()) >= count, f"request {count}")


def stays_asleep(session):
    """Absence can only be shown by waiting."""
    before = len(session.requests())
    time.sleep(0.7)
    return len(session.requests()) == before and not session.row["running"]


def written_by_us(host, workspace):
    folders = (host.home / "dsh-handoff", Path(workspace) / ".dsh")
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def schedules(session):
    return session.host.client.call("schedule/list", request={"sessionId": session.id})


def goal_of(session):
    projected = session.projections()["goal"]
    return projected and {**projected["goal"], "roundsStarted": projected["roundsStarted"]}


def full_access(session):
    assert session.command("/permission danger-full-access")["kind"] == "success"
    return session


def recall(session, *arguments):
    session.prompt("Look it up.", Reply(calls=[call("handoff_recall", **each) for each in arguments]))
    return [result["text"] for result in session.tool_results()[-len(arguments) :]]
