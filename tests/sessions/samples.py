"""Small logs in each agent's format. The tests that run the real agents keep these shapes honest."""

import itertools
import json
from pathlib import Path

import pytest
import zstandard

from dsh_handoff.agents.find import open_log
from dsh_handoff.agents.subagents import subagent_work
from dsh_handoff.sessions import events as ev

SHARED_LOGS = Path(__file__).parents[3] / "shared" / "logs"
needs_shared_logs = pytest.mark.skipif(not SHARED_LOGS.is_dir(), reason="../shared/logs is absent")


def lines(records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def frame(records):
    return zstandard.ZstdCompressor(write_checksum=True).compress(lines(records))


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else lines(data))
    return path


def read(folder, data):
    return list(open_log(write(folder / "log.jsonl", data)).events())


def only(events, *kinds):
    return [event for event in events if isinstance(event, kinds)]


def said(events):
    """What a person typed, in a session that was read without a loss."""
    assert not only(events, ev.Unreadable)
    return [event.text for event in only(events, ev.UserSaid, ev.Answered) if event.text]


def with_subagents(log):
    """The log's events, then one result that holds its subagents' changes."""
    events = list(log.events())
    changed = subagent_work(log, [started.id for started in only(events, ev.SubagentStarted)]).changes
    return [*events, ev.ToolReturned("subagents", "", changed=tuple(changed))] if changed else events


def outcomes(events):
    commands = {event.id: event.command for event in only(events, ev.ToolCalled) if event.command}
    return {commands[r.id]: r.exit_code for r in only(events, ev.ToolReturned) if r.id in commands}


def changes(events, workspace):
    changed = (change for result in only(events, ev.ToolReturned) for change in result.changed)
    return [(change.action, change.path.removeprefix(str(workspace))[1:]) for change in changed]


def failed_edits(events):
    return [result.unchanged for result in only(events, ev.ToolReturned) if result.unchanged]


def text(words):
    return [{"type": "text", "text": words}]


class Dsh:
    @staticmethod
    def header(id="session-1", cwd="/project", **more):
        return {"type": "session", "version": 4, "id": id, "createdAt": 1, "cwd": str(cwd), **more}

    @staticmethod
    def event(type, /, **data):
        return {"type": type, "data": data}

    @staticmethod
    def user(words, kind="user", **source):
        data = {"role": "user", "content": text(words), "source": {"kind": kind, **source}}
        return {"type": "user/message", "data": data, "surfaceOp": "append"}

    @staticmethod
    def assistant(words, tokens=100):
        usage = {"inputTokens": tokens, "outputTokens": 0}
        return Dsh.event("assistant/message", message={"content": text(words)}, usage=usage)

    @staticmethod
    def call(id, name, /, **arguments):
        return Dsh.event("tool/call", callId=id, name=name, arguments=json.dumps(arguments))

    @staticmethod
    def result(id, output, failed=False, **more):
        message = {"role": "tool", "toolCallId": id, "isError": failed, "content": text(output)}
        return Dsh.event("tool/result", message=message, **more)


class Claude:
    """Chains each record to the one before, unless told its parent."""

    def __init__(self, id="11111111-1111-4111-8111-111111111111", cwd="/project"):
        self.id, self.cwd, self.records = id, str(cwd), []
        self._numbers = itertools.count()
        self.last = None

    def add(self, type, /, **fields):
        uuid = f"uuid-{next(self._numbers)}"
        common = {"uuid": uuid, "parentUuid": self.last, "sessionId": self.id, "cwd": self.cwd}
        self.records.append({"type": type, **common, **fields})
        self.last = uuid
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content):
        message = {"id": f"m{len(self.records)}", "content": content, "usage": {"input_tokens": 100}}
        return self.add("assistant", message=message)

    def tool(self, name, arguments, output, failed=False, **fields):
        id = f"toolu_{len(self.records)}"
        self.assistant([{"type": "tool_use", "id": id, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        return self.user([result], **fields)


class Codex:
    @staticmethod
    def header(id="thread-1", cwd="/project", **more):
        return {"type": "session_meta", "payload": {"id": id, "cwd": str(cwd), "source": "cli", **more}}

    @staticmethod
    def event(type, /, **fields):
        return {"type": "event_msg", "payload": {"type": type, **fields}}

    @staticmethod
    def item(type, /, **fields):
        return {"type": "response_item", "payload": {"type": type, **fields}}

    @staticmethod
    def user(words):
        return Codex.event("user_message", message=words)

    @staticmethod
    def tool(id, name, arguments, output):
        return [
            Codex.item("function_call", call_id=id, name=name, arguments=json.dumps(arguments)),
            Codex.item("function_call_output", call_id=id, output=output),
        ]
