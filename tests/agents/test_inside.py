"""The MCP server and the hooks, installed in the real agents."""

import json
import re

from dsh_handoff.sessions import events as ev
from tests.agents.model import Call, Reply

RULE = "Never touch migrations/"
NARRATIVE = {"summary": "Halfway through the parser.", "nextPrompt": "Finish the lexer."}
PASTE = "\n".join(f"line {number} of a long paste, 很长的粘贴" for number in range(1500))


def claude_tool(name, arguments):
    return Call(f"mcp__dsh-handoff__{name}", arguments)


def codex_tool(name, arguments):
    return Call("exec", f"text(await tools.mcp__dsh_handoff__{name}({json.dumps(arguments)}))")


def ledger_in(request):
    """Whole: an agent that finds a hook's output too long cuts it, or leaves only a preview."""
    texts = [json.loads(found) for found in re.findall(r'"text": ("(?:[^"\\]|\\.)*")', request)]
    (ledger,) = (text for text in texts if "[dsh-handoff " in text)
    return ledger


def test_claude_code_gets_the_ledger_back_after_compacting(scratch):
    before = (scratch.home / ".claude/settings.json").read_bytes()
    scratch.handoff("install", "--agent", "claude")
    scratch.run("claude", "-p", f"{RULE}\n{PASTE}")
    scratch.run("claude", "-c", "-p", "/compact", script=["A summary without the rule."])
    scratch.run("claude", "-c", "-p", "go on")
    ledger = ledger_in(scratch.model.requests[-1])
    stored = json.loads(scratch.handoff("list", "--json"))[0]["id"]
    assert RULE in ledger
    assert scratch.handoff("show", stored).strip() in ledger
    assert "line 700 of" in scratch.handoff("show", re.search(r"ref (\w+#\d+)", ledger)[1])

    scratch.handoff("uninstall", "--agent", "claude")
    assert (scratch.home / ".claude/settings.json").read_bytes() == before
    assert "dsh-handoff" not in scratch.run("claude", "mcp", "list")
    assert json.loads((scratch.home / ".claude.json").read_text())["hasCompletedOnboarding"]


def test_a_subagent_of_claude_code_that_compacts_is_not_given_its_parents_task(scratch):
    scratch.handoff("install", "--agent", "claude")
    look = Call("Bash", {"command": "echo looked"})
    delegate = Call("Agent", {"description": "Child", "prompt": "a task", "run_in_background": False})
    scratch.run(
        "claude",
        "-p",
        RULE,
        script=[delegate, look, look, Reply(look, input_tokens=990_000), "CHILD SUMMARY"],
    )
    (compacted, *_) = (request for request in scratch.model.requests if "CHILD SUMMARY" in request)
    assert "being continued from a previous conversation" in compacted
    assert RULE not in compacted


def test_codex_gets_the_ledger_back_after_compacting(scratch):
    before = (scratch.home / ".codex/config.toml").read_text()
    assert "/hooks" in scratch.handoff("install", "--agent", "codex")
    overflow = [Reply(Call("exec", "text(1)"), input_tokens=250_000), "A summary without the rule.", "FIRST"]
    with scratch.terminal("codex", f"{RULE}\n{PASTE}", script=overflow) as terminal:
        terminal.expect("Trust all and continue")
        terminal.wait(lambda: terminal.press("2") or "›2." in terminal.text)  # It ignores the first keys.
        terminal.press("\r")
        terminal.wait(lambda: len(scratch.model.requests) >= 3)
    ledger = ledger_in(scratch.model.requests[2])
    stored = json.loads(scratch.handoff("list", "--json"))[0]["id"]
    assert RULE in ledger
    assert scratch.handoff("show", stored).strip() in ledger

    scratch.handoff("uninstall", "--agent", "codex")
    after = (scratch.home / ".codex/config.toml").read_text()
    assert not (scratch.home / ".codex/hooks.json").exists()
    assert after.startswith(before)  # Codex itself has added the user's trust.
    assert "dsh-handoff" not in scratch.run("codex", "mcp", "list")


def test_each_agent_hands_off_to_the_other_through_the_tools(scratch):
    scratch.handoff("install", "--agent", "claude")
    scratch.handoff("install", "--agent", "codex")
    output = Call("Bash", {"command": "echo error E$((4000+242))"})
    scratch.run("claude", "-p", RULE, script=[output, claude_tool("handoff_create", NARRATIVE)])
    assert "is written" in scratch.model.requests[-1]

    script = [
        codex_tool("handoff_load", {}),
        codex_tool("handoff_recall", {"query": "E424"}),
        codex_tool("handoff_create", NARRATIVE | {"summary": "The lexer is done."}),
    ]
    scratch.run("codex", "exec", "Take over", script=script)
    for expected in (RULE, NARRATIVE["summary"], "error E4242", "is written"):
        assert expected in scratch.model.requests[-1]

    scratch.run("claude", "-p", "Take over again", script=[claude_tool("handoff_load", {})])
    assert RULE in scratch.model.requests[-1]
    assert "The lexer is done." in scratch.model.requests[-1]
    second, first = json.loads(scratch.handoff("list", "--json"))
    assert (first["agent"], second["agent"], second["parents"]) == ("claude", "codex", [first["id"]])
    assert ev.BriefReceived(second["id"]) in scratch.events("claude")
