"""Drives a running DSH through the HTTP API that its own page uses."""

import http.client
import json
import select
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from dsh_handoff.errors import HandoffError

T = TypeVar("T")
Json = dict[str, Any]
WAIT_SECONDS = 90.0


class RemoteError(HandoffError):
    """DSH refused a call."""


def wait_until(check: Callable[[], T | None], what: str = "a condition", timeout: float = WAIT_SECONDS) -> T:
    """Poll until `check` returns something true, and return that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return result


class WebClient:
    """Safe to share between threads: each keeps its own connection alive."""

    def __init__(self, sign_in_url: str) -> None:
        url = urlsplit(sign_in_url)
        self._address = url.netloc
        self._connections: dict[int, http.client.HTTPConnection] = {}
        self._cookie = ""
        response, _ = self._exchange("GET", f"/?{url.query}", None)
        self._cookie = response.headers["set-cookie"].partition(";")[0]

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def fetch(self, method: str, path: str, body: object = None) -> tuple[int, bytes]:
        """One signed-in request with an optional JSON body. Returns the status and the body."""
        response, content = self._exchange(method, path, None if body is None else json.dumps(body).encode())
        return response.status, content

    def call(self, endpoint: str, **args: object) -> Any:
        message = {
            "type": "client-request",
            "rpcId": _new_id(),
            "method": endpoint,
            "payload": {"args": args},
        }
        status, content = self.fetch("POST", f"/api/{endpoint}", message)
        if status != 200:
            raise RemoteError(f"DSH answered {endpoint} with HTTP {status}.")
        result = json.loads(content)["result"]
        if not result["ok"]:
            raise RemoteError(f"DSH refused {endpoint}: {result['error']}")
        return result.get("value")

    def add_workspace(self, folder: Path) -> str:
        return str(self.call("workspace/create", request={"path": str(folder)})["workspace"]["workspaceId"])

    def create_session(self, workspace_id: str, preset: str | None = None) -> str:
        request = {"workspaceId": workspace_id} | ({"agentPreset": preset} if preset else {})
        return str(self.call("session/create", request=request)["sessionId"])

    def send(self, session_id: str, text: str, mode: str = "queue") -> None:
        """Submit a prompt without waiting for its turn."""
        content = [{"type": "text", "text": text}]
        request = {"requestId": _new_id(), "sessionId": session_id, "mode": mode, "content": content}
        self.call("session/prompt", request=request)

    def wait_idle(self, session_id: str, timeout: float = WAIT_SECONDS) -> None:
        def is_idle() -> bool:
            return any(row["sessionId"] == session_id and not row["running"] for row in self.sessions())

        wait_until(is_idle, f"session {session_id} to be idle", timeout)

    def sessions(self) -> list[Json]:
        return list(self.call("session/list", _request={})["items"])

    def projections(self, session_id: str) -> Json:
        return dict(self.call("session/projections", request={"sessionId": session_id})["values"])

    def events(self, session_id: str) -> list[Json]:
        request = {
            "address": {"kind": "session", "sessionId": session_id},
            "throughSeq": self.call("session/projections", request={"sessionId": session_id})["asOfSeq"],
            "maxMessages": 2**31,
        }
        return [record["event"] for record in self.call("session/page", request=request)["records"]]

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[http.client.HTTPResponse, bytes]:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = http.client.HTTPConnection(self._address, timeout=WAIT_SECONDS)
        connection = self._connections[thread]
        # An idle connection is readable only once the server has closed it.
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()
        connection.request(method, path, body, {"cookie": self._cookie, "content-type": "application/json"})
        response = connection.getresponse()
        return response, response.read()


def _new_id() -> str:
    return str(uuid.uuid4())
