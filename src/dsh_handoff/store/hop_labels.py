"""The migration that tells each carried item of a stored ledger which hop it is from."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from dsh_handoff.brief.refs import session_tag
from dsh_handoff.files import write_whole
from dsh_handoff.store.layout import Layout

# Whoever reads such a record names the damage.
_UNREADABLE = (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, AttributeError)


class _Source(NamedTuple):
    hop: int
    tag: str
    parents: list[str]
    narrative: dict[str, Any]


def label_hops(layout: Layout) -> None:
    """Format 1 carried words, decisions and dead ends unlabelled. The chain's own records tell their hops."""
    sources = {}
    for folder in layout.handoffs.glob("*"):
        with suppress(*_UNREADABLE):
            files = layout.handoff(folder.name)
            record, contents = json.loads(files.journal.read_bytes()), json.loads(files.contents.read_bytes())
            tag = session_tag(record["source"]["id"])
            sources[folder.name] = _Source(record["hop"], tag, record["parents"], contents["narrative"] or {})
    for handoff_id, source in sources.items():
        with suppress(*_UNREADABLE):
            path = layout.handoff(handoff_id).contents
            contents = json.loads(path.read_bytes())
            if source.hop > 1 and "earlier_decisions" in contents["ledger"]:
                _label(contents["ledger"], source, list(_ancestors(source, sources)))
                write_whole(path, json.dumps(contents).encode())


def _ancestors(source: _Source, sources: dict[str, _Source]) -> Iterator[_Source]:
    """The nearest first."""
    ids = list(source.parents)
    for handoff_id in ids:  # Grows, as their own parents come to light.
        if ancestor := sources.get(handoff_id):
            yield ancestor
            ids += [parent for parent in ancestor.parents if parent not in ids]


def _label(ledger: dict[str, Any], source: _Source, ancestors: list[_Source]) -> None:
    hops = {ancestor.tag: ancestor.hop for ancestor in ancestors} | {source.tag: 0}
    for words in ledger["words"]:
        words["hop"] = hops.get(words["said"]["ref"].partition("#")[0], source.hop - 1)

    def carried(text: str, kinds: dict[str, str], usual_kind: str) -> dict[str, object]:
        for ancestor in ancestors:
            for field, kind in kinds.items():
                told = ancestor.narrative.get(field) or []
                if text in (told if isinstance(told, list) else [told]):
                    return {"kind": kind, "text": text, "hop": ancestor.hop}
        return {"kind": usual_kind, "text": text, "hop": source.hop - 1}

    decided = {"decisions": "decision", "warnings": "dead_end"}
    planned = {"goal": "goal", "remaining": "work", "nextPrompt": "work"}
    ledger["earlier"] = [
        *(carried(text, decided, "decision") for text in ledger.pop("earlier_decisions")),
        *(carried(text, planned, "work") for text in ledger.pop("earlier_work")),
    ]
