"""Keeping the agent's side of a conversation bounded, however long the session or the chain."""

from collections.abc import Sequence

from msgspec.structs import replace

from dsh_handoff.brief.condense import answer_pieces, condensed
from dsh_handoff.brief.ledger import Passage, Reply

# Three times what the default budget could show. The transcript has the rest.
KEPT_CHARS = 120_000
GIST_CHARS = 360


def bounded(replies: Sequence[Reply]) -> tuple[Reply, ...]:
    """The newest stay whole. Of the older ones, answers and reports keep their gist, and remarks go."""
    kept, room = [], KEPT_CHARS
    for reply in reversed(replies):
        said = reply.said
        room -= len(said.text)
        if room < 0 and reply.kind == "remark":
            continue
        if room < 0 and len(said.text) > 2 * GIST_CHARS:
            gist = condensed(answer_pieces(said.text), GIST_CHARS)
            reply = replace(reply, said=Passage(said.ref, gist, said.cut + len(said.text) - len(gist)))
        kept.append(reply)
    return tuple(reversed(kept))
