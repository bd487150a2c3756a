"""Where pi keeps its sessions and settings, and how it is started and set up."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from dsh_handoff.agents.folders import entries
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent
from dsh_handoff.agents.json_text import edited_json
from dsh_handoff.agents.pi import shapes
from dsh_handoff.agents.pi.places import home
from dsh_handoff.agents.pi.reader import REFUSED, TOOLS, PiReader, recognise
from dsh_handoff.agents.protocol import SERVER, Asks, Commands, Edits, Limits, Restriction, told_to_ask
from dsh_handoff.agents.scripts import script_text
from dsh_handoff.agents.server_entry import set_server
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.marker import LOAD_TOOL, RECALL_TOOL
from dsh_handoff.sessions.records import DAMAGE, decode

_READING_TOOLS = ("read", "grep", "find", "ls")
_ASK_FIRST = Path(__file__).with_name("ask_first.js")
_ALLOWED = "dsh-handoff-allowed"  # The entry that it logs for a tool that the user has allowed for good.


class PiLog(JsonLog):
    reader = PiReader
    recognise = staticmethod(recognise)
    lines_to_recognise = 1

    def owns_spill(self, path: Path) -> bool:
        return path.parent == Path(tempfile.gettempdir()).resolve() and path.match("pi-*.log")

    def restriction(self) -> Restriction:
        """pi has no modes. It is read-only without a tool that writes, and asks only if we make it."""
        tools: set[str] = set()
        allowed: set[str] = set()
        was_told = False
        for record in self.records():
            was_told |= told_to_ask(record) != "never"
            if _ALLOWED.encode() in record:
                with suppress(*DAMAGE):
                    allowed.add(calls.string(calls.member(decode(record, object), "data"), "toolName"))
            if b'"toolsAdded"' in record or b'"toolsRemoved"' in record:
                with suppress(*DAMAGE):
                    message = decode(record, shapes.Entry).message
                    tools -= {tool.name for tool in message.tools_removed}
                    tools |= {tool.name for tool in message.tools_added}
        asks: Asks = "always" if was_told and allowed.isdisjoint(TOOLS.shells) else "never"
        if asks == "always" and allowed.issuperset(TOOLS.editors):
            asks = "beyond_workspace"
        return Restriction(
            read_only=bool(tools) and tools.isdisjoint(TOOLS.shells + TOOLS.editors), asks=asks
        )


class Pi(JsonLogAgent):
    log = PiLog
    program = mcp_client = "pi"
    limits = Limits(file_bytes=48_000, result_bytes=19_000)

    def log_paths(self) -> Iterator[Path]:
        folders: list[os.PathLike[str]] = [*entries(home() / "sessions"), *_chosen_folders()]
        for folder in folders:
            yield from (Path(entry) for entry in entries(folder) if entry.name.endswith(".jsonl"))

    def stored_ids(self) -> Iterable[str]:
        return (path.stem.partition("_")[2] for path in self.log_paths())

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        if restriction.forbids_changes:
            return ["--tools", ",".join(_READING_TOOLS), prompt]
        return [prompt] if restriction.asks == "never" else ["--extension", str(_ASK_FIRST), prompt]

    def launch_environment(self, restriction: Restriction) -> dict[str, str]:
        ours = [f"mcp__dsh_handoff__{tool}" for tool in (LOAD_TOOL, RECALL_TOOL)]
        rules = {"unasked": [*_READING_TOOLS, *ours], "entry": _ALLOWED, "refusal": REFUSED}
        return {} if restriction.asks == "never" else {"DSH_HANDOFF_ASK_FIRST": json.dumps(rules)}

    def settings_edits(self, commands: Commands | None) -> Edits:
        extension = script_text(Path(__file__).with_name("extension.js"), commands.hook if commands else None)
        server = partial(set_server, commands=commands, exposure="direct")  # Else the model sees no tools.
        return {
            home() / "extensions" / f"{SERVER}.js": lambda _: extension,
            home() / "mcp.json": partial(edited_json, change=server),
        }


def _chosen_folders() -> list[Path]:
    """The folders that the user has set, each of which holds sessions of any directory."""
    variable = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    chosen = [Path(variable).expanduser()] if variable else []
    for path in (home() / "settings.json", Path(".pi/settings.json")):
        with suppress(OSError, ValueError, RuntimeError):
            if folder := calls.string(json.loads(path.read_bytes()), "sessionDir"):
                chosen.append(Path(folder).expanduser().resolve())
    return chosen


AGENT = Pi()
