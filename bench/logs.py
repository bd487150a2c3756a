"""Handoffs from stored logs, and the commands around them. Tool output is cut from Python's own library."""

import itertools
import json
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import anyio
import psutil
from mcp import Client, StdioServerParameters
from msgspec.structs import replace

from bench.memory import peak_megabytes
from bench.table import Row
from dsh_handoff.store.journal import new_handoff_id
from dsh_handoff.store.store import Store
from tests.agents.samples import HOME_VARIABLES
from tests.sessions.samples import Claude, Codex, Dsh, frame, lines, text
from tests.support.host import SHARED_RULE_CACHE

CLI = ("-m", "dsh_handoff")
PARSE_ONLY = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"
INSTANT_SECONDS = 0.3
# As in real logs of 4 MB: about 500 calls and 30 prompts.
CALLS_PER_PROMPT = 16


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root
        homes = {name: str(root / name) for name in HOME_VARIABLES}
        compiled = {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(root / "bytecode"),
        }  # As installed.
        self.env = os.environ | SHARED_RULE_CACHE | homes | compiled
        root.mkdir()

    def cost(self, *arguments: object, runs: int = 5) -> Cost:
        """The best of several fresh Python processes."""
        return min(self._once([sys.executable, *map(str, arguments)]) for _ in range(runs))

    def _once(self, argv: list[str]) -> Cost:
        with tempfile.TemporaryFile() as output:
            start, peak = time.perf_counter(), 0
            process = psutil.Popen(
                argv,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
            )
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.002)
            seconds = time.perf_counter() - start
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, argv)
            output.seek(0)
            return Cost(seconds, peak / 1e6, output.read())


def steps(agent: str, session: str, cwd: Path, source: str) -> Iterator[list[dict]]:
    """The records of a session without end, step by step."""
    chance, claude = random.Random(session), Claude(session, cwd)
    yield {"dsh": [Dsh.header(session, cwd)], "codex": [Codex.header(session, cwd)], "claude": []}[agent]
    for step in itertools.count():
        start = chance.randrange(len(source) - 8000)
        output = source[start : start + chance.randrange(200, 7000)]
        prompt = f"Now look into case {step}, and do not change the public API."
        said, command, call = f"Checking case {step}.", f"pytest -k case_{step}", f"call_{step}"
        if agent == "dsh":
            records = [Dsh.user(prompt), Dsh.assistant(said), Dsh.call(call, "bash", command=command)]
            records.append(Dsh.result(call, output))
        elif agent == "codex":
            result = f"Process exited with code 0\nOutput:\n{output}"
            records = [Codex.user(prompt), Codex.item("message", role="assistant", content=text(said))]
            records += Codex.tool(call, "exec_command", {"cmd": command}, result)
        else:
            claude.user(prompt).assistant(text(said))
            claude.tool("Bash", {"command": command}, output, toolUseResult={"stdout": output})
            records = claude.records[-4:]
        yield records if step % CALLS_PER_PROMPT == 0 else records[1:]


def write_log(path: Path, batches: Iterable[list[dict]], megabytes: float) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    written = 0
    with path.open("wb") as file:
        for records in batches:
            plain = lines(records)
            file.write(frame(records) if path.suffix == ".zstd" else plain)
            if (written := written + len(plain)) >= megabytes * 1e6:
                break
    return path


def creating(machine: Machine, source: str) -> Iterator[Row]:
    """On made-up logs. The `create` topic has the target, on real ones."""
    for agent, size in [("claude", 0.4), ("claude", 4), ("codex", 4), ("dsh", 4), ("claude", 40)]:
        log = write_log(machine.root / "log.jsonl", steps(agent, "session", machine.root, source), size)
        parse, create = machine.cost("-c", PARSE_ONLY, log), machine.cost(*CLI, "create", log, runs=3)
        yield Row(
            f"`create` ÷ `json.loads` of each line, {agent}, {size} MB",
            f"{create.seconds / parse.seconds:.1f} ({create.seconds:.2f} s, {create.megabytes:.0f} MB)",
        )


