"""What the tests and the benchmark of copying and moving share."""

import json
from pathlib import Path

from tests.support import bash, call, wait_until
from tests.support.handoffs import BRIEF_KIND, full_access, journal, messages

# Stands for a DSH whose private effect has another name.
HIDE_THE_PRIVATE_PART = """
export function apply(ctx) {
  ctx.on('agent/created', () => {
    for (const effect of ctx.get('sessionController').agents.ctx.fiber.getEffects())
      effect.label = effect.label.replace('agentLoop.lifecycle', 'renamed')
  })
}
"""


def relocation_call(target, **arguments):
    return call("handoff_session", **{"target": str(target), "summary": "Half done.", **arguments})


def at_work(host, workspace=None, preset=None):
    """A session with full access and one turn behind it."""
    session = full_access(host.session(workspace, preset))
    session.prompt("Never touch migrations/.", "Noted.")
    return session


def attempt(session, target, **arguments):
    """The tool's result, which may be an error."""
    session.prompt("Take this elsewhere.", relocation_call(target, **arguments))
    ended(session)  # While it moves, DSH cannot show the session.
    return session.tool_results()[-1]


def copy(session, target, **arguments):
    result = attempt(session, target, **arguments)
    assert not result["isError"], result["text"]
    return session.host.open(result["meta"]["sessionId"])


def ended(session):
    """Waits until none of its copies and moves is under way, and gives the step that the last ended on."""
    steps = ("done", "failed", "cancelled")
    wait_until(lambda: all(r["step"] in steps for r in journal(session.host, session)), "the move to end")
    return next((record["step"] for record in reversed(journal(session.host, session))), None)


def move(session, target, **arguments):
    result = attempt(session, target, mode="move", **arguments)
    assert result["meta"] and result["meta"]["queued"] is True, result["text"]
    assert ended(session) == "done"


def briefs(session):
    return messages(session, BRIEF_KIND)


def pwd(session):
    # Just after a move has ended, the session is still held, and counts as idle with this prompt queued.
    turns = len(session.events("turn/end"))
    session.send("Where are you?", bash("pwd"), "There.")
    wait_until(lambda: len(session.events("turn/end")) > turns, "the turn to end")
    session.wait_idle()
    assert session.last_turn_completed()
    return Path(session.tool_results()[-1]["text"].strip())


def registry(host):
    return json.loads((host.home / "storages" / "workspace.json").read_text("utf-8"))


def workspaces(host):
    """The stored record of each, by its path."""
    return {Path(record["path"]): record for record in registry(host)["tables"]["workspaces"].values()}


def listed_in(session):
    return [path for path, record in workspaces(session.host).items() if session.id in record["sessionIds"]]
