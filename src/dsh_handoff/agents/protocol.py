"""What an agent has to provide: an `Agent`, which finds and starts sessions, and a `Log` for each session.

A log yields events and says nothing of how they are stored: it may be a file, several files, or rows of a
database. `json_log.py` has most of both classes for an agent that writes JSON lines. A method with a
default is for something that not every agent has.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.marker import TAKING_OVER

SERVER = "dsh-handoff"  # The MCP server's name in every agent's settings.

# For each settings file, a function from its text to its new text. An absent file is empty.
Edits = dict[Path, Callable[[str], str]]


# When the user's approval is needed, the strictest last. At "beyond_workspace" it edits the workspace
# unasked, and its commands are asked for, reviewed or run in a sandbox.
Asks = Literal["never", "beyond_workspace", "always"]
# A successor's first prompt says so, which also records it where the agent's log would not.
TOLD_TO_ASK: dict[Asks, str] = {
    "beyond_workspace": "Changes outside the workspace need the approval of the user.",
    "always": "Each change needs the approval of the user.",
}


class Restriction(NamedTuple):
    """What a session was kept from doing when it ended. Its successor starts no freer."""

    read_only: bool = False  # A sandbox kept it from writing.
    plan_mode: bool = False  # It was to change nothing until the user approved a plan.
    asks: Asks = "never"

    @property
    def forbids_changes(self) -> bool:
        return self.read_only or self.plan_mode


def told_to_ask(record: bytes) -> Asks:
    """What the first prompt of a successor says, if the record holds that."""
    told = (asks for asks, words in TOLD_TO_ASK.items() if f"{TAKING_OVER} {words}".encode() in record)
    return next(told, "never")


class Caller(NamedTuple):
    """What an agent tells an MCP server about the session that calls it."""

    session_id: str = ""
    call_id: str = ""  # The tool call, which the session's log will hold.


class Commands(NamedTuple):
    """The command lines that an agent is set up to run."""

    hook: list[str]  # Add `--agent NAME` to it to have `Agent.answer_hook` called.
    server: list[str] | None  # None where the MCP extra is not installed.


class Limits(NamedTuple):
    """How much text reaches an agent's model at once, with a margin. Sizes are after JSON escaping."""

    file_bytes: int = 1 << 30  # From one read of a file.
    result_bytes: int = 1 << 30  # From one MCP call.
    line_characters: int = 1 << 30  # Of one line of a file.


class Stored(NamedTuple):
    """A session that was found but not yet opened, which costs far more."""

    key: str  # Tells it from all others.
    modified: float
    open: Callable[[], "Log | None"]  # Raises `BadInput` or `OSError` if it cannot be read.


@dataclass(frozen=True)
class Log(ABC):
    """One stored session."""

    path: Path  # The file that holds it, perhaps with other sessions.
    info: SessionInfo
    size: int  # In bytes, of this session alone.
    modified: float

    @abstractmethod
    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        """All that happened, in order. `on_read` is told how much more of `size` was read.

        Every call gives the same events, also while the agent is still writing.
        """

    def sample(self) -> Iterator[Event]:
        """The events at both ends, which give the title and the current context at a fixed cost."""
        return self.events()

    @property
    def is_long(self) -> bool:
        """Whether `sample` leaves part of it out."""
        return False

    def subagents(self, ids: Iterable[str]) -> Iterable["Log"]:
        """The logs of the subagents that `SubagentStarted` named, and of any that it could not name."""
        return ()

    def owns_spill(self, path: Path) -> bool:
        """Whether the resolved `path` is where the agent puts this session's long output."""
        return False

    def restriction(self) -> Restriction:
        """Where the log does not show that it worked unasked, it counts as having asked."""
        return Restriction(asks="always")

    def host_settings(self) -> dict[str, Any]:
        """What a successor in the host inherits from the host's own session, as the journal's JSON."""
        return {}


class Agent(ABC):
    """One coding agent, as it is set up on this machine."""

    program = ""  # The command that starts it. Without one, the plugin opens the successor.
    after_install = ""  # What the user still has to do by hand.
    mcp_client = ""  # How the name starts that it gives an MCP server.
    limits = Limits()

    @abstractmethod
    def stored(self) -> Iterable[Stored]:
        """Every session, in any order, perhaps with subagents. Raises `BadInput` for a damaged store."""

    @abstractmethod
    def stored_ids(self) -> Iterable[str]:
        """The ids of all sessions that still exist, even those that cannot be read."""

    def open(self, path: Path) -> Log | None:
        """The session in a file or folder that the user named, or None if that is not this agent's.

        Raises `BadInput` if it is this agent's and cannot be read.
        """
        return None

    def open_by_id(self, session_id: str) -> Log | None:
        """The session with that whole id. Raises `BadInput` with the cause if it cannot be read."""
        return None

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        """What makes `program` start an interactive session on `prompt`, no freer than `restriction`."""
        return [prompt]

    def launch_environment(self, restriction: Restriction) -> dict[str, str]:
        """Variables for a restriction that the agent has no argument for."""
        return {}

    def caller(self, meta: Mapping[str, Any]) -> Caller:
        """Who makes an MCP call, from the request's `_meta` or the server's environment."""
        return Caller()

    def settings_edits(self, commands: Commands | None) -> Edits:
        """The edits that register the MCP server and the hook; given None, those that remove them."""
        return {}

    def answer_hook(self, event: Mapping[str, Any], ledger_of: Callable[[Log], str]) -> object:
        """The JSON to print for the hook's input, or None. `ledger_of` gives the text to put back."""
        return None
