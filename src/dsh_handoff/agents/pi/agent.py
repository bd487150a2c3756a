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
from dsh_handoff.agents.pi.reader import TOOLS, PiReader, recognise
from dsh_handoff.agents.protocol import SERVER, Commands, Edits, Limits, Restriction
from dsh_handoff.agents.scripts import script_text
from dsh_handoff.agents.server_entry import set_server
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode


class PiLog(JsonLog):
    reader = PiReader
    recognise = staticmethod(recognise)
    lines_to_recognise = 1

    def owns_spill(self, path: Path) -> bool:
        return path.parent == Path(tempfile.gettempdir()).resolve() and path.match("pi-*.log")

    def restriction(self) -> Restriction:
        """pi has no modes. A session is read-only if it was left with no tool that writes."""
        tools: set[str] = set()
        for record in self.records():
            if b'"toolsAdded"' in record or b'"toolsRemoved"' in record:
                with suppress(*DAMAGE):
                    message = decode(record, shapes.Entry).message
                    tools -= {tool.name for tool in message.tools_removed}
                    tools |= {tool.name for tool in message.tools_added}
        return Restriction(read_only=bool(tools) and tools.isdisjoint(TOOLS.shells + TOOLS.editors))


class Pi(JsonLogAgent):
    log = PiLog
    program = mcp_client = "pi"
    limits = Limits(file_bytes=48_000, result_bytes=19_000)

    def log_paths(self) -> Iterator[Path]:
        folders: list[os.PathLike[str]] = [*entries(_home() / "sessions"), *_chosen_folders()]
        for folder in folders:
            yield from (Path(entry) for entry in entries(folder) if entry.name.endswith(".jsonl"))

    def stored_ids(self) -> Iterable[str]:
        return (path.stem.partition("_")[2] for path in self.log_paths())

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        return ["--tools", "read,grep,find,ls", prompt] if any(restriction) else [prompt]

    def settings_edits(self, commands: Commands | None) -> Edits:
        extension = script_text(Path(__file__).with_name("extension.js"), commands.hook if commands else None)
        server = partial(set_server, commands=commands, exposure="direct")  # Else the model sees no tools.
        return {
            _home() / "extensions" / f"{SERVER}.js": lambda _: extension,
            _home() / "mcp.json": partial(edited_json, change=server),
        }


def _home() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()


def _chosen_folders() -> list[Path]:
    """The folders that the user has set, each of which holds sessions of any directory."""
    variable = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    chosen = [Path(variable).expanduser()] if variable else []
    for path in (_home() / "settings.json", Path(".pi/settings.json")):
        with suppress(OSError, ValueError, RuntimeError):
            if folder := calls.string(json.loads(path.read_bytes()), "sessionDir"):
                chosen.append(Path(folder).expanduser().resolve())
    return chosen


AGENT = Pi()
