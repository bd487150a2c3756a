"""JSON-RPC in both directions, a message a line. Either side may call while it is being called."""

import itertools
import logging
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import IO, Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from dsh_handoff.engine.host import HostFailed
from dsh_handoff.errors import HandoffError
from dsh_handoff.sessions.records import decode

log = logging.getLogger(__name__)
T = TypeVar("T")
_FAILED = -32000
_NULL = Raw(b"null")


@dataclass(frozen=True)
class Method:
    params: type[Any]
    handle: Callable[[Any], object]
    # Answered on the reading thread, in order. It must not call the host.
    quick: bool = False


class _Error(Struct):
    message: str


class _Incoming(Struct):
    id: int | None = None
    method: str | None = None
    params: Raw = _NULL
    result: Raw = _NULL
    error: _Error | None = None


def describe_bug(error: BaseException) -> str:
    """Where it happened, without its message, which could quote the session."""
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    return f"{type(error).__name__} at " + " > ".join(f"{frame.name}:{frame.lineno}" for frame in frames)


class Peer:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[_Incoming]] = {}

    def call(self, method: str, shape: type[T], /, **params: object) -> T:
        call_id = next(self._ids)
        self._waiting[call_id] = answer = Future[_Incoming]()
        self._send(id=call_id, method=method, params=params)
        reply = answer.result()
        if reply.error:
            raise HostFailed(reply.error.message)
        return decode(reply.result, shape)

    def serve(self, methods: Mapping[str, Method]) -> None:
        """Returns when the other side closes the pipe."""
        for line in self._incoming:
            incoming = decode(line, _Incoming)
            if incoming.method is None:
                self._waiting.pop(incoming.id or 0).set_result(incoming)
            elif (method := methods.get(incoming.method)) is None:
                self._send(
                    id=incoming.id, error={"code": -32601, "message": "The engine has no such method."}
                )
            elif method.quick:
                self._answer(method, incoming)
            else:
                threading.Thread(target=self._answer, args=(method, incoming), daemon=True).start()

    def _answer(self, method: Method, request: _Incoming) -> None:
        try:
            self._send(id=request.id, result=method.handle(decode(request.params, method.params)))
            return
        except (HandoffError, OSError) as error:
            problem = str(error)
        except Exception as error:
            problem = f"dsh-handoff hit a bug in `{request.method}`: {describe_bug(error)}."
            log.error(problem)
        self._send(id=request.id, error={"code": _FAILED, "message": problem})

    def _send(self, **fields: object) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **fields}) + b"\n"
        with self._writing:
            self._outgoing.write(line)
            self._outgoing.flush()
