"""Model requests outside a session's log (plugin/host/operations/model.js), with retries and a way out."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from dsh_handoff.engine.host import Hold, Host, HostFailed, Message
from dsh_handoff.engine.model_replies import Reply, RetryPolicy
from dsh_handoff.engine.seam import Operations, operation
from dsh_handoff.store.journal import Model
from dsh_handoff.validation import Camel

# Counted from the last chunk, so a model may think for as long as it needs.
_SILENCE_MS = 300_000


class ModelLimits(Camel, frozen=True):
    retry_policy: RetryPolicy
    window: int = 0  # 0 where DSH does not know, as for the next one.
    max_output: int = 0
    session_tokens: int = 0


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


class ModelRequests(Operations):
    def __init__(self, host: Host) -> None:
        super().__init__(host.connection)

    @operation
    def last_model(self, session_id: str) -> Model | None:
        """Returns the model that the session's last request went to."""

    @operation
    def model_limits(self, session_id: str, model: Model) -> ModelLimits:
        """Raises HostFailed for a provider or model that DSH does not know."""

    @operation
    def _open_request(self) -> int: ...

    @operation
    def _close_request(self, request: int) -> None: ...

    @operation
    def _ask(
        self,
        *,
        session_id: str,
        request: int,
        prompt: Message,
        model: Model,
        max_tokens: int,
        history: bool,
        delay_ms: float,
        silence_ms: int,
        token: int | None,
    ) -> Reply: ...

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
        request = self._open_request()
        close = partial(self._close_request, request)
        attempt = partial(
            self._ask,
            session_id=session_id,
            request=request,
            prompt=prompt,
            model=model,
            max_tokens=max_tokens,
            history=with_history,
            silence_ms=_SILENCE_MS,
            token=hold.token if hold else None,
        )
        try:
            with abort.calling(close):
                reply = attempt(delay_ms=0)
                for retries in itertools.count():
                    if (delay_ms := retry_policy.delay_ms(reply, retries)) is None:
                        break
                    reply = attempt(delay_ms=delay_ms)
                return reply
        except HostFailed:  # Its message can quote the request.
            return Reply("error", failure="NOT_SENT")
        finally:
            close()
