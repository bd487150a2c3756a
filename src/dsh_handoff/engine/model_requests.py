"""Model requests outside a session's log (plugin/host/operations/model.js), with retries and a way out."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from dsh_handoff.engine.host import Hold, Host, HostFailed, Message
from dsh_handoff.engine.model_replies import Reply, RetryPolicy
from dsh_handoff.store.journal import Model
from dsh_handoff.validation import Camel

# Counted from the last chunk, so a model may think for as long as it needs.
_SILENCE_MS = 300_000


class ModelLimits(Camel, frozen=True):
    retry_policy: RetryPolicy
    window: int = 0  # 0 where DSH does not know, as for the next one.
    max_output: int = 0
    session_tokens: int = 0


class _LastModel(Camel, frozen=True):
    model: Model | None = None


class Abort:
    """Lets another thread end a request, before it starts or while it is under way."""

    def __init__(self) -> None:
        self.fired = False
        self._lock = threading.Lock()
        self._stop: Callable[[], object] | None = None

    def fire(self) -> None:
        """Calls the host, so it must not run on the thread that reads the host's answers."""
        with self._lock:
            self.fired = True
            if self._stop:
                self._stop()

    @contextmanager
    def calling(self, stop: Callable[[], object]) -> Iterator[None]:
        """Makes `fire` call `stop` for the length of the block."""
        with self._lock:
            self._stop = stop
            if self.fired:
                stop()
        try:
            yield
        finally:
            self._stop = None


class ModelRequests:
    def __init__(self, host: Host) -> None:
        self._call = host.connection.call

    def last_model(self, session_id: str) -> Model | None:
        """Returns the model that the session's last request went to."""
        return self._call("lastModel", _LastModel, sessionId=session_id).model

    def limits(self, session_id: str, model: Model) -> ModelLimits:
        """Raises HostFailed for a provider or model that DSH does not know."""
        return self._call("modelLimits", ModelLimits, sessionId=session_id, model=model)

    def ask(
        self,
        session_id: str,
        prompt: Message,
        model: Model,
        *,
        max_tokens: int,
        with_history: bool,
        retry_policy: RetryPolicy,
        hold: Hold | None,
        abort: Abort,
    ) -> Reply:
        """Returns the last attempt's reply. The host does the waiting, so that one abort ends that too."""
        request = self._call("openRequest", int)
        close = partial(self._call, "closeRequest", object, request=request)
        attempt = partial(
            self._call,
            "ask",
            Reply,
            sessionId=session_id,
            request=request,
            prompt=prompt,
            model=model,
            maxTokens=max_tokens,
            history=with_history,
            silenceMs=_SILENCE_MS,
            token=hold and hold.token,
        )
        try:
            with abort.calling(close):
                reply = attempt(delayMs=0)
                for retries in itertools.count():
                    if (delay_ms := retry_policy.delay_ms(reply, retries)) is None:
                        break
                    reply = attempt(delayMs=delay_ms)
                return reply
        except HostFailed:  # Its message can quote the request.
            return Reply("error", failure="NOT_SENT")
        finally:
            close()
