"""Clearing the context for a plan starts a log that names no other. The earlier words still count."""

import shutil

from dsh_handoff.agents.find import open_log
from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Codex, only, write

RULE, PLAN = "Never push.", '# Drop the table\n\n1. Back up "orders"'


def test_the_real_codex(scratch):
    script = ["NOTED", f"<proposed_plan>\n{PLAN}\n</proposed_plan>", "IMPLEMENTED"]
    with scratch.terminal("codex", RULE, script=script) as terminal:
        scratch.wait_for(terminal, "codex", ev.TurnEnded())
        terminal.enter("/plan Plan the migration")
        terminal.expect("clear context and implement")
        terminal.wait_until_still()
        terminal.press("2")
        scratch.wait_for(terminal, "codex", ev.AssistantSaid("IMPLEMENTED"))
    assert RULE not in scratch.model.requests[-1]
    scratch.handoff("create")
    brief = scratch.handoff("show")
    assert all(text in brief for text in (RULE, "Plan the migration", 'Back up "orders"', "IMPLEMENTED"))
    assert not scratch.restriction("codex").plan_mode

    shutil.rmtree(scratch.home / ".codex/attachments")
    [loss] = only(scratch.events("codex"), ev.Unreadable)
    assert "missing" in loss.cause


def test_the_earlier_session_is_the_one_here_that_made_this_plan(tmp_path):
    folder = tmp_path / "sessions/2027/01/04"
    folder.mkdir(parents=True)

    def rollout(number, *records, **header):
        name = f"rollout-0000000{number}-0000-7000-8000-000000000000.jsonl"
        return write(folder / name, [Codex.header(**header), *records])

    def planned(text):
        return Codex.event("item_completed", item={"type": "Plan", "text": text})

    rollout(1, Codex.user(RULE), planned(f"{PLAN}\n"))
    rollout(2, Codex.user("Another plan"), planned("# Keep the table"))
    rollout(3, Codex.user("Elsewhere"), planned(PLAN), cwd=str(tmp_path))
    path = rollout(4, Codex.user(f"A previous agent produced the plan below to do the task.\n\n{PLAN}"))
    rollout(5, Codex.user("Later"), planned(PLAN))
    assert only(open_log(path).events(), ev.UserSaid, ev.Unreadable) == [ev.UserSaid(RULE)]
