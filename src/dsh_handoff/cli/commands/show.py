from pathlib import Path

import click

from dsh_handoff.agents import registry
from dsh_handoff.cli import output


@click.command()
@click.argument("name", metavar="[HANDOFF|REF]", default="")
@output.json_option
def command(name: str, as_json: bool) -> None:
    """Show a brief with its chain, or passages of a transcript.

    HANDOFF is an id from `dsh-handoff list`, or its start; without it, this directory's newest is shown.
    REF is a pointer from a brief or from `dsh-handoff search`, such as a1b2c3#12, or a range, such as
    a1b2c3#10-14. In a pipe the brief comes as plain Markdown, and the chain goes to stderr.
    """
    from dsh_handoff.cli.handoffs import as_object, kind
    from dsh_handoff.pipeline.archive import chosen, family, handoffs_in
    from dsh_handoff.store.store import Store

    if "#" in name:
        _show_passage(name, as_json)
        return
    store = Store.default()
    handoff = chosen(store, handoffs_in(store, None if name else Path.cwd()), name)
    tree = list(family(store.handoffs(), handoff))
    if as_json:
        chain = [as_object(member) for _, member in tree]
        output.say_json(as_object(handoff) | {"brief": store.brief(handoff.id), "chain": chain})
        return
    output.say_markdown(store.brief(handoff.id))
    output.say("\nChain:", err=True)
    for depth, member in tree:
        branch = "   " * (depth - 1) + "└─ " if depth else ""
        source = f"{registry.title_of(member.source.agent)} {member.source.id}"
        shown = "  ← this one" if member.id == handoff.id else ""
        output.say(f"{branch}{member.id}  {kind(member)} of {source}{shown}", err=True)


def _show_passage(ref: str, as_json: bool) -> None:
    from dsh_handoff.pipeline.archive import handoffs_in
    from dsh_handoff.recall.passages import read_passages
    from dsh_handoff.store.passages import chunks_for_refs
    from dsh_handoff.store.store import Store

    store = Store.default()
    passages = read_passages(chunks_for_refs(store, handoffs_in(store, None)), ref)
    if as_json:
        objects = [passage._asdict() for passage in passages]
        output.say_json(objects if len(objects) > 1 else objects[0])
        return
    for passage in passages:
        output.say(f"{passage.ref} ({passage.label})", err=True)
        output.say(passage.text)
