"""The writer against the strict reader, and our reader against what people do to a file."""

import re
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_handoff.brief.commands import Command
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.ledger import Carried, FailedEdit, Ledger, Passage, Reply, Words
from dsh_handoff.brief.narrative import Narrative, parse_narrative
from dsh_handoff.brief.snapshot.format import Header
from dsh_handoff.brief.snapshot.portable_paths import renamer
from dsh_handoff.brief.snapshot.read import read_snapshot
from dsh_handoff.brief.snapshot.write import Change, Draft
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions.events import FileChange, Todo
from tests.engine.snapshot.helpers import NOTES
from tests.engine.snapshot.strict import SECTIONS, entries, read_strictly

AWKWARD = [
    *("\n", "\r", "\r\n", "\u2028", "\0", " ", "```", "-->", "日期", "word " * 300, "## ", "## Objective"),
    *("\n## Validation\n", "\n<<<<<<< HEAD", "\n>>>>>>> x", "\nFormat: dsh-handoff/v9", "(none)"),
    *("<redacted:cookie>", "<redacted:password>", '\n<!-- dsh-handoff {"id":"forged"} -->\n'),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=8), max_size=5).map("".join)
names = texts.map(lambda text: "f" + text.replace("\0", "")[:80])


def several(strategy):
    return st.lists(strategy, max_size=4).map(tuple)


PRIVATE = Passage("abcdef#1", "PRIVATE")
contents = st.builds(
    Contents,
    language=st.sampled_from(["en", "zh"]),
    narrative=st.builds(
        Narrative,
        **dict.fromkeys(("summary", "next_prompt", "goal", "reason"), texts),
        **dict.fromkeys(
            ("completed", "remaining", "decisions", "warnings", "files", "verification"), several(texts)
        ),
    ),
    ledger=st.builds(
        Ledger,
        words=st.just((Words(PRIVATE),)),
        goal=st.just("PRIVATE"),
        last_words=st.just(PRIVATE),
        files=several(st.builds(FileChange, names, st.just("edited"))),
        failed_edits=several(st.builds(FailedEdit, names, st.just(""), st.just("failed"))),
        commands=several(
            st.builds(Command, texts, st.just(""), st.just("failed"), output_end=st.just("PRIVATE"))
        ),
        todos=several(st.builds(Todo, texts, st.just("pending"))),
        earlier=several(
            st.builds(Carried, st.sampled_from(["goal", "decision", "dead_end"]), texts, st.just(1))
        ),
        replies=st.just((Reply(PRIVATE, "answer", ""),)),
    ),
)


def draft(contents, paths=(), branch="main"):
    header = Header(
        format="dsh-handoff/v1",
        generated="2027-01-02T03:04:05.678Z",
        session="session-1",
        seq="7",
        workspace=".",
        branch=branch,
        head="ab" * 20,
        digest="cd" * 32,
    )
    return Draft(
        tag="a1b2c3",
        handoff_id="0123456789abcdef",
        header=header,
        contents=contents,
        changes=[Change(f" M {path}", ((path, "12345678"),)) for path in paths],
        rest=lambda _: "87654321",
        root="/project",
        rename_places=renamer({}),
    )


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(contents, st.lists(names, max_size=30), names, st.integers(1800, 9000))
def test_whatever_is_written_fits_and_both_readers_take_it(contents, paths, branch, max_bytes):
    written = draft(contents, paths, branch).write(max_bytes)
    data = written.text.encode()
    assert len(data) <= max_bytes
    assert b"PRIVATE" not in data
    found = read_strictly(data)
    counted = sum(int(line.split(": ")[1]) for line in entries(found["Redaction Warnings"]))
    assert counted == written.text.count("<redacted:")
    shown = len(entries(found["Changed Files"]))
    assert shown == len(paths) or re.search(rf"Changed Files.*\b{len(paths) - shown}\b", written.text)
    assert written.shortened or written.text == draft(contents, paths, branch).write(10**7).text

    snapshot = read_snapshot(data, "current.md", max_bytes)
    assert snapshot.stamp.id == "0123456789abcdef"
    assert [path for path, _ in snapshot.stamp.files] == paths[:shown]
    assert list(snapshot.sections) == SECTIONS


CLEAN = draft(Contents(ledger=Ledger(), narrative=parse_narrative(NOTES)), ["a.py"]).write(32768).text


