"""What copying and moving ask of the host (plugin/host/operations: relocation.js and move.js)."""

from dsh_handoff.engine.host import Hold, Host, Message
from dsh_handoff.engine.seam import Operations, operation
from dsh_handoff.store.journal import Handoff, Settings
from dsh_handoff.validation import Camel


class Workspace(Camel, frozen=True):
    id: str
    path: str
    title: str


class _TurnEnd(Camel, frozen=True):
    token: int
    cancelled: bool


class _Closings(Camel, frozen=True):
    """The results that a copy gets for the tool calls that were open when it was made."""

    started: str
    not_started: str


class OldAndNew(Camel, frozen=True):
    old: str
    new: str


_CLOSINGS = _Closings(
    started="The session was copied during this call, and this is the copy. Do not copy it again.",
    not_started="Not run in this copy. The original session went on to run it in its own workspace.",
)


class RelocatingHost(Operations):
    def __init__(self, host: Host) -> None:
        super().__init__(host.connection)

    @operation
    def workspaces(self) -> list[Workspace] | None:
        """The registered workspaces. None in a profile that keeps no list of them."""

    @operation
    def _copy(
        self,
        source_id: str,
        session_id: str,
        settings: Settings,
        brief: Message,
        closings: _Closings,
        whole: bool,
    ) -> None: ...

    def copy(self, handoff: Handoff, brief: Message, whole: bool) -> None:
        """Makes the new session, which appears with its history and its brief, or not at all."""
        successor = handoff.successor
        self._copy(handoff.source.id, successor.id, successor.settings, brief, _CLOSINGS, whole)

    @operation
    def add_brief(self, session_id: str, brief: Message) -> None:
        """Adds it to the history, and starts no turn."""

    @operation
    def retitle(self, session_id: str, title: str) -> None: ...

    @operation
    def is_listed(self, session_id: str, cwd: str) -> bool:
        """Whether the workspace of that directory shows the session. True in a profile with no workspaces."""

    @operation
    def relist(self, session_id: str) -> None:
        """Lists the session under the workspace that its stored log names, and under no other."""

    @operation
    def keep_held(self, session_id: str) -> None:
        """Should this engine die, the session's hold lasts until the next has had time to take it over."""

    @operation
    def resume_goal(self, session_id: str) -> None: ...

    @operation
    def can_move(self, session_id: str) -> bool: ...

    @operation
    def _hold_between_turns(self, session_id: str) -> _TurnEnd: ...

    def hold_between_turns(self, session_id: str) -> tuple[Hold, bool]:
        """Waits for the turn under way to end. Also says whether the user cancelled it."""
        end = self._hold_between_turns(session_id)
        return Hold(self.connection, end.token), end.cancelled

    @operation
    def log_folders(self, session_id: str, cwd: str) -> OldAndNew:
        """Where the session's log is, and where it would be in that directory."""

    @operation
    def unload(self, session_id: str) -> None:
        """Takes the session out of memory. Until `reload`, prompts for it wait."""

    @operation
    def write_moved(self, session_id: str, cwd: str, brief: Message) -> None: ...

    @operation
    def reload(self, session_id: str) -> None:
        """Loads a session that this process has unloaded, and does nothing to any other."""
