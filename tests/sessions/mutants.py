"""Logs with odd values put into random fields. FUZZ_SEEDS sets how many rounds the tests make."""

import copy
import json
import os
import random

from tests.agents.samples import busy_copilot, busy_pi, busy_qwen
from tests.sessions.samples import SHARED_LOGS, Claude, Codex, Dsh, text

SEEDS = range(int(os.environ.get("FUZZ_SEEDS", "4")))


def own_logs():
    claude = (
        Claude().user("a").assistant(text("b")).tool("Bash", {"command": "x"}, "Exit code 1", failed=True)
    )
    claude.tool(
        "AskUserQuestion", {"questions": [{"question": "q"}]}, "", toolUseResult={"answers": {"q": "a"}}
    )
    claude.tool("TaskCreate", {"subject": "s"}, "", toolUseResult={"task": {"id": "1"}})
    claude.add("attachment", attachment={"type": "queued_command", "prompt": text("c")})
    dsh = [Dsh.header(), Dsh.user("a"), Dsh.assistant("b"), Dsh.call("c", "write", file_path="a")]
    dsh += [Dsh.result("c", "d"), Dsh.event("todo/write", todos=[{"content": "e", "status": "pending"}])]
    codex = [Codex.header(), Codex.user("a"), *Codex.tool("c", "shell", {"command": ["ls"]}, "Exit code: 1")]
    codex += [Codex.event("patch_apply_end", call_id="p", success=True, changes={"a": {"type": "add"}})]
    return [claude.records, dsh, codex, busy_pi().records, busy_qwen().records, busy_copilot().records]


def places_in(value):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield value, key
        yield from places_in(child)


ODD = [
    None,
    True,
    -1,
    2**70,
    1.5,
    "",
    "\0",
    "\ud83d",
    "../..",
    "9" * 5000,
    [],
    [None],
    [[]],
    {},
    {"type": []},
]


def mutants(seed, copies):
    chance = random.Random(seed)
    shared = (path.read_bytes().splitlines()[:150] for path in sorted(SHARED_LOGS.glob("*/*.jsonl")))
    for records in [*own_logs() * copies, *(list(map(json.loads, lines)) for lines in shared)]:
        yield mutated(records, chance)


def mutated(records, chance):
    mutant = copy.deepcopy(records)
    for record in mutant:
        if chance.random() < 0.4:
            parent, key = chance.choice(list(places_in(record)))
            parent[key] = chance.choice(ODD)
    return mutant
