"""OpenCode's database: only read, and damage costs only itself."""

import random
import sqlite3
from contextlib import closing

import msgspec
import pytest

import dsh_handoff
from dsh_handoff.agents.database import read_only
from dsh_handoff.agents.find import find_session
from dsh_handoff.agents.registry import agent_named
from dsh_handoff.cli.overview import recent_sessions
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions import lines as limits
from tests.agents.samples import OpenCode, busy_opencode
from tests.sessions.mutants import SEEDS, mutated
from tests.sessions.samples import changes, only, said


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "DSH_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    # A URI would take these characters for its own.
    monkeypatch.setenv("OPENCODE_DB", str(tmp_path / "a #1 %20/opencode.db"))
    return tmp_path / "a #1 %20/opencode.db"


def change(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement, values)


def events():
    return list(find_session("ses_sample").events())


def test_it_is_read_in_place_while_another_program_writes(path):
    OpenCode().user("a").save(path)
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("""UPDATE part SET data = '{"type": "text", "text": "only in the WAL"}'""")
        writer.commit()
        writer.execute("DELETE FROM part")  # Not committed, and it holds the lock.
        before = path.read_bytes(), path.with_suffix(".db-wal").read_bytes()
        assert said(events()) == ["only in the WAL"]
        assert (path.read_bytes(), path.with_suffix(".db-wal").read_bytes()) == before


@pytest.mark.parametrize("statement", ["SELECT value FROM credential", "DELETE FROM session"])
def test_nothing_but_reading_the_named_tables_is_possible(path, statement):
    OpenCode().save(path)
    with (
        pytest.raises(BadInput, match=r"prohibited|not authorized"),
        read_only(path, ("session",)) as database,
    ):
        database.execute(statement)


def test_injected_parts_patches_and_a_failed_summary(path):
    opencode = OpenCode().message("user", {"type": "text", "text": "A file's text", "synthetic": True})
    opencode.tool("apply_patch", {"patchText": "*** Add File: a\n*** Delete File: b"}, "")
    opencode.message("assistant", {"type": "text", "text": "Half"}, summary=True, error={"name": "APIError"})
    opencode.save(path)
    assert said(events()) == []
    assert changes(events(), "/project") == [("created", "a"), ("deleted", "b")]
    assert not only(events(), ev.Compacted)


def test_a_damaged_or_huge_row_costs_only_itself(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    OpenCode().user("a").user("torn").user("x" * 1000).user("unknown").user("b").save(path)
    change(path, "UPDATE part SET data = ? WHERE data LIKE '%torn%'", b"{\xff")
    change(path, "UPDATE message SET data = '[' WHERE time_created = 6")
    assert only(events(), ev.UserSaid) == [ev.UserSaid("a"), ev.UserSaid("b")]
    assert [lost.line for lost in only(events(), ev.Unreadable)] == [4, 6, 7]


def test_a_session_past_the_size_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOG_BYTES", 1000)
    OpenCode().user("x" * 1000).save(path)
    with pytest.raises(BadInput, match="the limit for a session log"):
        events()


@pytest.mark.parametrize(
    "statement",
    ["ALTER TABLE part RENAME TO piece", "INSERT INTO session_message VALUES ('ses_sample', 'user')"],
)
def test_a_newer_layout_is_named(path, statement):
    change(OpenCode().save(path), statement)
    with pytest.raises(BadInput, match=r"newer than this dsh-handoff"):
        events()


def test_naming_the_database_says_how_to_name_a_session(path):
    with pytest.raises(BadInput, match="Name one by its id"):
        find_session(str(OpenCode().save(path)))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_value_in_any_field_or_column_breaks_the_reader(path, tmp_path, seed):
    chance = random.Random(seed)
    for number in range(20):
        opencode = busy_opencode()
        opencode.id, opencode.records = f"ses_{number:03}", mutated(opencode.records, chance)
        column = chance.choice(["directory", "parent_id", "title", "revert", "time_updated"])
        odd = chance.choice([None, -1, 1e300, "", "\0", b"\xff", '{"messageID": 1}'])
        change(opencode.save(path), f"UPDATE session SET {column} = ? WHERE id = ?", odd, opencode.id)
        log = agent_named("opencode").open_by_id(opencode.id)
        for event in log.events():
            assert msgspec.json.decode(msgspec.json.encode(event), type=type(event)) == event
        log.restriction()
    assert len(recent_sessions(tmp_path, None, 100, pytest.fail)) > 10
    assert dsh_handoff.create(recent_sessions(tmp_path, None, 1, pytest.fail)[0].id, directory=tmp_path).brief


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_bytes_give_events_or_a_refusal(path, seed):
    chance, whole = random.Random(seed), busy_opencode().save(path).read_bytes()
    refused = 0
    for _ in range(40):
        start = chance.randrange(len(whole) // 512) * 512
        path.write_bytes(whole[:start] + chance.randbytes(512) + whole[start + 512 :])
        try:
            events()
        except BadInput:
            refused += 1
    assert 0 < refused < 40
