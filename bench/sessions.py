"""`sessions` over 1,000 logs of seven agents, and what Copilot CLI's hook costs each tool call."""

import json
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.logs import CALLS_PER_PROMPT, CLI, INSTANT_SECONDS, Machine, library_source, steps, write_log
from bench.table import Row
from dsh_handoff.agents.registry import TITLES
from tests.agents.samples import Copilot, OpenCode, Pi, Qwen
from tests.sessions.samples import write

LOGS = 1000
PLACES = {
    "dsh": "DSH_HOME/sessions/project/{}/session.v4.jsonl.zstd",
    "claude": "CLAUDE_CONFIG_DIR/projects/project/{}.jsonl",
    "codex": "CODEX_HOME/sessions/2026/01/02/rollout-{}.jsonl",
    "opencode": "OPENCODE_DB",
    "pi": "PI_CODING_AGENT_SESSION_DIR/1_{}.jsonl",
    "qwen": "QWEN_RUNTIME_DIR/projects/project/chats/{}.jsonl",
    "copilot": "COPILOT_HOME/session-state/{}/events.jsonl",
}
SAMPLES = {"opencode": OpenCode, "pi": Pi, "qwen": Qwen, "copilot": Copilot}


def store(machine: Machine, agent: str, number: int, source: str, megabytes: float) -> Path:
    session = f"ses_{number:06}"
    path, modified = machine.root / PLACES[agent].format(session), 1e9 + number
    if agent in SAMPLES:
        sample, chance = SAMPLES[agent](session, machine.root), random.Random(number)
        for step in range(int(megabytes * 1e6 / 4000)):
            if step % CALLS_PER_PROMPT == 0:
                sample.user(f"Now look into case {step}, and do not change the public API.")
            start = chance.randrange(len(source) - 4000)
            shell = "run_shell_command" if agent == "qwen" else "bash"
            sample.tool(shell, {"command": f"pytest -k case_{step}"}, source[start : start + 3500])
        if isinstance(sample, OpenCode):
            return sample.save(path, modified)
        write(path, sample.records)
    else:
        write_log(path, steps(agent, session, machine.root, source), megabytes)
    os.utime(path, (modified, modified))
    return path


def run() -> Iterator[Row]:
    source, agents = library_source(), list(TITLES)
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder).resolve() / "project")
        for number in range(LOGS):
            # The newest, which `sessions` shows, are of a usual size.
            store(machine, agents[number % len(agents)], number, source, 4 if number >= LOGS - 20 else 0.1)
        machine.cost(*CLI, "sessions", "--agent", "pi", "-n", 1, runs=1)  # Compiles the bytecode.
        (machine.root / "DSH_HOME/dsh-handoff/cache/sessions.json").unlink()
        start_up = machine.cost("-c", "pass").seconds

        def row(work: str, seconds: float, has_target: bool = False) -> Row:
            target = (f"{INSTANT_SECONDS} s", seconds <= INSTANT_SECONDS) if has_target else ()
            return Row(f"{work} ÷ starting Python", f"{seconds / start_up:.1f} ({seconds:.2f} s)", *target)

        work = f"`sessions`, {LOGS:,} logs of {len(agents)} agents"
        yield row(f"{work}, the first time", machine.cost(*CLI, "sessions", runs=1).seconds)
        yield row(f"{work}, seen before", machine.cost(*CLI, "sessions").seconds, has_target=True)

        def after_a_change(number: int) -> float:
            store(machine, "claude", number, source, 4)
            return machine.cost(*CLI, "sessions", runs=1).seconds

        yield row(f"{work}, one of them new", min(map(after_a_change, range(LOGS, LOGS + 5))))
        listed = json.loads(machine.cost(*CLI, "sessions", "--json", "-n", 2 * LOGS, runs=1).output)
        assert len(listed) == LOGS + 5
        hook = machine.cost(*CLI, "hook", "--agent", "copilot")
        yield row("Copilot CLI's hook after a tool call", hook.seconds)