def scaling(machine: Machine, source: str) -> Iterator[Row]:
    costs = []
    machine.cost("-c", "import dsh_handoff.api, dsh_handoff.cli.main, dsh_handoff.redaction.rules", runs=1)
    for size in (50, 500):
        log = write_log(machine.root / "log.jsonl.zstd", steps("dsh", "session", machine.root, source), size)
        costs.append(machine.cost(*CLI, "create", log, runs=1))
    small, large = costs
    ratio = large.seconds / small.seconds
    yield Row(
        "Peak memory of `create`, 500 MB log", f"{large.megabytes:.0f} MB", "200 MB", large.megabytes < 200
    )
    yield Row(
        "Time of `create`, 500 MB ÷ 50 MB", f"{ratio:.1f} ({large.seconds:.0f} s)", "10, linear", ratio <= 11
    )


def browsing(machine: Machine, source: str) -> Iterator[Row]:
    path = machine.root / "CLAUDE_CONFIG_DIR/projects/project/session.jsonl"
    write_log(path, steps("claude", "session", machine.root, source), 4)
    created = json.loads(machine.cost(*CLI, "create", "--json", runs=1).output)
    store = Store(machine.root / "DSH_HOME/dsh-handoff")
    handoff = store.load(created["id"])
    for number in range(999):
        store.save(replace(handoff, id=new_handoff_id(str(number)), created_at=number))
    start_up = machine.cost("-c", "pass").seconds
    instant = {
        "`--help`": machine.cost(*CLI, "--help").seconds,
        "`list`, 1,000 handoffs": machine.cost(*CLI, "list").seconds,
    }
    others = {"`show`, 1,000 handoffs": machine.cost(*CLI, "show").seconds}
    for work, seconds in (instant | others).items():
        target = (f"{INSTANT_SECONDS} s", seconds <= INSTANT_SECONDS) if work in instant else ()
        yield Row(f"{work} ÷ starting Python", f"{seconds / start_up:.1f} ({seconds:.2f} s)", *target)


def interfaces(machine: Machine, source: str) -> Iterator[Row]:
    start_up = machine.cost("-c", "pass").seconds
    for size in (0.4, 4, 40):
        # Of one session, so that the store's newest transcript is the only one that is searched.
        path = machine.root / "CLAUDE_CONFIG_DIR/projects/project/session.jsonl"
        write_log(path, steps("claude", "session", machine.root, source), size)
        costs = {
            "Python `create`": machine.cost("-c", "import dsh_handoff; dsh_handoff.create()", runs=3),
            "Python `search`": machine.cost("-c", "import dsh_handoff; dsh_handoff.search('case_7')"),
            "`search`": machine.cost(*CLI, "search", "case_7"),
            "`show`": machine.cost(*CLI, "show"),
        }
        measured = (
            f"{work} {cost.seconds / start_up:.0f} ({cost.seconds:.2f} s, {cost.megabytes:.0f} MB)"
            for work, cost in costs.items()
        )
        yield Row(f"CLI and Python ÷ starting Python, {size} MB log", "; ".join(measured))
        seconds, megabytes = anyio.run(over_mcp, machine)
        measured = (f"{work} {took / start_up:.0f} ({took:.2f} s)" for work, took in seconds.items())
        yield Row(f"MCP ÷ starting Python, {size} MB log", f"{'; '.join(measured)}; {megabytes:.0f} MB")


async def over_mcp(machine: Machine) -> tuple[dict[str, float], float]:
    """The seconds that each step took, and the server's peak memory."""
    server = StdioServerParameters(
        command=sys.executable, args=[*CLI, "mcp"], cwd=machine.root, env=machine.env
    )
    tools = {
        "handoff_create": {"summary": "Halfway.", "nextPrompt": "Finish."},
        "handoff_load": {},
        "handoff_recall": {"query": "case_7"},
    }
    start = time.perf_counter()
    async with Client(server) as client:
        seconds = {"start": time.perf_counter() - start}
        for name, arguments in tools.items():
            start = time.perf_counter()
            if (await client.call_tool(name, arguments)).is_error:
                raise RuntimeError(f"{name} failed")
            seconds[f"`{name}`"] = time.perf_counter() - start
        [process] = (child for child in psutil.Process().children() if child.cmdline()[-1:] == ["mcp"])
        return seconds, peak_megabytes(process.pid)


def library_source() -> str:
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(path.read_text("utf-8") for path in library)


def run() -> Iterator[Row]:
    source = library_source()
    for part in (creating, browsing, interfaces, scaling):
        with tempfile.TemporaryDirectory() as folder:
            yield from part(Machine(Path(folder).resolve() / "project"), source)
