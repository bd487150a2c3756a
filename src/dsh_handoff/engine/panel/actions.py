"""What the panel's buttons do."""

from contextlib import nullcontext
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dsh_handoff.brief.budget import tokens
from dsh_handoff.brief.narrative import narrative_text, parse_narrative
from dsh_handoff.engine.handoff.hand_off import Request, Result
from dsh_handoff.engine.handoff.successor import inherited_settings
from dsh_handoff.engine.handoff.without_tool_call import hand_off_now, with_narrative
from dsh_handoff.engine.services import Services
from dsh_handoff.store.journal import Model
from dsh_handoff.validation import Camel

# Five times what the default brief holds.
MAX_TYPED_CHARS = 200_000
Typed = Annotated[str, Meta(max_length=MAX_TYPED_CHARS)]


class Draft(Camel, frozen=True, forbid_unknown_fields=True):
    session_id: str
    focus: Typed = ""
    preset: str | None = None
    model: Model | None = None
    narrative: Typed | None = None  # With None, the model is asked for one.
    # The handoff that the user saw when asking for another. A retry then makes no third.
    after: str | None = None


class Reminders(Camel, frozen=True):
    session_id: str
    on: bool


class Preview(Camel, frozen=True, kw_only=True):
    brief: str
    narrative: str
    tokens: int
    max_tokens: int
    redacted: dict[str, int]
    notes: tuple[str, ...]


def preview(services: Services, draft: Draft) -> Preview:
    """Writes nothing and starts nothing."""
    state, workspace = services.source(draft.session_id)
    request = _request(services, draft)
    if draft.narrative is None:
        # In the middle of a step the history ends on a call with no result, which a provider refuses.
        with services.host.hold(state.id) if state.running else nullcontext() as hold:
            if hold:
                hold.await_stop()
            request = with_narrative(services, request, state, hold)
    with services.publisher(state.id) as publisher:
        contents = services.compose(publisher, state, request.narrative, request.focus, request.notes)
        settings = inherited_settings(state, str(workspace), "", draft.preset, draft.model)
        brief = publisher.brief(replace(publisher.open("handoff"), settings=settings), contents)
    return Preview(
        brief=brief.text,
        narrative=narrative_text(contents.narrative, contents.language) if contents.narrative else "",
        tokens=tokens(brief.text),
        max_tokens=services.config.brief_max_tokens,
        redacted=brief.redacted,
        notes=contents.notes,
    )


def hand_off(services: Services, draft: Draft) -> Result:
    return hand_off_now(services, _request(services, draft), ask_model=draft.narrative is None)[0]


def set_reminders(services: Services, reminders: Reminders) -> None:
    services.store.set_quiet(reminders.session_id, not reminders.on)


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
