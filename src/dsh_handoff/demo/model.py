"""A model that answers from a script, over HTTP on loopback, and records what it is asked."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self, TypeAlias

from dsh_handoff.demo.client import WAIT_SECONDS
from dsh_handoff.demo.replies import Call, Reply

Kind = Literal["turn", "title", "compaction"]

# Sought near the start of the body, so that telling requests apart parses nothing and delays no step.
TITLE_PROMPT = b'"text":"Generate the session title from '


@dataclass(frozen=True)
class Request:
    headers: dict[str, str]
    raw: bytes
    arrived: float  # time.perf_counter()

    def __repr__(self) -> str:
        return f"<{self.kind} request of {self.session_id}, {len(self.raw)} bytes>"

    @property
    def session_id(self) -> str:
        return self.headers.get("x-deepseek-harness-session-id", "")

    @cached_property
    def kind(self) -> Kind:
        if "x-deepseek-harness-compact" in self.headers:
            return "compaction"
        return "title" if TITLE_PROMPT in self.raw[:512] else "turn"

    @cached_property
    def body(self) -> dict[str, Any]:
        return dict(json.loads(self.raw))

    @property
    def system(self) -> str:
        return "\n".join(_texts(self.body.get("system", "")))

    @property
    def texts(self) -> list[str]:
        """Every text of the messages, in order, tool results included."""
        return list(_texts(self.body["messages"]))

    @property
    def text(self) -> str:
        return "\n".join(self.texts)


def _texts(content: str | list[dict[str, Any]]) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    else:
        for part in content:
            yield from _texts(part.get("text", part.get("content", [])))


Step: TypeAlias = "str | Call | Reply | Callable[[Request], Step]"


class ScriptedModel:
    """Each turn request takes the next step of its session's script, or `default` when none is left."""

    def __init__(self) -> None:
        self.default: Step = "Done."
        self.title: Step = "Scripted session"
        self.compaction: Step = "The earlier work is summarised here."
        self._scripts: dict[str, deque[Step]] = {}
        self._unclaimed: deque[deque[Step]] = deque()
        self._requests: list[Request] = []
        self._changed = threading.Condition()
        self._server = _Server(self._answer)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def script(self, session_id: str, *steps: Step) -> None:
        with self._changed:
            self._scripts.setdefault(session_id, deque()).extend(steps)

    def script_next(self, *steps: Step) -> None:
        """Script the next session that this model has not met: a successor or a subagent."""
        with self._changed:
            self._unclaimed.append(deque(steps))

    def forget(self) -> None:
        """Drop the recorded requests and every step not yet taken."""
        with self._changed:
            self._requests.clear()
            self._unclaimed.clear()
            for script in self._scripts.values():
                script.clear()

    def requests(self, session_id: str | None = None, kind: Kind = "turn") -> list[Request]:
        with self._changed:
            return [r for r in self._requests if r.kind == kind and session_id in (None, r.session_id)]

    def wait_for(self, wanted: Callable[[Request], object], timeout: float = WAIT_SECONDS) -> Request:
        """The first turn request, past or future, that `wanted` accepts."""
        with self._changed:
            found = self._changed.wait_for(lambda: next(filter(wanted, self.requests()), None), timeout)
        if found is None:
            raise TimeoutError(f"The model got no such request in {timeout:g} s.")
        return found

    def _answer(self, request: Request) -> Reply:
        with self._changed:
            self._requests.append(request)
            step = self._next_step(request)
            self._changed.notify_all()
        while callable(step):
            step = step(request)
        if isinstance(step, str):
            return Reply(step)
        return Reply(calls=[step]) if isinstance(step, Call) else step

    def _next_step(self, request: Request) -> Step:
        if request.kind != "turn":
            return self.title if request.kind == "title" else self.compaction
        if request.session_id not in self._scripts:
            self._scripts[request.session_id] = self._unclaimed.popleft() if self._unclaimed else deque()
        script = self._scripts[request.session_id]
        return script.popleft() if script else self.default


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer: Callable[[Request], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # DSH hangs up when a turn is cancelled.
            super().handle()

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        raw = self.rfile.read(length)
        if len(raw) < length:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.answer(Request(headers, raw, time.perf_counter()))
        if reply.gate:
            reply.gate.wait()
        body = reply.body()
        media = "text/event-stream" if reply.status == 200 else "application/json"
        head = f"HTTP/1.1 {reply.status} Scripted\r\ncontent-type: {media}\r\ncontent-length: {len(body)}"
        self.wfile.write(f"{head}\r\n\r\n".encode() + body)
