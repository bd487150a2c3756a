"""A damaged log costs only what is damaged, and says so."""

import json
import random

import msgspec
import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_handoff.agents.find import open_log
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions import lines as limits
from tests.sessions.mutants import SEEDS, mutants
from tests.sessions.samples import Dsh, frame, lines, only, read, write

HEADER = lines([Dsh.header()])
seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def said(events):
    return [event.text for event in only(events, ev.UserSaid)]


def causes(events):
    return [(event.line, event.cause) for event in only(events, ev.Unreadable)]


def test_three_frames_and_half_a_fourth(tmp_path):
    frames = [frame([Dsh.header()]), *(frame([Dsh.user(word)]) for word in "abc")]
    events = read(tmp_path, b"".join(frames)[: -len(frames[3]) // 2])
    assert said(events) == ["a", "b"]
    assert causes(events) == [(4, "the last zstd frame is cut off or damaged")]


@pytest.mark.parametrize("at", [0, 7, 30, -1])
def test_a_damaged_frame_costs_only_itself(tmp_path, at):
    damaged = bytearray(frame([Dsh.user("lost")]))
    damaged[at] ^= 0xFF
    events = read(tmp_path, frame([Dsh.header(), Dsh.user("a")]) + damaged + frame([Dsh.user("b")]))
    assert said(events) == ["a", "b"]
    assert causes(events) == [(3, "a damaged zstd frame")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type": "user/mess', "a line that is not JSON"),
        (b'{"type": "turn/start"} and more', "a line that is not JSON"),
        (b'{"type": "session/title", "data": {"title": "\xff"}}', "a line that is not JSON"),
        (b'{"type": "user/message", "data": {"content": 7}}', "a record of an unexpected shape"),
        (
            b'{"type": "user/message", "data": {"words": "x", "source": {"kind": "user"}}}',
            "a prompt without text",
        ),
        (b'{"type": "hologram/shown", "data": {}}', "a record of an unknown type"),
        (
            b'{"type": "todo/write", "data": ' + b"[" * 200_000 + b"]" * 200_000 + b"}",
            "a record nested too deeply",
        ),
    ],
    ids=range(7),
)
def test_a_damaged_line_costs_only_itself(tmp_path, line, cause):
    events = read(tmp_path, HEADER + lines([Dsh.user("a")]) + line + b"\n\n" + lines([Dsh.user("b")]))
    assert said(events) == ["a", "b"]
    assert causes(events) == [(3, cause)]


def test_nesting_within_the_stated_limit_is_read(tmp_path):
    nested = json.loads("[" * 200 + '"core"' + "]" * 200)
    (call,) = read(tmp_path, [Dsh.header(), Dsh.call("c", "tool", value=nested)])
    assert call.arguments == "value: core"


def test_half_an_emoji_costs_only_itself(tmp_path):
    events = read(
        tmp_path, [Dsh.header(), Dsh.user("😀 \\ud83d \ud83d"), Dsh.call("c", "bash", command="\ud83d")]
    )
    assert events[0] == ev.UserSaid("😀 \\ud83d \ufffd")
    assert events[1].command == "\ufffd"


def test_a_log_saved_on_windows(tmp_path):
    data = b"\xef\xbb\xbf" + lines([Dsh.header(), Dsh.user("a")]).replace(b"\n", b"\r\n").rstrip()
    assert read(tmp_path, data) == [ev.UserSaid("a")]


def test_a_log_that_grows_reads_the_same_twice(tmp_path):
    whole = HEADER + lines([Dsh.user("a"), Dsh.user("b")])
    log = open_log(write(tmp_path / "log", whole[:-9]))
    first = list(log.events())
    write(log.path, whole)
    assert list(log.events()) == first == [ev.UserSaid("a"), ev.Unreadable(3, "the last record is cut off")]


def test_ranges_of_source_events_are_no_obstacle(tmp_path):
    assert said(read(tmp_path, [Dsh.header(), Dsh.user("a") | {"sourceEventSeqs": [[14, 24]]}])) == ["a"]


def test_an_unknown_version_is_refused_by_name(tmp_path):
    with pytest.raises(BadInput, match="version 99"):
        read(tmp_path, [Dsh.header(version=99), Dsh.user("a")])


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"private notes\n",
        b'{"type": "private"}\n',
        HEADER.decode().encode("utf-16"),
        random.Random(0).randbytes(5000),
    ],
    ids=range(5),
)
def test_what_is_no_log_is_refused_without_being_quoted(tmp_path, data):
    with pytest.raises(BadInput, match="is not a session log") as refusal:
        read(tmp_path, data)
    assert "private" not in str(refusal.value).replace(str(tmp_path), "")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with write(tmp_path / "log", HEADER).open("r+b") as file:
        file.truncate(limits.MAX_LOG_BYTES + 1)
    with pytest.raises(BadInput, match="4 GiB"):
        open_log(tmp_path / "log")


def test_the_size_limit_counts_decompressed_text(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOG_BYTES", 10_000)
    with pytest.raises(BadInput, match="the limit for a session log"):
        read(tmp_path, frame([Dsh.header()]) + frame([Dsh.user("a" * 20_000)]))


def test_a_line_past_the_limit_is_dropped(tmp_path):
    data = HEADER + b"a" * (limits.MAX_LINE_BYTES + 1) + b"\n" + lines([Dsh.user("b")])
    events = read(tmp_path, zstandard.compress(data))
    assert events == [ev.Unreadable(2, "a line longer than 32 MiB"), ev.UserSaid("b")]


@seeded
@given(st.lists(st.text(min_size=1).map("x{}".format), min_size=1), st.data())
def test_wherever_frames_are_split_or_the_file_is_cut_a_prefix_is_read(tmp_path, prompts, data):
    body = lines(map(Dsh.user, prompts))
    split = data.draw(st.integers(0, len(body)))
    compressed = zstandard.compress(body[:split]) + zstandard.compress(body[split:])
    assert said(read(tmp_path, frame([Dsh.header()]) + compressed)) == prompts
    cut = said(
        read(tmp_path, frame([Dsh.header()]) + compressed[: data.draw(st.integers(0, len(compressed)))])
    )
    assert cut == prompts[: len(cut)]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_value_in_any_field_breaks_a_reader(tmp_path, seed):
    for mutant in mutants(seed, copies=30):
        try:
            events = read(tmp_path, mutant)
        except BadInput:
            continue  # Its header was hit.
        open_log(tmp_path / "log.jsonl").restriction()
        # A field of the wrong type, or text that cannot be encoded, would fail only later, in the brief.
        for event in events:
            assert msgspec.json.decode(msgspec.json.encode(event), type=type(event)) == event


@pytest.mark.parametrize("after", [b"", b"\n"])
def test_a_whole_line_beside_nul_bytes_is_kept(tmp_path, after):
    padded = (lines([Dsh.user(word)]).rstrip() + b"\0" * 70_000 + after for word in "abc")
    events = read(tmp_path, HEADER + b"".join(padded))
    assert events == [ev.UserSaid(word) for word in "abc"]
