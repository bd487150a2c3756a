"""A ref means one thing for good."""

import json
import re

import pytest

from dsh_handoff.agents.find import open_log
from dsh_handoff.brief.refs import session_tag
from dsh_handoff.pipeline.from_log import ledger_after_compaction
from dsh_handoff.store.passages import chunks_for_refs
from dsh_handoff.store.store import Store
from tests.sessions.samples import Claude, Dsh, text, write
from tests.store.earlier_version import OFFER, unpack


def meanings(cli):
    """What `show` gives for every ref in the store."""
    store = Store.default()
    stored = b"".join(chunks_for_refs(store, store.handoffs())).decode()
    return {ref: cli("show", ref).stdout for ref in set(re.findall(r"^## § (\S+)", stored, re.MULTILINE))}


def todos(*names):
    return Dsh.event("todo/write", todos=[{"content": name, "status": "pending"} for name in names])


def rewound(log, claude, words):
    """Takes back all after the first answer, as Claude Code logs it: the new prompt has the same parent."""
    claude.last = "uuid-1"
    return write(log, claude.user(words).assistant(text(f"Done: {words}")).records)


def test_a_second_handoff_has_its_own_sections_and_shares_the_passages(cli, stored):
    records = [Dsh.user("Build it."), todos("Write the parser")]
    stored("one", *records)
    cli("create", "one")
    before, tag = meanings(cli), session_tag("one")
    stored("one", *records, Dsh.user("Now test it."), todos("Write the tests"))
    cli("create", "one")
    after = meanings(cli)
    assert "Write the parser" in before[f"{tag}#todos"]
    assert before.items() <= after.items()
    assert ["Write the tests" in shown for ref, shown in after.items() if ref.endswith("#todos")].count(
        True
    ) == 1
    assert {ref for ref in after if ref[7:].isdigit()} == {f"{tag}#1", f"{tag}#2"}


@pytest.mark.parametrize("by", ["create", "compaction"])
def test_rewinds_give_no_ref_another_meaning(cli, home, project, by):
    claude, seen = Claude(cwd=project).user("Start.").assistant(text("Started.")), {}
    for port in (8080, 9090, 7070):
        log = rewound(home / ".claude/projects/p/a.jsonl", claude, f"Use port {port}.")
        if by == "create":
            brief = json.loads(cli("create", "--json", log).stdout)["brief"]
        else:
            brief = ledger_after_compaction(Store.default(), open_log(log))
        now = meanings(cli)
        assert seen.items() <= now.items()
        seen |= {ref: shown for ref, shown in now.items() if ref[7:].isdigit() or ref in brief}
        assert f"Done: Use port {port}.\n" in [now[ref] for ref in re.findall(r"\b[0-9a-f]{6}#\d+", brief)]


def test_the_refs_that_an_earlier_version_stored_survive_a_rewind(cli, tmp_path, monkeypatch):
    unpack(tmp_path / "old")
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "old/user/.dsh"))
    before, source = meanings(cli), Store.default().load(OFFER).source
    claude = (
        Claude(source.id).user("Round half to even. Keep the public names.").assistant(text("Another way."))
    )
    cli("create", write(tmp_path / "rewound.jsonl", claude.records))
    after = meanings(cli)
    assert before.items() <= after.items()
    assert "Another way.\n" in after.values()