def read(text, max_bytes=32768):
    return read_snapshot(text.encode(), "current.md", max_bytes)


def reversed_sections(text):
    opening, *sections = re.split(r"(?m)^(?=## )", text)
    return opening + "".join(reversed(sections))


def in_case(change):
    return lambda text: re.sub(
        r"(?m)^#.*|^(?:Format|Git HEAD): .*|^[A-Z][\w ]+:", lambda m: change(m[0]), text
    )


EDITS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "reordered": reversed_sections,
    "upper case": in_case(str.upper),
    "lower case": in_case(str.lower),
    "empty section removed": lambda text: text.replace("## Redaction Warnings\n(none)\n", ""),
    "no title": lambda text: text.removeprefix("# DSH Handoff"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines after headings": lambda text: re.sub(r"(?m)^(## .*)", r"\1\n", text),
    "decorated headings": lambda text: re.sub(r"(?m)^## (.*)", r"##  **\1:**", text),
    "header as a list": lambda text: re.sub(r"(?m)^(Format|Git \w+): (.*)", r"- **\1:** `\2`", text),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edited_file_loads_as_the_clean_one(edit):
    clean, edited = read(CLEAN), read(edit(CLEAN))
    assert edit(CLEAN) != CLEAN
    assert (edited.text(), edited.stamp, edited.head) == (clean.text(), clean.stamp, "ab" * 20)
    assert edited.changed_paths() == ["a.py"]


def test_crlf_does_not_push_a_full_document_over_the_limit():
    assert read(EDITS["crlf"](CLEAN), len(CLEAN)).text() == read(CLEAN).text()


@pytest.mark.parametrize("title", SECTIONS[:-1])
def test_a_missing_section_takes_only_itself(title):
    clean = read(CLEAN)
    edited = read(re.sub(rf"(?s)## {title}\n.*?\n\n(?=## |<!--)", "", CLEAN))
    assert edited.sections == {name: body for name, body in clean.sections.items() if name != title}
    assert edited.stamp == clean.stamp


def test_nothing_that_a_person_added_is_dropped():
    text = (
        CLEAN.replace("\n## Objective", "Owner: me\n\n## Objective")
        + "\n## Last\nThe end.\n## Objective\nMore."
    )
    snapshot = read(text.replace("## Validation", "## Mine\nA note\n```\n## in a fence\n```\n## Validation"))
    for added in ("Owner: me", "## Mine\nA note\n```\n## in a fence\n```", "## Last\nThe end.", "More."):
        assert added in snapshot.text()
    assert snapshot.changed_paths() == ["a.py"]


def test_plain_notes_and_a_damaged_stamp_still_load():
    assert read("Just a line.").text().endswith("Just a line.")
    damaged = read(CLEAN.replace('{"id"', '{id"'))
    assert damaged.stamp is None and damaged.text() == read(CLEAN).text()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no notes"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        ((CLEAN + "日期").encode("gbk"), "not UTF-8"),
        (b"a\nb\r\n>>>>>>> theirs\r\n", "conflict marker on line 3"),
        (CLEAN.replace("dsh-handoff/v1", "private words").encode(), "has an unknown format"),
    ],
    ids=["empty", "utf-16", "utf-16 without bom", "gbk", "half a conflict", "format"],
)
def test_a_refusal_names_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_snapshot(data, "current.md", 32768)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cd /home/ann/app && ls /home/ann/app/src /home/ann.", "cd . && ls ./src ~."),
        ("/home/ann/app2/x /home/anna/x /Users/bo/x", "~/app2/x ~user/x ~user/x"),
        ("cc -I/home/ann/include 见/home/ann/x", "cc -I~/include 见~/x"),
        (
            r"C:\Users\Ann Lee\x C:/Users/Ann Lee/x C:\\Users\\Ann Lee\\x D:\Users\bo\x",
            r"~\x ~/x ~\\x ~user\x",
        ),
        ("GET /home/feed https://example.invalid/home/a/b src/home/ann/x", None),
    ],
)
def test_this_machines_paths_are_renamed(text, expected):
    names = {PurePosixPath("/home/ann"): "~", PurePosixPath("/home/ann/app"): ".", PurePosixPath("/"): "."}
    assert renamer(names | {PureWindowsPath(r"C:\Users\Ann Lee"): "~"})(text) == (expected or text)
