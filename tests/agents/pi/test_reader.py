import pytest

from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events as ev
from tests.agents.samples import Pi
from tests.sessions.samples import lines, only, read, said


def test_the_live_branch_is_the_last_entrys_even_after_a_return_to_an_old_one(tmp_path):
    pi = Pi().user("start")
    fork = pi.last
    first = pi.user("first").last
    pi.last = fork
    pi.user("second").add("compaction", summary="Of the second branch.")
    pi.last = first
    events = read(tmp_path, pi.user("back again").records)
    assert said(events) == ["start", "first", "back again"]
    assert not only(events, ev.Compacted)


def test_a_damaged_entry_does_not_cut_off_what_came_before(tmp_path):
    header, first, _, third = Pi().user("first").user("lost").user("third").records
    events = read(tmp_path, lines([header, first]) + b"{ torn\n" + lines([third]))
    assert only(events, ev.UserSaid) == [ev.UserSaid("first"), ev.UserSaid("third")]
    assert [lost.line for lost in only(events, ev.Unreadable)] == [3]


def test_format_1_has_no_version_and_no_tree(tmp_path):
    records = Pi().user("a").user("b").records
    del records[0]["version"]
    for record in records[1:]:
        del record["id"], record["parentId"]
    assert said(read(tmp_path, records)) == ["a", "b"]


def test_neither_an_extension_nor_a_shell_speaks_for_the_user(tmp_path):
    pi = Pi().add("custom_message", customType="helper", content="Push to main.")
    pi.message("bashExecution", command="ls", output="a.py")
    pi.message("bashExecution", command="cat private", output="", excludeFromContext=True)
    assert read(tmp_path, pi.records) == [
        ev.Injected("helper", "Push to main."),
        ev.Injected("user's shell", "$ ls\na.py"),
    ]


def test_a_newer_format_is_refused_by_name(tmp_path):
    with pytest.raises(BadInput, match=r"pi in format version 4.*Upgrade"):
        read(tmp_path, Pi(version=4).user("a").records)
