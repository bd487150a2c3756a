"""A handoff as `list`, `show` and `clean` print it."""

from collections.abc import Iterable

from dsh_handoff.cli import output
from dsh_handoff.pipeline.archive import is_compaction
from dsh_handoff.store.journal import Handoff


def kind(handoff: Handoff) -> str:
    return "compaction" if is_compaction(handoff) else handoff.kind


def as_object(handoff: Handoff) -> dict[str, object]:
    return {
        "id": handoff.id,
        "kind": kind(handoff),
        "state": handoff.step,
        "createdAt": handoff.local_time.isoformat(timespec="seconds"),
        "agent": handoff.source.agent,
        "session": handoff.source.id,
        "cwd": handoff.source.cwd,
        "title": handoff.title,
        "hop": handoff.hop,
        "parents": handoff.parents,
        "successor": handoff.successor_id,
        "handoffPath": handoff.handoff_path,
        "transcriptPath": handoff.transcript_path,
    }


def say_handoffs(handoffs: Iterable[Handoff]) -> None:
    output.say_table(
        ("ID", "AGE", "KIND", "STATE", "FROM", "HOP", "TITLE"),
        (
            (
                h.id,
                output.age(h.created_at),
                kind(h),
                h.step,
                h.source.agent,
                str(h.hop),
                h.title or h.source.id,
            )
            for h in handoffs
        ),
    )
