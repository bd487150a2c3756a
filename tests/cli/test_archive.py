"""`sessions`, `list`, `show`, `search` and `clean`."""

import json
import os
import shutil
import sys
import time

import pytest
from msgspec.structs import replace

from dsh_handoff.sessions.marker import marker
from dsh_handoff.store.store import Store
from tests.agents.terminal import Terminal
from tests.sessions.samples import Claude, Codex, Dsh, text, write


@pytest.fixture
def hand_off(cli, stored):
    def run(session, words, after=None, days_ago=0, arguments=()):
        stored(session, *([Dsh.user(marker(after["id"]))] if after else []), Dsh.user(words))
        created = json.loads(cli("create", "--json", session, *arguments).stdout)
        store = Store.default()
        handoff = store.load(created["id"])
        store.save(replace(handoff, created_at=handoff.created_at - days_ago * 86_400))
        return created

    return run


def listed(cli, *arguments):
    return [handoff["session"] for handoff in json.loads(cli("list", "--json", *arguments).stdout)]


def test_sessions_puts_this_directory_first(cli, stored, home, project):
    here = stored("here", Dsh.event("session/title", title="Parser"), Dsh.assistant("a", tokens=300_000))
    os.utime(here, (time.time() - 7300,) * 2)
    stored("blank")
    claude = write(home / ".claude/projects/p/a.jsonl", Claude().user("Fix\nit").assistant(text("a")).records)
    os.utime(claude, (1, 1))
    write(home / ".codex/sessions/2026/01/02/rollout-a.jsonl", [Codex.header(), Codex.user("修复登录")])
    rows = [line.split("\t") for line in cli("sessions").stdout.splitlines()]
    assert rows[1] == ["here", "dsh", "2h", "1 kB", "recommended 300k", ".", "Parser"]
    assert [(row[1], row[-1]) for row in rows[2:]] == [("codex", "修复登录"), ("claude", "Fix it")]
    (only,) = json.loads(cli("sessions", "--json", "--agent", "claude", "-n", "1").stdout)
    assert (only["path"], only["pressure"], only["here"]) == (str(claude), "low", False)
    assert "Fix" in cli("create", "--json", rows[3][0]).stdout


def test_nothing_stored_is_no_error(cli):
    assert "No sessions" in cli("sessions").stderr
    assert "No handoffs" in cli("list").stderr
    assert cli("list", "--json").stdout.strip() == "[]"
    assert "no handoff yet" in cli("show", exit_code=2).stderr


def test_list_and_search_keep_to_the_project_unless_told(cli, hand_off, tmp_path, monkeypatch):
    hand_off("first", "the codeword is 藏红花")
    assert listed(cli) == ["first"]
    (hit,) = json.loads(cli("search", "--json", "红花").stdout)
    assert cli("show", hit["ref"]).stdout == "the codeword is 藏红花\n"
    monkeypatch.chdir(tmp_path)
    assert (listed(cli), listed(cli, "--all")) == ([], ["first"])
    assert "Nothing found" in cli("search", "codeword", exit_code=1).stderr
    assert "藏红花" in cli("search", "--all", "codeword").stdout


def test_show_prints_the_brief_and_the_chain_as_a_tree(cli, hand_off):
    root = hand_off("root", "one")
    left, right = hand_off("left", "two", root), hand_off("right", "three", root)
    leaf = hand_off("leaf", "four", left)
    hand_off("unrelated", "five")
    result = cli("show", left["id"][:8])
    assert result.stdout == left["brief"]
    assert result.stderr.splitlines()[2:] == [
        f"{root['id']}  document of DSH root",
        f"└─ {left['id']}  document of DSH left  ← this one",
        f"   └─ {leaf['id']}  document of DSH leaf",
        f"└─ {right['id']}  document of DSH right",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
@pytest.mark.parametrize("command", [["sessions"], ["show"], ["search", "div"]])
def test_on_a_terminal_text_from_a_log_stays_text(hand_off, project, command):
    hand_off("session", "a <div> __init__.py \\* [bold]b[/bold] \x1b]0;hidden\x07 end")
    with Terminal([sys.executable, "-m", "dsh_handoff", *command], project, os.environ) as terminal:
        terminal.expect("a <div> __init__.py \\* [bold]b[/bold] ]0;hidden end")


def test_clean_asks_and_keeps_what_a_remaining_chain_needs(cli, hand_off, project):
    root = hand_off("needed", "one", days_ago=90)
    hand_off("recent", "two", root)
    hand_off("waiting", "three", days_ago=90, arguments=["--to", "dsh"])
    old = hand_off("old", "four", days_ago=90)
    own = write(project / ".dsh/handoffs/notes.md", b"mine")
    assert old["id"] in cli("clean", "--older-than", "30", input="n\n", exit_code=1).stdout
    assert len(listed(cli)) == 4
    cli("clean", "--older-than", "30", input="y\n")
    assert sorted(listed(cli)) == ["needed", "recent", "waiting"]
    remaining = {str(path) for path in own.parent.iterdir()}
    assert {str(own), root["handoffPath"]} <= remaining
    assert not {old["handoffPath"], old["transcriptPath"]} & remaining


def test_clean_takes_a_session_for_gone_only_if_its_log_is(cli, hand_off, home):
    for session in ("deleted", "unreadable"):
        hand_off(session, "words")
    shutil.rmtree(home / ".dsh/sessions/--project--/deleted")
    write(home / ".dsh/sessions/--project--/unreadable/session.v9.jsonl", [Dsh.header(version=9)])
    assert "Say which" in cli("clean", "--yes", exit_code=2).stderr
    cli("clean", "--gone", "--yes")
    assert listed(cli) == ["unreadable"]


def test_a_record_of_an_agent_that_this_version_does_not_know_is_shown(cli, hand_off):
    created = hand_off("first", "Port the parser.")
    (journal,) = (
        path
        for path in Store.default().layout.handoff(created["id"]).folder.iterdir()
        if b'"dsh"' in path.read_bytes()
    )
    journal.write_bytes(journal.read_bytes().replace(b'"dsh"', b'"newcomer"'))
    assert [handoff["agent"] for handoff in json.loads(cli("list", "--json").stdout)] == ["newcomer"]
    assert json.loads(cli("show", "--json").stdout)["chain"][0]["agent"] == "newcomer"
