import json
from types import SimpleNamespace

from dsh_handoff.agents.copilot import hook


def test_a_compaction_that_starts_before_the_log_is_on_disk_gets_the_ledger(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    path = tmp_path / "session" / "events.jsonl"

    def answer(**event):
        log = SimpleNamespace(path=path, size=path.stat().st_size) if path.exists() else None
        return hook.answer({"sessionId": "session", **event}, lambda _: log, lambda _: "The ledger.")

    assert answer(trigger="auto", transcriptPath=str(path)) is None
    path.parent.mkdir()
    path.write_text(json.dumps({"type": "session.compaction_complete", "data": {"success": True}}) + "\n")
    assert answer() == {"additionalContext": "The ledger."}
    assert answer() is None
