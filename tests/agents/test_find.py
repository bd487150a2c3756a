import os

import pytest

from dsh_handoff.agents.find import find_session, newest_session, open_log, stored_sessions
from dsh_handoff.agents.subagents import subagent_work
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events as ev
from tests.agents.samples import HOME_VARIABLES
from tests.sessions.samples import Claude, Codex, Dsh, frame, only, write


@pytest.fixture(autouse=True)
def homes(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", *HOME_VARIABLES):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.fixture
def dsh(tmp_path):
    def store(id, *records, name="session.v4.jsonl.zstd", modified=1000, **header):
        frames = b"".join(frame([record]) for record in [Dsh.header(id, **header), *records])
        path = write(tmp_path / "DSH_HOME/sessions/--project--" / id / name, frames)
        os.utime(path, (modified, modified))
        return path

    return store


def test_sessions_of_all_agents_are_found_newest_first_without_subagents(tmp_path, dsh):
    dsh("old", name="session.jsonl.zstd", version=0)
    current = dsh("old")
    dsh("child", origin="subagent")
    dsh("future", version=99)
    claude = write(tmp_path / "CLAUDE_CONFIG_DIR/projects/p/a.jsonl", Claude().user("a").records)
    codex = write(tmp_path / "CODEX_HOME/sessions/2026/01/02/rollout-x.jsonl", [Codex.header()])
    os.utime(claude, (2000, 2000))
    assert [log.path for log in stored_sessions()] == [codex, claude, current]


def test_a_session_is_named_by_any_part_of_its_id_that_is_unique(dsh):
    first, _ = dsh("session-abcd-1111"), dsh("session-abcd-2222")
    dsh("future", version=99)
    assert find_session("1111").path == find_session(str(first.parent)).path == first
    for wanted, refusal in [("abcd", "2 sessions match"), ("none", "No session"), ("future", "version 99")]:
        with pytest.raises(BadInput, match=refusal):
            find_session(wanted)


def test_the_newest_session_is_one_that_was_used_here(tmp_path, dsh):
    used = dsh("used", Dsh.user("a"), cwd=tmp_path)
    dsh("blank", cwd=tmp_path, modified=2000)
    dsh("elsewhere", Dsh.user("a"), modified=3000)
    assert newest_session(tmp_path).path == used


def test_a_long_log_is_sampled_from_its_ends(dsh):
    filler = [Dsh.result("c", os.urandom(20_000).hex()) for _ in range(30)]
    path = dsh("long", Dsh.event("session/title", title="Title"), *filler, Dsh.assistant("a", tokens=777))
    log = open_log(path)
    assert log.is_long
    sample = list(log.sample())
    assert (sample[0], sample[-1]) == (ev.Titled("Title"), ev.ModelAnswered(777, 0, 0))
    assert len(only(sample, ev.ToolReturned)) < len(filler)


def test_subagents_are_followed_down_but_not_in_circles_or_out_of_the_store(dsh):
    def wrote(name):
        return Dsh.call(name, "edit", file_path=name), Dsh.result(name, "")

    def started(child):
        return Dsh.event("subagent/catalog", childId=child)

    parent = dsh("parent", *wrote("a"))
    dsh("fork", *wrote("b"), started("grandchild"), started("parent"), origin="subagent")
    dsh("grandchild", *wrote("c"), origin="subagent")
    dsh("../outside", *wrote("d"))
    changed = subagent_work(open_log(parent), ["fork", "../outside", "gone"]).changes
    assert [change.path for change in changed] == ["/project/b", "/project/c"]
