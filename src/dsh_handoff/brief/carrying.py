"""How the ledger passes from one hop to the next. Each item learns its hop, so that the later word wins."""

from collections.abc import Iterable

from msgspec.structs import replace

from dsh_handoff.brief.commands import carry_commands
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.ledger import Carried, Ledger, Passage, Words, merged_commits, net_changes
from dsh_handoff.brief.replies import bounded

# Far more than a brief can show. The older ones stay in their own briefs, where recall finds them.
_REPLIES_CARRIED = 400


def handed_on(contents: Contents, tag: str, hop: int) -> Ledger:
    """The ledger of handoff number `hop`, with what else the next must not lose. `tag` opens its refs."""
    ledger = contents.ledger
    words, earlier = ledger.words, ledger.earlier
    if contents.focus:
        words += (Words(Passage(f"{tag}#focus", contents.focus), is_request=False),)
    if told := contents.narrative:
        own = (
            Carried("goal", told.goal, hop),
            *(Carried("work", text, hop) for text in (*told.remaining, told.next_prompt)),
            *(Carried("decision", text, hop) for text in told.decisions),
            *(Carried("dead_end", text, hop) for text in told.warnings),
        )
        earlier = _superseded(
            [old for old in earlier if old.kind != "work"], [new for new in own if new.text]
        )
    return replace(
        ledger,
        words=tuple(replace(said, hop=said.hop or hop) for said in words),
        replies=tuple(replace(reply, hop=reply.hop or hop) for reply in ledger.replies),
        earlier=earlier,
        todos_hop=ledger.todos_hop or hop,
        goal_hop=ledger.goal_hop or hop,
        plan_hop=ledger.plan_hop or hop,
    )


def carry(earlier: Ledger, later: Ledger) -> Ledger:
    """The ledger of a chain so far, followed by that of its next session."""
    edited = {change.path for change in later.files}
    questions = [
        replace(question, user_wrote_since=bool(later.words))
        for question in earlier.questions
        if not question.user_wrote_since
    ]
    failed = {edit.path: edit for edit in earlier.failed_edits if edit.path not in edited}
    last_said = earlier.words[-1].said.ref if earlier.words else ""
    replies = (
        *earlier.replies[-_REPLIES_CARRIED:],
        *(replace(r, follows=r.follows or last_said) for r in later.replies),
    )
    commits = (replace(c, pushed=True) if c.branch in later.pushed_branches else c for c in earlier.commits)
    active = later if later.turn else earlier
    listing = earlier if later.todos is None else later
    aiming = earlier if later.goal is None else later
    planning = later if later.plan else earlier
    went_on_with_plan = not later.plan and bool(edited) and later.turn == "answered"
    return replace(
        later,
        words=tuple({words.said.ref: words for words in earlier.words + later.words}.values()),
        replies=bounded(list({reply.said: reply for reply in replies}.values())),
        turn=active.turn,
        steps=active.steps,
        questions=(*questions, *later.questions),
        files=net_changes(earlier.files + later.files),
        often_read=later.often_read or earlier.often_read,
        failed_edits=tuple((failed | {edit.path: edit for edit in later.failed_edits}).values()),
        commands=carry_commands(earlier.commands, later.commands, edited=bool(edited)),
        branch=later.branch or earlier.branch,
        commits=merged_commits(commits, later.commits),
        links=tuple({link.url: link for link in earlier.links + later.links}.values()),
        edited_since_commit=_once(
            (() if later.commits else earlier.edited_since_commit) + later.edited_since_commit
        ),
        todos=listing.todos,
        todos_hop=listing.todos_hop,
        goal=aiming.goal,
        goal_hop=aiming.goal_hop,
        plan=planning.plan,
        plan_hop=planning.plan_hop,
        plan_is_approved=planning.plan_is_approved,
        opens_with_plan=planning.opens_with_plan,
        plan_was_worked_on=planning.plan_was_worked_on or went_on_with_plan,
        earlier=_superseded(earlier.earlier, later.earlier),
        lacks_start=earlier.lacks_start or later.lacks_start,
    )


def _superseded(older: Iterable[Carried], newer: Iterable[Carried]) -> tuple[Carried, ...]:
    """Both, with one goal, and with an entry that was repeated standing at its later hop."""
    merged: dict[tuple[str, str], Carried] = {}
    for carried in (*older, *newer):
        key = carried.kind, "" if carried.kind == "goal" else carried.text
        merged.pop(key, None)
        merged[key] = carried
    return tuple(merged.values())


def _once(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))
