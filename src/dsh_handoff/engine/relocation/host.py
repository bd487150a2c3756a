"""What copying and moving ask of the host (plugin/host/operations: relocation.js and move.js)."""

from dsh_handoff.engine.host import Hold, Host, Message
from dsh_handoff.store.journal import Handoff
from dsh_handoff.validation import Camel

_CLOSINGS = {
    "started": "The session was copied during this call, and this is the copy. Do not copy it again.",
    "notStarted": "Not run in this copy. The original session went on to run it in its own workspace.",
}


class Workspace(Camel, frozen=True):
    id: str
    path: str
    title: str


class _TurnEnd(Camel, frozen=True):
    token: int
    cancelled: bool


class RelocatingHost:
    def __init__(self, host: Host) -> None:
        self._connection = host.connection
        self._call = host.connection.call

    def workspaces(self) -> list[Workspace] | None:
        """None in a profile that keeps no list of them."""
        return self._call("workspaces", list[Workspace] | None)  # type: ignore[arg-type]

    def copy(self, handoff: Handoff, brief: Message, whole: bool) -> None:
        """The new session appears with its history and its brief, or not at all."""
        session_id, settings = handoff.successor.id, handoff.successor.settings
        self._call(
            "copy",
            object,
            sourceId=handoff.source.id,
            sessionId=session_id,
            settings=settings,
            brief=brief,
            closings=_CLOSINGS,
            whole=whole,
        )

    def add_brief(self, session_id: str, brief: Message) -> None:
        """Starts no turn."""
        self._call("addBrief", object, sessionId=session_id, brief=brief)

    def retitle(self, session_id: str, title: str) -> None:
        self._call("retitle", object, sessionId=session_id, title=title)

    def unlist(self, session_id: str) -> None:
        self._call("unlist", object, sessionId=session_id)

    def resume_goal(self, session_id: str) -> None:
        self._call("resumeGoal", object, sessionId=session_id)

    def can_move(self, session_id: str) -> bool:
        return self._call("canMove", bool, sessionId=session_id)

    def hold_between_turns(self, session_id: str) -> tuple[Hold, bool]:
        """Waits for the turn under way to end. Also says whether the user cancelled it."""
        end = self._call("holdBetweenTurns", _TurnEnd, sessionId=session_id)
        return Hold(self._connection, end.token), end.cancelled

    def log_folders(self, session_id: str, cwd: str) -> tuple[str, str]:
        """Where the session's log is, and where it would be in that directory."""
        return self._call("logFolders", tuple[str, str], sessionId=session_id, cwd=cwd)

    def unload(self, session_id: str) -> None:
        """Until `reload`, prompts for it wait."""
        self._call("unload", object, sessionId=session_id)

    def write_moved(self, session_id: str, cwd: str, brief: Message) -> None:
        self._call("writeMoved", object, sessionId=session_id, cwd=cwd, brief=brief)

    def reload(self, session_id: str) -> None:
        """Does nothing to a session that this process has not unloaded."""
        self._call("reload", object, sessionId=session_id)
