"""`sessions` and `create` among the sessions of many agents."""

import json
import os
import secrets

import pytest

from dsh_handoff.agents.json_log import JsonLog
from dsh_handoff.agents.registry import TITLES
from tests.agents.samples import Copilot, OpenCode, Pi, Qwen
from tests.agents.scratch import HANDOFF
from tests.agents.terminal import Terminal
from tests.sessions.samples import Claude, Codex, Dsh, write
from tests.support.needs import posix_only

DATABASE = ".local/share/opencode/opencode.db"
CLAUDE_ID = "11111111-1111-4111-8111-111111111111"


@pytest.fixture
def logs(home, project, stored):
    """One session of each agent, the last agent's being the newest."""
    files = {
        "claude": (
            f".claude/projects/p/{CLAUDE_ID}.jsonl",
            Claude(CLAUDE_ID, project).user("In claude").records,
        ),
        "codex": (".codex/sessions/2026/01/02/a.jsonl", [Codex.header(cwd=project), Codex.user("In codex")]),
        "pi": (".pi/agent/sessions/--p--/1_pi-session.jsonl", Pi(cwd=project).user("In pi").records),
        "qwen": (".qwen/projects/p/chats/qwen-session.jsonl", Qwen(cwd=project).user("In qwen").records),
        "copilot": (".copilot/session-state/c/events.jsonl", Copilot(cwd=project).user("In copilot").records),
    }
    paths = {name: write(home / path, records) for name, (path, records) in files.items()}
    paths["dsh"] = stored("session-of-dsh", Dsh.user("In dsh"))
    for age, name in enumerate(TITLES, 1000):
        if name == "opencode":
            OpenCode(cwd=project).user("In opencode").save(home / DATABASE, modified=age)
        else:
            os.utime(paths[name], (age, age))
    return paths


def listed(cli, *arguments):
    return {row["agent"]: row["title"] for row in json.loads(cli("sessions", "--json", *arguments).stdout)}


def test_each_session_is_listed_and_its_short_id_names_it_and_its_files(cli, logs):
    assert list(listed(cli).items()) == [(name, f"In {name}") for name in reversed(TITLES)]
    for row in cli("sessions").stdout.splitlines()[1:]:
        short_id, agent, *_ = row.split("\t")
        by_id = cli("sessions", "--json", "--agent", agent).stdout
        created = json.loads(cli("create", json.loads(by_id)[0]["id"], "--json").stdout)
        assert created["agent"] == agent
        assert created["handoffPath"].endswith(f"-{short_id}.md")
    for name, path in logs.items():
        assert json.loads(cli("create", path, "--json").stdout)["agent"] == name


def test_a_newer_session_that_is_empty_is_passed_over(cli, logs, home, project):
    write(home / ".copilot/session-state/empty/events.jsonl", Copilot("empty", project).records)
    write(home / ".pi/agent/sessions/--p--/2_empty.jsonl", Pi("empty", project).records)
    OpenCode("ses_empty", project).save(home / DATABASE, modified=5000)
    assert "Reading Copilot CLI session copilot-session, the newest" in cli("create").stderr


def test_a_damaged_store_and_a_newer_format_are_named_and_hide_nothing_else(cli, logs, home, project):
    (home / DATABASE).write_bytes(b"private " * 1000)
    write(logs["copilot"], Copilot(cwd=project, version=2).user("a").records)
    for command in ("sessions", "create"):
        warnings = cli(command).stderr
        assert "opencode.db cannot be read" in warnings
        assert "Copilot CLI in format version 2" in warnings
        assert "private" not in warnings
    assert list(listed(cli)) == ["qwen", "pi", "codex", "claude", "dsh"]


def test_only_a_log_that_changed_is_opened_again_and_no_secret_is_kept(cli, logs, home, project, monkeypatch):
    listed(cli)
    token, opened, real_open = f"ghp_{secrets.token_hex(18)}", [], JsonLog.open.__func__
    monkeypatch.setattr(
        JsonLog, "open", classmethod(lambda cls, path: opened.append(path) or real_open(cls, path))
    )
    write(logs["pi"], Pi(cwd=project).user(f"Use {token}").records)
    logs["qwen"].unlink()
    for _ in range(2):
        titles = listed(cli)
        assert titles["pi"].startswith("Use <redacted")
        assert "qwen" not in titles
    assert set(opened) == {logs["pi"]}
    (index,) = (home / ".dsh/dsh-handoff/cache").iterdir()
    assert token not in index.read_text()
    assert "In qwen" not in index.read_text()
    index.write_text("{ torn")
    assert listed(cli) == titles


def test_an_agent_that_is_not_installed_is_named_before_anything_is_written(cli, logs, project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "`qwen` is not on PATH" in cli("create", "--to", "qwen", exit_code=1).stderr
    assert not (project / ".dsh").exists()


def test_pick_needs_a_terminal_and_no_session(cli, logs):
    assert "needs a terminal" in cli("create", "--pick", exit_code=2).stderr
    assert "not both" in cli("create", "--pick", "pi-session", exit_code=2).stderr


@posix_only
def test_pick_offers_this_directorys_sessions(cli, logs, project, stored):
    stored("elsewhere", Dsh.user("In another directory"), cwd="/elsewhere")
    with Terminal([*HANDOFF, "create", "--pick"], project, os.environ) as terminal:
        terminal.expect("Hand off which")
        assert "Inqwen" in terminal.text
        assert "another" not in terminal.text
        terminal.enter("9")
        terminal.expect("not in the range")
        terminal.enter("3")
        terminal.expect("Transcript")
    assert [handoff["agent"] for handoff in json.loads(cli("list", "--json").stdout)] == ["pi"]
