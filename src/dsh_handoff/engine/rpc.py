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
from dsh_handoff.errors import HandoffError, phrase_of
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.records import decode

log = logging.getLogger(__name__)
T = TypeVar("T")
_FAILED = -32000
_NO_METHOD = -32601
_BUG = Phrase(
    "dsh-handoff hit a bug in `{method}`: {place}.", "dsh-handoff 在 `{method}` 中遇到程序错误：{place}。"
)
_NULL = Raw(b"null")


@dataclass(frozen=True)
class Method:
    params: type[Any]
    handle: Callable[[Any], object]
    # Answered on the reading thread, in order. It must not call the host.
    quick: bool = False


class _Error(Struct):
    data: Phrase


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


def explain(error: Exception, method: str) -> Phrase:
    """Returns what the user is told of any failure."""
    if isinstance(error, HandoffError):
        return error.phrase
    if isinstance(error, OSError):
        return Phrase(str(error), f"{phrase_of(error).zh}{error.filename or ''}")
    return _BUG.filled(method=method, place=describe_bug(error))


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
            raise HostFailed(*reply.error.data)
        return decode(reply.result, shape)

    def serve(self, methods: Mapping[str, Method]) -> None:
        """Returns when the other side closes the pipe."""
        for line in self._incoming:
            incoming = decode(line, _Incoming)
            if incoming.method is None:
                self._waiting.pop(incoming.id or 0).set_result(incoming)
            elif (method := methods.get(incoming.method)) is None:
                self._refuse(
                    incoming, _NO_METHOD, Phrase("The engine has no such method.", "引擎没有这个方法。")
                )
            elif method.quick:
                self._answer(method, incoming)
            else:
                threading.Thread(target=self._answer, args=(method, incoming), daemon=True).start()

    def _answer(self, method: Method, request: _Incoming) -> None:
        try:
            self._send(id=request.id, result=method.handle(decode(request.params, method.params)))
        except Exception as error:
            problem = explain(error, request.method or "")
            if not isinstance(error, HandoffError | OSError):
                log.error(problem.en)
            self._refuse(request, _FAILED, problem)

    def _refuse(self, request: _Incoming, code: int, problem: Phrase) -> None:
        self._send(id=request.id, error={"code": code, "message": problem.en, "data": problem})

    def _send(self, **fields: object) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **fields}) + b"\n"
        with self._writing:
            self._outgoing.write(line)
            self._outgoing.flush()
