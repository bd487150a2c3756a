"""Previewing and handing off from the panel.

The model's narrative is kept in the engine, for every tab. An edit is the tab's, and comes with each call.
Both know the step that they describe: at a handoff the model's is written anew if the session has moved on,
and an edit is used, and marked as older.
"""

import dataclasses
import uuid
from contextlib import nullcontext
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dsh_handoff.brief.budget import tokens
from dsh_handoff.brief.narrative import narrative_text, parse_narrative
from dsh_handoff.engine.handoff.request import Request, Result, holds_all_of
from dsh_handoff.engine.handoff.successor import inherited_settings, loses_plan_mode
from dsh_handoff.engine.handoff.without_tool_call import hand_off_now, with_narrative
from dsh_handoff.engine.host import Hold, SessionState
from dsh_handoff.engine.panel.context import About, KeptNarrative, Panel
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.side_request import ask_for_narrative, provider_problem
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.journal import Model
from dsh_handoff.validation import Camel

# Five times what the default brief holds.
MAX_TYPED_CHARS = 200_000
Typed = Annotated[str, Meta(max_length=MAX_TYPED_CHARS)]

_OLDER = Phrase(
    "The user edited the narrative {steps} before the session ended, so it lacks the latest work.",
    "用户编辑叙述之后，会话又进行了 {steps}，因此叙述不含最新的进展。",
)
_NO_PLAN_MODE = Phrase(
    "This session is in plan mode, and the chosen mode has no plan mode. "
    "The new session will be asked to change no file, but is able to.",
    "本会话处于计划模式，而所选模式没有计划模式。新会话会被要求不要修改文件，但它有能力修改。",
)


class Draft(Camel, frozen=True, forbid_unknown_fields=True):
    session_id: str
    focus: Typed = ""
    preset: str | None = None
    model: Model | None = None
    narrative: Typed | None = None  # The user's edit. With None, the narrative is the model's.
    written_at: int | None = None  # The step that the edit describes.
    # The handoff that the user saw when asking for another. A retry then makes no third.
    after: str | None = None


class Reminders(Camel, frozen=True):
    session_id: str
    on: bool


class Preview(Camel, frozen=True, kw_only=True):
    brief: str
    tokens: int
    max_tokens: int
    redacted: dict[str, int]


def preview(panel: Panel, draft: Draft) -> Preview:
    """Draws the brief with the narrative at hand. Asks no model, writes nothing and starts nothing."""
    services = panel.services
    state, workspace = services.source(draft.session_id)
    request = _marked_if_older(panel, draft, _request(services, draft))
    kept = panel.narratives.get(state.id) if draft.narrative is None else None
    narrative = parse_narrative(kept.text) if kept else request.narrative
    with services.publisher(state.id) as publisher:
        contents = services.compose(publisher, state, narrative, request.focus, request.notes)
        settings = inherited_settings(state, str(workspace), "", draft.preset, draft.model)
        brief = publisher.brief(replace(publisher.open("handoff"), settings=settings), contents)
    limit = services.config.brief_max_tokens
    return Preview(brief=brief.text, tokens=tokens(brief.text), max_tokens=limit, redacted=brief.redacted)


def warnings(panel: Panel, draft: Draft) -> list[Phrase]:
    """Says what the chosen preset would leave behind, and names a setting that would cost the narrative."""
    host = panel.services.host
    problem = provider_problem(host, panel.services.config.summarization_provider)
    loses_plan = draft.preset and loses_plan_mode(host, host.describe(draft.session_id), draft.preset)
    return ([problem] if problem else []) + ([_NO_PLAN_MODE] if loses_plan else [])


def write_narrative(panel: Panel, draft: Draft) -> None:
    def write(services: Services) -> None:
        state, _ = services.source(draft.session_id)
        # In the middle of a step the history ends on a call with no result, which a provider refuses.
        with services.host.hold(state.id) if state.running else nullcontext() as hold:
            if hold:
                services.operation.await_stop(hold)
            steps = panel.steps(state.id)
            with services.operation.asking() as abort:
                narrative = ask_for_narrative(services, state, draft.focus.strip(), hold, abort=abort)
        with services.publisher(state.id) as publisher:
            contents = services.compose(publisher, state, narrative, with_live_work=False)
        assert contents.narrative
        services.operation.commit()
        text = narrative_text(contents.narrative, contents.language)
        panel.narratives[state.id] = KeptNarrative(uuid.uuid4().hex, text, steps)

    panel.operations.run(panel.services, draft.session_id, write, kind="preview", origin="panel")


def discard_narrative(panel: Panel, about: About) -> None:
    panel.narratives.pop(about.session_id, None)


def hand_off(panel: Panel, draft: Draft) -> Result:
    def narrate(services: Services, request: Request, state: SessionState, hold: Hold) -> Request:
        kept = panel.narratives.get(state.id)
        if draft.narrative is not None:
            return _marked_if_older(panel, draft, request)
        if kept and kept.written_at == panel.steps(state.id):
            return dataclasses.replace(request, narrative=parse_narrative(kept.text))
        return with_narrative(services, request, state, hold)

    def carry_out(services: Services) -> Result:
        result = hand_off_now(services, _request(services, draft), narrate)
        if result.status == "created":
            panel.narratives.pop(draft.session_id, None)
        return result

    return panel.operations.run(panel.services, draft.session_id, carry_out, kind="handoff", origin="panel")


def was_used(panel: Panel, draft: Draft) -> bool:
    """Whether the session's latest handoff holds all that the user chose and edited."""
    handoff = panel.services.store.retiring_handoff(draft.session_id)
    return handoff is not None and holds_all_of(panel.services, handoff, _request(panel.services, draft))


def set_reminders(panel: Panel, reminders: Reminders) -> None:
    panel.services.store.set_quiet(reminders.session_id, not reminders.on)


def _request(services: Services, draft: Draft) -> Request:
    earlier = services.store.retiring_handoff(draft.session_id)
    edited = (draft.narrative or "").strip()
    return Request(
        session_id=draft.session_id,
        narrative=parse_narrative(edited) if edited else None,
        by="user",
        focus=draft.focus.strip(),
        preset=draft.preset,
        model=draft.model,
        force_new=earlier is not None and earlier.id == draft.after,
    )


def _marked_if_older(panel: Panel, draft: Draft, request: Request) -> Request:
    behind = 0 if draft.written_at is None else panel.steps(draft.session_id) - draft.written_at
    if request.narrative is None or behind < 1:
        return request
    steps = Phrase("one step" if behind == 1 else f"{behind} steps", f"{behind} 步")
    return dataclasses.replace(request, notes=(*request.notes, _OLDER.filled(steps=steps)))
