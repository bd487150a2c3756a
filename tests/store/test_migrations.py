"""A store that an earlier version wrote opens whole."""

import errno
import re

import pytest

from dsh_handoff.config import Config
from dsh_handoff.errors import HandoffError
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import BriefReceived, SessionInfo, UserSaid
from dsh_handoff.store import migrations
from dsh_handoff.store.relocations import load_relocation
from dsh_handoff.store.store import Store
from tests.store.earlier_version import COMPACTION, COPY, FIRST, OFFER, SAVE, SECOND, as_written, unpack

ALL = [FIRST, SAVE, COPY, SECOND, COMPACTION, OFFER]


@pytest.fixture
def root(tmp_path):
    unpack(tmp_path)
    return tmp_path / "user/.dsh/dsh-handoff"


def files(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def next_brief(store, parent):
    digest = Digest(SessionInfo("dsh", "session-next", "/nowhere"), Config(), Redactor())
    digest.feed([BriefReceived(parent), UserSaid("Go on.")])
    publisher = Publisher(store, Config(), digest)
    return publisher.publish(publisher.open("document"), publisher.compose(None), None)


def test_the_migrations_close_the_opened_offer_label_hops_and_change_nothing_else(root):
    before = files(root)
    store = Store(root)
    changed = {name for name, data in files(root).items() if before.get(name) != data}
    labelled = {f"handoffs/{id}/contents.json" for id in (SAVE, COPY, SECOND)}
    assert changed == {"format", f"handoffs/{OFFER}/journal.json", *labelled}
    ledger = store.contents(SECOND).ledger
    assert [(item.kind, item.text, item.hop) for item in ledger.earlier] == [
        ("decision", "strptime is not used, since it drops the zone.", 1),
        ("work", "Add week numbers.", 1),
    ]
    assert [words.hop for words in ledger.words] == [1, 1, 0, 0]
    assert [(handoff.id, handoff.step) for handoff in store.handoffs()] == [(id, "done") for id in ALL]
    assert (root / "format").read_text() == f"{migrations.FORMAT}\n"


def test_an_offer_that_still_waits_stays_open(root):
    (root / "offered").mkdir()
    (root / "offered" / OFFER).touch()
    assert Store(root).load(OFFER).step == "written"


def test_every_record_opens_with_its_words_commands_and_narrative(root):
    store = Store(root)
    for handoff_id in ALL:
        written, contents = as_written(handoff_id, "contents.json"), store.contents(handoff_id)
        ledger = written["ledger"]
        assert [w.said.text for w in contents.ledger.words] == [w["said"]["text"] for w in ledger["words"]]
        assert [(c.line, c.exit_code) for c in contents.ledger.commands] == [
            (c["line"], c["exit_code"]) for c in ledger["commands"]
        ]
        assert bool(contents.narrative) == bool(written["narrative"])
    assert store.contents(FIRST).narrative.decisions == ("strptime is not used, since it drops the zone.",)
    assert load_relocation(store, store.load(COPY)).history == "full"
    assert store.baseline(store.load(FIRST).source.id).dirty == {}


def test_the_chain_goes_on_with_all_that_it_held(root):
    published = next_brief(Store(root), SECOND)
    assert published.handoff.hop == 3
    for kept in (
        "Never touch the migrations folder.",
        "Weeks start on Monday.",
        "strptime is not used",
        "Add week numbers",
        "Add quarters.",
        "dates.py",
        "weeks.py",
    ):
        assert kept in published.brief.text
    assert re.search(r"`make test`.*(exit \d|fail)", published.brief.text)


def test_a_store_that_may_only_be_read_is_read_as_it_is_and_not_written(root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    before = files(root)
    monkeypatch.setattr(migrations, "write_whole", refuse)
    store = Store(root)
    assert [handoff.id for handoff in store.handoffs()] == ALL
    with pytest.raises(OSError, match="Read-only"):
        store.set_quiet("session", True)
    assert files(root) == before


def test_a_later_format_is_refused_unchanged(root):
    (root / "format").write_text(f"{migrations.FORMAT + 1}\n")
    before = files(root)
    with pytest.raises(HandoffError, match=f"format {migrations.FORMAT + 1}.*Upgrade"):
        Store(root)
    assert files(root) == before


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe\x00\x01", b"\0\0", b"one\n", b"0", "²".encode()])
def test_a_damaged_format_file_is_named_and_its_advice_works(root, damage):
    (root / "format").write_bytes(damage)
    with pytest.raises(HandoffError, match=r"format is damaged.*Delete that one file"):
        Store(root)
    (root / "format").unlink()
    assert next_brief(Store(root), SECOND).handoff.hop == 3
    assert Store(root).load(OFFER).has_ended
    assert (root / "format").read_text() == f"{migrations.FORMAT}\n"


def test_a_format_file_as_an_editor_saves_it_is_read(root):
    (root / "format").write_bytes(b"\xef\xbb\xbf1\r\n")
    assert len(Store(root).handoffs()) == len(ALL)
